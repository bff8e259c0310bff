//! An open device, with the objects that all drawing on it shares.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use futures_lite::future::block_on;
use image::RgbaImage;
use walld_format::{Error, ErrorKind, InFile};

use super::adapter::is_software;
use super::bindings::SharedBindings;
use super::fault::{DeviceStatus, GpuFault};
use super::pipelines::PipelineCache;
use super::quad::QuadShaders;
use super::timer::GpuTimer;
use crate::post::PostShaders;

pub struct Gpu {
    pub(crate) quad_shaders: QuadShaders,
    post_shaders: OnceLock<PostShaders>,
    pub(crate) pipelines: PipelineCache,
    pub(crate) bindings: SharedBindings,
    black_texture: OnceLock<wgpu::Texture>,
    pub(crate) queue: wgpu::Queue,
    pub(crate) device: wgpu::Device,
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) instance: wgpu::Instance,
    info: wgpu::AdapterInfo,
    /// This field is last, so that the GPU counts as in use until the driver has let go of it.
    pub(super) status: Arc<DeviceStatus>,
}

impl Gpu {
    pub(super) fn new(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self, GpuFault> {
        let info = adapter.get_info();
        let optional_features =
            wgpu::Features::TEXTURE_COMPRESSION_BC | wgpu::Features::FLOAT32_FILTERABLE | GpuTimer::FEATURES;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & optional_features,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuFault(format!("cannot open {}: {error}", info.name)))?;
        let status = DeviceStatus::watch(&device, describe(&info));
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
            info,
            post_shaders: OnceLock::new(),
            black_texture: OnceLock::new(),
            status,
        })
    }

    pub fn name(&self) -> &str {
        &self.info.name
    }

    pub fn is_software(&self) -> bool {
        is_software(&self.info)
    }

    /// Returns false once the device is lost or abandoned. Everything that was made on it must then be made again.
    pub fn is_usable(&self) -> bool {
        self.check().is_ok()
    }

    /// Most calls of wgpu return nothing when they fail, so this must follow any work whose result matters.
    pub(crate) fn check(&self) -> Result<(), GpuFault> {
        self.status.check()
    }

    /// Returns whether a swapchain saves copying each frame. A software driver's does not, and GL has none here.
    pub fn gains_from_swapchain(&self) -> bool {
        self.info.backend == wgpu::Backend::Vulkan && !self.is_software()
    }

    /// Returns whether submitted work is still running. A device that has failed runs none.
    pub fn is_busy(&self) -> bool {
        self.poll(wgpu::PollType::Poll).is_ok_and(|status| !status.is_queue_empty())
    }

    /// Waits until all submitted work has finished.
    pub(crate) fn wait(&self) -> Result<(), GpuFault> {
        self.poll(wgpu::PollType::wait_indefinitely()).map(drop)
    }

    fn poll(&self, kind: wgpu::PollType) -> Result<wgpu::PollStatus, GpuFault> {
        self.status.catch_loss(|| self.device.poll(kind))?.map_err(|error| self.status.fail(&error.to_string()))
    }

    pub(crate) fn create_encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }

    pub(crate) fn submit(&self, encoder: wgpu::CommandEncoder) {
        self.queue.submit([encoder.finish()]);
    }

    /// Runs `build`, which compiles the untrusted shader `file`, so that neither a crash of the compiler nor an error
    /// of the driver goes further. An uncaught error would cost the whole scene its device.
    pub(crate) fn build_untrusted<T: Send>(&self, file: &str, build: impl FnOnce() -> T + Send) -> Result<T, Error> {
        // Error scopes belong to a thread, so they must be opened on the one that compiles.
        walld_shader::run_isolated(file, || self.with_error_scope(file, build))
    }

    fn with_error_scope<T>(&self, file: &str, build: impl FnOnce() -> T) -> Result<T, Error> {
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal]
            .map(|filter| self.device.push_error_scope(filter));
        let built = build();
        match scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).last() {
            Some(error) => Err(ErrorKind::invalid(format!("{} cannot run it: {error}", self.name()))).in_file(file),
            None => Ok(built),
        }
    }

    pub(crate) fn post_shaders(&self) -> &PostShaders {
        self.post_shaders.get_or_init(|| PostShaders::new(self))
    }

    /// Returns one opaque black texel, for a texture slot that has nothing in it.
    pub(crate) fn black_texture(&self) -> &wgpu::Texture {
        self.black_texture.get_or_init(|| self.upload_image(&RgbaImage::from_pixel(1, 1, [0, 0, 0, 255].into())))
    }

    pub(crate) fn max_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }
}

fn describe(info: &wgpu::AdapterInfo) -> String {
    if is_software(info) { format!("{}, software rendering", info.name) } else { info.name.clone() }
}
