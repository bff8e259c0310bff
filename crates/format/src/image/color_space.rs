//! Brings decoded pixels of any depth and colour space to 8-bit sRGB.

use glam::Vec3;
use image::{DynamicImage, RgbaImage};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout, RenderingIntent, TransformOptions};

use crate::color::{ColorConversion, encode_srgb};

/// With this many steps of linear light, even the darkest level of sRGB has five.
const LIGHT_STEPS: usize = 1 << 14;
/// Pixels are converted this many at a time, which needs no second image.
const BATCH_PIXELS: usize = 4096;

#[derive(Debug, Clone, Default)]
pub enum ColorSpace {
    #[default]
    Srgb,
    Described(ColorConversion),
    Icc(Box<ColorProfile>),
}

impl From<Option<ColorConversion>> for ColorSpace {
    fn from(conversion: Option<ColorConversion>) -> Self {
        conversion.map_or(Self::Srgb, Self::Described)
    }
}

impl ColorSpace {
    /// A damaged profile is ignored, as browsers ignore it.
    pub fn from_icc(bytes: &[u8]) -> Self {
        let Ok(profile) = ColorProfile::new_from_slice(bytes) else { return Self::Srgb };
        // The curves of a profile cannot describe HDR, so it carries code points for that.
        let described = profile.cicp.and_then(|cicp| {
            ColorConversion::from_cicp(cicp.color_primaries as u8, cicp.transfer_characteristics as u8)
        });
        described
            .filter(|conversion| conversion.transfer.is_hdr())
            .map_or_else(|| Self::Icc(profile.into()), Self::Described)
    }

    pub fn to_srgb(&self, image: DynamicImage) -> RgbaImage {
        match self {
            Self::Srgb => to_rgba8(image),
            Self::Described(conversion) => convert_described(image, conversion),
            Self::Icc(profile) => {
                let mut image = to_rgba8(image);
                apply_profile(profile, &mut image).ok();
                image
            }
        }
    }

    /// Converts pixels of four inks in place. Each is 255 for no ink, as JPEG files have them.
    pub fn inks_to_srgb(&self, image: &mut RgbaImage) {
        if let Self::Icc(profile) = self
            && profile.color_space == DataColorSpace::Cmyk
            && let Ok(transform) =
                profile.create_transform_8bit(Layout::Rgba, &ColorProfile::new_srgb(), Layout::Rgba, Default::default())
        {
            for batch in image.chunks_mut(4 * BATCH_PIXELS) {
                transform.transform(&Vec::from_iter(batch.iter().map(|ink| !ink)), batch).ok();
            }
            return image.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
        for pixel in image.pixels_mut() {
            let [cyan, magenta, yellow, black] = pixel.0.map(u16::from);
            pixel.0 =
                [cyan * black, magenta * black, yellow * black, 255 * 255].map(|level| ((level + 127) / 255) as u8);
        }
    }
}

fn apply_profile(profile: &ColorProfile, image: &mut RgbaImage) -> Result<(), CmsError> {
    let srgb = ColorProfile::new_srgb();
    let rendering_intent =
        if profile.is_matrix_shaper() { RenderingIntent::RelativeColorimetric } else { RenderingIntent::Perceptual };
    let options = TransformOptions { rendering_intent, allow_use_cicp_transfer: false, ..TransformOptions::default() };
    if profile.color_space == DataColorSpace::Gray {
        let mut levels = [[0; 3]; 256];
        let transform = profile.create_transform_8bit(Layout::Gray, &srgb, Layout::Rgb, options)?;
        transform.transform(&Vec::from_iter(0..=255), levels.as_flattened_mut())?;
        for level in image.pixels_mut().flat_map(|pixel| &mut pixel.0[..3]) {
            *level = levels[usize::from(*level)][1];
        }
    } else if profile.color_space == DataColorSpace::Rgb {
        let transform = profile.create_transform_8bit(Layout::Rgba, &srgb, Layout::Rgba, options)?;
        // Most profiles are one of the many forms of sRGB, whose pictures need no pass at all.
        let samples = Vec::from_iter((0..216).flat_map(|n: u8| [n % 6 * 51, n / 6 % 6 * 51, n / 36 * 51, 255]));
        let mut results = samples.clone();
        transform.transform(&samples, &mut results)?;
        if samples.iter().zip(results).any(|(sample, result)| sample.abs_diff(result) > 2) {
            let mut stored = Vec::new();
            for batch in image.chunks_mut(4 * BATCH_PIXELS) {
                batch.clone_into(&mut stored);
                transform.transform(&stored, batch)?;
            }
        }
    }
    Ok(())
}

fn convert_described(image: DynamicImage, conversion: &ColorConversion) -> RgbaImage {
    let table = |max: u16| Vec::from_iter((0..=max).map(|n| conversion.transfer.decode(f32::from(n) / f32::from(max))));
    let levels = Vec::from_iter(
        (0..=LIGHT_STEPS).map(|step| (encode_srgb(step as f32 / LIGHT_STEPS as f32) * 255.0).round() as u8),
    );
    let convert = |lights: &[f32], stored: [usize; 3], alpha: u8| {
        let light = conversion.to_linear_srgb(Vec3::from(stored.map(|value| lights[value])));
        let [red, green, blue] = (light * LIGHT_STEPS as f32 + 0.5).to_array().map(|step| levels[step as usize]);
        [red, green, blue, alpha]
    };
    if image.color().bytes_per_pixel() == image.color().channel_count() {
        let (lights, mut image) = (table(255), to_rgba8(image));
        for pixel in image.pixels_mut() {
            pixel.0 = convert(&lights, [pixel[0], pixel[1], pixel[2]].map(usize::from), pixel[3]);
        }
        return image;
    }
    let (lights, image) = (table(u16::MAX), image.into_rgba16());
    map_pixels(&image, image.dimensions(), |[r, g, b, a]| convert(&lights, [r, g, b].map(usize::from), narrow(a)))
}

/// The library's own conversion of grey pixels goes through floating point, and is many times slower.
fn to_rgba8(image: DynamicImage) -> RgbaImage {
    let size = (image.width(), image.height());
    match image {
        DynamicImage::ImageLuma8(image) => map_pixels(&image, size, |[grey]| [grey, grey, grey, u8::MAX]),
        DynamicImage::ImageLumaA8(image) => map_pixels(&image, size, |[grey, alpha]| [grey, grey, grey, alpha]),
        DynamicImage::ImageLuma16(image) => map_pixels(&image, size, |[grey]| [grey, grey, grey, u16::MAX].map(narrow)),
        other => other.into_rgba8(),
    }
}

fn map_pixels<T: Copy, const CHANNELS: usize>(
    samples: &[T],
    (width, height): (u32, u32),
    convert: impl Fn([T; CHANNELS]) -> [u8; 4],
) -> RgbaImage {
    let pixels: Vec<_> = samples.as_chunks().0.iter().map(|&pixel| convert(pixel)).collect();
    RgbaImage::from_raw(width, height, pixels.into_flattened()).expect("each pixel gives one pixel")
}

fn narrow(level: u16) -> u8 {
    ((u32::from(level) + 128) / 257) as u8
}
