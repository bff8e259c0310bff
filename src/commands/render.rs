//! `walld render`, which plays a scene off screen and saves one frame.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::{UVec2, Vec3};
use image::RgbaImage;
use walld_base::options::{Adjustment, Fit};
use walld_base::text;
use walld_render::{OffscreenRenderer, Reuse, Viewport, enlarge};
use walld_scene::properties::{PropertyKind, Settings};

use super::context::CommandContext;
use crate::library::Location;
use crate::{property_files, still};

pub struct RenderOptions {
    pub scene: String,
    pub output: PathBuf,
    /// The seconds to play before the frame is drawn. With `None`, the scene plays until it has settled.
    pub time: Option<f64>,
    /// The time at which the scene clock starts.
    pub start: f64,
    pub size: UVec2,
    pub fit: Option<Fit>,
    pub adjustments: Vec<Adjustment>,
    pub speed: Option<f64>,
    /// How much of the scene shows, from 0 for the backdrop colour alone to 1.
    pub fade: f32,
    /// The keys and values of user properties.
    pub properties: Vec<(String, String)>,
    pub reuse: Reuse,
}

pub fn render(options: &RenderOptions, config_path: &Path) -> Result<()> {
    walld_format::image::format_to_save(&options.output)?;
    let context = CommandContext::read(config_path);
    let found = context.find(&options.scene)?;
    let settings = read_settings(&found.location, &options.properties).map_err(anyhow::Error::msg)?;
    let (mut instance, mut resources) = context.load_for_screen(&found, settings, options.size, Default::default())?;

    let scene = instance.scene().clone();
    instance.start_at(options.start, options.speed.unwrap_or(scene.player.speed));
    let viewport = Viewport {
        theme: context.theme,
        fade: options.fade,
        ..Viewport::new(
            scene.size,
            options.size,
            scene.player.framing_with(options.fit).adjusted(options.adjustments.clone()),
        )
    };
    let reduced_viewport = viewport.reduced(scene.resolution_scale.unwrap_or(1.0));
    let mut renderer = OffscreenRenderer::new(&mut resources, &context.devices, reduced_viewport, options.reuse);
    match options.time {
        Some(seconds) => still::play(&mut instance, &mut renderer, seconds)?,
        None => still::settle(&mut instance, &mut renderer)?,
    }
    for gap in &instance.scene().gaps {
        tracing::warn!("not drawn: {gap}");
    }
    for hint in &instance.scene().hints {
        tracing::warn!("{hint}");
    }

    for problem in instance.problems().into_iter().chain(renderer.resources().problems()) {
        tracing::warn!("{problem}");
    }

    let draw_list = instance.draw_list();
    let frame = enlarge(renderer.finish(draw_list)?, options.size);
    let backdrop = viewport.theme.backdrop.truncate().lerp(viewport.background(&scene, draw_list), viewport.fade);
    let fraction = fraction_differing_from(backdrop, &frame);
    walld_format::image::save(frame, &options.output)?;
    Ok(writeln!(std::io::stdout(), "{fraction:.4} of the pixels differ from the backdrop")?)
}

/// Checks each `--prop`. The path of a file may start in the current folder.
fn read_settings(location: &Location, given: &[(String, String)]) -> Result<Settings, String> {
    let mut settings = Settings::new();
    if given.is_empty() {
        return Ok(settings);
    }
    let properties = property_files::read_properties(location)?;
    for (key, value) in given {
        let property = &properties.list()[properties.find(key)?];
        let local_file = std::path::absolute(text::to_path(value))
            .ok()
            .filter(|path| property.kind == PropertyKind::File && path.exists());
        let setting = local_file.map_or(value.as_str().into(), |path| text::of_path(path).into());
        property_files::check(location, property, &property.validate(&setting)?)?;
        settings.insert(key.clone(), setting);
    }
    Ok(settings)
}

fn fraction_differing_from(color: Vec3, frame: &RgbaImage) -> f64 {
    let color = (color * 255.0).round().as_u8vec3().to_array();
    // Drivers round a colour that lies between two levels either way, so a difference of one does not count.
    let differs = |pixel: &[u8; 4]| pixel.iter().zip(color).any(|(level, expected)| level.abs_diff(expected) > 1);
    frame.pixels().filter(|pixel| differs(&pixel.0)).count() as f64 / frame.pixels().len() as f64
}
