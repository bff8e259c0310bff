//! The audio spectrum as scenes see it: the captured bands, normalised and smoothed in each tick.

pub const BANDS: usize = 64;
/// The left channel, then the right. Each starts with its lowest band.
pub type Bands = [[f32; BANDS]; 2];
pub const SILENCE: Bands = [[0.0; BANDS]; 2];

/// A spectrum whose loudest band is below this counts as silent.
const EPSILON: f32 = 0.0001;
/// This many neighbouring bands are normalised by the same level.
const BANDS_PER_LEVEL: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StereoChannel {
    Left,
    Right,
    Average,
}

#[derive(Debug, Clone)]
pub struct Spectrum {
    /// The captured bands.
    raw: Bands,
    /// The recent peak of each group of bands, which the bands are divided by.
    levels: [f32; 2 * BANDS / BANDS_PER_LEVEL],
    /// The normalised bands, after a low-pass filter.
    smoothed: Bands,
    /// The smoothed bands, with their rate of change limited. Scenes read these.
    limited: Bands,
    /// Whether the last tick had any sound.
    is_sounding: bool,
}

impl Default for Spectrum {
    fn default() -> Self {
        Self { raw: SILENCE, levels: Default::default(), smoothed: SILENCE, limited: SILENCE, is_sounding: false }
    }
}

pub fn is_silent(raw: &Bands) -> bool {
    loudest(raw.as_flattened()) < EPSILON
}

fn loudest(bands: &[f32]) -> f32 {
    bands.iter().copied().fold(0.0, f32::max)
}

impl Spectrum {
    /// Sets the captured bands that the next ticks move towards.
    pub fn set_input(&mut self, raw: Bands) {
        self.raw = raw;
    }

    /// Returns whether every band reads as 0 and a tick would not change that.
    pub fn is_idle(&self) -> bool {
        !self.is_sounding && is_silent(&self.raw)
    }

    /// Advances by `delta` scene seconds, which took `wall_delta` real seconds.
    ///
    /// Returns whether the bands may have changed.
    pub fn tick(&mut self, wall_delta: f32, delta: f32) -> bool {
        // However slowly the scene plays, the smoothing runs at a tenth of real time or more.
        let step = delta.max(0.1 * wall_delta.min(0.25)).clamp(0.0001, 0.25);
        let raw = self.raw.as_flattened();
        let was_sounding = self.is_sounding;
        let peak = loudest(raw);
        self.is_sounding = peak >= EPSILON;
        if self.is_sounding && self.levels[0] <= EPSILON {
            self.levels.fill(1.0);
        }
        // A level tracks its group's peak, or a third of the overall peak, and falls half as fast as it rises.
        for (level, group) in self.levels.iter_mut().zip(raw.chunks(BANDS_PER_LEVEL)) {
            let gap = loudest(group).max(0.333 * peak) - *level;
            *level += match gap {
                _ if gap.abs() <= EPSILON => gap,
                0.0.. => step.min(gap),
                _ => -step.min(-gap) / 2.0,
            };
        }
        if !self.is_sounding {
            return was_sounding;
        }
        let stages = self.smoothed.as_flattened_mut().iter_mut().zip(self.limited.as_flattened_mut());
        for (band, (smoothed, limited)) in stages.enumerate() {
            *smoothed +=
                (raw[band] / self.levels[band / BANDS_PER_LEVEL].max(0.001) - *smoothed) * (20.0 * step).min(1.0);
            let max_change = (40.0 * step).min(1.0);
            *limited += (*smoothed - *limited).clamp(-max_change, max_change);
        }
        true
    }

    /// Returns band `index` of a spectrum reduced to `count` bands, where `count` is 16, 32 or 64.
    #[inline]
    pub fn band(&self, side: StereoChannel, count: usize, index: usize) -> f32 {
        if !self.is_sounding {
            return 0.0;
        }
        let [left, right] = &self.limited;
        let width = BANDS / count;
        let value = |band: usize| match side {
            StereoChannel::Left => left[band],
            StereoChannel::Right => right[band],
            StereoChannel::Average => left[band].midpoint(right[band]),
        };
        (index * width..(index + 1) * width).map(value).fold(0.0, f32::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_tone(raw: f32) -> Spectrum {
        let mut spectrum = Spectrum::default();
        let mut bands = SILENCE;
        bands[0][33] = raw;
        spectrum.set_input(bands);
        spectrum
    }

    #[test]
    fn a_steady_tone_settles_at_one_whatever_its_loudness_and_silence_is_zero_at_once() {
        for raw in [0.1, 6.0] {
            let mut spectrum = with_tone(raw);
            for _ in 0..300 {
                assert!(spectrum.tick(0.03, 0.03));
            }
            assert!((spectrum.band(StereoChannel::Left, 64, 33) - 1.0).abs() < 1e-3);
            assert_eq!(spectrum.band(StereoChannel::Left, 16, 8), spectrum.band(StereoChannel::Left, 64, 33));
            assert_eq!(spectrum.band(StereoChannel::Average, 32, 16), spectrum.band(StereoChannel::Left, 64, 33) / 2.0);
            assert_eq!(
                [spectrum.band(StereoChannel::Right, 64, 33), spectrum.band(StereoChannel::Left, 64, 32)],
                [0.0; 2]
            );

            spectrum.set_input(SILENCE);
            assert!(!spectrum.is_idle() && spectrum.tick(0.03, 0.03));
            assert!(spectrum.is_idle() && !spectrum.tick(0.03, 0.03));
            assert_eq!(spectrum.band(StereoChannel::Left, 64, 33), 0.0);
        }
    }

    #[test]
    fn the_smoothing_takes_the_playback_rate_down_to_a_tenth() {
        let after_a_tick = |rate: f32| {
            let mut spectrum = with_tone(1.0);
            spectrum.tick(0.01, 0.01 * rate);
            (spectrum.band(StereoChannel::Left, 64, 33) * 1000.0).round()
        };
        assert_eq!([2.0, 1.0, 0.1, 0.01].map(after_a_tick), [400.0, 200.0, 20.0, 20.0]);
    }
}
