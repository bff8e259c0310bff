//! How strongly an element of a particle system acts for a given audio spectrum.

use walld_base::anim::spectrum::{Spectrum, StereoChannel};

use super::math::inverse_lerp;
use super::params::Params;

/// Particle files divide the spectrum into this many bands.
const BANDS: usize = 16;

#[derive(Debug, Clone, Copy)]
pub struct AudioResponse {
    /// `None` if the element does not respond to audio.
    side: Option<StereoChannel>,
    first_band: usize,
    last_band: usize,
    /// The levels at which the response begins, and at which it is full.
    bounds: [f32; 2],
    exponent: f32,
}

impl AudioResponse {
    pub fn read(params: &Params) -> Self {
        let side = match params.number("audioprocessingmode", 0.0) as i32 {
            1 => Some(StereoChannel::Left),
            2 => Some(StereoChannel::Right),
            3 => Some(StereoChannel::Average),
            _ => None,
        };
        params.uses_spectrum.set(side.is_some());
        let [start, end] = params
            .pair(["audioprocessingfrequencystart", "audioprocessingfrequencyend"], [0.0, 1.0])
            .map(|band| (band as usize).min(BANDS - 1));
        Self {
            side,
            first_band: start.min(end),
            last_band: start.max(end),
            bounds: params.vector("audioprocessingbounds", [0.8, 1.0, 0.0]).truncate().into(),
            exponent: params.number("audioprocessingexponent", 2.0).max(0.0),
        }
    }

    /// Returns the factor, from 0 to 1, that scales the element. It is 1 for an element that does not respond to audio.
    pub fn factor(&self, spectrum: &Spectrum) -> f32 {
        let Some(side) = self.side else { return 1.0 };
        let levels = (self.first_band..=self.last_band).map(|band| spectrum.band(side, BANDS, band));
        let fraction = inverse_lerp(levels.fold(0.0, f32::max), self.bounds);
        let smoothed = fraction * fraction * (3.0 - 2.0 * fraction);
        smoothed.powf(self.exponent)
    }
}
