//! Zoom, shake, parallax and perspective.

use glam::{Affine2, Mat4, Vec2, Vec4, Vec4Swizzles};

use super::{SceneState, Setting};

/// In scene units. This near its goal, the parallax is there.
const PARALLAX_ARRIVED: f32 = 0.01;

impl SceneState {
    /// Turns a point of the draw list into one of the scene, whose y runs up.
    pub fn unproject(&self, point: Vec2) -> Vec2 {
        self.camera().inverse().transform_point2(point)
    }

    pub fn follows_pointer(&self) -> bool {
        let scene = &self.scene;
        let sways = self.is_on(Setting::Parallax) && self.setting(Setting::ParallaxMouse) != 0.0;
        sways || scene.traits.follows_pointer || scene.shaders.iter().any(|shader| shader.reads.pointer)
    }

    pub(super) fn extent(&self) -> Vec2 {
        self.scene.size.unwrap_or(Vec2::ONE)
    }

    /// In the draw list. It starts in the middle.
    pub(super) fn cursor(&self) -> Vec2 {
        self.pointer.at.unwrap_or(self.extent() / 2.0)
    }

    /// From the scene, with y up, to the draw list.
    pub(super) fn camera(&self) -> Affine2 {
        let (centre, zoom) = (self.extent() / 2.0, self.setting(Setting::Zoom));
        let scale = Vec2::new(1.0, -1.0) * if zoom > 0.0 { zoom } else { 1.0 };
        Affine2::from_scale_angle_translation(scale, 0.0, centre - (centre + self.shake()) * scale)
    }

    /// As [`camera`](Self::camera). In perspective, what lies at z = 0 keeps its size.
    pub(super) fn projection(&self, is_perspective: bool) -> Mat4 {
        let (centre, half_angle) =
            (self.extent() / 2.0, self.setting(Setting::Fov).clamp(1.0, 179.0).to_radians() / 2.0);
        let nearness = if is_perspective { half_angle.tan() / centre.y } else { 0.0 };
        let depth = Vec4::Z - centre.extend(0.0).extend(1.0) * nearness;
        super::lifted(self.camera()) * Mat4::from_cols(Vec4::X, Vec4::Y, depth, Vec4::W)
    }

    pub(super) fn shakes(&self) -> bool {
        self.is_on(Setting::Shake) && self.setting(Setting::ShakeAmplitude) * self.setting(Setting::ShakeSpeed) != 0.0
    }

    fn shake(&self) -> Vec2 {
        if !self.is_on(Setting::Shake) {
            return Vec2::ZERO;
        }
        let angle = f64::from(self.setting(Setting::ShakeSpeed)).powi(2) * self.clock.time();
        let (swing, roughness) = (
            Vec2::new(angle.cos() as f32, (1.333 * angle).sin() as f32),
            self.setting(Setting::ShakeRoughness).powi(3),
        );
        let swing = if roughness > 0.001 { swing.normalize_or_zero() * swing.length().powf(roughness) } else { swing };
        Some(swing * self.setting(Setting::ShakeAmplitude) * 0.01 * self.extent().y)
            .filter(|shake| shake.is_finite())
            .unwrap_or_default()
    }

    /// Where the parallax is heading, from the middle of the scene.
    fn parallax_goal(&self) -> Vec2 {
        let from_middle = (self.cursor().clamp(Vec2::ZERO, self.extent()) - self.extent() / 2.0) * Vec2::new(1.0, -1.0);
        self.shake() + from_middle * self.setting(Setting::ParallaxMouse)
    }

    pub(super) fn parallax_moves(&self) -> bool {
        self.is_on(Setting::Parallax)
            && self.parallax != self.parallax_goal()
            && self.setting(Setting::ParallaxDelay) < 3.0
    }

    /// Returns whether the camera moved.
    pub(super) fn move_camera(&mut self, seconds: f32) -> bool {
        let moves = self.parallax_moves();
        if moves {
            let (goal, delay) = (self.parallax_goal(), self.setting(Setting::ParallaxDelay));
            let next = self.parallax.lerp(goal, (10.0 * (1.0 - delay / 3.0) * seconds).min(1.0));
            let is_there =
                delay <= 0.0 || next.abs_diff_eq(goal, PARALLAX_ARRIVED) || next == self.parallax || !next.is_finite();
            self.parallax = if is_there { goal } else { next };
        }
        moves || self.shakes()
    }

    /// How far the parallax moves a layer that has no parent, and all its children with it.
    pub(super) fn parallax_offset(&self, origin: Vec2, depth: Vec4) -> Vec2 {
        match self.is_on(Setting::Parallax) {
            true => self.setting(Setting::ParallaxAmount) * (origin - self.extent() / 2.0 - self.parallax) * depth.xy(),
            false => Vec2::ZERO,
        }
    }

    /// From 0 to 1 across the scene.
    pub(super) fn parallax_share(&self) -> Vec2 {
        let from_middle = if self.is_on(Setting::Parallax) { self.parallax / self.extent() } else { Vec2::ZERO };
        (from_middle + 0.5).clamp(Vec2::ZERO, Vec2::ONE)
    }

    fn setting(&self, setting: Setting) -> f32 {
        self.drawn(setting.slot()).x
    }

    pub(super) fn is_on(&self, setting: Setting) -> bool {
        self.slots.flag(setting.slot())
    }
}
