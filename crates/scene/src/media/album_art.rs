//! The cover of what is playing, and its colours.

use std::path::Path;
use std::sync::Arc;

use glam::{U8Vec4, UVec2, Vec3};
use image::RgbaImage;
use walld_base::color::{from_hsv, to_hsv};
use walld_format::{Blob, Error, ErrorKind, InFile, image as picture, pixels};

const LARGEST_FILE_SIDE: u32 = 8192;
const LARGEST_KEPT_SIDE: u32 = 1024;
const HUES: usize = 360;
/// In degrees, between the colours of a palette.
const LEAST_HUE_GAP: usize = 30;
const LEAST_TEXT_CONTRAST: f32 = 2.5;

/// The cover, and the one before it.
pub type AlbumArtHistory = [Option<Arc<AlbumArt>>; 2];

#[derive(Debug)]
pub struct AlbumArt {
    /// From 1 on. No other picture has it.
    pub serial: usize,
    /// Opaque.
    pub picture: RgbaImage,
    pub palette: Palette,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Palette {
    /// The strongest first.
    pub colors: [Vec3; 3],
    /// Both stand out on the first colour.
    pub text: Vec3,
    pub high_contrast: Vec3,
}

/// For no cover: white on black.
impl Default for Palette {
    fn default() -> Self {
        Self { colors: [Vec3::ZERO; 3], text: Vec3::ONE, high_contrast: Vec3::ONE }
    }
}

impl PartialEq for AlbumArt {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl AlbumArt {
    pub fn read(path: &Path, serial: usize) -> Result<Self, Error> {
        let blob = Blob::open(path)?;
        let decode = || {
            let info = picture::probe(&blob)?;
            if info.width.max(info.height) > LARGEST_FILE_SIDE {
                return Err(ErrorKind::limit("as a cover, its size", format!("{LARGEST_FILE_SIDE} px a side")));
            }
            picture::decode(&blob)
        };
        let mut picture = decode().in_file(path.display())?;
        let size = UVec2::from(picture.dimensions());
        if size.max_element() > LARGEST_KEPT_SIDE {
            let size = (size * LARGEST_KEPT_SIDE / size.max_element()).max(UVec2::ONE);
            picture = image::imageops::thumbnail(&picture, size.x, size.y);
        }
        pixels::premultiply(&mut picture);
        picture.pixels_mut().for_each(|pixel| pixel.0[3] = u8::MAX);
        Ok(Self { serial, palette: Palette::of(&picture), picture })
    }
}

impl Palette {
    /// Each pixel votes for its hue, by how vivid it is. A grey picture gets its mean, and darker shades of that.
    fn of(picture: &RgbaImage) -> Self {
        let small = image::imageops::thumbnail(picture, picture.width().min(128), picture.height().min(128));
        let colors = small.pixels().map(|pixel| U8Vec4::from(pixel.0).truncate().as_vec3() / 255.0);
        let mut bins = [(0_u32, Vec3::ZERO, 0.0); HUES];
        for hsv in colors.clone().map(to_hsv).filter(|hsv| hsv.y * hsv.z >= 0.01) {
            let (votes, sum, count) = &mut bins[(hsv.x * HUES as f32) as usize % HUES];
            (*votes, *sum, *count) = (*votes + (100.0 * hsv.y * hsv.z) as u32, *sum + hsv, *count + 1.0);
        }
        let mut chosen: Vec<(usize, Vec3)> = Vec::new();
        let mut shade = colors.sum::<Vec3>() / (small.width() * small.height()) as f32 * 2.0;
        let colors = [(); 3].map(|()| {
            let gap = |a: usize, b: usize| a.abs_diff(b).min(HUES - a.abs_diff(b));
            let is_free =
                |&hue: &usize| bins[hue].0 > 0 && chosen.iter().all(|&(other, _)| gap(hue, other) >= LEAST_HUE_GAP);
            let best = (0..HUES).filter(is_free).max_by_key(|&hue| bins[hue].0);
            let best = best.map(|hue| (hue, from_hsv(bins[hue].1 / bins[hue].2)));
            chosen.extend(best);
            shade = best.map_or(shade / 2.0, |(_, color)| color);
            shade
        });
        let on_primary = |color| contrast(color, colors[0]);
        let high_contrast = if on_primary(Vec3::ONE) > on_primary(Vec3::ZERO) { Vec3::ONE } else { Vec3::ZERO };
        let text = colors.into_iter().find(|&color| on_primary(color) >= LEAST_TEXT_CONTRAST);
        Self { colors, text: text.unwrap_or(high_contrast), high_contrast }
    }
}

/// As WCAG 2 defines it.
fn contrast(a: Vec3, b: Vec3) -> f32 {
    let linear = |level: f32| if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) };
    let [a, b] = [a, b].map(|color| color.map(linear).dot(Vec3::new(0.2126, 0.7152, 0.0722)) + 0.05);
    a.max(b) / a.min(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn palette(stripes: &[[u8; 3]]) -> [[u8; 3]; 5] {
        let pixel = |x, _| U8Vec4::from((stripes[x as usize].into(), 255)).to_array().into();
        let Palette { colors: [a, b, c], text, high_contrast } =
            Palette::of(&RgbaImage::from_fn(stripes.len() as u32, 1, pixel));
        [a, b, c, text, high_contrast].map(|color| (color * 255.0).round().as_u8vec3().to_array())
    }

    #[test]
    fn the_palette_is_the_strongest_hues_that_lie_apart() {
        let (blue, nearly_blue, yellow, red, white) = ([0, 0, 255], [20, 0, 255], [255, 255, 0], [99, 0, 0], [255; 3]);
        let stripes = [blue, blue, blue, nearly_blue, nearly_blue, yellow, red, white, white, white, white];
        assert_eq!(palette(&stripes), [blue, yellow, red, yellow, white]);
    }

    #[test]
    fn a_grey_cover_gets_greys_that_can_be_read() {
        assert_eq!(palette(&[[200; 3]]), [[200; 3], [100; 3], [50; 3], [100; 3], [0; 3]]);
    }
}
