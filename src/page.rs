//! Starts a web page for a scene that has been imported, and plays one without a desktop.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use walld_av::page::protocol::{Controls, Launch, PropertyValues};
use walld_av::page::{Page, find_browser};
use walld_base::text;
use walld_render::SceneResources;
use walld_runtime::script::ScriptEnvironment;
use walld_scene::properties::{Properties, PropertyKind, Settings};
use walld_scene::{ImportOptions, Scene};

/// A page does not say when its intro is over, and cannot be played ahead, so it gets this long.
pub const INTRO_SECONDS: f64 = 2.0;
/// The rate until the page is on an output.
const FIRST_FPS: f64 = 30.0;
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// Fails if there is no browser. This starts nothing.
pub fn prepare(path: &Path, scene: &Scene, options: &ImportOptions, environment: &ScriptEnvironment) -> Result<Page> {
    let browser = find_browser(options.web.browser.as_deref()).map_err(anyhow::Error::msg)?;
    let scale = environment.screen_scale;
    let size = (environment.screen_size / scale).round().as_uvec2().into();
    let launch = Launch {
        wallpaper: text::of_path(path),
        browser: text::of_path(&browser),
        profile: None,
        has_network: options.web.has_network,
        memory_budget: options.memory_budget,
        controls: Controls { size, scale, fps: FIRST_FPS, is_running: true, gain: 0.0 },
    };
    let storage = environment.storage_path.as_ref().map(|file| crate::paths::page_storage(file, &browser));
    Ok(Page::new(launch, property_values(&scene.properties, &options.settings), storage, scene.lookups.clone()))
}

/// Starts the browser, and returns once the page has drawn. The helper gives up on one that never does.
pub fn start(resources: &mut SceneResources, scene: &Scene) -> Result<()> {
    resources.page.iter_mut().for_each(Page::start);
    while resources.awaits_page() {
        scene.check_cancelled()?;
        advance(resources, CANCEL_CHECK_INTERVAL)?;
    }
    Ok(())
}

/// Lets a page play in real time, and returns whether it has changed. Any other scene is left as it is.
pub fn play(resources: &mut SceneResources, seconds: f64) -> Result<bool> {
    let (end, mut has_changed) = (Instant::now() + Duration::from_secs_f64(seconds), false);
    while resources.page.is_some() && Instant::now() < end {
        has_changed |= advance(resources, end.saturating_duration_since(Instant::now()))?;
    }
    Ok(has_changed)
}

pub fn property_values(properties: &Properties, settings: &Settings) -> PropertyValues {
    let (values, _) = properties.values(settings);
    let with_values =
        properties.list().iter().zip(values).filter(|(property, _)| property.kind != PropertyKind::Caption);
    PropertyValues {
        values: with_values.map(|(property, value)| (property.key.clone(), value.to_json())).collect(),
        picked: properties.picked_paths(settings),
    }
}

/// Says which hosts a page has asked for in vain, if any, and how to allow that. `name` is that of its scene.
pub fn describe_blocked(hosts: &[String], name: &str) -> Option<String> {
    let section = format!("[scene.{}]", serde_json::Value::from(name));
    let remedy = format!("to allow that, put `network = true` under {section} in the config");
    (!hosts.is_empty()).then(|| format!("the page has no network, and has asked for {}; {remedy}", hosts.join(", ")))
}

pub fn describe_missing(path: &str) -> String {
    format!("the page has asked for {path}, which is not among its files")
}

fn advance(resources: &mut SceneResources, timeout: Duration) -> Result<bool> {
    let has_changed = resources.advance_page(timeout);
    if let Some(cause) = resources.page.as_ref().and_then(Page::failure) {
        bail!("{cause}");
    }
    Ok(has_changed)
}
