//! How the camera sees the scene at one moment: its pose, zoom, shake and perspective.

use glam::{Affine2, Affine3A, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::scene::{SceneSetting, SceneValues};
use crate::transform::to_mat4;

/// The frequency of the vertical shake, relative to the horizontal one.
const VERTICAL_SHAKE_RATIO: f64 = 1.333;
const FLIP_Y: Vec2 = Vec2::new(1.0, -1.0);
/// A 2D scene is seen from this z, and reaches as far behind its plane.
const FLAT_EYE_DISTANCE: f32 = 2000.0;
/// The range of the depth of a 2D scene's layers in perspective.
const FLAT_NEAR: f32 = 5.0;
const FLAT_FAR: f32 = 15_000.0;

/// The camera object, the path or the pose that the scene is seen through.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    /// The camera looks along its own -z. This has no scale.
    pub to_scene: Affine3A,
    /// The vertical field of view of a 3D scene, in degrees.
    pub fov: f32,
    /// Multiplies the zoom of a 2D scene.
    pub zoom: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct CameraView<'a> {
    pub values: SceneValues<'a>,
    time: f64,
    /// `None` in a 2D scene that no camera object or path moves.
    viewpoint: Option<Viewpoint>,
    is_reflected: bool,
}

impl<'a> CameraView<'a> {
    #[inline]
    pub fn new(values: SceneValues<'a>, time: f64, viewpoint: Option<Viewpoint>) -> Self {
        Self { values, time, viewpoint, is_reflected: false }
    }

    /// Returns the view from the other side of the plane y = 0. Its picture is upside down, so faces keep their winding.
    pub fn reflected(self) -> Self {
        Self { is_reflected: true, ..self }
    }

    /// Returns the transform from the camera's own space to the scene, or `None` if the two are the same.
    #[inline]
    pub fn to_scene(self) -> Option<Affine3A> {
        let mut to_scene = self.viewpoint.map(|viewpoint| viewpoint.to_scene);
        if self.values.scene.is_3d {
            to_scene = Some(Affine3A::from_translation(self.shake()) * to_scene?);
        }
        if self.is_reflected {
            to_scene = Some(Affine3A::from_scale(FLIP_Y.extend(1.0)) * to_scene.unwrap_or_default());
        }
        to_scene
    }

    /// Returns the transform from the camera's plane, whose y points up, to the draw list. In a 3D scene that plane lies
    /// one unit in front of the eye.
    pub fn plane_to_list(self) -> Affine2 {
        let scene = self.values.scene;
        let center = scene.extent() / 2.0;
        let direction = scene.mirror() * if self.is_reflected { Vec2::ONE } else { FLIP_Y };
        if let Some(viewpoint) = self.viewpoint.filter(|_| scene.is_3d) {
            let half_fov = viewpoint.fov.clamp(0.1, 179.9).to_radians() / 2.0;
            return Affine2::from_scale_angle_translation(direction * center.y / half_fov.tan(), 0.0, center);
        }
        let zoom = self.values.setting(SceneSetting::Zoom) * self.viewpoint.map_or(1.0, |viewpoint| viewpoint.zoom);
        let scale = direction * if zoom > 0.0 { zoom } else { 1.0 };
        Affine2::from_scale_angle_translation(scale, 0.0, center - (center + self.shake().xy()) * scale)
    }

