//! `walld thumbnail`, by which `wallctl` draws a scene in a process of its own, so that a crash costs one picture.

use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::UVec2;
use image::{RgbaImage, imageops};
use rustix::process::{Signal, nice, set_parent_process_death_signal};
use serde::{Deserialize, Serialize};
use walld_base::options::Fit;
use walld_base::text::print_json;
use walld_format::image::replace;
use walld_render::{OffscreenRenderer, Reuse, Viewport};
use walld_runtime::player::SceneInstance;

use super::context::CommandContext;
use crate::{page, still};

const STILL_SIZE: UVec2 = UVec2::new(480, 270);
const UNCROPPED_SIZE: UVec2 = UVec2::new(960, 540);
/// The picker's style sheet plays this many frames at this rate.
const MOTION_FRAMES: u32 = 24;
const MOTION_FPS: f64 = 12.0;
const MOTION_SIZE: UVec2 = UVec2::new(320, 180);
/// The wallpaper on show and the browser come first.
const NICENESS: i32 = 10;

pub struct ThumbnailOptions {
    pub scene: String,
    pub still: Option<PathBuf>,
    /// Gets frames one below the other, if the scene moves.
    pub motion: Option<PathBuf>,
    /// Whether the still has the scene's own shape, and so shows all of it.
    pub uncropped: bool,
}

/// How well a scene plays. The command prints this type.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Playability {
    pub error: Option<String>,
    pub gaps: Vec<String>,
    pub approximated: Vec<String>,
}

pub fn thumbnail(options: &ThumbnailOptions, config_path: &Path) -> Result<()> {
    nice(NICENESS).ok();
    // The time limit is the caller's, and would end with it.
    set_parent_process_death_signal(Some(Signal::KILL))?;
    let failure = |error| Playability { error: Some(format!("{error:#}")), ..Playability::default() };
    Ok(print_json(&draw(options, &CommandContext::read(config_path)).unwrap_or_else(failure))?)
}

fn draw(options: &ThumbnailOptions, context: &CommandContext) -> Result<Playability> {
    let found = context.find(&options.scene)?;
    let (mut instance, mut resources) =
        context.load_for_screen(&found, Default::default(), UNCROPPED_SIZE, Default::default())?;
    let scene = instance.scene().clone();
    let placed = if options.uncropped {
        let own_shape = scene.size.map(|size| size * UNCROPPED_SIZE.x as f32 / size.max_element());
        Viewport::new(scene.size, own_shape.map_or(UNCROPPED_SIZE, |size| size.ceil().as_uvec2()), Fit::Stretch)
    } else {
        Viewport::new(scene.size, STILL_SIZE, scene.player.framing)
    };
    let mut renderer = OffscreenRenderer::new(
        &mut resources,
        &context.devices,
        Viewport { theme: context.theme, ..placed },
        Reuse::On,
    );
    still::settle(&mut instance, &mut renderer)?;
    renderer.draw(instance.draw_list())?;
    if let Some(path) = &options.still {
        replace(renderer.read()?, path)?;
    }
    if let Some(path) = options.motion.as_ref().filter(|_| instance.is_animated()) {
        replace(draw_motion(&mut instance, &mut renderer)?, path)?;
    }
    drop(renderer);
    let gaps = instance.scene().gaps.iter().cloned().chain(instance.problems()).chain(resources.problems()).collect();
    Ok(Playability { error: None, gaps, approximated: instance.scene().approximated.clone() })
}

fn draw_motion(instance: &mut SceneInstance, renderer: &mut OffscreenRenderer) -> Result<RgbaImage> {
    let mut frames = RgbaImage::new(MOTION_SIZE.x, MOTION_SIZE.y * MOTION_FRAMES);
    for index in 0..MOTION_FRAMES {
        let frame = imageops::thumbnail(&renderer.read()?, MOTION_SIZE.x, MOTION_SIZE.y);
        imageops::replace(&mut frames, &frame, 0, (index * MOTION_SIZE.y).into());
        page::play(renderer.resources(), 1.0 / MOTION_FPS)?;
        // The ticks that have settled the scene lie no later than the time 1.
        instance.tick(1.0 / MOTION_FPS, 1.0 + f64::from(index + 1) / MOTION_FPS);
        instance.update_draw_list_exactly();
        renderer.draw(instance.draw_list())?;
    }
    Ok(frames)
}
