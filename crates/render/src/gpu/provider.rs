//! Picks an adapter, and shares one device among all threads for as long as something holds it.

use std::sync::{Arc, Weak};

use anyhow::{Result, bail};
use futures_lite::future::block_on;
use parking_lot::Mutex;
use wgpu::wgt::WgpuHasDisplayHandle;

use super::device::Gpu;

/// What decides which adapter is used.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct GpuChoice {
    /// Part of the name of the adapter that the user asked for.
    pub name: Option<String>,
    /// The PCI address of the compositor's GPU.
    pub compositor: Option<String>,
}

type DisplayFactory = Box<dyn Fn() -> Box<dyn WgpuHasDisplayHandle> + Send + Sync>;

/// Hands every thread the same device, and creates one when there is none.
#[derive(Default)]
pub struct DeviceProvider {
    display: Option<DisplayFactory>,
    choice: Mutex<GpuChoice>,
    /// Held while a device is created. That is slow, so the other locks stay free meanwhile.
    creating: Mutex<()>,
    current: Mutex<Weak<Gpu>>,
}

impl DeviceProvider {
    /// Returns a provider whose devices can present on `display`.
    pub fn for_display(display: impl WgpuHasDisplayHandle + Clone) -> Self {
        Self { display: Some(Box::new(move || Box::new(display.clone()))), ..Self::default() }
    }

    /// Changes the choice of adapter. A device that was created for another choice becomes unusable.
    pub fn choose(&self, change: impl FnOnce(&mut GpuChoice)) {
        let mut choice = self.choice.lock();
        let before = choice.clone();
        change(&mut choice);
        if *choice != before
            && let Some(gpu) = self.current()
        {
            gpu.abandon();
        }
    }

    /// Returns the device, if one exists. Never waits for one to be created.
    pub fn current(&self) -> Option<Arc<Gpu>> {
        self.current.lock().upgrade()
    }

    /// Returns a usable device, which is created if necessary.
    pub fn get(&self) -> Result<Arc<Gpu>> {
        let _creating = self.creating.lock();
        if let Some(gpu) = self.current().filter(|gpu| gpu.is_usable()) {
            return Ok(gpu);
        }
        let choice = self.choice.lock().clone();
        let gpu = Arc::new(self.create(&choice)?);
        *self.current.lock() = Arc::downgrade(&gpu);
        Ok(gpu)
    }

    fn create(&self, choice: &GpuChoice) -> Result<Gpu> {
        let allowed = wgpu::Backends::from_env().unwrap_or_default();
        // The back ends are tried one at a time, so that GL's libraries are not loaded where Vulkan works.
        for backends in [wgpu::Backends::VULKAN, wgpu::Backends::GL].into_iter().filter(|one| allowed.contains(*one)) {
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
                backends,
                flags: wgpu::InstanceFlags::empty().with_env(),
                display: self.display.as_ref().map(|display| display()),
                ..wgpu::InstanceDescriptor::new_without_display_handle()
            });
            let adapters = block_on(instance.enumerate_adapters(backends));
            let Some(adapter) = adapters.into_iter().min_by_key(|adapter| rank(&adapter.get_info(), choice)) else {
                continue;
            };
            let info = adapter.get_info();
            if let Some(wanted) = &choice.name
                && !has_chosen_name(&info, choice)
            {
                tracing::warn!("no GPU has \"{wanted}\" in its name; using {}", info.name);
            }
            return Gpu::new(instance, adapter);
        }
        bail!("no Vulkan or OpenGL driver was found; install your GPU's (Debian: mesa-vulkan-drivers)")
    }
}

/// Orders adapters by the user's choice, then the compositor's, and then their use of power. Lower is better.
fn rank(info: &wgpu::AdapterInfo, choice: &GpuChoice) -> (bool, bool, u8) {
    let is_compositors = choice.compositor.as_ref() == Some(&info.device_pci_bus_id);
    let power_rank = match info.device_type {
        wgpu::DeviceType::IntegratedGpu => 0,
        wgpu::DeviceType::DiscreteGpu => 1,
        wgpu::DeviceType::Cpu => 3,
        _ => 2,
    };
    (!has_chosen_name(info, choice), !is_compositors, power_rank)
}

fn has_chosen_name(info: &wgpu::AdapterInfo, choice: &GpuChoice) -> bool {
    choice.name.as_ref().is_none_or(|part| info.name.to_lowercase().contains(&part.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use wgpu::DeviceType::{DiscreteGpu, IntegratedGpu};

    use super::*;

    #[test]
    fn the_compositors_gpu_is_preferred_unless_another_is_named() {
        let real = crate::tests::support::GPUS.get().unwrap().adapter.get_info();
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
