//! Decides in which order drivers are tried, and by which variables each attempt hides the others from the loaders.

use std::ffi::OsString;

use wgpu::Backend;

use super::cards::Card;
use super::choice::GpuChoice;
use super::manifests::{InstalledDrivers, Manifest};
use super::vendors::{NVIDIA, SOFTWARE, Vendor};

/// Implicit layers come with other vendors' drivers, and Mesa's opens a Wayland connection for each instance. The first
/// variable covers them all. The others are for loaders before 1.3.234.
const NO_IMPLICIT_LAYERS: [(&str, &str); 4] = [
    ("VK_LOADER_LAYERS_DISABLE", "~implicit~"),
    ("NODEVICE_SELECT", "1"),
    ("DISABLE_LAYER_NV_OPTIMUS_1", "1"),
    ("DISABLE_LAYER_AMD_SWITCHABLE_GRAPHICS_1", "1"),
];
/// An empty list of manifests would not hide any from every loader.
const NO_MANIFEST: &str = "/dev/null";

/// One attempt to open an adapter.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub backend: Backend,
    pub variables: Vec<(&'static str, OsString)>,
    /// Such a step loads every driver, and is taken only if no other has given any adapter.
    pub is_last_resort: bool,
}

type Filter<'a> = &'a dyn Fn(Option<&'static Vendor>) -> bool;

struct Planner<'a> {
    drivers: &'a InstalledDrivers,
    steps: Vec<Step>,
}

/// Returns the steps in order: the GPU that is named, the compositor's, the other cards, and then software.
pub fn plan(choice: &GpuChoice, cards: &[Card], drivers: &InstalledDrivers) -> Vec<Step> {
    let named = choice.name.as_deref().map(Vendor::of_adapter_name).unwrap_or_default();
    let is_named = |card: &Card| card.vendor.is_some_and(|vendor| named.contains(&vendor));
    let mut cards = cards.to_vec();
    if !cards.iter().any(is_named) {
        cards.extend(named.iter().map(|&vendor| Card { vendor: Some(vendor), ..Card::default() }));
    }
    cards.sort_by_key(|card| (!is_named(card), choice.compositor.as_ref() != Some(&card.address), !card.is_primary));

    let has_no_card = |vendor: Option<&Vendor>| {
        vendor.is_none() || (vendor != Some(SOFTWARE) && cards.iter().all(|card| card.vendor != vendor))
    };
    let mut planner = Planner { drivers, steps: Vec::new() };
    for card in &cards {
        let is_its_own = |vendor| if card.vendor.is_some() { vendor == card.vendor } else { has_no_card(vendor) };
        planner.add_vulkan(&is_its_own);
        planner.add_gl(card, &is_its_own);
    }
    // Some drivers need no card that the kernel lists, such as those that pass their work to a host.
    let is_cardless =
        |vendor: Option<&Vendor>| vendor.is_none() || (drivers.is_vulkan_preselected && has_no_card(vendor));
    planner.add_vulkan(&is_cardless);
    planner.add_gl(&Card::default(), &is_cardless);
    if drivers.is_vulkan_preselected && named.is_empty() {
        planner.steps.sort_by_key(|step| step.backend != Backend::Vulkan);
    }
    planner.add_vulkan(&|vendor| vendor == Some(SOFTWARE));

    let last_resort = |backend| Step { backend, variables: Vec::new(), is_last_resort: true };
    planner.steps.extend([Backend::Vulkan, Backend::Gl].map(last_resort));
    planner.steps
}

impl Planner<'_> {
    fn add_vulkan(&mut self, is_wanted: Filter) {
        // With no manifest in the usual places, the loader may know of others.
        if self.drivers.vulkan.is_empty() || self.drivers.vulkan.iter().any(|manifest| is_wanted(manifest.vendor)) {
            self.add(Backend::Vulkan, self.vulkan_variables(is_wanted));
        }
    }

    /// Mesa's GL may itself run on Vulkan, so `is_wanted_vulkan` limits those drivers too.
    fn add_gl(&mut self, card: &Card, is_wanted_vulkan: Filter) {
        let mut variables = self.vulkan_variables(is_wanted_vulkan);
        let is_wanted = |vendor| (vendor == Some(NVIDIA)) == (card.vendor == Some(NVIDIA));
        if !self.drivers.egl.is_empty() {
            let Some(list) = join(&self.drivers.egl, &is_wanted) else { return };
            variables.push(("__EGL_VENDOR_LIBRARY_FILENAMES", list));
        }
        if card.vendor == Some(SOFTWARE) {
            variables.push(("LIBGL_ALWAYS_SOFTWARE", "1".into()));
        } else if card.address.contains(':') && card.vendor != Some(NVIDIA) {
            variables.push(("DRI_PRIME", format!("pci-{}", card.address.replace([':', '.'], "_")).into()));
        }
        self.add(Backend::Gl, variables);
    }

    fn vulkan_variables(&self, is_wanted: Filter) -> Vec<(&'static str, OsString)> {
        let mut variables = Vec::from(NO_IMPLICIT_LAYERS.map(|(name, value)| (name, value.into())));
        if !self.drivers.vulkan.is_empty() {
            let list = join(&self.drivers.vulkan, is_wanted).unwrap_or(NO_MANIFEST.into());
            variables.extend([("VK_DRIVER_FILES", list.clone()), ("VK_ICD_FILENAMES", list)]);
        }
        variables
    }

    fn add(&mut self, backend: Backend, variables: Vec<(&'static str, OsString)>) {
        let step = Step { backend, variables, is_last_resort: false };
        if !self.steps.contains(&step) {
            self.steps.push(step);
        }
    }
}

