//! Transforms and rectangles in the space of a layer, where y points up.

use glam::{Affine2, Affine3A, Mat3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

/// A rectangle relative to a layer's origin.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LocalRect {
    pub top_left: Vec2,
    pub size: Vec2,
}

impl LocalRect {
    /// Returns the transform from the unit square, whose y points down, to this rectangle.
    #[inline]
    pub(crate) fn transform(self) -> Affine2 {
        Affine2::from_cols(Vec2::X * self.size.x, Vec2::NEG_Y * self.size.y, self.top_left)
    }
}

/// Scales, then rotates about x, y and z in that order, then translates. The angles are in radians.
#[inline]
pub(crate) fn local_transform(origin: Vec3, angles: Vec3, scale: Vec3) -> Affine3A {
    let mut matrix = Mat3::from_diagonal(scale);
    if angles != Vec3::ZERO {
        matrix = Mat3::from_rotation_z(angles.z)
            * Mat3::from_rotation_y(angles.y)
            * Mat3::from_rotation_x(angles.x)
            * matrix;
    }
    Affine3A::from_mat3_translation(matrix, origin)
}

/// Drops the z axis of a transform.
#[inline]
pub(crate) fn to_affine2(Affine3A { matrix3, translation }: Affine3A) -> Affine2 {
    Affine2::from_cols(matrix3.x_axis.xy(), matrix3.y_axis.xy(), translation.xy())
}

/// Extends a transform to three dimensions, leaving z unchanged.
#[inline]
pub fn to_mat4(Affine2 { matrix2, translation }: Affine2) -> Mat4 {
    let column = |vector: Vec2, w| vector.extend(0.0).extend(w);
    Mat4::from_cols(column(matrix2.x_axis, 0.0), column(matrix2.y_axis, 0.0), Vec4::Z, column(translation, 1.0))
}

/// Parses an alignment such as `topleft`. Each axis is -1 for left or bottom, 1 for right or top, and otherwise 0.
pub(crate) fn parse_alignment(name: &str) -> Vec2 {
    let has = |word: &str| name.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()));
    let axis = |negative, positive| f32::from(has(positive)) - f32::from(has(negative));
    Vec2::new(axis("left", "right"), axis("bottom", "top"))
}
