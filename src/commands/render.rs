//! `walld render`, which plays a scene off screen and saves one frame.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use glam::{UVec2, Vec3};
use image::RgbaImage;
use walld_base::options::Fit;
use walld_render::{OffscreenRenderer, Reuse, Viewport, enlarge};
use walld_runtime::player::SceneInstance;

use super::context::CommandContext;

const TICKS_PER_SECOND: f64 = 60.0;
/// An effect that feeds on its previous frame, such as motion blur, keeps no trace of frames older than this.
const FEEDBACK_TICKS: u64 = 30;

pub struct RenderOptions {
    pub scene: String,
    pub output: PathBuf,
    /// The seconds to play before the frame is drawn.
    pub time: f64,
    /// The time at which the scene clock starts.
    pub start: f64,
    pub size: UVec2,
    pub fit: Fit,
    pub speed: f64,
    /// How much of the scene shows, from 0 for the backdrop colour alone to 1.
    pub fade: f32,
    /// The keys and values of user properties.
    pub properties: Vec<(String, String)>,
    pub reuse: Reuse,
}

pub fn render(options: &RenderOptions, config_path: &Path) -> Result<()> {
    let mut context = CommandContext::read(config_path);
    for (key, value) in &options.properties {
        context.import_options.settings.insert(key.clone(), value.as_str().into());
    }
    let (mut instance, mut resources) = context.load_for_screen(&context.find(&options.scene)?, options.size)?;
    let (_, mut property_errors) = instance.scene().properties.values(&context.import_options.settings);
    if let Some(error) = property_errors.pop() {
        return Err(anyhow!(error));
    }
    for problem in resources.problems() {
        tracing::warn!("{problem}");
    }

    instance.start_at(options.start, options.speed);
    let scene = instance.scene().clone();
    let viewport =
        Viewport { theme: context.theme, fade: options.fade, ..Viewport::new(scene.size, options.size, options.fit) };
    let reduced_viewport = viewport.reduced(scene.resolution_scale.unwrap_or(1.0));
    let mut renderer = OffscreenRenderer::new(&mut resources, &context.devices, reduced_viewport, options.reuse);
    play(&mut instance, &mut renderer, options.time)?;
    for gap in &instance.scene().gaps {
        tracing::warn!("not drawn: {gap}");
    }
    for problem in instance.problems() {
        tracing::warn!("{problem}");
    }

    let draw_list = instance.draw_list();
    let frame = enlarge(renderer.finish(draw_list)?, options.size);
    let backdrop = viewport.theme.backdrop.truncate().lerp(viewport.background(&scene, draw_list), viewport.fade);
    let fraction = fraction_differing_from(backdrop, &frame);
    walld_format::image::save(frame, &options.output)?;
    Ok(writeln!(std::io::stdout(), "{fraction:.4} of the pixels differ from the backdrop")?)
}

/// Plays for `seconds`, and leaves the draw list current. It draws only the frames that feed into the last one.
fn play(instance: &mut SceneInstance, renderer: &mut OffscreenRenderer, seconds: f64) -> Result<()> {
    // A shader's buffers may keep a trace of every earlier frame.
    let has_shader_feedback = instance.scene().shaders.iter().any(|shader| shader.has_feedback);
    let has_effect_feedback = instance.scene().has_feedback();
    let ticks = (seconds * TICKS_PER_SECOND).round() as u64;
    for tick in 1..=ticks {
        if has_shader_feedback || (has_effect_feedback && ticks - tick < FEEDBACK_TICKS) {
            instance.update_draw_list_exactly();
            renderer.draw(instance.draw_list())?;
        }
        instance.tick(1.0 / TICKS_PER_SECOND, tick as f64 / TICKS_PER_SECOND);
        instance.take_events();
    }
    instance.update_draw_list_exactly();
    Ok(())
}

fn fraction_differing_from(color: Vec3, frame: &RgbaImage) -> f64 {
    let color = (color * 255.0).round().as_u8vec3().to_array();
    // Drivers round a colour that lies between two levels either way, so a difference of one does not count.
    let differs = |pixel: &[u8; 4]| pixel.iter().zip(color).any(|(level, expected)| level.abs_diff(expected) > 1);
    frame.pixels().filter(|pixel| differs(&pixel.0)).count() as f64 / frame.pixels().len() as f64
}
