//! The user's colour theme.

use glam::Vec4;

use crate::anim::Lerp;

/// The colours that shader scenes are drawn in, with straight alpha.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Theme {
    pub ink: Vec4,
    pub backdrop: Vec4,
    pub opacity: f32,
}

impl Default for Theme {
    fn default() -> Self {
        let color = |rgb: u32| Vec4::from((rgb << 8 | 0xff).to_be_bytes().map(f32::from)) / 255.0;
        Self { ink: color(0xc0caf5), backdrop: color(0x1a1b26), opacity: 0.6 }
    }
}

impl Theme {
    /// Returns the backdrop colour with 8 bits for each channel.
    pub fn backdrop_rgb8(&self) -> [u8; 3] {
        (self.backdrop.truncate() * 255.0).round().as_u8vec3().into()
    }
}

impl Lerp for Theme {
    fn mix(&self, to: &Self, amount: f64) -> Self {
        let color = |from: Vec4, to: Vec4| from.to_array().mix(&to.to_array(), amount).into();
        Self {
            ink: color(self.ink, to.ink),
            backdrop: color(self.backdrop, to.backdrop),
            opacity: self.opacity.mix(&to.opacity, amount),
        }
    }
}
