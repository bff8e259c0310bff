//! Reads GIF files as browsers do. The `gif` crate decodes each image, and the blocks between them are walked here,
//! since it stops at the stray bytes and missing ends that real files have.

use gif::streaming_decoder::FrameDecoder;
use glam::UVec2;
use image::RgbaImage;
use walld_base::rect::Rect;

use super::canvas::{Blend, Canvas, Disposal};
use super::limits::check_picture_size;
use super::{Frames, ImageInfo};
use crate::binary::BinaryReader;
use crate::{Blob, ErrorKind};

const SIGNATURE_BYTES: u64 = 6;
const EXTENSION: u8 = b'!';
const IMAGE: u8 = b',';
const GRAPHIC_CONTROL: u8 = 0xf9;
const APPLICATION: u8 = 0xff;
/// An image may reach beyond the screen, and is decoded whole all the same. It may have this many pixels more.
const MAX_AREA_BEYOND_SCREEN: u64 = 1 << 24;
/// Only this much of an extension is ever looked at.
const MAX_EXTENSION_BYTES: usize = 14;

struct Blocks {
    reader: BinaryReader,
    screen: UVec2,
    global_palette: Option<Vec<u8>>,
    /// How often the file says to play again, with 0 for ever.
    repeats: Option<u16>,
}

pub struct GifFrames {
    blocks: Blocks,
    decoder: FrameDecoder,
    canvas: Canvas,
}

pub fn probe(blob: &Blob) -> Result<ImageInfo, ErrorKind> {
    let mut blocks = Blocks::open(blob)?;
    let mut durations = Vec::new();

    while let Some(frame) = blocks.next_image(0)? {
        durations.push(f32::from(frame.delay) / 100.0);
    }
    let plays = match blocks.repeats {
        Some(repeats) => (repeats > 0).then_some(u32::from(repeats) + 1),
        // Images with no delays and no loop are the parts of one picture. With delays, a wallpaper is meant to go on.
        None => durations.iter().all(|&seconds| seconds == 0.0).then_some(1),
    };
    Ok(ImageInfo { size: blocks.screen.into(), durations, plays, decoder_bytes_per_pixel: 4, ..ImageInfo::default() })
}

/// A file with no image at all is transparent.
pub fn decode(blob: &Blob) -> Result<RgbaImage, ErrorKind> {
    let mut frames = GifFrames::open(blob)?;
    frames.draw_next()?;
    Ok(frames.canvas.image)
}

impl GifFrames {
    pub fn open(blob: &Blob) -> Result<Self, ErrorKind> {
        let mut blocks = Blocks::open(blob)?;
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        options.set_memory_limit(gif::MemoryLimit::Unlimited);
        let mut decoder = FrameDecoder::new(options);
        decoder.set_global_palette(blocks.global_palette.take().unwrap_or_default());
        check_picture_size(blocks.screen.x, blocks.screen.y)?;
        Ok(Self { canvas: Canvas::new(blocks.screen.x, blocks.screen.y), blocks, decoder })
    }

    fn draw_next(&mut self) -> Result<Option<Rect>, ErrorKind> {
        let Some(frame) = self.blocks.next_image(usize::MAX)? else { return Ok(None) };
        let origin = UVec2::new(frame.left.into(), frame.top.into());

        let mut pixels = RgbaImage::new(frame.width.into(), frame.height.into());
        if !pixels.is_empty() {
            // Where the data is damaged or ends early, the rest of the image stays transparent.
            self.decoder.decode_lzw_encoded_frame_into_buffer(&frame, &mut pixels).ok();
        }
        let disposal = match frame.dispose {
            gif::DisposalMethod::Any | gif::DisposalMethod::Keep => Disposal::Keep,
            gif::DisposalMethod::Background => Disposal::Clear,
            gif::DisposalMethod::Previous => Disposal::Restore,
        };
        Ok(Some(self.canvas.draw(origin, &pixels, Blend::Over, disposal)))
    }
}

impl Frames for GifFrames {
    fn next_frame(&mut self) -> Result<(&RgbaImage, Rect), ErrorKind> {
        let touched = self.draw_next()?.ok_or_else(ErrorKind::truncated)?;
        Ok((&self.canvas.image, touched))
    }
}