/// Returns the paths of the wanted manifests as one list, or `None` if there are none.
fn join(manifests: &[Manifest], is_wanted: Filter) -> Option<OsString> {
    let paths = manifests.iter().filter(|manifest| is_wanted(manifest.vendor)).map(|manifest| &manifest.path);
    std::env::join_paths(paths).ok().filter(|list| !list.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHIP: &str = "0000:00:02.0";
    const CARD: &str = "0000:01:00.0";
    const ALL: &str = "intel intel_hasvk lvp nvidia radeon";

    /// Plans for a laptop with these kernel drivers for its two GPUs. Returns the drivers that each step loads.
    fn loads(kernel: [&str; 2], vulkan: &str, name: Option<&str>, compositor: Option<&str>) -> Vec<String> {
        let card = |address: &str, driver| Card {
            address: address.into(),
            vendor: Vendor::of_kernel_driver(driver),
            is_primary: address == CHIP,
            ..Card::default()
        };
        let manifests = |names: &str| {
            names.split(' ').map(|name| Manifest { path: name.into(), vendor: Vendor::of_library(name) }).collect()
        };
        let is_vulkan_preselected = !vulkan.contains(' ');
        let drivers =
            InstalledDrivers { vulkan: manifests(vulkan), egl: manifests("nvidia mesa"), is_vulkan_preselected };
        let choice = GpuChoice { name: name.map(String::from), compositor: compositor.map(String::from) };
        let steps = plan(&choice, &[card(CARD, kernel[1]), card(CHIP, kernel[0])], &drivers);
        let describe = |step: &Step| {
            let key = if step.backend == Backend::Gl { "__EGL_VENDOR_LIBRARY_FILENAMES" } else { "VK_DRIVER_FILES" };
            let (_, list) = step.variables.iter().find(|(name, _)| *name == key)?;
            Some(format!("{} {}", step.backend, list.display()))
        };
        steps.iter().filter_map(describe).collect()
    }

    #[test]
    fn both_apis_are_tried_on_the_compositors_card_before_any_other_and_software_comes_last() {
        let expected = ["vulkan intel:intel_hasvk", "gl mesa", "vulkan nvidia", "gl nvidia", "gl mesa", "vulkan lvp"];
        assert_eq!(loads(["i915", "nvidia"], ALL, None, Some(CHIP)), expected);
        assert_eq!(loads(["i915", "nvidia"], ALL, None, None), expected);
        assert_eq!(loads(["i915", "nvidia"], ALL, None, Some(CARD))[..2], ["vulkan nvidia", "gl nvidia"]);
        assert_eq!(loads(["i915", "amdgpu"], "lvp radeon", None, Some(CHIP))[..2], ["gl mesa", "vulkan radeon"]);
    }

    #[test]
    fn a_name_puts_its_vendor_first_and_a_bare_model_number_the_compositors() {
        let first = |name| loads(["i915", "nvidia"], ALL, Some(name), Some(CHIP)).remove(0);
        assert_eq!(
            ["GeForce RTX 3060", "llvmpipe", "Radeon", "3060"].map(first),
            ["vulkan nvidia", "vulkan lvp", "vulkan radeon", "vulkan intel:intel_hasvk"]
        );
    }

    #[test]
    fn an_unknown_card_gets_every_driver_that_belongs_to_no_other() {
        assert_eq!(loads(["novel", "nvidia"], ALL, None, Some(CHIP))[0], "vulkan intel:intel_hasvk:radeon");
    }

    #[test]
    fn a_vulkan_driver_that_the_user_selected_comes_before_gl() {
        assert_eq!(loads(["i915", "nvidia"], "nvidia", None, Some(CHIP))[0], "vulkan nvidia");
    }
}
