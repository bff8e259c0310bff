//! Turns samples into the raw bands of the spectrum, as Wallpaper Engine defines them.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};
use walld_base::anim::spectrum::{BANDS, Bands, SILENCE};

/// The audio server resamples to this rate, which gives the FFT a convenient length.
pub const SAMPLE_RATE: u32 = 44_100;
/// Each block, a thirtieth of a second, gives one set of bands.
pub const BLOCK_FRAMES: usize = SAMPLE_RATE as usize / 30;

const FFT_LEN: usize = 1920;
/// The FFT reads this many frames from the end of a block. The rest of its input is zeros.
const WINDOW_FRAMES: usize = 2 * FFT_LEN / 3;
/// The bins from 1 up to this one are used, which reach 14.7 kHz.
const BIN_COUNT: usize = 639;

pub struct Analyser {
    fft: Arc<dyn RealToComplex<f32>>,
    /// Starts at bin 1, since bin 0 is the DC offset.
    bins: Vec<Bin>,
}

/// The band that an FFT bin belongs to, and the factor for its magnitude.
struct Bin {
    band: usize,
    weight: f32,
}

impl Default for Analyser {
    fn default() -> Self {
        let mut bins = Vec::with_capacity(BIN_COUNT);
        let mut next_band = 0;
        for index in 0..BIN_COUNT {
            let fraction = index as f32 / BIN_COUNT as f32;
            // The curve would skip some of the low bands, so those get one bin each.
            let band = ((BANDS as f32 * fraction.powf(0.25)) as usize).min(next_band);
            next_band = band + 1;
            let weight = (0.501 - 0.499 * (PI * fraction).cos()).sqrt() * 162.56 / FFT_LEN as f32;
            bins.push(Bin { band, weight });
        }
        Self { fft: RealFftPlanner::new().plan_fft_forward(FFT_LEN), bins }
    }
}

impl Analyser {
    /// Returns the loudest weighted bin of each band, for each channel.
    pub fn bands(&self, block: &[[f32; 2]]) -> Bands {
        let window = &block[block.len().saturating_sub(WINDOW_FRAMES)..];
        let mut channels = SILENCE;
        let mut output = self.fft.make_output_vec();
        for (channel, bands) in channels.iter_mut().enumerate() {
            let mut input: Vec<_> = window.iter().map(|frame| frame[channel]).collect();
            input.resize(FFT_LEN, 0.0);
            self.fft.process(&mut input, &mut output).ok();
            for (bin, value) in self.bins.iter().zip(&output[1..]) {
                let level = value.norm() * bin.weight;
                if level.is_finite() {
                    bands[bin.band] = bands[bin.band].max(level);
                }
            }
        }
        channels
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bands_begin_at_the_known_bins() {
        let bins = Analyser::default().bins;
        let first_bin = |band| 1 + bins.iter().position(|bin| bin.band == band).unwrap();
        assert_eq!([0, 28, 29, 30, 31, 32, 40, 50, 62, 63].map(first_bin), [1, 29, 30, 32, 37, 41, 99, 240, 564, 601]);
    }

    #[test]
    fn a_full_scale_tone_of_1011_hz_peaks_in_band_32() {
        let frame = |index| [(2.0 * PI * 1011.0 * index as f32 / SAMPLE_RATE as f32).sin(), 0.0];
        let block: Vec<_> = (0..BLOCK_FRAMES).map(frame).collect();
        let [left, right] = Analyser::default().bands(&block);
        assert!((left[32] - 6.2).abs() < 0.1 && left.iter().all(|band| *band <= left[32]), "{left:?}");
        assert_eq!(right, [0.0; BANDS]);
    }
}
