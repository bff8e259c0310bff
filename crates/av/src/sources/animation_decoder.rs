//! Decodes one pass through the frames of a GIF, APNG or WebP animation.

use std::io::BufReader;

use gif::DisposalMethod;
use glam::UVec2;
use image::{GenericImageView, RgbaImage, imageops};
use walld_base::rect::Rect;
use walld_format::{Blob, BlobReader, ErrorKind};

pub struct AnimationDecoder {
    codec: Codec,
    frame: RgbaImage,
}

enum Codec {
    /// The image crate composites APNG and WebP, and yields whole frames.
    WholeFrames(image::Frames<'static>),
    /// A GIF is composited here, so that a frame costs no more than the rectangle that the file stores for it.
    Gif(Box<GifCompositor>),
}

struct GifCompositor {
    decoder: gif::Decoder<BufReader<BlobReader>>,
    disposal: Option<Disposal>,
}

/// The pixels that replace a GIF frame's rectangle before the next frame is drawn.
struct Disposal {
    origin: UVec2,
    pixels: RgbaImage,
}

impl AnimationDecoder {
    pub fn open(blob: &Blob) -> Result<Self, ErrorKind> {
        if let Some(frames) = walld_format::image::composited_frames(blob)? {
            return Ok(Self { codec: Codec::WholeFrames(frames), frame: RgbaImage::default() });
        }
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        // The import has checked the size of each frame.
        options.set_memory_limit(gif::MemoryLimit::Unlimited);
        let decoder = options.read_info(blob.reader()).map_err(ErrorKind::invalid)?;
        let frame = RgbaImage::new(decoder.width().into(), decoder.height().into());
        Ok(Self { codec: Codec::Gif(Box::new(GifCompositor { decoder, disposal: None })), frame })
    }

    /// Returns the next frame with straight alpha, and the part of it that may differ from the previous one.
    pub fn next_frame(&mut self) -> Result<(&RgbaImage, Rect), ErrorKind> {
        let touched = match &mut self.codec {
            Codec::Gif(compositor) => compositor.draw_next(&mut self.frame)?,
            Codec::WholeFrames(frames) => {
                self.frame = frames.next().ok_or_else(ErrorKind::truncated)??.into_buffer();
                Rect::from_size(self.frame.dimensions().into())
            }
        };
        Ok((&self.frame, touched))
    }
}

impl GifCompositor {
    /// Turns `image` from the previous frame into the next, and returns the part that it wrote to.
    fn draw_next(&mut self, image: &mut RgbaImage) -> Result<Rect, ErrorKind> {
        let mut disposed = Rect::default();
        if let Some(Disposal { origin, pixels }) = self.disposal.take() {
            imageops::replace(image, &pixels, origin.x.into(), origin.y.into());
            disposed = Rect { min: origin, max: origin + UVec2::from(pixels.dimensions()) };
        }
        let frame = self.decoder.read_next_frame().map_err(ErrorKind::invalid)?.ok_or_else(ErrorKind::truncated)?;
        let origin = UVec2::new(frame.left.into(), frame.top.into());
        let stored = Rect { min: origin, max: origin + UVec2::new(frame.width.into(), frame.height.into()) };
        let Some(area) = stored.intersection(Rect::from_size(image.dimensions().into())) else { return Ok(disposed) };
        let size = area.size();
        let replacement = match frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => None,
            DisposalMethod::Background => Some(RgbaImage::new(size.x, size.y)),
            DisposalMethod::Previous => Some(image.view(origin.x, origin.y, size.x, size.y).to_image()),
        };
        self.disposal = replacement.map(|pixels| Disposal { origin, pixels });
        let new_rows = frame.buffer.as_chunks::<4>().0.chunks_exact(frame.width.into());
        for (range, new_row) in area.row_byte_ranges(image.width()).zip(new_rows) {
            for (old, new) in (**image)[range].as_chunks_mut().0.iter_mut().zip(new_row) {
                *old = if new[3] == 0 { *old } else { *new };
            }
        }
        Ok(area.union(disposed))
    }
}

#[cfg(test)]
mod tests {
    use gif::DisposalMethod::{Background, Keep, Previous};
    use image::AnimationDecoder as _;

    use super::*;

    #[test]
    fn a_gif_of_partial_frames_composites_as_in_the_image_crate() {
        let mut bytes = Vec::new();
        let mut encoder = gif::Encoder::new(&mut bytes, 8, 6, &[0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255]).unwrap();
        let parts = [(0, 0, Keep), (2, 1, Previous), (3, 2, Background), (6, 4, Keep), (1, 1, Keep)];
        for (index, (left, top, dispose)) in (0..).zip(parts) {
            let buffer = (0..12).map(|pixel| (pixel + index) % 4).collect();
            let frame = gif::Frame { left, top, width: 4, height: 3, dispose, buffer, ..Default::default() };
            encoder.write_frame(&gif::Frame { transparent: Some(0), ..frame }).unwrap();
        }
        drop(encoder);

        let blob = Blob::from_bytes("a.gif", &bytes);
        let mut decoder = AnimationDecoder::open(&blob).unwrap();
        let mut patched = RgbaImage::new(8, 6);
        for expected in image::codecs::gif::GifDecoder::new(blob.reader()).unwrap().into_frames() {
            let (frame, touched) = decoder.next_frame().unwrap();
            assert_eq!(*frame, expected.unwrap().into_buffer());
            for row in touched.row_byte_ranges(8) {
                (*patched)[row.clone()].copy_from_slice(&(**frame)[row]);
            }
            assert_eq!(patched, *frame);
        }
    }
}
