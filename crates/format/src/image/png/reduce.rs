//! Scales a PNG down as its rows are read, so that a panorama never has all its pixels in memory.

use image::RgbaImage;

use super::Reader;
use crate::ErrorKind;

/// Averages each square of `divisor` pixels a side. The reader must give 8-bit rows with alpha, and no interlacing.
pub fn read_reduced(reader: &mut Reader, divisor: u32) -> Result<RgbaImage, ErrorKind> {
    let (width, height) = reader.info().size();
    let channels = reader.output_color_type().0.samples();
    let mut reduced = RgbaImage::new(width.div_ceil(divisor), height.div_ceil(divisor));
    for (index, reduced_row) in (0..).zip(reduced.rows_mut()) {
        // Each sum has red, green and blue weighted by alpha, then alpha, then the count of pixels.
        let mut sums = vec![[0_u32; 5]; reduced_row.len()];
        for _ in 0..divisor.min(height - index * divisor) {
            let row = reader.next_row()?.ok_or_else(ErrorKind::truncated)?;
            for (sum, pixels) in sums.iter_mut().zip(row.data().chunks(divisor as usize * channels)) {
                for pixel in pixels.chunks_exact(channels) {
                    let color = if channels == 2 { [pixel[0]; 3] } else { [pixel[0], pixel[1], pixel[2]] };
                    let alpha = u32::from(pixel[channels - 1]);
                    let [red, green, blue] = color.map(|level| u32::from(level) * alpha);
                    sum.iter_mut().zip([red, green, blue, alpha, 1]).for_each(|(sum, term)| *sum += term);
                }
            }
        }
        for (pixel, [red, green, blue, alpha, count]) in reduced_row.zip(sums) {
            let mean = |sum: u32, weight: u32| ((sum + weight / 2) / weight.max(1)) as u8;
            pixel.0 = [mean(red, alpha), mean(green, alpha), mean(blue, alpha), mean(alpha, count)];
        }
    }
    Ok(reduced)
}
