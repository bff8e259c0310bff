//! An open device, with the objects that every scene on it shares.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use futures_lite::future::block_on;
use image::RgbaImage;
use walld_format::{Error, ErrorKind, InFile};

use super::bindings::SharedBindings;
use super::pipelines::PipelineCache;
use super::quad::QuadShaders;
use super::timer::GpuTimer;

pub struct Gpu {
    pub(crate) quad_shaders: QuadShaders,
    pub(crate) pipelines: PipelineCache,
    pub(crate) bindings: SharedBindings,
    pub(crate) queue: wgpu::Queue,
    pub(crate) device: wgpu::Device,
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) instance: wgpu::Instance,
    name: String,
    black_texture: OnceLock<wgpu::Texture>,
    has_failed: Arc<AtomicBool>,
}

impl Gpu {
    pub(super) fn new(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self> {
        let name = adapter.get_info().name;
        let optional_features =
            wgpu::Features::TEXTURE_COMPRESSION_BC | wgpu::Features::FLOAT32_FILTERABLE | GpuTimer::FEATURES;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & optional_features,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            block_on(adapter.request_device(&descriptor)).with_context(|| format!("cannot open the GPU {name}"))?;
        let has_failed = watch_for_failure(&device);
        let bindings = SharedBindings::new(&device);
        let pipelines = PipelineCache::new(&device);
        Ok(Self {
            quad_shaders: QuadShaders::new(&pipelines, &bindings),
            pipelines,
            bindings,
            queue,
            device,
            adapter,
            instance,
            name,
            black_texture: OnceLock::new(),
            has_failed,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns false once the device is lost or abandoned. Everything that was made on it must then be made again.
    pub fn is_usable(&self) -> bool {
        !self.has_failed.load(Relaxed)
    }

    pub(super) fn abandon(&self) {
        self.has_failed.store(true, Relaxed);
    }

    /// Returns whether all submitted work has finished.
    pub fn is_idle(&self) -> bool {
        self.device.poll(wgpu::PollType::Poll).is_ok_and(|status| status.is_queue_empty())
    }

    /// Waits until all submitted work has finished.
    pub(crate) fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).context("the GPU stopped answering")
    }

    pub(crate) fn create_encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }

    pub(crate) fn submit(&self, encoder: wgpu::CommandEncoder) {
        self.queue.submit([encoder.finish()]);
    }

    /// Runs `build`, which compiles the untrusted shader `file`, so that neither a crash of the compiler nor an error
    /// of the driver goes further. An uncaught error would cost every other scene its device.
    pub(crate) fn build_untrusted<T: Send>(&self, file: &str, build: impl FnOnce() -> T + Send) -> Result<T, Error> {
        // Error scopes belong to a thread, so they must be opened on the one that compiles.
        walld_shader::run_isolated(file, || self.with_error_scope(file, build))
    }

    fn with_error_scope<T>(&self, file: &str, build: impl FnOnce() -> T) -> Result<T, Error> {
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal]
            .map(|filter| self.device.push_error_scope(filter));
        let built = build();
        match scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).last() {
            Some(error) => Err(ErrorKind::invalid(format!("{} cannot run it: {error}", self.name))).in_file(file),
            None => Ok(built),
        }
    }

    /// Returns one opaque black texel, for a texture slot that has nothing in it.
    pub(crate) fn black_texture(&self) -> &wgpu::Texture {
        self.black_texture.get_or_init(|| self.upload_image(&RgbaImage::from_pixel(1, 1, [0, 0, 0, 255].into())))
    }

    pub(crate) fn max_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }
}

/// Returns a flag that is set when the device is lost or reports an error, on which wgpu would otherwise panic.
fn watch_for_failure(device: &wgpu::Device) -> Arc<AtomicBool> {
    let has_failed = Arc::new(AtomicBool::new(false));
    let on_error = has_failed.clone();
    device.on_uncaptured_error(Arc::new(move |error| {
        // Later errors only follow from the first.
        if !on_error.swap(true, Relaxed) {
            tracing::error!("the GPU reports: {error}");
        }
    }));
    let on_loss = has_failed.clone();
    device.set_device_lost_callback(move |_, _| on_loss.store(true, Relaxed));
    has_failed
}
