//! Picks the dominant colours of album art, which scripts use to match a scene to it.

use glam::{U8Vec4, Vec3};
use image::RgbaImage;
use walld_base::color::{from_hsv, to_hsv};

/// The image is scaled down to at most this many pixels a side before its colours are counted.
const MAX_SAMPLE_SIDE: u32 = 128;
/// The histogram has one bin for each degree of hue.
const HUES: usize = 360;
/// A pixel with less chroma than this counts as grey.
const MIN_CHROMA: f32 = 0.01;
/// The hues of a palette's colours are at least this many degrees apart.
const MIN_HUE_DISTANCE: usize = 30;
const MIN_TEXT_CONTRAST: f32 = 2.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Palette {
    /// The most dominant colour comes first.
    pub colors: [Vec3; 3],
    /// A colour that can be read on the first colour. It is one of the others if possible.
    pub text: Vec3,
    /// Black or white, whichever contrasts more with the first colour.
    pub high_contrast: Vec3,
}

/// Without album art, the palette is white on black.
impl Default for Palette {
    fn default() -> Self {
        Self { colors: [Vec3::ZERO; 3], text: Vec3::ONE, high_contrast: Vec3::ONE }
    }
}

#[derive(Clone, Copy, Default)]
struct HueBin {
    /// The sum of the chroma of the bin's pixels, in percent.
    weight: u32,
    hsv_sum: Vec3,
    pixel_count: f32,
}

impl Palette {
    /// Chooses the hues with the most chroma. When the hues run out, each further colour is a darker shade of the one
    /// before, and a grey image starts with its mean.
    pub(super) fn from_image(image: &RgbaImage) -> Self {
        let small =
            image::imageops::thumbnail(image, image.width().min(MAX_SAMPLE_SIDE), image.height().min(MAX_SAMPLE_SIDE));
        let pixels = small.pixels().map(|pixel| U8Vec4::from(pixel.0).truncate().as_vec3() / 255.0);
        let bins = hue_histogram(pixels.clone());
        let mean = pixels.sum::<Vec3>() / (small.width() * small.height()) as f32;

        let mut colors = [Vec3::ZERO; 3];
        let mut chosen_hues = Vec::new();
        let mut fallback = mean;
        for color in &mut colors {
            let is_distinct = |hue| chosen_hues.iter().all(|&other| hue_distance(hue, other) >= MIN_HUE_DISTANCE);
            let candidates = (0..HUES).filter(|&hue| bins[hue].weight > 0 && is_distinct(hue));
            *color = match candidates.max_by_key(|&hue| bins[hue].weight) {
                Some(hue) => {
                    chosen_hues.push(hue);
                    from_hsv(bins[hue].hsv_sum / bins[hue].pixel_count)
                }
                None => fallback,
            };
            fallback = *color / 2.0;
        }

        let contrast = |color| contrast_ratio(color, colors[0]);
        let high_contrast = if contrast(Vec3::ONE) > contrast(Vec3::ZERO) { Vec3::ONE } else { Vec3::ZERO };
        let text = colors.into_iter().find(|&color| contrast(color) >= MIN_TEXT_CONTRAST);
        Self { colors, text: text.unwrap_or(high_contrast), high_contrast }
    }
}

fn hue_histogram(pixels: impl Iterator<Item = Vec3>) -> [HueBin; HUES] {
    let mut bins = [HueBin::default(); HUES];
    for hsv in pixels.map(to_hsv) {
        let [hue, saturation, value] = hsv.to_array();
        if saturation * value >= MIN_CHROMA {
            let bin = &mut bins[(hue * HUES as f32) as usize % HUES];
            bin.weight += (100.0 * saturation * value) as u32;
            bin.hsv_sum += hsv;
            bin.pixel_count += 1.0;
        }
    }
    bins
}

fn hue_distance(a: usize, b: usize) -> usize {
    a.abs_diff(b).min(HUES - a.abs_diff(b))
}

/// Returns the contrast ratio of two sRGB colours, as WCAG 2 defines it.
fn contrast_ratio(a: Vec3, b: Vec3) -> f32 {
    let to_linear = |level: f32| if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) };
    let [a, b] = [a, b].map(|color| color.map(to_linear).dot(Vec3::new(0.2126, 0.7152, 0.0722)) + 0.05);
    a.max(b) / a.min(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the three colours, the text colour and the high-contrast colour of an image with one row of pixels.
    fn palette(row: &[[u8; 3]]) -> [[u8; 3]; 5] {
        let pixel = |x, _| U8Vec4::from((row[x as usize].into(), 255)).to_array().into();
        let image = RgbaImage::from_fn(row.len() as u32, 1, pixel);
        let Palette { colors: [a, b, c], text, high_contrast } = Palette::from_image(&image);
        [a, b, c, text, high_contrast].map(|color| (color * 255.0).round().as_u8vec3().to_array())
    }

    #[test]
    fn the_palette_has_the_strongest_hues_that_are_far_enough_apart() {
        let blue = [0, 0, 255];
        let nearly_blue = [20, 0, 255];
        let yellow = [255, 255, 0];
        let red = [99, 0, 0];
        let white = [255; 3];
        let row = [blue, blue, blue, nearly_blue, nearly_blue, yellow, red, white, white, white, white];
        assert_eq!(palette(&row), [blue, yellow, red, yellow, white]);
    }

    #[test]
    fn a_grey_image_gets_greys_with_a_readable_text_colour() {
        assert_eq!(palette(&[[200; 3]]), [[200; 3], [100; 3], [50; 3], [100; 3], [0; 3]]);
    }
}
