//! How far a picture may be from the expected one.

use std::fmt;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{GrayImage, Luma, Rgb, RgbImage};

/// Drivers round differently when they filter and blend, so a channel may be off by this many levels.
/// Mesa 22.3 and 26.2 differ by up to 2.
pub const DEFAULT_TOLERANCE: u8 = 3;
/// Drivers may disagree on a pixel whose centre lies on a slanted edge, so this many may be off by more.
const MAX_OUTLIERS: usize = 2;

pub struct Difference {
    sizes: [(u32, u32); 2],
    /// The largest difference among the channels of each pixel.
    levels: GrayImage,
    tolerance: u8,
}

impl Difference {
    pub fn between(expected: &RgbImage, actual: &RgbImage, tolerance: u8) -> Self {
        let width = expected.width().max(actual.width());
        let height = expected.height().max(actual.height());
        let levels = GrayImage::from_fn(width, height, |x, y| {
            let pair = expected.get_pixel_checked(x, y).zip(actual.get_pixel_checked(x, y));
            Luma(
                [pair.map_or(u8::MAX, |(a, b)| (0..3).map(|channel| a[channel].abs_diff(b[channel])).fold(0, u8::max))],
            )
        });
        Self { sizes: [expected.dimensions(), actual.dimensions()], levels, tolerance }
    }

    pub fn is_tolerated(&self) -> bool {
        self.sizes[0] == self.sizes[1] && self.outliers() <= MAX_OUTLIERS
    }

    /// Equal pixels are black and tolerated ones are dark blue. The rest go from red to yellow as they differ more.
    pub fn picture(&self) -> RgbImage {
        RgbImage::from_fn(self.levels.width(), self.levels.height(), |x, y| match self.levels[(x, y)][0] {
            0 => Rgb([0, 0, 0]),
            level if level <= self.tolerance => Rgb([0, 0, 96]),
            level => Rgb([255, level, 0]),
        })
    }

    fn outliers(&self) -> usize {
        self.levels.iter().filter(|&&level| level > self.tolerance).count()
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [expected, actual] = self.sizes;
        if expected != actual {
            return write!(formatter, "the size is {actual:?}, and not {expected:?}");
        }
        let outliers = self.outliers();
        let largest = self.levels.iter().max().unwrap_or(&0);
        write!(formatter, "{outliers} pixels differ by more than {} levels, and by up to {largest}", self.tolerance)
    }
}

pub fn read_png(file: &Path) -> Result<RgbImage> {
    Ok(image::open(file).with_context(|| format!("cannot read {}", file.display()))?.into_rgb8())
}

pub fn write_png(file: &Path, picture: &RgbImage) -> Result<()> {
    fs::create_dir_all(file.parent().unwrap())?;
    let writer = BufWriter::new(File::create(file)?);
    Ok(picture.write_with_encoder(PngEncoder::new_with_quality(writer, CompressionType::Best, FilterType::Adaptive))?)
}

#[test]
fn the_tolerance_allows_rounding_but_not_a_shift_a_tint_or_another_size() {
    let square = |left: u32, level: u8| {
        let covers = |x, y| (left..left + 4).contains(&x) && (2..6).contains(&y);
        RgbImage::from_fn(16, 9, |x, y| Rgb([0, if covers(x, y) { level } else { 0 }, 0]))
    };
    let passes = |actual: RgbImage| Difference::between(&square(2, 100), &actual, DEFAULT_TOLERANCE).is_tolerated();
    assert!(passes(square(2, 103)));
    assert!(!passes(square(2, 104)));
    assert!(!passes(square(3, 100)));
    assert!(!passes(RgbImage::new(16, 10)));
}
