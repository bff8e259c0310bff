//! Removes from a draw list what cannot show on one output: transparent margins, and items that are covered or off
//! screen.

use glam::{Affine2, BVec2, Vec2};
use walld_scene::{Blend, DrawItem, DrawList, Fill};

use super::extent::ItemExtent;
use crate::images::AlphaBounds;
use crate::resources::GpuResources;
use crate::viewport::Viewport;

/// The pixels that trimming leaves around a texture's visible texels. A texture that is shown small is read from a mip
/// level, in which they reach further.
const FILTER_MARGIN: f32 = 3.0;

pub fn cull(list: &mut DrawList, resources: &GpuResources, viewport: &Viewport) {
    for item in &mut list.items {
        if item.effects.is_some() || item.state.blend == Blend::Opaque {
            continue;
        }
        if is_opaque_anyway(item, resources) {
            item.state.blend = Blend::Opaque;
        } else {
            trim_transparent(item, resources, viewport);
        }
    }

    let scene = &resources.scene;
    let area = viewport.scene_area(list);
    // A layer that other layers read may itself read what lies under it, even where that is covered.
    let may_drop_covered = !list.items.iter().any(|item| scene.is_sampled(item) && item.reads_framebuffer());
    let hides_all_below =
        |item: &&DrawItem| may_drop_covered && item.covers(area, viewport, resources) && !item.reads_framebuffer();
    let lowest_visible = list.items.iter().rfind(hides_all_below).map_or(0, |item| item.id);
    list.items.retain(|item| {
        scene.is_sampled(item) || (item.id >= lowest_visible && item.bounds(viewport).intersection(area).is_some())
    });
}

/// Returns whether an item that blends would give the same pixels without blending.
fn is_opaque_anyway(item: &DrawItem, resources: &GpuResources) -> bool {
    item.state.blend == Blend::Translucent
        && item.tint.w >= 1.0
        && match item.fill {
            Fill::Solid => true,
            Fill::Texture { texture, uv, .. } => {
                let (_, unpadded) = resources.scene.textures[texture].region(0);
                resources.textures[texture].alpha_bounds().is_opaque && uv == unpadded
            }
            _ => false,
        }
}

/// Crops a textured item to the part of its texture that is not transparent.
fn trim_transparent(item: &mut DrawItem, resources: &GpuResources, viewport: &Viewport) {
    let Fill::Texture { texture, uv, sampling, .. } = item.fill else { return };
    let alpha_bounds = resources.textures[texture].alpha_bounds();
    if alpha_bounds == AlphaBounds::UNKNOWN {
        return;
    }
    let axes = viewport.item_to_pixels(item).matrix2;
    let margin = FILTER_MARGIN / Vec2::new(axes.x_axis.length(), axes.y_axis.length());
    let [min, max] = alpha_bounds.corners.map(|corner| uv.inverse().transform_point2(corner));
    // A texture that repeats shows a little of each edge at the opposite edge.
    let wraps = (min.cmple(Vec2::ZERO) | max.cmpge(Vec2::ONE)) & BVec2::splat(!sampling.clamp);
    let corner = Vec2::select(wraps, Vec2::ZERO, (min - margin).max(Vec2::ZERO));
    let size = Vec2::select(wraps, Vec2::ONE, (max + margin).min(Vec2::ONE)) - corner;
    if size.cmpgt(Vec2::ZERO).all() && size != Vec2::ONE {
        item.crop(Affine2::from_scale_angle_translation(size, 0.0, corner));
    }
}
