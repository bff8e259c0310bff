//! The `seek` interface, on top of [`FrameSource`], for the callers that have yet to move to that trait.

use std::borrow::Cow;
use std::time::Duration;

use glam::UVec2;
use image::RgbaImage;
use walld_base::rect::Rect;
use walld_format::{Blob, Error};

use crate::frame::{FrameLayout, Nv12Layout, SourceFrame};
use crate::sources::animated_image::AnimatedImage;
use crate::sources::frame_source::{FrameSource, FrameStatus};
use crate::sources::video::Video;

pub type Progress = FrameStatus;

#[allow(non_upper_case_globals)]
impl FrameStatus {
    pub const There: Self = Self::Current;
    pub const Behind: Self = Self::Late;
    pub const Winding: Self = Self::NotReady;
}

pub struct Patch<'a> {
    pub area: Rect,
    pub bytes: Cow<'a, [u8]>,
    layout: FrameLayout,
}

impl<'a> Patch<'a> {
    fn of(frame: SourceFrame<'a>) -> Self {
        Self { area: frame.damage, bytes: frame.pixels.into(), layout: frame.layout }
    }

    pub fn apply_to(&self, image: &mut RgbaImage) {
        SourceFrame { layout: self.layout, damage: self.area, pixels: &self.bytes }.copy_to(image);
    }
}

pub struct Movie(AnimatedImage);

impl Movie {
    pub fn open(blob: &Blob, frame_count: usize, mut apply: impl FnMut(&Patch)) -> Result<Self, Error> {
        AnimatedImage::open(blob, frame_count, &mut |frame| apply(&Patch::of(frame))).map(Self)
    }

    pub fn seek(&mut self, index: usize, timeout: Duration, mut apply: impl FnMut(&Patch)) -> FrameStatus {
        self.0.advance(index, timeout, &mut |frame| apply(&Patch::of(frame)))
    }
}

#[derive(Clone, PartialEq)]
pub struct Layout {
    pub size: [u32; 2],
    pub weights: [f32; 2],
    pub is_full_range: bool,
    nv12: Nv12Layout,
}

impl Layout {
    pub fn plane_size(&self, plane: usize) -> UVec2 {
        self.nv12.plane_size(plane)
    }

    pub fn plane_len(&self, plane: usize) -> usize {
        self.nv12.plane_len(plane)
    }
}

impl Video {
    pub fn seek(&mut self, index: usize, timeout: Duration, mut apply: impl FnMut(&Layout, &[u8])) -> FrameStatus {
        self.advance(index, timeout, &mut |frame| {
            if let FrameLayout::Nv12(layout) = frame.layout {
                let Nv12Layout { size, weights, is_full_range, .. } = layout;
                apply(&Layout { size, weights, is_full_range, nv12: layout }, frame.pixels);
            }
        })
    }

    pub fn problem(&self) -> Option<&String> {
        self.problem.as_ref()
    }
}
