//! The device, which exists only while something holds it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use anyhow::{Context, Result, bail};
use futures_lite::future::block_on;
use walld_format::{Error, ErrorKind, InFile};
use wgpu::wgt::WgpuHasDisplayHandle;

use super::pipeline::Pipeline;
use super::textures::upload_flat;

pub struct Gpu {
    pub(super) pipeline: Pipeline,
    pub(super) queue: wgpu::Queue,
    pub(super) device: wgpu::Device,
    pub(super) adapter: wgpu::Adapter,
    pub(super) instance: wgpu::Instance,
    name: String,
    blank: OnceLock<wgpu::Texture>,
    failed: Arc<AtomicBool>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct GpuChoice {
    /// Part of an adapter's name, which the user asked for.
    pub name: Option<String>,
    /// The PCI address of the compositor's GPU.
    pub compositor: Option<String>,
}

type DisplayFactory = Box<dyn Fn() -> Box<dyn WgpuHasDisplayHandle> + Send + Sync>;

/// Hands every thread the same device, and makes one when there is none.
#[derive(Default)]
pub struct DeviceProvider {
    display: Option<DisplayFactory>,
    choice: Mutex<GpuChoice>,
    /// Held while a device is made, which is slow.
    making: Mutex<()>,
    current: Mutex<Weak<Gpu>>,
}

impl DeviceProvider {
    /// For devices that present on `display`.
    pub fn for_display(display: impl WgpuHasDisplayHandle + Clone) -> Self {
        Self { display: Some(Box::new(move || Box::new(display.clone()))), ..Self::default() }
    }

    /// A device that was made for another choice is given up.
    pub fn choose(&self, change: impl FnOnce(&mut GpuChoice)) {
        let mut choice = self.choice.lock().unwrap_or_else(PoisonError::into_inner);
        let before = choice.clone();
        change(&mut choice);
        if let Some(gpu) = self.current().filter(|_| *choice != before) {
            gpu.failed.store(true, Relaxed);
        }
    }

    /// The device, if one exists. Never waits.
    pub fn current(&self) -> Option<Arc<Gpu>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).upgrade()
    }

    pub fn get(&self) -> Result<Arc<Gpu>> {
        let _making = self.making.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gpu) = self.current().filter(|gpu| gpu.is_usable()) {
            return Ok(gpu);
        }
        let choice = self.choice.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let gpu = Arc::new(self.make(&choice)?);
        *self.current.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&gpu);
        Ok(gpu)
    }

    fn make(&self, choice: &GpuChoice) -> Result<Gpu> {
        let allowed = wgpu::Backends::from_env().unwrap_or_default();
        // One at a time, so that GL's libraries are not loaded where Vulkan works.
        for backends in [wgpu::Backends::VULKAN, wgpu::Backends::GL].into_iter().filter(|one| allowed.contains(*one)) {
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
                backends,
                flags: wgpu::InstanceFlags::empty().with_env(),
                display: self.display.as_ref().map(|display| display()),
                ..wgpu::InstanceDescriptor::new_without_display_handle()
            });
            let adapters = block_on(instance.enumerate_adapters(backends));
            if let Some(adapter) = adapters.into_iter().min_by_key(|adapter| rank(&adapter.get_info(), choice)) {
                return Gpu::new(instance, adapter, choice);
            }
        }
        bail!("no Vulkan or OpenGL driver was found; install your GPU's (Debian: mesa-vulkan-drivers)")
    }
}

/// Lower is better.
fn rank(info: &wgpu::AdapterInfo, choice: &GpuChoice) -> (bool, bool, u8) {
    let thrift = match info.device_type {
        wgpu::DeviceType::IntegratedGpu => 0,
        wgpu::DeviceType::DiscreteGpu => 1,
        wgpu::DeviceType::Cpu => 3,
        _ => 2,
    };
    (!has_name(info, choice), choice.compositor.as_ref() != Some(&info.device_pci_bus_id), thrift)
}

