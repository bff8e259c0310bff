//! Says which pixels a draw item touches and which it hides.
//!
//! Culling and damage tracking know an item's geometry only through this file.

use glam::{Affine2, Vec2};
use walld_base::rect::Rect;
use walld_scene::{Blend, DrawItem, Fill, Geometry, Sprite, bounds_of};

use crate::resources::GpuResources;
use crate::viewport::Viewport;

/// How many pixels an item spreads beyond its bounds when it is drawn at half resolution and scaled up.
pub const UPSCALE_MARGIN: u32 = 2;
/// A pixel is drawn if its centre is inside a quad. This is half a pixel, less a margin for rounding.
const PIXEL_CENTER_INSET: f32 = 0.4;

pub trait ItemExtent {
    /// Returns the pixels that the item may draw. An unknown extent gives the whole output.
    fn bounds(&self, viewport: &Viewport) -> Rect;

    /// Returns the pixels that may change when the item appears, disappears or changes.
    fn damage_bounds(&self, viewport: &Viewport) -> Rect;

    /// Returns the same for each sprite of a particle layer. `None` for any other item.
    fn sprite_damage(&self, viewport: &Viewport) -> Option<impl Iterator<Item = Rect>>;

    /// Returns whether the item is certain to overwrite every pixel of `rect`.
    fn covers(&self, rect: Rect, viewport: &Viewport, resources: &GpuResources) -> bool;

    /// Returns whether the item draws into the frame. One that does not is only there for other layers to read.
    fn is_shown(&self) -> bool;

    /// Shrinks a textured item to `part` of its unit square, if its geometry allows that.
    fn crop(&mut self, part: Affine2);
}

impl ItemExtent for DrawItem {
    fn bounds(&self, viewport: &Viewport) -> Rect {
        if self.is_unbounded() {
            return viewport.rect();
        }
        let (min, max) = bounds_of(match &self.geometry {
            Geometry::Projected(projection) => viewport.to_pixels() * projection.bounds,
            Geometry::Quad { .. } | Geometry::Sprites { .. } => viewport.item_to_pixels(self),
        });
        Rect { min: min.floor().as_uvec2().min(viewport.size), max: max.ceil().as_uvec2().min(viewport.size) }
    }

    fn damage_bounds(&self, viewport: &Viewport) -> Rect {
        if !self.is_shown() {
            return Rect::default();
        }
        match self.geometry {
            Geometry::Quad { .. } | Geometry::Projected { .. } => self.bounds(viewport),
            // The layer cache may draw sprites at half resolution.
            Geometry::Sprites { .. } => self.bounds(viewport).grown(UPSCALE_MARGIN),
        }
    }

    fn sprite_damage(&self, viewport: &Viewport) -> Option<impl Iterator<Item = Rect>> {
        let to_pixels = viewport.to_pixels();
        let bounds = move |sprite: &Sprite| {
            let corners = sprite.corners.map(|corner| to_pixels.transform_point2(corner));
            let (min, max) =
                (corners.into_iter().fold(Vec2::MAX, Vec2::min), corners.into_iter().fold(Vec2::MIN, Vec2::max));
            let margin = UPSCALE_MARGIN as f32;
            Rect { min: (min - margin).floor().as_uvec2(), max: (max + margin).ceil().as_uvec2() }
        };
        Some(self.geometry.sprites()?.iter().flat_map(|batch| &batch.sprites).map(bounds))
    }

    fn covers(&self, rect: Rect, viewport: &Viewport, resources: &GpuResources) -> bool {
        let scene = &resources.scene;
        // What it covers may still hide later items, through the depth buffer.
        if scene.has_depth {
            return false;
        }
        let is_opaque = self.state.blend == Blend::Opaque;
        let overwrites = match (&self.effects, &self.fill) {
            (Some(draw), _) => draw.is_shown && !self.is_unbounded() && scene.chains[draw.chain].is_opaque,
            (None, Fill::Shader(inputs)) => return inputs.is_fullscreen && scene.shaders[inputs.shader].is_opaque,
            (None, &Fill::Texture { texture, .. }) => is_opaque && resources.textures[texture].has_pixels(),
            (None, fill) => is_opaque && *fill == Fill::Solid,
        };
        overwrites
            && match self.geometry {
                Geometry::Quad { .. } => quad_contains(viewport.item_to_pixels(self), rect),
                Geometry::Projected { .. } | Geometry::Sprites { .. } => false,
            }
    }

    fn is_shown(&self) -> bool {
        self.effects.as_ref().is_none_or(|draw| draw.is_shown)
    }

    fn crop(&mut self, part: Affine2) {
        if let Geometry::Quad { transform, .. } = &mut self.geometry
            && let Fill::Texture { uv, .. } = &mut self.fill
        {
            *transform *= part;
            *uv *= part;
        }
    }
}

/// Returns whether a quad draws every pixel of `rect`. A quad that is rotated or sheared never counts.
fn quad_contains(to_pixels: Affine2, rect: Rect) -> bool {
    let is_axis_aligned = to_pixels.matrix2.x_axis.y == 0.0 && to_pixels.matrix2.y_axis.x == 0.0;
    let (min, max) = bounds_of(to_pixels);
    is_axis_aligned
        && min.cmplt(rect.min.as_vec2() + PIXEL_CENTER_INSET).all()
        && max.cmpgt(rect.max.as_vec2() - PIXEL_CENTER_INSET).all()
}
