//! The frame source for animated pictures.
//!
//! A thread decodes a little ahead, and reduces each frame to a patch: the part that differs from the previous frame.
//! If the patches of a whole loop compress well they are cached, and the thread ends. Otherwise the thread decodes the
//! file again on every loop.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use glam::UVec2;
use image::RgbaImage;
use walld_base::limits::MIB;
use walld_base::rect::Rect;
use walld_format::{Blob, Error, ErrorKind, InFile, pixels};

use super::frame_source::{FrameSource, FrameStatus};
use crate::frame::{FrameLayout, SourceFrame};

const MAX_CACHE_BYTES: usize = 32 * MIB as usize;

pub struct AnimatedImage {
    name: String,
    frame_count: usize,
    /// The frame that the delivered patches add up to.
    current: usize,
    /// The first frame that was asked for. An animation that is reopened in mid-play has to decode its way back
    /// there, and the frames on the way must not be shown.
    start: Option<usize>,
    has_reached_start: bool,
    decoder: Receiver<DecoderMessage>,
    /// Indexed by frame, and compressed. Empty unless the whole loop is cached.
    cache: Vec<Patch>,
}

enum DecoderMessage {
    Next(Patch),
    /// The compressed patch that leads to each frame. The first one leads from the last frame back to frame 0.
    WholeLoop(Vec<Patch>),
    Failed(ErrorKind),
}

/// The changed rectangle of a frame, as premultiplied RGBA.
struct Patch {
    frame_size: UVec2,
    damage: Rect,
    pixels: Vec<u8>,
}

