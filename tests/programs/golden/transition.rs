//! Draws a moment of a transition. This uses the library, since the programs run transitions only by the clock.

use std::path::Path;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use glam::UVec2;
use image::RgbImage;
use image::buffer::ConvertBuffer;
use walld_base::options::{Fit, TransitionKind};
use walld_format::wallpaper::Wallpaper;
use walld_render::{DeviceProvider, OutgoingFrame, OutputRenderer, Reuse, SceneResources, Viewport};
use walld_runtime::player::SceneInstance;

use super::case::Transition;

/// Returns the frame as the GPU mixes it, and as the CPU does.
pub fn draw(scene: &Path, transition: &Transition) -> Result<[(&'static str, RgbImage); 2]> {
    let old = image::open(scene.join(&transition.from))?.into_rgba8();
    let size = UVec2::from(old.dimensions());
    let kind = TransitionKind::from_str(&transition.kind, false).map_err(|error| anyhow!(error))?;
    let mut outgoing = OutgoingFrame::new(old, kind);
    outgoing.progress = transition.progress;

    let devices = DeviceProvider::default();
    let mut instance = SceneInstance::load(Wallpaper::open(scene)?, &Default::default(), None, Default::default())?;
    instance.update_draw_list_exactly();
    let draw_list = instance.draw_list();
    let mut resources = SceneResources::load(instance.scene().clone(), draw_list, &devices, size.as_vec2())?;
    let viewport = Viewport::new(draw_list.size, size, Fit::Cover);
    let new = resources.draw_still(&devices, draw_list, &viewport)?;
    let mut renderer = OutputRenderer::new(devices.get()?, size, Reuse::On)?;
    renderer.draw(resources.on_gpu(&devices)?, draw_list, &viewport, Some(&mut outgoing))?;
    Ok([("gpu", renderer.read()?.convert()), ("cpu", outgoing.composite_over(&new, size).convert())])
}
