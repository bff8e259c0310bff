//! The shape of a draw item, and where it lies.

use std::sync::Arc;

use glam::{Affine2, Mat4, Vec2};

use crate::particles::SpriteBatch;

/// Every transform leads from the unit square to the coordinates of the draw list.
#[derive(Debug, Clone, PartialEq)]
pub enum Geometry {
    /// A parallelogram in the plane of the scene.
    Quad { transform: Affine2, anchor: ScreenAnchor },
    /// A rectangle in perspective, a mesh, or sprites in space. Only effect passes can draw these.
    Projected(Box<Projection>),
    /// The sprites of a particle layer. `bounds` is the box around them all.
    Sprites { bounds: Affine2, batches: Arc<Vec<SpriteBatch>> },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Projection {
    /// This leads to homogeneous coordinates, whose z is the depth.
    pub transform: Mat4,
    /// Where the layer's rectangle would lie without the perspective.
    pub flat: Affine2,
    /// The box around all that the item draws.
    pub bounds: Affine2,
}

/// How a quad moves on an output that shows only a part of the scene.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ScreenAnchor {
    /// The quad stays at its place in the scene.
    #[default]
    Scene,
    /// The quad keeps its distance from this edge of the output: -1 is left or bottom, and 1 is right or top.
    Edge(Vec2),
    /// The quad covers the visible part of the scene.
    Screen,
}

impl Default for Geometry {
    fn default() -> Self {
        Self::Quad { transform: Affine2::IDENTITY, anchor: ScreenAnchor::Scene }
    }
}

impl Geometry {
    /// Returns the parallelogram that the item takes in the plane of the scene.
    #[inline]
    pub fn footprint(&self) -> Affine2 {
        match *self {
            Self::Quad { transform, .. } => transform,
            Self::Projected(ref projection) => projection.flat,
            Self::Sprites { bounds, .. } => bounds,
        }
    }

    /// Returns the parallelogram that holds all that the item draws.
    #[inline]
    pub fn outline(&self) -> Affine2 {
        if let Self::Projected(projection) = self { projection.bounds } else { self.footprint() }
    }

    #[inline]
    pub fn anchor(&self) -> ScreenAnchor {
        if let Self::Quad { anchor, .. } = *self { anchor } else { ScreenAnchor::Scene }
    }

    #[inline]
    pub fn projection(&self) -> Option<Mat4> {
        if let Self::Projected(projection) = self { Some(projection.transform) } else { None }
    }

    #[inline]
    pub fn sprites(&self) -> Option<&Arc<Vec<SpriteBatch>>> {
        if let Self::Sprites { batches, .. } = self { Some(batches) } else { None }
    }

    /// Returns whether the two are the same, except that the corners of their outlines may be `distance` apart.
    pub(super) fn is_near(&self, other: &Self, distance: f32) -> bool {
        let mut corners = corners_of(self.outline()).into_iter().zip(corners_of(other.outline()));
        corners.all(|(a, b)| a.abs_diff_eq(b, distance))
            && self.anchor() == other.anchor()
            && self.projection() == other.projection()
            && self.sprites() == other.sprites()
    }
}

#[inline]
pub(crate) fn corners_of(transform: Affine2) -> [Vec2; 4] {
    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| transform.transform_point2(corner))
}

/// Returns the minimum and maximum coordinates that the unit square reaches.
#[inline]
pub fn bounds_of(transform: Affine2) -> (Vec2, Vec2) {
    let [a, b, c, d] = corners_of(transform);
    (a.min(b).min(c).min(d), a.max(b).max(c).max(d))
}
