//! From samples to the raw bands of the spectrum, as Wallpaper Engine has them.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};
use walld_base::anim::spectrum::{BANDS, Bands, SILENCE};

/// The server resamples to it, which gives a transform of a handy length.
pub const RATE: u32 = 44_100;
/// The frames of a thirtieth of a second. Each block gives one set of bands.
pub const BLOCK: usize = RATE as usize / 30;

const LENGTH: usize = 1920;
/// The rest of a transform's input is zeros.
const FILLED: usize = 2 * LENGTH / 3;
const BINS: usize = 639;

pub struct Analyser {
    transform: Arc<dyn RealToComplex<f32>>,
    /// From bin 1 on: its band and its factor.
    bins: Vec<(usize, f32)>,
}

impl Default for Analyser {
    fn default() -> Self {
        let mut next_band = 0;
        let bin = |index: usize| {
            let share = index as f32 / BINS as f32;
            let band = ((BANDS as f32 * share.powf(0.25)) as usize).min(next_band);
            next_band = band + 1;
            (band, (0.501 - 0.499 * (PI * share).cos()).sqrt() * 162.56 / LENGTH as f32)
        };
        Self { transform: RealFftPlanner::new().plan_fft_forward(LENGTH), bins: (0..BINS).map(bin).collect() }
    }
}

impl Analyser {
    pub fn bands(&self, block: &[[f32; 2]]) -> Bands {
        let (mut bands, mut output) = (SILENCE, self.transform.make_output_vec());
        for (side, bands) in bands.iter_mut().enumerate() {
            let mut input: Vec<_> =
                block[block.len().saturating_sub(FILLED)..].iter().map(|frame| frame[side]).collect();
            input.resize(LENGTH, 0.0);
            self.transform.process(&mut input, &mut output).ok();
            for (&(band, factor), bin) in self.bins.iter().zip(&output[1..]) {
                bands[band] =
                    bands[band].max(Some(bin.norm() * factor).filter(|level| level.is_finite()).unwrap_or(0.0));
            }
        }
        bands
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bands_begin_at_the_known_bins() {
        let bins = Analyser::default().bins;
        let first_bin = |band| 1 + bins.iter().position(|bin| bin.0 == band).unwrap();
        assert_eq!([0, 28, 29, 30, 31, 32, 40, 50, 62, 63].map(first_bin), [1, 29, 30, 32, 37, 41, 99, 240, 564, 601]);
    }

    #[test]
    fn a_full_tone_of_1011_hz_peaks_in_band_32() {
        let block: Vec<_> =
            (0..BLOCK).map(|frame| [(2.0 * PI * 1011.0 * frame as f32 / RATE as f32).sin(), 0.0]).collect();
        let [left, right] = Analyser::default().bands(&block);
        assert!((left[32] - 6.2).abs() < 0.1 && left.iter().all(|band| *band <= left[32]), "{left:?}");
        assert_eq!(right, [0.0; BANDS]);
    }
}
