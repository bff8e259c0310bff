//! Decides which way the sprites of a renderer face.

use glam::{Mat3, Vec3};

use super::params::Params;

/// The flag of a renderer that keeps its sprites from turning with their layer.
const IN_SCENE_SPACE: u32 = 1;

#[derive(Debug, Clone, Copy)]
pub struct Orientation {
    kind: Kind,
    is_in_scene_space: bool,
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    FacesCamera,
    /// The sprites stand along this axis, and turn about it towards the camera.
    Upright(Vec3),
    /// The sprites face in this direction.
    Fixed(Vec3),
}

impl Orientation {
    pub fn read(params: &Params) -> Self {
        let axis = params.vector("axis", Vec3::ZERO);
        let kind = match params.word("orientation", "").as_str() {
            "upright" => Kind::Upright(axis.normalize_or(Vec3::Y)),
            "fixed" => Kind::Fixed(axis.normalize_or(Vec3::Z)),
            _ => Kind::FacesCamera,
        };
        Self { kind, is_in_scene_space: params.flags(0, IN_SCENE_SPACE).has(IN_SCENE_SPACE) }
    }

    /// Returns the right, up and normal directions of a sprite that is not rotated, in particle space.
    ///
    /// `to_scene` leads from particle space to the scene, and `camera` has the camera's own axes.
    pub fn axes(self, to_scene: Mat3, camera: Mat3) -> Mat3 {
        let from_scene = |direction| to_scene.transpose() * direction;
        let from_file = |direction| if self.is_in_scene_space { from_scene(direction) } else { direction };
        let to_camera = from_scene(camera.z_axis).normalize_or(Vec3::Z);
        let (up, normal) = match self.kind {
            Kind::FacesCamera if self.is_in_scene_space => (from_scene(camera.y_axis), to_camera),
            Kind::FacesCamera => (Vec3::Y, to_camera),
            Kind::Upright(axis) => (from_file(axis), to_camera.reject_from(from_file(axis))),
            Kind::Fixed(axis) => (from_file(Vec3::Y), from_file(axis)),
        };
        let normal = normal.normalize_or(Vec3::Z);
        let right = up.cross(normal).normalize_or(Vec3::X);
        Mat3::from_cols(right, normal.cross(right), normal)
    }
}
