//! What to draw, as data. Coordinates are scene units from the top left, with y down.

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::ShaderInputs;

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
    pub quads: Vec<Quad>,
    /// The user properties as numbers, for a scene with shaders.
    pub properties: Vec<Vec4>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quad {
    /// Its place in the draw order, which stays the same from frame to frame.
    pub id: usize,
    /// From the unit square.
    pub transform: Affine2,
    /// With straight alpha.
    pub tint: Vec4,
    pub blend: Blend,
    pub paint: Paint,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Blend {
    /// Overwrites what is behind, whatever its alpha.
    Opaque,
    #[default]
    Translucent,
    Additive,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Paint {
    Solid,
    Texture {
        texture: usize,
        /// The page of a sheet, or the frame of a movie.
        page: usize,
        uv: Affine2,
        sampling: Sampling,
    },
    Shader(ShaderInputs),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sampling {
    pub nearest: bool,
    pub clamp: bool,
}

impl Quad {
    pub fn corners(&self) -> [Vec2; 4] {
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| self.transform.transform_point2(corner))
    }

    /// The least and greatest coordinates that it reaches.
    pub fn bounds(&self) -> (Vec2, Vec2) {
        let [a, b, c, d] = self.corners();
        (a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// `share` is the part of the least visible difference that the two may differ by.
    fn is_near(&self, other: &Self, pixels_per_unit: f32, share: f32) -> bool {
        let near = |(a, b): (Vec2, Vec2)| a.abs_diff_eq(b, share * LEAST_VISIBLE_PIXELS / pixels_per_unit);
        (self.id, self.blend, self.paint) == (other.id, other.blend, other.paint)
            && self.tint.abs_diff_eq(other.tint, share * LEAST_VISIBLE_LEVEL)
            && self.corners().into_iter().zip(other.corners()).all(near)
    }
}

impl DrawList {
    /// Copies without allocating, which the derived `clone_from` does not.
    pub fn copy_from(&mut self, other: &Self) {
        (self.size, self.clear) = (other.size, other.clear);
        self.quads.clone_from(&other.quads);
        self.properties.clone_from(&other.properties);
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
            if let Some(&same) = others.next_if(|other| other.is_near(quad, pixels_per_unit, ROUNDING)) {
                *quad = same;
            }
        }
    }

    /// Visits each quad, of either list, that the other does not have in the same form.
    pub fn for_each_difference(&self, other: &Self, mut visit: impl FnMut(&Quad)) {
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
