//! What a scene must know about a video before it plays.

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct VideoInfo {
    /// The size in pixels as stored, before any rotation.
    pub size: [u32; 2],
    /// A pixel's width divided by its height.
    pub pixel_aspect: f32,
    /// The clockwise quarter turns that make the video upright.
    pub quarter_turns: u8,
    pub fps: f64,
    /// The number of frames, which is at least one.
    pub frames: usize,
    pub has_sound: bool,
}

impl VideoInfo {
    #[inline]
    pub fn duration(&self) -> f64 {
        self.frames as f64 / self.fps
    }

    /// Returns the size in pixels after rotation.
    pub fn upright_size(&self) -> UVec2 {
        self.upright(self.size).into()
    }

    /// Returns the size after rotation, corrected for the pixel aspect.
    pub fn display_size(&self) -> Vec2 {
        self.upright([self.size[0] as f32 * self.pixel_aspect, self.size[1] as f32]).into()
    }

    fn upright<T>(&self, [width, height]: [T; 2]) -> [T; 2] {
        if self.quarter_turns % 2 == 1 { [height, width] } else { [width, height] }
    }
}
