//! The browser's shared-memory buffers, and the part in which two of them differ.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;

use glam::UVec2;
use memmap2::{Mmap, MmapOptions};
use walld_av::page::protocol::FrameInfo;
use walld_base::rect::Rect;

const BYTES_PER_PIXEL: usize = 4;
/// Rows are compared in blocks of this many bytes, which a processor does far faster than pixel by pixel.
const BLOCK_BYTES: usize = 64;

pub struct Buffer {
    file: Arc<OwnedFd>,
    offset: u32,
    stride: u32,
    pub size: UVec2,
    memory: Mmap,
}

impl Buffer {
    /// Returns `None` if the layout does not fit the file.
    pub fn map(file: Arc<OwnedFd>, offset: i32, stride: i32, size: [i32; 2]) -> Option<Self> {
        let [offset, stride, width, height] =
            [offset, stride, size[0], size[1]].map(|number| u32::try_from(number).ok());
        let (offset, stride, size) = (offset?, stride?, UVec2::new(width?, height?));
        let len = stride as usize * size.y as usize;
        let file_len = usize::try_from(rustix::fs::fstat(&file).ok()?.st_size).ok()?;
        if size.min_element() == 0
            || (stride as usize) < BYTES_PER_PIXEL * size.x as usize
            || offset as usize + len > file_len
        {
            return None;
        }
        // SAFETY: the browser does not write a buffer that it has handed over. One that did could only spoil a comparison,
        // and one that shrank the file would end this helper, which the daemon survives.
        let memory = unsafe { MmapOptions::new().offset(offset.into()).len(len).map(&*file) }.ok()?;
        Some(Self { file, offset, stride, size, memory })
    }

    pub fn file(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }

    /// The browser calls its whole window damaged in each frame, so only a comparison finds what has changed.
    pub fn describe(&self, previous: Option<&Self>) -> FrameInfo {
        let damage = match previous.filter(|previous| previous.size == self.size) {
            Some(previous) => difference(self.size, |y| [self.row(y), previous.row(y)]),
            None => Rect::from_size(self.size),
        };
        FrameInfo {
            offset: self.offset,
            stride: self.stride,
            size: self.size.into(),
            damage: [damage.min.into(), damage.max.into()],
        }
    }

    fn row(&self, y: u32) -> &[u8] {
        &self.memory[y as usize * self.stride as usize..][..BYTES_PER_PIXEL * self.size.x as usize]
    }
}

/// Returns a box around all that differs. It looks only outside the box found so far, so much change costs little.
fn difference<'a>(size: UVec2, rows_at: impl Fn(u32) -> [&'a [u8]; 2]) -> Rect {
    let differs = |y: &u32| rows_at(*y)[0] != rows_at(*y)[1];
    let Some(top) = (0..size.y).find(differs) else { return Rect::default() };
    let bottom = (top..size.y).rfind(differs).unwrap_or(top) + 1;
    let row_len = BYTES_PER_PIXEL * size.x as usize;
    let (mut start, mut end) = (row_len, 0);
    for [new, old] in (top..bottom).map(&rows_at) {
        if new[..start] != old[..start] {
            let first = new.chunks(BLOCK_BYTES).zip(old.chunks(BLOCK_BYTES)).position(|(new, old)| new != old);
            start = BLOCK_BYTES * first.unwrap_or(0);
        }
        if new[end..] != old[end..] {
            let last = new.chunks(BLOCK_BYTES).zip(old.chunks(BLOCK_BYTES)).rposition(|(new, old)| new != old);
            end = last.map_or(row_len, |last| row_len.min(BLOCK_BYTES * (last + 1)));
        }
    }
    let [left, right] = [start, end].map(|byte| (byte / BYTES_PER_PIXEL) as u32);
    Rect { min: UVec2::new(left, top), max: UVec2::new(right, bottom) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_difference_holds_each_changed_pixel_and_at_most_a_block_more() {
        let size = UVec2::new(100, 9);
        let damage_of = |pixels: &[[usize; 2]]| {
            let (old, mut new) = ([[0; 400]; 9], [[0; 400]; 9]);
            pixels.iter().for_each(|&[x, y]| new[y][4 * x + 1] = 1);
            let damage = difference(size, |y| [&new[y as usize], &old[y as usize]]);
            [damage.min.to_array(), damage.max.to_array()]
        };
        assert_eq!(damage_of(&[]), [[0, 0], [0, 0]]);
        assert_eq!(damage_of(&[[17, 4]]), [[16, 4], [32, 5]]);
        assert_eq!(damage_of(&[[50, 1], [99, 3], [20, 7]]), [[16, 1], [100, 8]]);
        assert_eq!(damage_of(&[[99, 0], [0, 8]]), [[0, 0], [100, 9]]);
    }
}
