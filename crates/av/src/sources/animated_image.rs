//! GIF, APNG and WebP animations, as the part of each frame that differs from the one before.
//!
//! A thread decodes a little ahead. If the patches of a whole loop are small they are kept, and the
//! thread ends; otherwise the file is decoded again on every loop.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use glam::UVec2;
use image::RgbaImage;
use walld_base::limits::MIB;
use walld_base::rect::Rect;
use walld_format::{Blob, Error, ErrorKind, InFile, pixels};

use super::animation_decoder::Frames;

const KEPT_BYTES: usize = 32 * MIB as usize;

/// A rectangle of premultiplied RGBA pixels.
#[derive(Debug)]
pub struct Patch {
    pub area: Rect,
    pub bytes: Vec<u8>,
}

impl Patch {
    pub fn apply_to(&self, picture: &mut RgbaImage) {
        for (row, new) in self.area.rows(picture.width()).zip(self.bytes.chunks(4 * self.area.size().x.max(1) as usize))
        {
            (**picture)[row].copy_from_slice(new);
        }
    }
}

/// How far a seek got. Of several movies, the greatest counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    There,
    Behind,
    /// There is nothing to show yet: no new frame has come, or only one from before where it was opened.
    Winding,
}

enum Decoded {
    Next(Arc<Patch>),
    /// For each frame, the patch that leads to it. The first leads there from the last.
    Loop(Vec<Arc<Patch>>),
    Failed(ErrorKind),
}

pub struct Movie {
    name: String,
    frame_count: usize,
    /// The frame that the patches so far add up to.
    frame: usize,
    /// The first frame that was asked for, and whether it has been reached.
    entry: Option<(usize, bool)>,
    decoded: Receiver<Decoded>,
    kept: Vec<Arc<Patch>>,
}

impl Movie {
    /// Passes the first frame to `apply`.
    pub fn open(blob: &Blob, frame_count: usize, apply: impl FnMut(&Patch)) -> Result<Self, Error> {
        let (sender, decoded) = sync_channel(1);
        let source = blob.clone();
        let decode = move || {
            if let Err(cause) = decode_loops(&source, frame_count, &sender) {
                sender.send(Decoded::Failed(cause)).ok();
            }
        };
        std::thread::Builder::new().name("movie".into()).spawn(decode).in_file(blob.name())?;
        let (name, frame) = (blob.name().into(), frame_count - 1);
        let mut movie = Self { name, frame_count, frame, entry: None, decoded, kept: Vec::new() };
        movie.step(apply).in_file(blob.name())?;
        Ok(movie)
    }

    /// Passes the patches that lead to `target` to `apply`. Once `patience` is used up it stops
    /// short, so that a file too heavy to decode in time plays slower and holds nothing else up.
    ///
    /// After an error, which is logged, the picture stays as it is.
    pub fn seek(&mut self, target: usize, patience: Duration, mut apply: impl FnMut(&Patch)) -> Progress {
        let (start, target) = (Instant::now(), target % self.frame_count);
        let (entry, mut has_entered) = self.entry.unwrap_or((target, false));
        let mut is_there = self.frame == target;
        while !is_there {
            let has_moved = self.step(&mut apply).in_file(&self.name).inspect_err(|error| tracing::warn!("{error}"));
            is_there = self.frame == target || !has_moved.unwrap_or(false);
            has_entered |= self.frame == entry;
            if start.elapsed() >= patience {
                break;
            }
        }
        self.entry = Some((entry, has_entered || is_there));
        match (is_there, has_entered) {
            (true, _) => Progress::There,
            (false, true) => Progress::Behind,
            (false, false) => Progress::Winding,
        }
    }

    /// Returns false once the decoder has given up.
    fn step(&mut self, mut apply: impl FnMut(&Patch)) -> Result<bool, ErrorKind> {
        let next = (self.frame + 1) % self.frame_count;
        match self.kept.get(next).cloned().map(Decoded::Next).or_else(|| self.decoded.recv().ok()) {
            Some(Decoded::Next(patch)) => apply(&patch),
            Some(Decoded::Loop(patches)) => {
                self.kept = patches;
                apply(&self.kept[next]);
            }
            Some(Decoded::Failed(cause)) => return Err(cause),
            None => return Ok(false),
        }
        self.frame = next;
        Ok(true)
    }
}

