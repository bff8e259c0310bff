//! Relates a GPU's kernel driver, its Vulkan and EGL drivers, and its name, without loading any of them.

/// One family of GPUs. Each field is a list of lower-case words.
#[derive(Debug, PartialEq)]
pub struct Vendor {
    kernel_drivers: &'static str,
    /// Parts of the file names of its drivers and their manifests.
    libraries: &'static str,
    /// Parts of its adapters' names.
    adapters: &'static str,
}

pub const SOFTWARE: &Vendor =
    &Vendor { kernel_drivers: "", libraries: "lvp swiftshader", adapters: "llvm llvmpipe softpipe swiftshader" };
/// NVIDIA's own driver. It is the only one here whose GL does not come from Mesa.
pub const NVIDIA: &Vendor =
    &Vendor { kernel_drivers: "nvidia", libraries: "nvidia", adapters: "nvidia geforce quadro rtx gtx" };

const VENDORS: [&Vendor; 11] = [
    SOFTWARE,
    NVIDIA,
    &Vendor { kernel_drivers: "nouveau", libraries: "nouveau", adapters: "nvidia geforce quadro rtx gtx nvk" },
    &Vendor { kernel_drivers: "i915 xe", libraries: "intel", adapters: "intel iris uhd arc" },
    &Vendor { kernel_drivers: "amdgpu radeon", libraries: "radeon amdvlk amd_", adapters: "amd radeon radv" },
    &Vendor { kernel_drivers: "virtio-pci virtio_gpu", libraries: "virtio gfxstream", adapters: "virtio venus virgl" },
    &Vendor { kernel_drivers: "msm msm_dpu adreno", libraries: "freedreno", adapters: "adreno turnip" },
    &Vendor { kernel_drivers: "v3d", libraries: "broadcom", adapters: "v3d" },
    &Vendor { kernel_drivers: "panfrost panthor", libraries: "panfrost", adapters: "mali" },
    &Vendor { kernel_drivers: "asahi", libraries: "asahi", adapters: "apple" },
    &Vendor { kernel_drivers: "powervr", libraries: "powervr", adapters: "powervr" },
];

impl Vendor {
    pub fn of_kernel_driver(name: &str) -> Option<&'static Self> {
        VENDORS.into_iter().find(|vendor| vendor.kernel_drivers.split_whitespace().any(|driver| driver == name))
    }

    pub fn of_library(file_name: &str) -> Option<&'static Self> {
        let file_name = file_name.to_lowercase();
        VENDORS.into_iter().find(|vendor| vendor.libraries.split_whitespace().any(|part| file_name.contains(part)))
    }

    /// Returns the vendors that may have an adapter with `part` in its name. A model number alone gives none.
    pub fn of_adapter_name(part: &str) -> Vec<&'static Self> {
        let part = part.to_lowercase();
        let is_alike = |word: &str| part.contains(word) || word.contains(&part);
        VENDORS.into_iter().filter(|vendor| vendor.adapters.split_whitespace().any(is_alike)).collect()
    }
}
