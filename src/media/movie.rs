//! GIF, APNG and WebP animations, as the part of each frame that differs from the one before.
//!
//! A thread decodes a little ahead. If the patches of a whole loop are small they are kept, and the
//! thread ends; otherwise the file is decoded again on every loop.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use glam::UVec2;
use image::RgbaImage;

use crate::format::{Blob, Cause, Error, InFile, image as picture, pixels};
use crate::limits::MIB;

const KEPT_BYTES: usize = 32 * MIB as usize;

/// A rectangle of premultiplied RGBA pixels.
#[derive(Debug)]
pub struct Patch {
    pub corner: UVec2,
    pub size: UVec2,
    pub bytes: Vec<u8>,
}

enum Decoded {
    Next(Arc<Patch>),
    /// For each frame, the patch that leads to it. The first leads there from the last.
    Loop(Vec<Arc<Patch>>),
    Failed(Cause),
}

pub struct Movie {
    name: String,
    frame_count: usize,
    /// The frame that the patches so far add up to.
    frame: Option<usize>,
    decoded: Receiver<Decoded>,
    kept: Vec<Arc<Patch>>,
}

impl Movie {
    pub fn open(blob: &Blob, frame_count: usize) -> Result<Self, Error> {
        let (sender, decoded) = sync_channel(1);
        let source = blob.clone();
        let decode = move || {
            if let Err(cause) = decode_loops(&source, frame_count, &sender) {
                sender.send(Decoded::Failed(cause)).ok();
            }
        };
        std::thread::Builder::new().name("movie".into()).spawn(decode).in_file(blob.name())?;
        Ok(Self { name: blob.name().into(), frame_count, frame: None, decoded, kept: Vec::new() })
    }

    /// Passes the patches that lead to `target` to `apply`. Once `patience` is used up it stops
    /// short, so that a file too heavy to decode in time plays slower and holds nothing else up.
    ///
    /// After an error the picture stays as it is.
    pub fn seek(&mut self, target: usize, patience: Duration, mut apply: impl FnMut(&Patch)) -> Result<(), Error> {
        let start = Instant::now();
        while self.frame != Some(target % self.frame_count) {
            let next = self.frame.map_or(0, |frame| (frame + 1) % self.frame_count);
            match self.kept.get(next).cloned().map(Decoded::Next).or_else(|| self.decoded.recv().ok()) {
                Some(Decoded::Next(patch)) => apply(&patch),
                Some(Decoded::Loop(patches)) => {
                    self.kept = patches;
                    continue;
                }
                Some(Decoded::Failed(cause)) => return Err(cause).in_file(&self.name),
                None => break,
            }
            self.frame = Some(next);
            if start.elapsed() > patience {
                break;
            }
        }
        Ok(())
    }
}

/// Runs until the loop is kept, or nobody listens.
fn decode_loops(blob: &Blob, frame_count: usize, sender: &SyncSender<Decoded>) -> Result<(), Cause> {
    let mut previous: Option<RgbaImage> = None;
    let (mut kept, mut kept_bytes) = (Vec::new(), 0);
    loop {
        let mut frames = picture::frames(blob)?;
        for index in 0..frame_count {
            let frame = frames.next().ok_or_else(Cause::truncated)??;
            let patch = Arc::new(difference(previous.as_ref(), &frame));
            if previous.replace(frame).is_some() {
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

fn difference(old: Option<&RgbaImage>, new: &RgbaImage) -> Patch {
    let width = new.width() as usize;
    let rows = || new.as_chunks::<4>().0.chunks_exact(width);
    let (mut columns, mut lines) = (0..width, 0..new.height() as usize);
    if let Some(old) = old {
        (columns, lines) = (width..0, lines.end..0);
        for (y, (old, new)) in old.as_chunks::<4>().0.chunks_exact(width).zip(rows()).enumerate() {
            if old != new {
                let differs = |x: &usize| old[*x] != new[*x];
                let start = (0..columns.start).find(differs).unwrap_or(columns.start);
                columns = start..(columns.end..width).rfind(differs).map_or(columns.end, |x| x + 1);
                lines = lines.start.min(y)..y + 1;
            }
        }
    }
    let mut bytes = Vec::with_capacity(columns.len() * lines.len() * 4);
    rows().skip(lines.start).take(lines.len()).for_each(|row| bytes.extend(row[columns.clone()].as_flattened()));
    pixels::premultiply(&mut bytes);
    let pair = |x: usize, y: usize| UVec2::new(x as u32, y as u32);
    Patch { corner: pair(columns.start, lines.start), size: pair(columns.len(), lines.len()), bytes }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::gif;

    #[test]
    fn patches_add_up_to_each_frame_on_every_loop() {
        let frame =
            |dot| RgbaImage::from_fn(16, 8, |x, y| [if (x, y) == (dot, 3) { 255 } else { 0 }, 0, 0, 255].into());
        let frames = [frame(2), frame(5), frame(5), frame(9)];
        let mut movie = Movie::open(&Blob::from_bytes("a.gif", &gif(&frames, 100)), 4).unwrap();
        let (mut canvas, mut sizes) = (RgbaImage::new(16, 8), Vec::new());
        for target in [0, 1, 2, 3, 0, 3, 1] {
            let apply = |patch: &Patch| {
                let part = RgbaImage::from_raw(patch.size.x, patch.size.y, patch.bytes.clone()).unwrap();
                image::imageops::replace(&mut canvas, &part, patch.corner.x.into(), patch.corner.y.into());
                sizes.push(patch.size.to_array());
            };
            movie.seek(target, Duration::MAX, apply).unwrap();
            assert_eq!(canvas, frames[target]);
        }
        assert_eq!(sizes[..5], [[16, 8], [4, 1], [0, 0], [5, 1], [8, 1]]);
        assert_eq!(movie.kept.len(), 4);
    }
}
