//! From where a scene lies to an instance that can play. The daemon and the offline commands share it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, anyhow};

use crate::library::Location;
use crate::play::Instance;
use crate::render::{Artwork, GpuSource};
use crate::scene::{self, ImportOptions};
use crate::script::Surroundings;

/// Needs no GPU.
pub fn instance(location: &Location, options: &ImportOptions, surroundings: Surroundings) -> Result<Instance> {
    let mut wallpaper = location.open()?;
    let model = Arc::new(scene::import(&mut wallpaper, options)?);
    let properties = model.properties.values(&options.settings).0;
    Instance::new(model, Arc::new(wallpaper.package), properties, surroundings)
}

pub fn drawable(
    location: &Location,
    options: &ImportOptions,
    surroundings: Surroundings,
    gpus: &GpuSource,
) -> Result<(Instance, Artwork)> {
    let load = || {
        let instance = instance(location, options, surroundings)?;
        let artwork = Artwork::load(instance.model().clone(), gpus, surroundings.screen)?;
        Ok((instance, artwork))
    };
    // Decoders and shader compilers meet strangers' files here, and a fault in one must cost only this scene.
    catch_unwind(AssertUnwindSafe(load))
        .unwrap_or_else(|_| Err(anyhow!("walld crashed while reading it; please report this")))
}
