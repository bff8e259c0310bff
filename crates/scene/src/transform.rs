//! Transforms and rectangles in the space of a layer, where y points up.

use glam::{Affine2, Affine3A, BVec3, Mat3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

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

/// A box whose sides lie along the axes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };
    /// The square that every quad is made from.
    pub const UNIT_SQUARE: Self = Self { min: Vec3::ZERO, max: Vec3::new(1.0, 1.0, 0.0) };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }

    pub fn including(self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    pub fn grown(self, margin: f32) -> Self {
        if self.is_empty() { self } else { Self { min: self.min - margin, max: self.max + margin } }
    }

    /// An empty box has no corners.
    pub fn corners(self) -> impl Iterator<Item = Vec3> + Clone {
        let corner =
            move |bits: u8| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), self.max, self.min);
        (0..if self.is_empty() { 0 } else { 8 }).map(corner)
    }

    /// Returns whether the line through `origin` along `direction` passes through the box.
    pub fn is_crossed_by(self, origin: Vec3, direction: Vec3) -> bool {
        let [a, b] = [self.min, self.max].map(|side| (side - origin) / direction);
        !self.is_empty() && a.min(b).max_element() <= a.max(b).min_element()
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

/// Returns the transform of something at `eye` whose -z points at `center`. It is finite even if the two coincide.
pub(crate) fn looking_at(eye: Vec3, center: Vec3, up: Vec3) -> Affine3A {
    let back = (eye - center).normalize_or(Vec3::Z);
    let right = up.cross(back).normalize_or(back.any_orthonormal_vector());
    Affine3A::from_mat3_translation(Mat3::from_cols(right, back.cross(right), back), eye)
}

/// Returns the axes of a transform, each with a length of 1.
pub(crate) fn unit_axes(Affine3A { matrix3, .. }: Affine3A) -> Mat3 {
    let [x, y, z] = [matrix3.x_axis, matrix3.y_axis, matrix3.z_axis].map(Vec3::from);
    Mat3::from_cols(x.normalize_or(Vec3::X), y.normalize_or(Vec3::Y), z.normalize_or(Vec3::Z))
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
