//! What to draw, as data. Coordinates are scene units from the top left, with y down.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::{EffectDraw, Geometry, Scene, ShaderInputs, SpriteBatch, TextImage};
use crate::AlbumArtHistory;

/// Half an 8-bit level.
const LEAST_VISIBLE_LEVEL: f32 = 0.5 / 255.0;
const LEAST_VISIBLE_PIXELS: f32 = 0.1;
/// As a share of those two. A timeline that holds a value still varies it by about this much.
const ROUNDING: f32 = 0.02;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct DrawList {
    /// `None` when the unit square stands for the whole output.
    pub size: Option<Vec2>,
    pub clear: Vec3,
    /// From back to front. Layers that are hidden, clear or off screen are left out.
    pub items: Vec<DrawItem>,
    /// The user properties as numbers, for a scene with shaders.
    pub properties: Vec<Vec4>,
    /// Each band's left and right, for a scene with shader layers that read them.
    pub spectrum: Vec<Vec2>,
    pub covers: AlbumArtHistory,
    pub edition: SceneVersion,
}

/// The model that a list was made from, which may have more in it than the one that was loaded.
/// It is no part of the picture, so all compare equal.
#[derive(Debug, Clone, Default)]
pub struct SceneVersion(pub Option<Arc<Scene>>);

impl PartialEq for SceneVersion {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Stays the same from frame to frame, and rises in draw order.
pub type ItemId = usize;

/// One thing to draw.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct DrawItem {
    pub id: ItemId,
    pub geometry: Geometry,
    pub fill: Fill,
    /// Multiplies the fill. Its alpha is straight.
    pub tint: Vec4,
    pub state: RenderState,
    /// With effects, `fill` and `tint` only make the image that the first pass reads.
    pub effects: Option<Arc<EffectDraw>>,
}

/// The fixed-function state that an item is drawn with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RenderState {
    pub blend: Blend,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Blend {
    /// Overwrites what is behind, whatever its alpha.
    Opaque,
    #[default]
    Translucent,
    Additive,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Fill {
    #[default]
    Solid,
    Texture {
        texture: usize,
        /// The page of a sheet, the frame of a movie or a video, or the serial of a cover.
        page: usize,
        uv: Affine2,
        sampling: Sampling,
    },
    Shader(ShaderInputs),
    /// What has been drawn under it so far.
    Behind,
    Text(Arc<TextImage>),
    /// Each part of the geometry has a material of its own.
    Materials,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sampling {
    pub nearest: bool,
    pub clamp: bool,
}

impl Sampling {
    /// Filtered, with the edges held.
    pub const SMOOTH: Self = Self { nearest: false, clamp: true };
}

impl DrawItem {
    /// Effects may draw on a layer that is clear.
    pub fn is_inked(&self) -> bool {
        self.tint.w > 0.0 || self.effects.is_some() || self.state.blend == Blend::Opaque
    }

    /// Whether it may draw outside its bounds.
    pub fn roams(&self) -> bool {
        self.geometry.projection().is_some() || self.effects.as_ref().is_some_and(|effects| effects.moves_vertices)
    }

    pub fn reads_scene(&self) -> bool {
        let refracts =
            |batches: &Arc<Vec<SpriteBatch>>| batches.iter().any(|batch| batch.material.refraction.is_some());
        matches!(self.fill, Fill::Behind)
            || self.geometry.sprites().is_some_and(refracts)
            || self.effects.as_ref().is_some_and(|effects| effects.reads_scene)
    }

    /// Each texture that it uses a particular page of, with that page.
    pub fn pages(&self) -> impl Iterator<Item = (usize, usize)> {
        let own = if let Fill::Texture { texture, page, .. } = self.fill { Some((texture, page)) } else { None };
        own.into_iter()
            .chain(self.effects.iter().flat_map(|chain| &chain.steps).flat_map(|step| step.pages.iter().copied()))
    }

    /// `share` is the part of the least visible difference that the two may differ by.
    fn is_near(&self, other: &Self, pixels_per_unit: f32, share: f32) -> bool {
        self.id == other.id
            && self.state == other.state
            && self.tint.abs_diff_eq(other.tint, share * LEAST_VISIBLE_LEVEL)
            && self.geometry.is_near(&other.geometry, share * LEAST_VISIBLE_PIXELS / pixels_per_unit)
            && self.fill == other.fill
            && self.effects == other.effects
    }
}

impl DrawList {
    /// Copies without allocating, which the derived `clone_from` does not.
    pub fn copy_from(&mut self, other: &Self) {
        (self.size, self.clear) = (other.size, other.clear);
        self.items.clone_from(&other.items);
        self.properties.clone_from(&other.properties);
        self.spectrum.clone_from(&other.spectrum);
        (self.covers, self.edition) = (other.covers.clone(), other.edition.clone());
    }

    /// True when the two differ by less than anyone could see.
    pub fn looks_like(&self, other: &Self, pixels_per_unit: f32) -> bool {
        self.clear.abs_diff_eq(other.clear, LEAST_VISIBLE_LEVEL)
            && self.items.len() == other.items.len()
            && self.items.iter().zip(&other.items).all(|(a, b)| a.is_near(b, pixels_per_unit, 1.0))
    }

    /// Takes from `other` whatever differs from it only by rounding, so that it compares equal.
    pub fn absorb_rounding(&mut self, other: &Self, pixels_per_unit: f32) {
        if self.clear.abs_diff_eq(other.clear, ROUNDING * LEAST_VISIBLE_LEVEL) {
            self.clear = other.clear;
        }
        let mut others = other.items.iter().peekable();
        for item in &mut self.items {
            while others.next_if(|other| other.id < item.id).is_some() {}
            if let Some(same) = others.next_if(|other| other.is_near(item, pixels_per_unit, ROUNDING)) {
                item.clone_from(same);
            }
        }
    }

    /// Visits each quad, of either list, that the other does not have in the same form.
    pub fn for_each_difference(&self, other: &Self, mut visit: impl FnMut(&DrawItem)) {
        let mut others = other.items.iter().peekable();
        for item in &self.items {
            while let Some(gone) = others.next_if(|other| other.id < item.id) {
                visit(gone);
            }
            let counterpart = others.next_if(|other| other.id == item.id);
            if counterpart != Some(item) {
                counterpart.into_iter().chain([item]).for_each(&mut visit);
            }
        }
        others.for_each(visit);
    }
}
