//! The camera: zoom, shake, perspective and parallax.

use glam::{Affine2, Mat4, Vec2, Vec4};

use crate::scene::{SceneSetting, SceneValues};
use crate::transform::to_mat4;

/// The parallax snaps to its target once it is this close, in scene units.
const PARALLAX_SNAP_DISTANCE: f32 = 0.01;
/// With this `cameraparallaxdelay` or more, the parallax does not move at all.
const MAX_PARALLAX_DELAY: f32 = 3.0;
/// The fraction of the remaining distance that the parallax covers per second, as the delay approaches 0.
const PARALLAX_RATE: f32 = 10.0;
/// The frequency of the vertical shake, relative to the horizontal one.
const VERTICAL_SHAKE_RATIO: f64 = 1.333;
const FLIP_Y: Vec2 = Vec2::new(1.0, -1.0);

/// The settings that move the camera.
const CAMERA_SETTINGS: [SceneSetting; 9] = [
    SceneSetting::Zoom,
    SceneSetting::Fov,
    SceneSetting::Parallax,
    SceneSetting::ParallaxAmount,
    SceneSetting::ParallaxDelay,
    SceneSetting::ParallaxMouse,
    SceneSetting::Shake,
    SceneSetting::ShakeSpeed,
    SceneSetting::ShakeAmplitude,
];

/// The part of the camera that carries over from tick to tick. The rest is a [`CameraView`].
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Camera {
    /// The point that the parallax is centred on, relative to the middle of the scene.
    parallax: Vec2,
}

impl Camera {
    /// Eases the parallax towards the cursor, and returns whether the camera moved.
    pub fn step(&mut self, view: CameraView, cursor: Vec2, delta: f32) -> bool {
        let is_easing = self.is_easing(view, cursor);
        if is_easing {
            let target = view.parallax_target(cursor);
            let delay = view.values.setting(SceneSetting::ParallaxDelay);
            let fraction = (PARALLAX_RATE * (1.0 - delay / MAX_PARALLAX_DELAY) * delta).min(1.0);
            let next = self.parallax.lerp(target, fraction);
            let snaps = delay <= 0.0
                || next.abs_diff_eq(target, PARALLAX_SNAP_DISTANCE)
                || next == self.parallax
                || !next.is_finite();
            self.parallax = if snaps { target } else { next };
        }
        is_easing || view.is_shaking()
    }

    /// Returns whether time alone can move the camera. `is_animated` is indexed by slot.
    pub fn can_change(self, view: CameraView, cursor: Vec2, is_animated: &[bool]) -> bool {
        CAMERA_SETTINGS.iter().any(|setting| is_animated[setting.slot()])
            || view.is_shaking()
            || self.is_easing(view, cursor)
    }

    fn is_easing(self, view: CameraView, cursor: Vec2) -> bool {
        view.values.is_enabled(SceneSetting::Parallax)
            && self.parallax != view.parallax_target(cursor)
            && view.values.setting(SceneSetting::ParallaxDelay) < MAX_PARALLAX_DELAY
    }

    /// Returns how far the parallax moves a layer that has no parent. The layer's children move with it.
    pub fn parallax_offset(self, values: SceneValues, origin: Vec2, depth: Vec2) -> Vec2 {
        if values.is_enabled(SceneSetting::Parallax) {
            values.setting(SceneSetting::ParallaxAmount)
                * (origin - values.scene.extent() / 2.0 - self.parallax)
                * depth
        } else {
            Vec2::ZERO
        }
    }

    /// Returns the point that the parallax is centred on, from 0 to 1 across the scene.
    pub fn parallax_position(self, values: SceneValues) -> Vec2 {
        let from_middle =
            if values.is_enabled(SceneSetting::Parallax) { self.parallax / values.scene.extent() } else { Vec2::ZERO };
        (from_middle + 0.5).clamp(Vec2::ZERO, Vec2::ONE)
    }
}

/// The part of the camera that follows from the scene's settings and the time alone.
#[derive(Clone, Copy)]
pub(crate) struct CameraView<'a> {
    values: SceneValues<'a>,
    time: f64,
}

impl<'a> CameraView<'a> {
    #[inline]
    pub fn new(values: SceneValues<'a>, time: f64) -> Self {
        Self { values, time }
    }

    /// Returns the transform from the scene, whose y points up, to the draw list.
    pub fn transform(self) -> Affine2 {
        let center = self.values.scene.extent() / 2.0;
        let zoom = self.values.setting(SceneSetting::Zoom);
        let scale = FLIP_Y * self.values.scene.mirror() * if zoom > 0.0 { zoom } else { 1.0 };
        Affine2::from_scale_angle_translation(scale, 0.0, center - (center + self.shake()) * scale)
    }

    /// Like [`transform`](Self::transform), in three dimensions. In perspective, what lies at z = 0 keeps its size.
    pub fn projection(self, is_perspective: bool) -> Mat4 {
        let center = self.values.scene.extent() / 2.0;
        let half_fov = self.values.setting(SceneSetting::Fov).clamp(1.0, 179.0).to_radians() / 2.0;
        let inverse_eye_distance = if is_perspective { half_fov.tan() / center.y } else { 0.0 };
        let z_axis = Vec4::Z - center.extend(0.0).extend(1.0) * inverse_eye_distance;
        to_mat4(self.transform()) * Mat4::from_cols(Vec4::X, Vec4::Y, z_axis, Vec4::W)
    }

    pub fn uses_pointer(self) -> bool {
        self.values.is_enabled(SceneSetting::Parallax) && self.values.setting(SceneSetting::ParallaxMouse) != 0.0
    }

    fn is_shaking(self) -> bool {
        self.values.is_enabled(SceneSetting::Shake)
            && self.values.setting(SceneSetting::ShakeAmplitude) * self.values.setting(SceneSetting::ShakeSpeed) != 0.0
    }

    /// Returns the camera's offset in scene units. The amplitude is a percentage of the scene's height.
    fn shake(self) -> Vec2 {
        if !self.values.is_enabled(SceneSetting::Shake) {
            return Vec2::ZERO;
        }
        let angle = f64::from(self.values.setting(SceneSetting::ShakeSpeed)).powi(2) * self.time;
        let mut swing = Vec2::new(angle.cos() as f32, (VERTICAL_SHAKE_RATIO * angle).sin() as f32);
        let roughness = self.values.setting(SceneSetting::ShakeRoughness).powi(3);
        if roughness > 0.001 {
            swing = swing.normalize_or_zero() * swing.length().powf(roughness);
        }
        let offset = swing * self.values.setting(SceneSetting::ShakeAmplitude) * 0.01 * self.values.scene.extent().y;
        if offset.is_finite() { offset } else { Vec2::ZERO }
    }

    /// Returns the point that the parallax eases towards, relative to the middle of the scene.
    fn parallax_target(self, cursor: Vec2) -> Vec2 {
        let extent = self.values.scene.extent();
        let from_middle = (cursor.clamp(Vec2::ZERO, extent) - extent / 2.0) * FLIP_Y * self.values.scene.mirror();
        self.shake() + from_middle * self.values.setting(SceneSetting::ParallaxMouse)
    }
}
