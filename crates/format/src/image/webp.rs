//! The timing and the frames of a WebP animation.

use std::io::BufReader;

use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, RgbaImage};
use walld_base::rect::Rect;

use super::{ColorSpace, Frames, ImageInfo, plain};
use crate::binary::BinaryReader;
use crate::file_type::PictureFormat;
use crate::{Blob, BlobReader, ErrorKind};

const TAG_BYTES: u64 = 4;
const CHUNK_HEADER_BYTES: u64 = 8;

pub struct WebPFrames {
    frames: image::Frames<'static>,
    color_space: ColorSpace,
    current: RgbaImage,
}

/// A RIFF chunk is a tag, a little-endian length, and the data padded to an even length.
pub fn probe(blob: &Blob) -> Result<ImageInfo, ErrorKind> {
    let mut info = plain::probe(blob, PictureFormat::WebP)?;
    let mut reader = BinaryReader::new(blob);
    // The file is one `RIFF` chunk, whose data starts with the tag `WEBP`.
    reader.skip(TAG_BYTES)?;
    let end = CHUNK_HEADER_BYTES + u64::from(reader.u32()?);
    reader.skip(TAG_BYTES)?;
    while reader.position() + CHUNK_HEADER_BYTES <= end {
        let (tag, len) = (reader.array()?, u64::from(reader.u32()?));
        let chunk_end = end.min(reader.position() + len.next_multiple_of(2));
        match (&tag, len) {
            (b"ANIM", 6..) => {
                let [.., low, high] = reader.array::<6>()?;
                info.plays = Some(u16::from_le_bytes([low, high]).into()).filter(|&plays| plays > 0);
            }
            (b"ANMF", 16..) => {
                let [.., low, middle, high, _flags] = reader.array::<16>()?;
                info.durations.push(u32::from_le_bytes([low, middle, high, 0]) as f32 / 1000.0);
            }
            _ => {}
        }
        reader.skip(chunk_end.saturating_sub(reader.position()))?;
    }
    if info.durations.len() > 1 {
        // The frames of an animation are not turned.
        info.size = image::ImageDecoder::dimensions(&open(blob)?).into();
    }
    Ok(info)
}

fn open(blob: &Blob) -> Result<WebPDecoder<BufReader<BlobReader>>, ErrorKind> {
    Ok(WebPDecoder::new(blob.reader())?)
}

impl WebPFrames {
    pub fn open(blob: &Blob) -> Result<Self, ErrorKind> {
        let mut decoder = open(blob)?;
        // Browsers clear to transparent, whatever colour the file suggests.
        decoder.set_background_color([0; 4].into())?;
        let color_space = plain::color_space(&mut decoder);
        Ok(Self { frames: decoder.into_frames(), color_space, current: RgbaImage::default() })
    }
}

impl Frames for WebPFrames {
    fn next_frame(&mut self) -> Result<(&RgbaImage, Rect), ErrorKind> {
        let frame = self.frames.next().ok_or_else(ErrorKind::truncated)??;
        self.current = self.color_space.to_srgb(frame.into_buffer().into());
        Ok((&self.current, Rect::from_size(self.current.dimensions().into())))
    }
}