    /// Returns the transform from the scene to homogeneous coordinates of the draw list, whose z is the depth.
    ///
    /// `is_perspective` matters only in a 2D scene, where what lies at z = 0 keeps its size either way.
    pub fn projection(self, is_perspective: bool) -> Mat4 {
        // Returns the factor of z and the constant that give a depth of 1 at `near` and of 0 at `far`.
        let depth = |near: f32, far: f32| Vec2::new(1.0, far) * near / (far - near);
        let (z_axis, origin) = if self.values.scene.is_3d {
            let near = self.values.setting(SceneSetting::Near).max(f32::EPSILON);
            let depth = depth(near, self.values.setting(SceneSetting::Far).max(2.0 * near));
            (Vec4::new(0.0, 0.0, depth.x, -1.0), Vec4::Z * depth.y)
        } else if is_perspective {
            let center = self.values.scene.extent() / 2.0;
            let half_fov = self.values.setting(SceneSetting::PerspectiveFov).clamp(1.0, 179.0).to_radians() / 2.0;
            let distance = center.y / half_fov.tan();
            let depth = depth(FLAT_NEAR, FLAT_FAR.max(distance + 1000.0)) / distance;
            (
                Vec4::from((-center / distance, depth.x, -1.0 / distance)),
                Vec4::new(0.0, 0.0, depth.y - distance * depth.x, 1.0),
            )
        } else {
            (Vec4::Z / (2.0 * FLAT_EYE_DISTANCE), Vec4::new(0.0, 0.0, 0.5, 1.0))
        };
        let projection = to_mat4(self.plane_to_list()) * Mat4::from_cols(Vec4::X, Vec4::Y, z_axis, origin);
        self.to_scene().map_or(projection, |to_scene| projection * to_scene.inverse())
    }

    pub fn eye(self) -> Vec3 {
        let scene = self.values.scene;
        let own = if scene.is_3d { Vec3::ZERO } else { (scene.extent() / 2.0).extend(FLAT_EYE_DISTANCE) };
        self.to_scene().unwrap_or_default().transform_point3(own)
    }

    /// Converts one of the camera's own directions to one of the scene.
    pub fn direction(self, own: Vec3) -> Vec3 {
        self.to_scene().unwrap_or_default().transform_vector3(own)
    }

    /// Returns a point and the direction of the line of sight through a point of the draw list. Both are linear in that.
    pub fn ray(self, point: Vec2) -> (Vec3, Vec3) {
        let on_plane = self.plane_to_list().inverse().transform_point2(point);
        if self.values.scene.is_3d {
            (self.eye(), self.direction(on_plane.extend(-1.0)))
        } else {
            (self.to_scene().unwrap_or_default().transform_point3(on_plane.extend(0.0)), self.direction(Vec3::NEG_Z))
        }
    }

    pub fn uses_pointer(self) -> bool {
        self.values.has_parallax() && self.values.setting(SceneSetting::ParallaxMouse) != 0.0
    }

    pub fn is_shaking(self) -> bool {
        self.values.is_enabled(SceneSetting::Shake)
            && self.values.setting(SceneSetting::ShakeAmplitude) * self.values.setting(SceneSetting::ShakeSpeed) != 0.0
    }

    /// Returns the camera's offset. The amplitude is a percentage of a 2D scene's height, or in tenths of a unit in 3D.
    fn shake(self) -> Vec3 {
        if !self.values.is_enabled(SceneSetting::Shake) {
            return Vec3::ZERO;
        }
        let scene = self.values.scene;
        let angle = f64::from(self.values.setting(SceneSetting::ShakeSpeed)).powi(2) * self.time;
        let depth = if scene.is_3d { angle.sin() as f32 } else { 0.0 };
        let mut swing = Vec3::new(angle.cos() as f32, (VERTICAL_SHAKE_RATIO * angle).sin() as f32, depth);
        let roughness = self.values.setting(SceneSetting::ShakeRoughness).powi(3);
        if roughness > 0.001 {
            swing = swing.normalize_or_zero() * swing.length().powf(roughness);
        }
        let unit = if scene.is_3d { 0.1 } else { 0.01 * scene.extent().y };
        let offset = swing * self.values.setting(SceneSetting::ShakeAmplitude) * unit;
        if offset.is_finite() { offset } else { Vec3::ZERO }
    }

    /// Returns the point that the parallax eases towards, relative to the middle of the scene.
    pub fn parallax_target(self, cursor: Vec2) -> Vec2 {
        let extent = self.values.scene.extent();
        let from_middle = (cursor.clamp(Vec2::ZERO, extent) - extent / 2.0) * FLIP_Y * self.values.scene.mirror();
        let eye = self.viewpoint.map_or(Vec2::ZERO, |viewpoint| viewpoint.to_scene.translation.xy());
        eye + self.shake().xy() + from_middle * self.values.setting(SceneSetting::ParallaxMouse)
    }
}
