//! JPEG XL pictures and animations, through jxl-oxide.

use image::{DynamicImage, ImageBuffer, RgbaImage};
use jxl_oxide::{EnumColourEncoding, FrameBufferSample, JxlImage, Render, RenderingIntent};
use walld_format::color::ColorConversion;
use walld_format::image::{ColorSpace, DecodeOptions, ImageInfo};
use walld_format::{Blob, ErrorKind};

use crate::{Picture, Result};

pub struct JpegXl {
    image: JxlImage,
    color_space: ColorSpace,
    next_index: usize,
}

impl JpegXl {
    pub fn open(blob: &Blob) -> Result<Self> {
        let mut image = JxlImage::builder().read(blob.reader()).map_err(damaged)?;
        if !image.is_loading_done() {
            return Err(ErrorKind::truncated());
        }
        let described =
            image.rendered_cicp().and_then(|[primaries, transfer, ..]| ColorConversion::from_cicp(primaries, transfer));
        let hdr = described.filter(|conversion| conversion.transfer.is_hdr());
        // HDR is left as it is, so that it gets the same tone curve as every other format.
        if hdr.is_none() {
            image.request_color_encoding(EnumColourEncoding::srgb(RenderingIntent::Relative));
        }
        Ok(Self { image, color_space: hdr.into(), next_index: 0 })
    }
}

impl Picture for JpegXl {
    fn info(&self) -> ImageInfo {
        let image = &self.image;
        let animation = image.image_header().metadata.animation.as_ref();
        let tick_seconds = animation.map_or(0.0, |ticks| ticks.tps_denominator as f32 / ticks.tps_numerator as f32);
        let headers = (0..image.num_loaded_keyframes()).filter_map(|index| image.frame_header(index));
        ImageInfo {
            size: [image.width(), image.height()],
            durations: headers.map(|header| header.duration as f32 * tick_seconds).collect(),
            plays: animation.map(|animation| animation.num_loops).filter(|&plays| plays > 0),
            decoder_bytes_per_pixel: 32,
            ..ImageInfo::default()
        }
    }

    fn next_frame(&mut self, _: DecodeOptions) -> Result<RgbaImage> {
        let render = self.image.render_frame(self.next_index).map_err(damaged)?;
        self.next_index += 1;
        let (width, height) = (self.image.width(), self.image.height());
        let image = match (render.stream().channels(), &self.color_space) {
            (1, _) => ImageBuffer::from_raw(width, height, samples(&render)).map(DynamicImage::ImageLuma16),
            (2, _) => ImageBuffer::from_raw(width, height, samples(&render)).map(DynamicImage::ImageLumaA16),
            (3, ColorSpace::Srgb) => {
                ImageBuffer::from_raw(width, height, samples(&render)).map(DynamicImage::ImageRgb8)
            }
            (3, _) => ImageBuffer::from_raw(width, height, samples(&render)).map(DynamicImage::ImageRgb16),
            (4, ColorSpace::Srgb) => {
                ImageBuffer::from_raw(width, height, samples(&render)).map(DynamicImage::ImageRgba8)
            }
            (4, _) => ImageBuffer::from_raw(width, height, samples(&render)).map(DynamicImage::ImageRgba16),
            _ => None,
        };
        Ok(self.color_space.to_srgb(image.ok_or(ErrorKind::Unsupported("its set of channels".into()))?))
    }
}

fn samples<T: FrameBufferSample + Clone>(render: &Render) -> Vec<T> {
    let mut stream = render.stream();
    let mut samples =
        vec![T::default(); stream.width() as usize * stream.height() as usize * stream.channels() as usize];
    stream.write_to_buffer(&mut samples);
    samples
}

fn damaged(cause: impl std::fmt::Display) -> ErrorKind {
    ErrorKind::invalid(format!("this JPEG XL file is damaged, or cut short: {cause}"))
}
