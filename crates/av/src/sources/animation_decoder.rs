//! One pass through an animation's frames.

use std::io::BufReader;

use gif::DisposalMethod;
use glam::UVec2;
use image::{GenericImageView, RgbaImage, imageops};
use walld_base::rect::Rect;
use walld_format::{Blob, BlobReader, ErrorKind, image as picture};

pub struct Frames {
    source: Source,
    canvas: RgbaImage,
}

enum Source {
    Whole(image::Frames<'static>),
    /// Put together here, so that a frame costs no more than the part of it that is stored.
    Gif(Box<Gif>),
}

struct Gif {
    decoder: gif::Decoder<BufReader<BlobReader>>,
    /// What the last frame asked to be left in its place.
    disposal: Option<(UVec2, RgbaImage)>,
}

impl Frames {
    pub fn open(blob: &Blob) -> Result<Self, ErrorKind> {
        if let Some(frames) = picture::whole_frames(blob)? {
            return Ok(Self { source: Source::Whole(frames), canvas: RgbaImage::default() });
        }
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        // Each frame's size has been checked already.
        options.set_memory_limit(gif::MemoryLimit::Unlimited);
        let decoder = options.read_info(blob.reader()).map_err(ErrorKind::broken)?;
        let canvas = RgbaImage::new(decoder.width().into(), decoder.height().into());
        Ok(Self { source: Source::Gif(Box::new(Gif { decoder, disposal: None })), canvas })
    }

    /// The next picture, and the part of it that may differ from the one before.
    pub fn advance(&mut self) -> Result<(&RgbaImage, Rect), ErrorKind> {
        let touched = match &mut self.source {
            Source::Gif(gif) => gif.paint(&mut self.canvas)?,
            Source::Whole(frames) => {
                self.canvas = frames.next().ok_or_else(ErrorKind::truncated)??.into_buffer();
                Rect::of_size(self.canvas.dimensions().into())
            }
        };
        Ok((&self.canvas, touched))
    }
}

impl Gif {
    fn paint(&mut self, canvas: &mut RgbaImage) -> Result<Rect, ErrorKind> {
        let mut disposed = Rect::default();
        if let Some((corner, pixels)) = self.disposal.take() {
            imageops::replace(canvas, &pixels, corner.x.into(), corner.y.into());
            disposed = Rect { min: corner, max: corner + UVec2::from(pixels.dimensions()) };
        }
        let frame = self.decoder.read_next_frame().map_err(ErrorKind::broken)?.ok_or_else(ErrorKind::truncated)?;
        let min = UVec2::new(frame.left.into(), frame.top.into());
        let stored = Rect { min, max: min + UVec2::new(frame.width.into(), frame.height.into()) };
        let Some(area) = stored.intersection(Rect::of_size(canvas.dimensions().into())) else { return Ok(disposed) };
        let size = area.size();
        self.disposal = match frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => None,
            DisposalMethod::Background => Some((min, RgbaImage::new(size.x, size.y))),
            DisposalMethod::Previous => Some((min, canvas.view(min.x, min.y, size.x, size.y).to_image())),
        };
        let rows = area.rows(canvas.width()).zip(frame.buffer.as_chunks::<4>().0.chunks_exact(frame.width.into()));
        for (row, new) in rows {
            for (old, new) in (**canvas)[row].as_chunks_mut().0.iter_mut().zip(new) {
                *old = if new[3] == 0 { *old } else { *new };
            }
        }
        Ok(area.union(disposed))
    }
}

#[cfg(test)]
mod tests {
    use image::AnimationDecoder;

    use super::*;

    #[test]
    fn a_gif_of_parts_comes_out_as_the_image_library_has_it() {
        let mut bytes = Vec::new();
        let mut encoder = gif::Encoder::new(&mut bytes, 8, 6, &[0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255]).unwrap();
        use DisposalMethod::{Background, Keep, Previous};
        let parts = [(0, 0, Keep), (2, 1, Previous), (3, 2, Background), (6, 4, Keep), (1, 1, Keep)];
        for (index, (left, top, dispose)) in (0..).zip(parts) {
            let buffer = (0..12).map(|pixel| (pixel + index) % 4).collect();
            let frame = gif::Frame { left, top, width: 4, height: 3, dispose, buffer, ..Default::default() };
            encoder.write_frame(&gif::Frame { transparent: Some(0), ..frame }).unwrap();
        }
        drop(encoder);

        let blob = Blob::from_bytes("a.gif", &bytes);
        let (mut frames, mut before) = (Frames::open(&blob).unwrap(), RgbaImage::new(8, 6));
        for expected in image::codecs::gif::GifDecoder::new(blob.reader()).unwrap().into_frames() {
            let (picture, touched) = frames.advance().unwrap();
            assert_eq!(*picture, expected.unwrap().into_buffer());
            touched.rows(8).for_each(|row| (*before)[row.clone()].copy_from_slice(&(**picture)[row]));
            assert_eq!(before, *picture);
        }
    }
}
