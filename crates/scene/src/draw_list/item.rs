//! One entry of a draw list.

use std::sync::Arc;

use glam::{Affine2, Vec4};

use super::effect_draw::EffectDraw;
use super::geometry::Geometry;
use super::shader_inputs::ShaderInputs;
use crate::particles::SpriteBatch;
use crate::render_state::{Blend, RenderState, Sampling};
use crate::scene::Scene;
use crate::text::TextImage;

/// An item's id stays the same from frame to frame, and ids increase in draw order.
pub type ItemId = usize;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct DrawItem {
    pub id: ItemId,
    pub geometry: Geometry,
    pub fill: Fill,
    /// Multiplies the fill. Its alpha is not premultiplied.
    pub tint: Vec4,
    pub state: RenderState,
    /// If the item has effects, `fill` and `tint` only make the image that the first pass reads.
    pub effects: Option<Arc<EffectDraw>>,
}

/// What an item's geometry is filled with.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Fill {
    #[default]
    Solid,
    Texture {
        texture: usize,
        /// The page of a sprite sheet, the frame of an animated image or a video, or the serial of album art.
        page: usize,
        uv: Affine2,
        sampling: Sampling,
    },
    Shader(ShaderInputs),
    /// A copy of what has been drawn behind the item.
    Framebuffer,
    Text(Arc<TextImage>),
    /// Each mesh or batch of sprites has a material of its own.
    Materials,
}

impl DrawItem {
    /// Returns whether the item may change a pixel. Effects may draw even on a transparent layer.
    #[inline]
    pub fn is_visible(&self) -> bool {
        self.tint.w > 0.0 || self.effects.is_some() || self.state.blend == Blend::Opaque
    }

    /// Returns whether the item may draw outside the outline of its geometry.
    #[inline]
    pub fn is_unbounded(&self) -> bool {
        self.effects.as_ref().is_some_and(|effects| effects.moves_vertices)
    }

    /// Returns whether the item samples what has been drawn behind it.
    #[inline]
    pub fn reads_framebuffer(&self) -> bool {
        let refracts =
            |batches: &Arc<Vec<SpriteBatch>>| batches.iter().any(|batch| batch.material.refraction.is_some());
        matches!(self.fill, Fill::Framebuffer)
            || self.geometry.sprites().is_some_and(refracts)
            || self.effects.as_ref().is_some_and(|effects| effects.reads_framebuffer)
    }

    #[inline]
    pub fn reads_planar_reflection(&self) -> bool {
        self.effects.as_ref().is_some_and(|effects| effects.reads_planar_reflection)
    }

    #[inline]
    pub fn reads_mipmapped_frame(&self) -> bool {
        self.effects.as_ref().is_some_and(|effects| effects.reads_mipmapped_frame)
    }

    /// Returns `(texture, page)` for the item's fill, and for each changing texture that its effects sample.
    #[inline]
    pub fn pages(&self) -> impl Iterator<Item = (usize, usize)> {
        let fill_page = if let Fill::Texture { texture, page, .. } = self.fill { Some((texture, page)) } else { None };
        let steps = self.effects.iter().flat_map(|effects| &effects.steps);
        fill_page.into_iter().chain(steps.flat_map(|step| step.pages.iter().copied()))
    }

    /// Returns whether the two are equal, except that their tints may differ by `max_level` in each channel and their
    /// corners by `max_distance` scene units.
    pub(super) fn is_near(&self, other: &Self, max_level: f32, max_distance: f32) -> bool {
        self.id == other.id
            && self.state == other.state
            && self.tint.abs_diff_eq(other.tint, max_level)
            && self.geometry.is_near(&other.geometry, max_distance)
            && self.fill == other.fill
            && self.effects == other.effects
    }
}

impl Scene {
    /// Returns whether the effects of other layers sample the item's image.
    #[inline]
    pub fn is_sampled(&self, item: &DrawItem) -> bool {
        item.effects.as_ref().is_some_and(|draw| self.chains[draw.chain].is_sampled)
    }
}