/// Runs until the loop is kept, or nobody listens.
fn decode_loops(blob: &Blob, frame_count: usize, sender: &SyncSender<Decoded>) -> Result<(), ErrorKind> {
    let mut previous: Option<RgbaImage> = None;
    let (mut kept, mut kept_bytes) = (Vec::new(), 0);
    loop {
        let mut frames = Frames::open(blob)?;
        for index in 0..frame_count {
            let (frame, touched) = frames.advance()?;
            let whole = Rect::of_size(frame.dimensions().into());
            let changed = |old| catch_up(old, frame, if index == 0 { whole } else { touched });
            let patch = Arc::new(cut_out(frame, previous.as_mut().map_or(whole, changed)));
            if previous.is_none() {
                previous = Some(frame.clone());
            } else {
                kept_bytes = patch.bytes.len().saturating_add(kept_bytes);
                if kept_bytes > KEPT_BYTES {
                    kept = Vec::new();
                } else if index > 0 {
                    kept.push(patch.clone());
                } else {
                    kept.insert(0, patch);
                    sender.send(Decoded::Loop(kept)).ok();
                    return Ok(());
                }
            }
            if sender.send(Decoded::Next(patch)).is_err() {
                return Ok(());
            }
        }
    }
}

/// Makes `old` equal to `new` within `area`, and returns the bounds of what that changed.
fn catch_up(old: &mut RgbaImage, new: &RgbaImage, area: Rect) -> Rect {
    let mut changed = Rect::default();
    for (y, row) in (area.min.y..).zip(area.rows(new.width())) {
        let (old, new) = ((**old)[row.clone()].as_chunks_mut::<4>().0, (**new)[row].as_chunks::<4>().0);
        if old != new {
            let differs = |(old, new): (&[u8; 4], &[u8; 4])| old != new;
            let first = old.iter().zip(new).position(differs).unwrap_or(0) as u32;
            let last = old.iter().zip(new).rposition(differs).unwrap_or(0) as u32;
            let min = UVec2::new(area.min.x + first, y);
            changed = changed.union(Rect { min, max: UVec2::new(area.min.x + last, y) + 1 });
            old.copy_from_slice(new);
        }
    }
    changed
}

fn cut_out(picture: &RgbaImage, area: Rect) -> Patch {
    let mut bytes = Vec::with_capacity(4 * area.area() as usize);
    area.rows(picture.width()).for_each(|row| bytes.extend_from_slice(&(**picture)[row]));
    pixels::premultiply(&mut bytes);
    Patch { area, bytes }
}

#[cfg(test)]
mod tests {
    use walld_fixtures::gif;

    use super::*;

    fn frames() -> [RgbaImage; 4] {
        let frame =
            |dot| RgbaImage::from_fn(16, 8, |x, y| [if (x, y) == (dot, 3) { 255 } else { 0 }, 0, 0, 255].into());
        [2, 5, 5, 9].map(frame)
    }

    fn open(apply: impl FnMut(&Patch)) -> Movie {
        Movie::open(&Blob::from_bytes("a.gif", &gif(&frames(), 100)), 4, apply).unwrap()
    }

    #[test]
    fn patches_add_up_to_each_frame_on_every_loop() {
        let (mut canvas, mut sizes) = (RgbaImage::new(16, 8), Vec::new());
        let mut movie = open(|patch| patch.apply_to(&mut canvas));
        for target in [0, 1, 2, 3, 0, 3, 1] {
            let apply = |patch: &Patch| {
                patch.apply_to(&mut canvas);
                sizes.push(patch.area.size().to_array());
            };
            assert_eq!(movie.seek(target, Duration::MAX, apply), Progress::There);
            assert_eq!(canvas, frames()[target]);
        }
        assert_eq!(sizes[..4], [[4, 1], [0, 0], [5, 1], [8, 1]]);
        assert_eq!(movie.kept.len(), 4);
    }

    #[test]
    fn a_movie_too_large_to_keep_is_decoded_again_on_each_loop() {
        let mut bytes = Vec::new();
        let mut encoder = ::gif::Encoder::new(&mut bytes, 1024, 1024, &[0, 0, 0, 255, 0, 0]).unwrap();
        for index in 0..10 {
            encoder
                .write_frame(&::gif::Frame::from_indexed_pixels(1024, 1024, vec![index % 2; 1 << 20], None))
                .unwrap();
        }
        drop(encoder);
        let (mut movie, mut red) = (Movie::open(&Blob::from_bytes("a.gif", &bytes), 10, |_| {}).unwrap(), 0);
        for target in [9, 0, 3] {
            movie.seek(target, Duration::MAX, |patch| red = patch.bytes[0]);
            assert_eq!((red, movie.kept.len()), (255 * (target % 2) as u8, 0));
        }
    }

    #[test]
    fn a_movie_opened_in_mid_play_is_not_shown_until_it_is_back_there() {
        let mut movie = open(|_| {});
        let progress = [2, 3, 3].map(|target| movie.seek(target, Duration::ZERO, |_| {}));
        assert_eq!(progress, [Progress::Winding, Progress::Behind, Progress::There]);
    }
}