impl Blocks {
    /// A screen of no size takes that of the first image.
    fn open(blob: &Blob) -> Result<Self, ErrorKind> {
        let mut blocks = Self::read_header(blob)?;
        if blocks.screen.min_element() == 0
            && let Some(first) = Self::read_header(blob)?.next_image(0)?
        {
            blocks.screen = UVec2::new(first.width.into(), first.height.into());
        }
        Ok(blocks)
    }

    fn read_header(blob: &Blob) -> Result<Self, ErrorKind> {
        let mut reader = BinaryReader::new(blob);
        reader.skip(SIGNATURE_BYTES)?;
        let screen = UVec2::new(reader.u16()?.into(), reader.u16()?.into());
        let [flags, _background, _aspect] = reader.array()?;
        Ok(Self { global_palette: read_palette(&mut reader, flags)?, reader, screen, repeats: None })
    }

    /// Returns the next image, with up to `max_data_bytes` of its compressed pixels.
    fn next_image(&mut self, max_data_bytes: usize) -> Result<Option<gif::Frame<'static>>, ErrorKind> {
        let mut frame = gif::Frame::default();
        while self.reader.remaining() > 0 {
            match self.reader.array()? {
                [EXTENSION] => self.read_extension(&mut frame)?,
                [IMAGE] => return self.read_image(frame, max_data_bytes).map(Some),
                [0] => {}
                _ => break,
            }
        }
        Ok(None)
    }

    fn read_extension(&mut self, frame: &mut gif::Frame) -> Result<(), ErrorKind> {
        let [label] = self.reader.array()?;
        let data = self.read_sub_blocks(Vec::new(), MAX_EXTENSION_BYTES)?;
        match (label, &data[..]) {
            (GRAPHIC_CONTROL, &[flags, low, high, transparent, ..]) => {
                frame.delay = u16::from_le_bytes([low, high]);
                frame.transparent = (flags & 1 != 0).then_some(transparent);
                // Some encoders write 4 for the method 3.
                frame.dispose = gif::DisposalMethod::from_u8((flags >> 2 & 7).min(3)).unwrap_or(frame.dispose);
            }
            (APPLICATION, [name @ .., 1, low, high]) if name == b"NETSCAPE2.0" || name == b"ANIMEXTS1.0" => {
                self.repeats = Some(u16::from_le_bytes([*low, *high]));
            }
            _ => {}
        }
        Ok(())
    }

    fn read_image(
        &mut self,
        mut frame: gif::Frame<'static>,
        max_bytes: usize,
    ) -> Result<gif::Frame<'static>, ErrorKind> {
        let reader = &mut self.reader;
        [frame.left, frame.top, frame.width, frame.height] =
            [reader.u16()?, reader.u16()?, reader.u16()?, reader.u16()?];
        let [flags] = reader.array()?;
        frame.interlaced = flags & 0x40 != 0;
        if frame.width == 0 || frame.height == 0 {
            // Nothing but the trailer need follow an image with no pixels.
            read_palette(reader, flags).and_then(|_| self.read_data(0)).ok();
            return Ok(frame);
        }
        let area = u64::from(frame.width) * u64::from(frame.height);
        if area > MAX_AREA_BEYOND_SCREEN + self.screen.as_u64vec2().element_product() {
            return Err(ErrorKind::invalid("an image in it is far larger than the picture"));
        }
        frame.palette = read_palette(reader, flags)?;
        frame.buffer = self.read_data(max_bytes)?.into();
        Ok(frame)
    }

    fn read_data(&mut self, max_bytes: usize) -> Result<Vec<u8>, ErrorKind> {
        let code_size = self.reader.bytes(1)?;
        self.read_sub_blocks(code_size, max_bytes)
    }

    fn read_sub_blocks(&mut self, mut data: Vec<u8>, max_bytes: usize) -> Result<Vec<u8>, ErrorKind> {
        while let [len @ 1..=255] = self.reader.array()? {
            if data.len() < max_bytes {
                data.extend(self.reader.bytes(len.into())?);
            } else {
                self.reader.skip(len.into())?;
            }
        }
        Ok(data)
    }
}

fn read_palette(reader: &mut BinaryReader, flags: u8) -> Result<Option<Vec<u8>>, ErrorKind> {
    (flags & 0x80 != 0).then(|| reader.bytes(6 << (flags & 7))).transpose()
}
