//! Loads a scene from its location, for the daemon and the offline commands alike.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use walld_base::memory::MemoryBudget;
use walld_format::wallpaper::{Conditions, Wallpaper};
use walld_render::{DeviceProvider, SceneResources};
use walld_runtime::player::SceneInstance;
use walld_runtime::script::ScriptEnvironment;
use walld_scene::ImportOptions;

use crate::library::Location;

/// Imports a scene and starts its scripts. This needs no GPU.
pub fn instance(location: &Location, options: &ImportOptions, environment: ScriptEnvironment) -> Result<SceneInstance> {
    let conditions = Conditions {
        memory: MemoryBudget::new(options.memory_budget),
        screen_size: environment.screen_size,
        prefers_dark: options.prefers_dark,
        now: jiff::Timestamp::now(),
        time_zone: None,
    };
    let wallpaper = match location.path() {
        Some(path) => Wallpaper::open_for(path, &conditions)?,
        None => location.open()?,
    };
    Ok(SceneInstance::load(wallpaper, options, Some(walld_av::probe_video), environment)?)
}

/// Loads an instance together with its textures and pipelines, which may create the GPU device.
pub fn instance_with_resources(
    location: &Location,
    options: &ImportOptions,
    environment: ScriptEnvironment,
    gpus: &DeviceProvider,
) -> Result<(SceneInstance, SceneResources)> {
    let load = || {
        let screen = environment.screen_size;
        let instance = instance(location, options, environment)?;
        instance.scene().check_cancelled()?;
        let resources = SceneResources::load(instance.scene().clone(), instance.draw_list(), gpus, screen)?;
        Ok((instance, resources))
    };
    // Decoders and shader compilers read untrusted files here, and a panic in one of them must cost only this scene.
    catch_unwind(AssertUnwindSafe(load))
        .unwrap_or_else(|_| Err(anyhow!("walld crashed while reading it; please report this")))
}