fn has_name(info: &wgpu::AdapterInfo, choice: &GpuChoice) -> bool {
    choice.name.as_ref().is_none_or(|part| info.name.to_lowercase().contains(&part.to_lowercase()))
}

impl Gpu {
    fn new(instance: wgpu::Instance, adapter: wgpu::Adapter, choice: &GpuChoice) -> Result<Self> {
        let info = adapter.get_info();
        if let Some(wanted) = choice.name.as_ref().filter(|_| !has_name(&info, choice)) {
            tracing::warn!("no GPU has \"{wanted}\" in its name; using {}", info.name);
        }
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features()
                & (wgpu::Features::TEXTURE_COMPRESSION_BC
                    | wgpu::Features::FLOAT32_FILTERABLE
                    | super::timer::FEATURES),
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&descriptor))
            .with_context(|| format!("cannot open the GPU {}", info.name))?;

        let failed = Arc::new(AtomicBool::new(false));
        let flag = failed.clone();
        // wgpu would panic. After one error the rest are its echoes, so the device is made anew.
        device.on_uncaptured_error(Arc::new(move |error| {
            if !flag.swap(true, Relaxed) {
                tracing::error!("the GPU reports: {error}");
            }
        }));
        let flag = failed.clone();
        device.set_device_lost_callback(move |_, _| flag.store(true, Relaxed));
        Ok(Self {
            pipeline: Pipeline::new(&device),
            queue,
            device,
            adapter,
            instance,
            name: info.name,
            blank: OnceLock::new(),
            failed,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// False once the device is lost or given up. Whatever was made on it must then be made again.
    pub fn is_usable(&self) -> bool {
        !self.failed.load(Relaxed)
    }

    /// Whether all that was submitted has been drawn.
    pub fn is_idle(&self) -> bool {
        self.device.poll(wgpu::PollType::Poll).is_ok_and(|status| status.is_queue_empty())
    }

    pub(super) fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).context("the GPU stopped answering")
    }

    /// Builds something from a stranger's shader. An error that went uncaught would cost every other scene its device.
    pub(super) fn catching<T>(&self, file: &str, build: impl FnOnce() -> T) -> Result<T, Error> {
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal]
            .map(|filter| self.device.push_error_scope(filter));
        let built = build();
        match scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).last() {
            Some(error) => Err(ErrorKind::broken(format!("{} cannot run it: {error}", self.name))).in_file(file),
            None => Ok(built),
        }
    }

    /// Opaque black, for a slot with nothing in it.
    pub(super) fn blank(&self) -> &wgpu::Texture {
        self.blank.get_or_init(|| upload_flat(self, &image::RgbaImage::from_pixel(1, 1, [0, 0, 0, 255].into())))
    }

    pub fn largest_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }
}

#[cfg(test)]
mod tests {
    use wgpu::DeviceType::{DiscreteGpu, IntegratedGpu};

    use super::*;

    #[test]
    fn the_compositors_gpu_is_preferred_unless_another_is_named() {
        let real = crate::tests::GPUS.get().unwrap().adapter.get_info();
        let adapters = [("Card", DiscreteGpu), ("Chip", IntegratedGpu)].map(|(name, device_type)| wgpu::AdapterInfo {
            name: name.into(),
            device_pci_bus_id: name.into(),
            device_type,
            ..real.clone()
        });
        let chosen = |name: Option<&str>, compositor: Option<&str>| {
            let choice = GpuChoice { name: name.map(String::from), compositor: compositor.map(String::from) };
            adapters.iter().min_by_key(|info| rank(info, &choice)).unwrap().name.as_str()
        };
        assert_eq!(
            [chosen(None, None), chosen(None, Some("Card")), chosen(Some("card"), Some("Chip"))],
            ["Chip", "Card", "Card"]
        );
    }
}
