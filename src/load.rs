//! From where a scene lies to an instance that can play. The daemon and the offline commands share it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use walld_render::{DeviceProvider, SceneResources};
use walld_runtime::player::SceneInstance;
use walld_runtime::script::ScriptEnvironment;
use walld_scene::ImportOptions;

use crate::library::Location;

/// Needs no GPU.
pub fn instance(
    location: &Location,
    options: &ImportOptions,
    surroundings: ScriptEnvironment,
) -> Result<SceneInstance> {
    Ok(SceneInstance::load(location.open()?, options, Some(walld_av::probe_video), surroundings)?)
}

pub fn drawable(
    location: &Location,
    options: &ImportOptions,
    surroundings: ScriptEnvironment,
    gpus: &DeviceProvider,
) -> Result<(SceneInstance, SceneResources)> {
    let load = || {
        let screen = surroundings.screen;
        let instance = instance(location, options, surroundings)?;
        let artwork = SceneResources::load(instance.scene().clone(), instance.draw_list(), gpus, screen)?;
        Ok((instance, artwork))
    };
    // Decoders and shader compilers meet strangers' files here, and a fault in one must cost only this scene.
    catch_unwind(AssertUnwindSafe(load))
        .unwrap_or_else(|_| Err(anyhow!("walld crashed while reading it; please report this")))
}
