//! What to draw, as data. Coordinates are scene units from the top left, with y down.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::{EffectDraw, Scene, ShaderInputs, SpriteBatch, TextImage};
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
    pub quads: Vec<DrawItem>,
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

#[derive(Debug, Clone, Default, PartialEq)]
pub struct DrawItem {
    /// Its place in the draw order, which stays the same from frame to frame.
    pub id: usize,
    /// From the unit square.
    pub transform: Affine2,
    /// With straight alpha.
    pub tint: Vec4,
    pub blend: Blend,
    pub paint: Fill,
    pub pin: ScreenAnchor,
    /// With this, `paint` and `tint` only make the image that the passes start from.
    pub chain: Option<Arc<EffectDraw>>,
}

/// What a quad does where an output shows only a part of the scene.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ScreenAnchor {
    #[default]
    Scene,
    /// It moves in with that edge: from -1, left or bottom, to 1.
    Edge(Vec2),
    /// It covers the part that shows.
    Screen,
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
    Particles(Arc<Vec<SpriteBatch>>),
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

pub(super) fn corners_of(transform: Affine2) -> [Vec2; 4] {
    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| transform.transform_point2(corner))
}

/// The least and greatest coordinates that the unit square reaches.
pub fn bounds_of(transform: Affine2) -> (Vec2, Vec2) {
    let [a, b, c, d] = corners_of(transform);
    (a.min(b).min(c).min(d), a.max(b).max(c).max(d))
}

impl DrawItem {
    /// Effects may draw on a layer that is clear.
    pub fn is_inked(&self) -> bool {
        self.tint.w > 0.0 || self.chain.is_some() || self.blend == Blend::Opaque
    }

    /// Whether it may draw outside its bounds.
    pub fn roams(&self) -> bool {
        self.chain.as_ref().is_some_and(|chain| chain.roams)
    }

    pub fn reads_scene(&self) -> bool {
        match &self.paint {
            Fill::Behind => true,
            Fill::Particles(batches) => batches.iter().any(|batch| batch.material.refraction.is_some()),
            _ => self.chain.as_ref().is_some_and(|chain| chain.reads_scene),
        }
    }

    /// Each texture that it uses a particular page of, with that page.
    pub fn pages(&self) -> impl Iterator<Item = (usize, usize)> {
        let own = if let Fill::Texture { texture, page, .. } = self.paint { Some((texture, page)) } else { None };
        own.into_iter()
            .chain(self.chain.iter().flat_map(|chain| &chain.steps).flat_map(|step| step.pages.iter().copied()))
    }

    /// `share` is the part of the least visible difference that the two may differ by.
    fn is_near(&self, other: &Self, pixels_per_unit: f32, share: f32) -> bool {
        let near = |(a, b): (Vec2, Vec2)| a.abs_diff_eq(b, share * LEAST_VISIBLE_PIXELS / pixels_per_unit);
        (self.id, self.blend, self.pin, &self.paint, &self.chain)
            == (other.id, other.blend, other.pin, &other.paint, &other.chain)
            && self.tint.abs_diff_eq(other.tint, share * LEAST_VISIBLE_LEVEL)
            && corners_of(self.transform).into_iter().zip(corners_of(other.transform)).all(near)
    }
}

impl DrawList {
    /// Copies without allocating, which the derived `clone_from` does not.
    pub fn copy_from(&mut self, other: &Self) {
        (self.size, self.clear) = (other.size, other.clear);
        self.quads.clone_from(&other.quads);
        self.properties.clone_from(&other.properties);
        self.spectrum.clone_from(&other.spectrum);
        (self.covers, self.edition) = (other.covers.clone(), other.edition.clone());
    }

    /// True when the two differ by less than anyone could see.
    pub fn looks_like(&self, other: &Self, pixels_per_unit: f32) -> bool {
        self.clear.abs_diff_eq(other.clear, LEAST_VISIBLE_LEVEL)
            && self.quads.len() == other.quads.len()
            && self.quads.iter().zip(&other.quads).all(|(a, b)| a.is_near(b, pixels_per_unit, 1.0))
    }

    /// Takes from `other` whatever differs from it only by rounding, so that it compares equal.
    pub fn absorb_rounding(&mut self, other: &Self, pixels_per_unit: f32) {
        if self.clear.abs_diff_eq(other.clear, ROUNDING * LEAST_VISIBLE_LEVEL) {
            self.clear = other.clear;
        }
        let mut others = other.quads.iter().peekable();
        for quad in &mut self.quads {
            while others.next_if(|other| other.id < quad.id).is_some() {}
            if let Some(same) = others.next_if(|other| other.is_near(quad, pixels_per_unit, ROUNDING)) {
                quad.clone_from(same);
            }
        }
    }

    /// Visits each quad, of either list, that the other does not have in the same form.
    pub fn for_each_difference(&self, other: &Self, mut visit: impl FnMut(&DrawItem)) {
        let mut others = other.quads.iter().peekable();
        for quad in &self.quads {
            while let Some(gone) = others.next_if(|other| other.id < quad.id) {
                visit(gone);
            }
            let counterpart = others.next_if(|other| other.id == quad.id);
            if counterpart != Some(quad) {
                counterpart.into_iter().chain([quad]).for_each(&mut visit);
            }
        }
        others.for_each(visit);
    }
}
