//! Leaves out of a draw list what cannot show on one output: clear margins, and whatever is covered.

use glam::{Affine2, Vec2};
use walld_scene::{Blend, DrawItem, DrawList, Fill, Geometry, bounds_of};

use super::{GpuResources, Rect, Viewport};

/// In pixels. A texture that is shown small is read from a mip level, whose ink reaches further.
const FILTER_REACH: f32 = 3.0;

pub fn simplify(list: &mut DrawList, art: &GpuResources, view: &Viewport) {
    list.items.iter_mut().for_each(|quad| fit_to_ink(quad, art, view));
    let area = view.scene_area(list);
    let hides_the_rest = |quad: &DrawItem| covers(quad, art, view, area) && !quad.reads_scene();
    // A layer that others read may itself read what lies under it.
    let can_hide = !list.items.iter().any(|quad| art.scene.is_read(quad) && quad.reads_scene());
    let lowest = list.items.iter().rfind(|quad| can_hide && hides_the_rest(quad)).map_or(0, |quad| quad.id);
    list.items.retain(|quad| {
        art.scene.is_read(quad) || (quad.id >= lowest && view.bounds(quad).intersection(area).is_some())
    });
}

/// Whether it overwrites every pixel of `rect`.
pub fn covers(quad: &DrawItem, art: &GpuResources, view: &Viewport, rect: Rect) -> bool {
    let overwrites = match (&quad.effects, &quad.fill) {
        (Some(draw), _) => draw.is_shown && !quad.roams() && art.scene.chains[draw.chain].overwrites,
        (_, Fill::Shader(inputs)) => return inputs.fills && art.scene.shaders[inputs.shader].is_opaque,
        (_, &Fill::Texture { texture, .. }) => quad.state.blend == Blend::Opaque && art.textures[texture].has_picture(),
        (_, paint) => quad.state.blend == Blend::Opaque && *paint == Fill::Solid,
    };
    let place = view.place(quad);
    let (least, greatest) = bounds_of(place);
    // A pixel is drawn if its centre is inside.
    let holds = least.cmplt(rect.min.as_vec2() + 0.4).all() && greatest.cmpgt(rect.max.as_vec2() - 0.4).all();
    overwrites && holds && place.matrix2.x_axis.y == 0.0 && place.matrix2.y_axis.x == 0.0
}

fn fit_to_ink(quad: &mut DrawItem, art: &GpuResources, view: &Viewport) {
    if quad.effects.is_some() || quad.state.blend == Blend::Opaque {
        return;
    }
    let (is_solid, axes) = (quad.state.blend == Blend::Translucent && quad.tint.w >= 1.0, view.place(quad).matrix2);
    match &mut quad.fill {
        Fill::Solid if is_solid => quad.state.blend = Blend::Opaque,
        Fill::Texture { texture, uv, sampling, .. } => {
            let (ink, whole) = (art.textures[*texture].ink(), art.scene.textures[*texture].region(0).1);
            if is_solid && ink.is_opaque && *uv == whole {
                quad.state.blend = Blend::Opaque;
                return;
            }
            let reach = FILTER_REACH / Vec2::new(axes.x_axis.length(), axes.y_axis.length());
            let [least, greatest] = ink.bounds.map(|corner| uv.inverse().transform_point2(corner));
            // A texture that repeats shows a little of each edge at the opposite one.
            let wraps = (least.cmple(Vec2::ZERO) | greatest.cmpge(Vec2::ONE)) & glam::BVec2::splat(!sampling.clamp);
            let least = Vec2::select(wraps, Vec2::ZERO, (least - reach).max(Vec2::ZERO));
            let size = Vec2::select(wraps, Vec2::ONE, (greatest + reach).min(Vec2::ONE)) - least;
            if ink != super::ink::Ink::UNKNOWN && size.cmpgt(Vec2::ZERO).all() && size != Vec2::ONE {
                let part = Affine2::from_scale_angle_translation(size, 0.0, least);
                if let Geometry::Quad { transform, .. } = &mut quad.geometry {
                    *transform *= part;
                    *uv *= part;
                }
            }
        }
        _ => {}
    }
}
