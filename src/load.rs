//! Loads a scene from its location, for the daemon and the offline commands alike.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use walld_base::memory::MemoryBudget;
use walld_format::wallpaper::{Conditions, Wallpaper};
use walld_render::{DeviceProvider, SceneResources};
use walld_runtime::player::SceneInstance;
use walld_runtime::script::ScriptEnvironment;
use walld_scene::{ImportOptions, SceneKind};

use crate::library::Location;
use crate::page;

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

/// Loads an instance together with its textures and pipelines, which may create the GPU device or start a browser.
pub fn instance_with_resources(
    location: &Location,
    options: &ImportOptions,
    environment: ScriptEnvironment,
    gpus: &DeviceProvider,
) -> Result<(SceneInstance, SceneResources)> {
    let (instance, mut resources) = without_starting_page(location, options, environment, gpus)?;
    page::start(&mut resources, instance.scene())?;
    Ok((instance, resources))
}

/// Does the same, but leaves the browser of a web page to be started once the scene plays.
pub fn without_starting_page(
    location: &Location,
    options: &ImportOptions,
    environment: ScriptEnvironment,
    gpus: &DeviceProvider,
) -> Result<(SceneInstance, SceneResources)> {
    let load = || {
        let instance = instance(location, options, environment.clone())?;
        let scene = instance.scene();
        scene.check_cancelled()?;
        let mut resources = SceneResources::load(scene.clone(), instance.draw_list(), gpus, environment.screen_size)?;
        if let (SceneKind::Page, Some(path)) = (scene.kind, location.path()) {
            resources.page = Some(page::prepare(path, scene, options, &environment)?);
        }
        Ok((instance, resources))
    };
    // Decoders and shader compilers read untrusted files here, and a panic in one of them must cost only this scene.
    catch_unwind(AssertUnwindSafe(load))
        .unwrap_or_else(|_| Err(anyhow!("walld crashed while reading it; please report this")))
}
