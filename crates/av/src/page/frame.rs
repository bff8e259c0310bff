//! A frame of a page, which stays in the browser's own memory until it is copied to where it is shown.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use glam::UVec2;
use walld_base::rect::Rect;

use super::protocol::FrameInfo;

pub struct PageFrame {
    /// This is read and never mapped, since the browser could shrink it.
    file: File,
    offset: u64,
    stride: usize,
    pub size: UVec2,
    /// The part that differs from the frame before, which may be empty.
    pub damage: Rect,
}

impl PageFrame {
    /// Returns `None` for a layout that no honest helper would send.
    pub(super) fn new(info: FrameInfo, buffer: OwnedFd) -> Option<Self> {
        let (size, [min, max]) = (UVec2::from(info.size), info.damage.map(UVec2::from));
        walld_format::image::check_size(size.x, size.y).ok()?;
        let is_sound = (4 * size.x..=8 * size.x + 256).contains(&info.stride) && max.cmple(size).all();
        let (offset, stride) = (info.offset.into(), info.stride as usize);
        is_sound.then(|| Self { file: buffer.into(), offset, stride, size, damage: Rect { min, max } })
    }

    /// Replaces the contents of `bgrx` with the rows of `area`, and returns the bytes from one row to the next.
    pub fn read(&self, area: Rect, bgrx: &mut Vec<u8>) -> io::Result<usize> {
        let start_of = |y: u32| self.offset + u64::from(y) * self.stride as u64 + 4 * u64::from(area.min.x);
        let (row_len, rows) = (4 * area.size().x as usize, area.size().y as usize);
        // For a wide area, one call that also reads what lies between its rows costs less than a call for each.
        if 2 * row_len >= self.stride {
            bgrx.resize(self.stride * rows.saturating_sub(1) + row_len, 0);
            return self.file.read_exact_at(bgrx, start_of(area.min.y)).map(|()| self.stride);
        }
        bgrx.resize(row_len * rows, 0);
        for (y, row) in (area.min.y..).zip(bgrx.chunks_mut(row_len.max(1))) {
            self.file.read_exact_at(row, start_of(y))?;
        }
        Ok(row_len)
    }
}
