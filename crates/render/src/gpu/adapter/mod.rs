//! Opens the right adapter, and loads no other GPU's driver on the way, since that alone wakes a sleeping card.
//!
//! The loaders of Vulkan and EGL load every driver that is installed, unless their environment variables say otherwise.
//! So the drivers are tried in steps, the likeliest first, each with variables that hide the rest.

mod cards;
mod choice;
mod environment;
mod manifests;
mod mesa_cache;
mod resident;
mod steps;
mod vendors;

use anyhow::{Context, Result};
pub use cards::{VideoCard, card_for_video};
use choice::Shortfall;
pub use choice::{GpuChoice, is_software};
use futures_lite::future::block_on;
use manifests::InstalledDrivers;
use parking_lot::Mutex;
use steps::Step;

/// A search may have had to load several drivers. Later calls go straight to the one that it found.
static LAST_SEARCH: Mutex<Option<Search>> = Mutex::new(None);

#[derive(Clone)]
struct Search {
    choice: GpuChoice,
    /// These change when a card or a driver comes or goes.
    steps: Vec<Step>,
    best_step: usize,
    shortfall: Shortfall,
}

struct Found {
    adapter: wgpu::Adapter,
    instance: wgpu::Instance,
    step: usize,
    shortfall: Shortfall,
}

/// Returns a new instance, and its best adapter for `choice`. The instance has no display, so only one of Vulkan can
/// create a surface.
///
/// Any number of threads may call this at once. It holds no lock while a driver runs.
pub fn open_adapter(choice: &GpuChoice) -> Result<(wgpu::Instance, wgpu::Adapter)> {
    mesa_cache::reserve_or_disable();
    let cards = cards::list();
    let allowed = wgpu::Backends::from_env().unwrap_or_default();
    let mut steps = steps::plan(choice, &cards, &InstalledDrivers::find());
    steps.retain(|step| allowed.contains(step.backend.into()));

    let last = LAST_SEARCH.lock().clone().filter(|last| last.choice == *choice && last.steps == steps);
    if let Some(last) = &last
        && let Some(found) = try_step(&steps, last.best_step, choice)
        && found.shortfall <= last.shortfall
    {
        return Ok((found.instance, found.adapter));
    }

    let Found { adapter, instance, step, shortfall } = search(&steps, choice)
        .context("no Vulkan or OpenGL driver was found; install your GPU's (Debian: mesa-vulkan-drivers)")?;
    let info = adapter.get_info();
    if let Some(wanted) = &choice.name
        && shortfall.lacks_name
    {
        tracing::warn!("no GPU has \"{wanted}\" in its name; using {}", info.name);
    }
    resident::keep_mesa_loaded(info.backend);
    // A card may be missing only for the length of a reset, so what stands in for it is not remembered.
    let is_stand_in = last.is_some() || (shortfall.is_unwanted_software && !cards.is_empty());
    if !is_stand_in {
        *LAST_SEARCH.lock() = Some(Search { choice: choice.clone(), steps, best_step: step, shortfall });
    }
    Ok((instance, adapter))
}

/// Tries the steps in order until an adapter leaves nothing to be desired, and otherwise returns the best one.
fn search(steps: &[Step], choice: &GpuChoice) -> Option<Found> {
    let mut best: Option<Found> = None;
    for (index, step) in steps.iter().enumerate() {
        if best.as_ref().is_some_and(|best| best.shortfall == Shortfall::NONE || step.is_last_resort) {
            break;
        }
        best = best.into_iter().chain(try_step(steps, index, choice)).min_by_key(|found| found.shortfall);
    }
    best
}

fn try_step(steps: &[Step], index: usize, choice: &GpuChoice) -> Option<Found> {
    let Step { backend, variables, .. } = &steps[index];
    let backends = (*backend).into();
    let flags = wgpu::InstanceFlags::empty().with_env();
    let descriptor =
        wgpu::InstanceDescriptor { backends, flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    environment::with_variables(variables, || {
        let instance = wgpu::Instance::new(descriptor);
        let adapters = block_on(instance.enumerate_adapters(backends));
        let adapter = adapters.into_iter().min_by_key(|adapter| choice.rank(&adapter.get_info()))?;
        Some(Found { shortfall: choice.shortfall(&adapter.get_info()), adapter, instance, step: index })
    })
}
