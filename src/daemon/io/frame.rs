//! Makes the pictures for `on_change` and `save_frame`, which show the wallpaper once it has settled.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use glam::{UVec2, Vec2};
use image::RgbaImage;
use walld_base::options::Fit;
use walld_render::{DeviceProvider, OffscreenRenderer, Reuse, Viewport};
use walld_runtime::script::ScriptEnvironment;
use walld_scene::ImportOptions;

use crate::daemon::policy::FrameRequest;
use crate::library::Location;
use crate::{library, load, paths, still};

/// Plays an instance of its own ahead, since the one on screen has to show its intro. This blocks the calling thread.
pub fn draw_settled(
    location: &Location,
    options: &ImportOptions,
    request: &FrameRequest,
    devices: &DeviceProvider,
) -> Result<RgbaImage> {
    let screen_size = request.plan.span.map_or(request.output_size, |span| span.total_size).as_vec2();
    let environment = ScriptEnvironment { screen_size, ..ScriptEnvironment::default() };
    let (mut instance, mut resources) = load::instance_with_resources(location, options, environment, devices)?;
    let draw = || {
        let mut renderer =
            OffscreenRenderer::new(&mut resources, devices, viewport(request, request.output_size), Reuse::On);
        still::settle(&mut instance, &mut renderer)?;
        renderer.finish(instance.draw_list())
    };
    catch_unwind(AssertUnwindSafe(draw))
        .unwrap_or_else(|_| Err(anyhow!("walld crashed while drawing; please report this")))
}

/// Replaces the file at once, so that a lock screen never reads half of it. This blocks the calling thread.
pub fn draw_to_file(path: &Path, request: &FrameRequest, devices: &DeviceProvider) -> Result<()> {
    let (location, options) = request.scene.as_ref().context("there is no scene to draw")?;
    Ok(walld_format::image::replace(draw_settled(location, options, request, devices)?, path)?)
}

/// Saves a frame without its bars in place of the older ones, and returns its path. Each frame gets a new name, because
/// theming tools cache their results by name.
pub fn save(frame: RgbaImage, request: &FrameRequest) -> Result<String> {
    let folder = paths::cache_folder().join("frames");
    std::fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
    let older_frames: Vec<_> = library::children(&folder).collect();
    let path = folder.join(format!("{}.png", jiff::Timestamp::now().as_microsecond()));
    walld_format::image::save(without_bars(frame, request), &path)?;
    for older in older_frames {
        std::fs::remove_file(older).ok();
    }
    Ok(path.to_string_lossy().into())
}

fn viewport(FrameRequest { scene_size, plan, .. }: &FrameRequest, size: UVec2) -> Viewport {
    let placed = match plan.span {
        Some(span) => Viewport::for_span(*scene_size, size, plan.framing, span),
        None => Viewport::new(*scene_size, size, plan.framing),
    };
    Viewport { theme: plan.theme, ..placed }
}

/// An output of a span may show nothing but a bar, and then keeps it.
fn without_bars(frame: RgbaImage, request: &FrameRequest) -> RgbaImage {
    let size = UVec2::from(frame.dimensions());
    let viewport = viewport(request, size);
    let far_corner = viewport.offset + request.scene_size.unwrap_or(Vec2::ONE) * viewport.scale;
    let [min, max] = [viewport.offset, far_corner].map(|corner| corner.round().as_uvec2().min(size));
    let kept = max.saturating_sub(min);
    if kept == size || viewport.fit == Fit::Tile || kept.min_element() == 0 {
        return frame;
    }
    RgbaImage::from_fn(kept.x, kept.y, |x, y| frame[(min.x + x, min.y + y)])
}
