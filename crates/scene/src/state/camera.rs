//! What the camera carries from tick to tick: the parallax, and the pose that a script has given it.

use glam::Vec2;
use walld_format::camera::CameraPose;

use super::camera_view::CameraView;
use crate::scene::{SceneSetting, SceneValues};

/// The parallax snaps to its target once it is this close, in scene units.
const PARALLAX_SNAP_DISTANCE: f32 = 0.01;
/// With this `cameraparallaxdelay` or more, the parallax does not move at all.
const MAX_PARALLAX_DELAY: f32 = 3.0;
/// The fraction of the remaining distance that the parallax covers per second, as the delay approaches 0.
const PARALLAX_RATE: f32 = 10.0;

/// The settings that move the camera.
const CAMERA_SETTINGS: [SceneSetting; 12] = [
    SceneSetting::Zoom,
    SceneSetting::PerspectiveFov,
    SceneSetting::Fov,
    SceneSetting::Near,
    SceneSetting::Far,
    SceneSetting::Parallax,
    SceneSetting::ParallaxAmount,
    SceneSetting::ParallaxDelay,
    SceneSetting::ParallaxMouse,
    SceneSetting::Shake,
    SceneSetting::ShakeSpeed,
    SceneSetting::ShakeAmplitude,
];

/// The rest of the camera is a [`CameraView`].
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Camera {
    /// The point that the parallax is centred on, relative to the middle of the scene.
    parallax: Vec2,
    /// Replaces the pose of the scene's own camera.
    pub pose: Option<CameraPose>,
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
        view.values.has_parallax()
            && self.parallax != view.parallax_target(cursor)
            && view.values.setting(SceneSetting::ParallaxDelay) < MAX_PARALLAX_DELAY
    }

    /// Returns how far the parallax moves a layer that has no parent. The layer's children move with it.
    pub fn parallax_offset(self, values: SceneValues, origin: Vec2, depth: Vec2) -> Vec2 {
        if values.has_parallax() {
            values.setting(SceneSetting::ParallaxAmount)
                * (origin - values.scene.extent() / 2.0 - self.parallax)
                * depth
        } else {
            Vec2::ZERO
        }
    }

    /// Returns the point that the parallax is centred on, from 0 to 1 across the scene.
    pub fn parallax_position(self, values: SceneValues) -> Vec2 {
        let from_middle = if values.has_parallax() { self.parallax / values.scene.extent() } else { Vec2::ZERO };
        (from_middle + 0.5).clamp(Vec2::ZERO, Vec2::ONE)
    }
}