impl AnimatedImage {
    /// Passes frame 0 to `deliver`, so a file that cannot be decoded at all fails here.
    pub fn open(blob: &Blob, frame_count: usize, deliver: &mut dyn FnMut(SourceFrame<'_>)) -> Result<Self, Error> {
        let (sender, decoder) = sync_channel(1);
        let file = blob.clone();
        let decode = move || {
            if let Err(cause) = decode_loops(&file, frame_count, &sender) {
                sender.send(DecoderMessage::Failed(cause)).ok();
            }
        };
        std::thread::Builder::new().name("movie".into()).spawn(decode).in_file(blob.name())?;
        let mut animation = Self {
            name: blob.name().into(),
            frame_count,
            current: frame_count - 1,
            start: None,
            has_reached_start: false,
            decoder,
            cache: Vec::new(),
        };
        animation.step(deliver)?;
        Ok(animation)
    }

    /// Delivers the next frame, however long that takes to decode. Returns false if the decoder has failed earlier.
    fn step(&mut self, deliver: &mut dyn FnMut(SourceFrame<'_>)) -> Result<bool, Error> {
        let next = (self.current + 1) % self.frame_count;
        if let Some(patch) = self.cache.get(next) {
            deliver(patch.decompressed().as_frame());
        } else {
            match self.decoder.recv() {
                Ok(DecoderMessage::Next(patch)) => deliver(patch.as_frame()),
                Ok(DecoderMessage::WholeLoop(patches)) => {
                    self.cache = patches;
                    deliver(self.cache[next].decompressed().as_frame());
                }
                Ok(DecoderMessage::Failed(cause)) => return Err(cause).in_file(&self.name),
                Err(_) => return Ok(false),
            }
        }
        self.current = next;
        Ok(true)
    }
}

impl FrameSource for AnimatedImage {
    fn advance(&mut self, index: usize, timeout: Duration, deliver: &mut dyn FnMut(SourceFrame<'_>)) -> FrameStatus {
        let began = Instant::now();
        let target = index % self.frame_count;
        let start = *self.start.get_or_insert(target);
        let mut is_done = self.current == target;
        while !is_done {
            let has_moved = self.step(deliver).inspect_err(|error| tracing::warn!("{error}")).unwrap_or(false);
            is_done = self.current == target || !has_moved;
            self.has_reached_start |= self.current == start;
            if began.elapsed() >= timeout {
                break;
            }
        }
        self.has_reached_start |= is_done;
        if is_done {
            FrameStatus::Current
        } else if self.has_reached_start {
            FrameStatus::Late
        } else {
            FrameStatus::NotReady
        }
    }

    /// A broken frame in mid-file is only logged, so there is never anything to list.
    fn problem(&self) -> Option<&str> {
        None
    }
}

impl Patch {
    fn cut_from(frame: &RgbaImage, damage: Rect) -> Self {
        let mut bytes = Vec::with_capacity(4 * damage.area() as usize);
        for row in damage.row_byte_ranges(frame.width()) {
            bytes.extend_from_slice(&(**frame)[row]);
        }
        pixels::premultiply(&mut bytes);
        Self { frame_size: frame.dimensions().into(), damage, pixels: bytes }
    }

    fn compressed(&self) -> Self {
        // The copy has no spare room, which the compressor's own buffer has plenty of.
        Self { pixels: lz4_flex::block::compress(&self.pixels).as_slice().into(), ..*self }
    }

    fn decompressed(&self) -> Self {
        let pixels = lz4_flex::block::decompress(&self.pixels, 4 * self.damage.area() as usize);
        Self { pixels: pixels.expect("the patch was compressed here"), ..*self }
    }

    fn as_frame(&self) -> SourceFrame<'_> {
        SourceFrame { layout: FrameLayout::Rgba { size: self.frame_size }, damage: self.damage, pixels: &self.pixels }
    }
}

/// Runs until the whole loop is cached, or the receiver is dropped.
fn decode_loops(blob: &Blob, frame_count: usize, sender: &SyncSender<DecoderMessage>) -> Result<(), ErrorKind> {
    let mut previous: Option<RgbaImage> = None;
    let mut cache = Vec::new();
    let mut cache_bytes = 0;
    loop {
        let mut decoder = walld_format::image::frames(blob)?;
        for index in 0..frame_count {
            let (frame, touched) = decoder.next_frame()?;
            let whole = Rect::from_size(frame.dimensions().into());
            let damage = match &mut previous {
                // A new decoder starts from a blank image, so its first frame may differ anywhere from the last one.
                Some(previous) => copy_changes(previous, frame, if index == 0 { whole } else { touched }),
                None => whole,
            };
            let patch = Patch::cut_from(frame, damage);
            if previous.is_none() {
                previous = Some(frame.clone());
            } else if cache_bytes <= MAX_CACHE_BYTES {
                let compressed = patch.compressed();
                cache_bytes += compressed.pixels.len();
                if cache_bytes > MAX_CACHE_BYTES {
                    cache = Vec::new();
                } else if index > 0 {
                    cache.push(compressed);
                } else {
                    cache.insert(0, compressed);
                    sender.send(DecoderMessage::WholeLoop(cache)).ok();
                    return Ok(());
                }
            }
            if sender.send(DecoderMessage::Next(patch)).is_err() {
                return Ok(());
            }
        }
    }
}

/// Makes `old` equal to `new` within `area`, and returns the bounds of the pixels that changed.
fn copy_changes(old: &mut RgbaImage, new: &RgbaImage, area: Rect) -> Rect {
    let mut changed = Rect::default();
    for (y, row) in (area.min.y..).zip(area.row_byte_ranges(new.width())) {
        let old = (**old)[row.clone()].as_chunks_mut::<4>().0;
        let new = (**new)[row].as_chunks::<4>().0;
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

#[cfg(test)]
mod tests {
    use walld_base::noise::Random;

    use walld_fixtures::gif;

    use super::*;

    /// A red dot moves along a row, and rests for one frame.
    fn frames() -> [RgbaImage; 4] {
        let frame =
            |dot| RgbaImage::from_fn(16, 8, |x, y| [if (x, y) == (dot, 3) { 255 } else { 0 }, 0, 0, 255].into());
        [2, 5, 5, 9].map(frame)
    }

    fn open(frame_count: usize, deliver: &mut dyn FnMut(SourceFrame<'_>)) -> AnimatedImage {
        AnimatedImage::open(&Blob::from_bytes("a.gif", &gif(&frames(), 100)), frame_count, deliver).unwrap()
    }

    #[test]
    fn patches_add_up_to_each_frame_on_every_loop() {
        let mut image = RgbaImage::default();
        let mut sizes = Vec::new();
        let mut animation = open(4, &mut |frame| frame.copy_to(&mut image));
        for target in [0, 1, 2, 3, 0, 3, 1] {
            let status = animation.advance(target, Duration::MAX, &mut |frame| {
                frame.copy_to(&mut image);
                sizes.push(frame.damage.size().to_array());
            });
            assert_eq!(status, FrameStatus::Current);
            assert_eq!(image, frames()[target]);
        }
        assert_eq!(sizes[..4], [[4, 1], [0, 0], [5, 1], [8, 1]]);
        assert_eq!(animation.cache.len(), 4);
    }

    #[test]
    fn an_animation_too_large_to_cache_is_decoded_again_on_each_loop() {
        const FRAMES: usize = 12;

        let mut bytes = Vec::new();
        // Noise in 256 colours hardly compresses. Only the first pixel of a frame is known.
        let mut random = Random::new(1);
        let mut palette: Vec<_> = (0..3 * 256).map(|_| random.next_u32() as u8).collect();
        (palette[0], palette[3]) = (0, 255);
        let mut encoder = ::gif::Encoder::new(&mut bytes, 1024, 1024, &palette).unwrap();
        for index in 0..FRAMES {
            let noise = std::iter::repeat_with(|| random.next_u32() as u8);
            let pixels: Vec<_> = [index as u8 % 2].into_iter().chain(noise).take(1 << 20).collect();
            encoder.write_frame(&::gif::Frame::from_indexed_pixels(1024, 1024, pixels, None)).unwrap();
        }
        drop(encoder);

        let mut animation = AnimatedImage::open(&Blob::from_bytes("a.gif", &bytes), FRAMES, &mut |_| {}).unwrap();
        let mut red = 0;
        for target in [FRAMES - 1, 0, 3] {
            animation.advance(target, Duration::MAX, &mut |frame| red = frame.pixels[0]);
            assert_eq!((red, animation.cache.len()), (255 * (target % 2) as u8, 0));
        }
    }

    #[test]
    fn an_animation_opened_in_mid_play_is_not_ready_until_it_reaches_that_frame() {
        let mut animation = open(4, &mut |_| {});
        let statuses = [2, 3, 3].map(|target| animation.advance(target, Duration::ZERO, &mut |_| {}));
        assert_eq!(statuses, [FrameStatus::NotReady, FrameStatus::Late, FrameStatus::Current]);
    }

    #[test]
    fn an_animation_that_is_cut_short_stays_on_its_last_frame() {
        let mut image = RgbaImage::default();
        let mut source: Box<dyn FrameSource> = Box::new(open(6, &mut |frame| frame.copy_to(&mut image)));
        for target in [5, 1] {
            let status = source.advance(target, Duration::MAX, &mut |frame| frame.copy_to(&mut image));
            assert_eq!(status, FrameStatus::Current);
            assert_eq!(image, frames()[3]);
        }
    }
}
