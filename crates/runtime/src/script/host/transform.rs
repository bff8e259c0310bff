//! Rotations and view matrices, in the conventions of a scene's layers.

use glam::{DMat3, DMat4, DQuat, DVec3, EulerRot};

/// Rotates as a layer does: about x, then y, then z. The angles are radians.
pub fn from_euler(angles: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x)
}

pub fn to_euler(rotation: DQuat) -> DVec3 {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    DVec3::new(x, y, z)
}

/// Returns the view matrix that takes `eye` to the origin, looking down -z at `center`.
/// Unlike glam's own, it stays finite when the two points coincide or `up` lies along the line of sight.
pub fn look_at(eye: DVec3, center: DVec3, up: DVec3) -> DMat4 {
    let back = (eye - center).normalize_or(DVec3::Z);
    let right = up.cross(back).normalize_or(back.any_orthonormal_vector());
    DMat4::from_mat3(DMat3::from_cols(right, back.cross(right), back).transpose()) * DMat4::from_translation(-eye)
}
