//! Reads the display matrix of an MP4 or QuickTime file. GStreamer before 1.24 ignores one that mirrors.

use glam::Mat2;

use super::Orientation;
use crate::Blob;
use crate::binary::BinaryReader;

/// A file has only a few boxes before the one that is wanted.
const MAX_BOXES: usize = 1000;

/// Returns the orientation of the first video track, or `None` for any other kind of file.
pub fn mp4_orientation(file: &Blob) -> Option<Orientation> {
    let is_video = |track: &Blob| {
        let handler = boxes(track, b"mdia").next().and_then(|media| boxes(&media, b"hdlr").next());
        handler.and_then(|handler| handler.slice(8, 4).ok()?.bytes().ok()).is_some_and(|kind| kind == b"vide")
    };
    let track = boxes(&boxes(file, b"moov").next()?, b"trak").find(is_video)?;
    let header = boxes(&track, b"tkhd").next()?;
    // The matrix has nine numbers, and only the width and the height follow it.
    let bytes = header.slice(header.len().checked_sub(44)?, 20).ok()?.bytes().ok()?;
    let numbers = bytes.as_chunks::<4>().0;
    let matrix = Mat2::from_cols_array(&[0, 1, 3, 4].map(|index| i32::from_be_bytes(numbers[index]).signum() as f32));
    let mut all = (0..8).map(|number| Orientation { is_mirrored: number >= 4, quarter_turns: number % 4 });
    all.find(|orientation| orientation.matrix() == matrix)
}

/// Returns the contents of the boxes with this tag. A box is its length with the header, its tag, and its contents.
fn boxes(parent: &Blob, wanted: &'static [u8; 4]) -> impl Iterator<Item = Blob> + use<> {
    let (parent, mut reader) = (parent.clone(), BinaryReader::new(parent));
    let next_box = move || {
        let (len, tag) = (u32::from_be_bytes(reader.array().ok()?), reader.array::<4>().ok()?);
        let contents_len = match len {
            0 => reader.remaining(),
            1 => u64::from_be_bytes(reader.array().ok()?).checked_sub(16)?,
            _ => u64::from(len).checked_sub(8)?,
        };
        Some((tag, parent.slice(reader.skip(contents_len).ok()?.start, contents_len).ok()?))
    };
    std::iter::from_fn(next_box).take(MAX_BOXES).filter(move |(tag, _)| tag == wanted).map(|(_, contents)| contents)
}
