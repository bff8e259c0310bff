//! Says which adapter is wanted, and how well one fits.

/// wgpu takes these renderers of Mesa for hardware.
const OTHER_SOFTWARE_NAMES: [&str; 2] = ["softpipe", "swrast"];

/// What decides which adapter is used.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct GpuChoice {
    /// Part of the name of the adapter that the user asked for.
    pub name: Option<String>,
    /// The address of the compositor's GPU on its bus, such as `0000:03:00.0`.
    pub compositor: Option<String>,
}

/// The reasons to look for a better adapter in another driver, the gravest first. Lower is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shortfall {
    pub lacks_name: bool,
    pub is_unwanted_software: bool,
    is_unwanted_software_gl: bool,
}

impl Shortfall {
    pub const NONE: Self = Self { lacks_name: false, is_unwanted_software: false, is_unwanted_software_gl: false };
}

impl GpuChoice {
    pub(super) fn shortfall(&self, info: &wgpu::AdapterInfo) -> Shortfall {
        let has_name = self.name.as_ref().map(|part| info.name.to_lowercase().contains(&part.to_lowercase()));
        let is_unwanted_software = is_software(info) && has_name != Some(true);
        Shortfall {
            lacks_name: has_name == Some(false),
            is_unwanted_software,
            is_unwanted_software_gl: is_unwanted_software && info.backend == wgpu::Backend::Gl,
        }
    }

    /// Orders the adapters of one instance by the user's choice, then the compositor's, and then their use of power.
    /// Lower is better.
    pub(super) fn rank(&self, info: &wgpu::AdapterInfo) -> (Shortfall, bool, u8) {
        let is_compositors = self.compositor.as_ref() == Some(&info.device_pci_bus_id);
        let power_rank = match info.device_type {
            wgpu::DeviceType::IntegratedGpu => 0,
            wgpu::DeviceType::DiscreteGpu => 1,
            wgpu::DeviceType::Cpu => 3,
            _ => 2,
        };
        (self.shortfall(info), !is_compositors, power_rank)
    }
}

/// Returns whether the adapter draws on the CPU.
pub fn is_software(info: &wgpu::AdapterInfo) -> bool {
    info.device_type == wgpu::DeviceType::Cpu || OTHER_SOFTWARE_NAMES.iter().any(|name| info.name.contains(name))
}

#[cfg(test)]
mod tests {
    use wgpu::Backend::{Gl, Vulkan};
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other};

    use super::*;

    fn adapter(name: &str, device_type: wgpu::DeviceType, backend: wgpu::Backend) -> wgpu::AdapterInfo {
        let blank = wgpu::AdapterInfo::new(device_type, backend);
        wgpu::AdapterInfo { name: name.into(), device_pci_bus_id: name.into(), ..blank }
    }

    #[test]
    fn the_compositors_gpu_is_preferred_unless_another_is_named() {
        let adapters = [adapter("Card", DiscreteGpu, Vulkan), adapter("Chip", IntegratedGpu, Vulkan)];
        let chosen = |name: Option<&str>, compositor: Option<&str>| {
            let choice = GpuChoice { name: name.map(String::from), compositor: compositor.map(String::from) };
            adapters.iter().min_by_key(|info| choice.rank(info)).unwrap().name.as_str()
        };
        assert_eq!(
            [chosen(None, None), chosen(None, Some("Card")), chosen(Some("card"), Some("Chip"))],
            ["Chip", "Card", "Card"]
        );
    }

    #[test]
    fn hardware_gl_beats_software_vulkan_which_beats_software_gl() {
        let adapters = [adapter("Chip", Other, Gl), adapter("llvmpipe", Cpu, Vulkan), adapter("softpipe", Other, Gl)];
        let [hardware, vulkan, gl] = adapters.each_ref().map(|info| GpuChoice::default().shortfall(info));
        assert!(hardware == Shortfall::NONE && hardware < vulkan && vulkan < gl);

        let named = GpuChoice { name: Some("llvmpipe".into()), compositor: None };
        assert_eq!(named.shortfall(&adapters[1]), Shortfall::NONE);
    }
}
