//! What a scene must know about a video before it plays.

mod display_matrix;

pub use display_matrix::mp4_orientation;
use glam::{Mat2, UVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::Blob;
use crate::file_type::FileType;
use crate::wallpaper::Entry;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct VideoInfo {
    /// The size in pixels as stored, before any rotation.
    pub size: [u32; 2],
    /// A pixel's width divided by its height.
    pub pixel_aspect: f32,
    pub orientation: Orientation,
    pub fps: f64,
    /// The number of frames, which is at least one.
    pub frames: usize,
    pub has_sound: bool,
    pub has_alpha: bool,
    /// Whether the first frame is opaque, has 8 bits and is in sRGB, so that a matrix alone makes it ready to show.
    pub is_plain: bool,
    pub is_decoded_by_hardware: bool,
}

/// What makes a video upright.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Orientation {
    /// Whether its left and right are swapped, before it is turned.
    pub is_mirrored: bool,
    /// These are clockwise.
    pub quarter_turns: u8,
}

impl Orientation {
    /// Returns the matrix from the stored frame to the upright one, about their centres and with y pointing down.
    pub fn matrix(self) -> Mat2 {
        let quarter_turn = Mat2::from_cols(Vec2::Y, Vec2::NEG_X);
        let mirror = Mat2::from_diagonal(Vec2::new(if self.is_mirrored { -1.0 } else { 1.0 }, 1.0));
        (0..self.quarter_turns % 4).fold(mirror, |matrix, _| quarter_turn * matrix)
    }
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
        if self.orientation.quarter_turns % 2 == 1 { [height, width] } else { [width, height] }
    }
}

/// The name of a file counts only if its first bytes do not tell what it is.
pub fn is_video(name: &str, blob: &Blob) -> bool {
    match FileType::of(blob) {
        Ok(FileType::Video) => true,
        Ok(FileType::Picture(_)) => false,
        _ => matches!(Entry::from_file_name(name), Some(Entry::Video(_))),
    }
}
