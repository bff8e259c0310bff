//! The audio spectrum as scenes see it: raw bands, levelled and smoothed on the scene's step.

pub const BANDS: usize = 64;
/// Left, then right. Bass comes first.
pub type Bands = [[f32; BANDS]; 2];
pub const SILENCE: Bands = [[0.0; BANDS]; 2];

const FAINTEST: f32 = 0.0001;
/// So many neighbouring bands share one level.
const GROUP: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
    Average,
}

#[derive(Debug, Clone)]
pub struct Spectrum {
    raw: Bands,
    levels: [f32; 2 * BANDS / GROUP],
    smoothed: Bands,
    limited: Bands,
    /// As of the last tick.
    is_sounding: bool,
}

impl Default for Spectrum {
    fn default() -> Self {
        Self { raw: SILENCE, levels: Default::default(), smoothed: SILENCE, limited: SILENCE, is_sounding: false }
    }
}

pub fn is_silent(raw: &Bands) -> bool {
    loudest(raw.as_flattened()) < FAINTEST
}

fn loudest(bands: &[f32]) -> f32 {
    bands.iter().copied().fold(0.0, f32::max)
}

impl Spectrum {
    pub fn hear(&mut self, raw: Bands) {
        self.raw = raw;
    }

    /// It is all zeros, and a tick would leave it so.
    pub fn is_at_rest(&self) -> bool {
        !self.is_sounding && is_silent(&self.raw)
    }

    /// `delta` is the scene's step for `wall` real seconds. Returns whether the bands may have changed.
    pub fn tick(&mut self, wall: f32, delta: f32) -> bool {
        let step = delta.max(0.1 * wall.min(0.25)).clamp(0.0001, 0.25);
        let (raw, was_sounding) = (self.raw.as_flattened(), self.is_sounding);
        let peak = loudest(raw);
        self.is_sounding = peak >= FAINTEST;
        if self.is_sounding && self.levels[0] <= FAINTEST {
            self.levels.fill(1.0);
        }
        for (level, group) in self.levels.iter_mut().zip(raw.chunks(GROUP)) {
            let gap = loudest(group).max(0.333 * peak) - *level;
            *level += match gap {
                _ if gap.abs() <= FAINTEST => gap,
                0.0.. => step.min(gap),
                _ => -step.min(-gap) / 2.0,
            };
        }
        let stages = self.smoothed.as_flattened_mut().iter_mut().zip(self.limited.as_flattened_mut());
        for (band, (smoothed, limited)) in stages.enumerate().filter(|_| self.is_sounding) {
            *smoothed += (raw[band] / self.levels[band / GROUP].max(0.001) - *smoothed) * (20.0 * step).min(1.0);
            let most = (40.0 * step).min(1.0);
            *limited += (*smoothed - *limited).clamp(-most, most);
        }
        self.is_sounding || was_sounding
    }

    /// One of `count` bands, which is 16, 32 or 64.
    pub fn band(&self, side: Side, count: usize, index: usize) -> f32 {
        let ([left, right], width) = (&self.limited, BANDS / count);
        let value = |band: usize| match side {
            Side::Left => left[band],
            Side::Right => right[band],
            Side::Average => left[band].midpoint(right[band]),
        };
        (index * width..(index + 1) * width).filter(|_| self.is_sounding).map(value).fold(0.0, f32::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hearing(raw: f32) -> Spectrum {
        let (mut spectrum, mut bands) = (Spectrum::default(), SILENCE);
        bands[0][33] = raw;
        spectrum.hear(bands);
        spectrum
    }

    #[test]
    fn a_steady_tone_settles_at_one_whatever_its_loudness_and_silence_is_zero_at_once() {
        for raw in [0.1, 6.0] {
            let mut spectrum = hearing(raw);
            (0..300).for_each(|_| assert!(spectrum.tick(0.03, 0.03)));
            assert!((spectrum.band(Side::Left, 64, 33) - 1.0).abs() < 1e-3);
            assert_eq!(spectrum.band(Side::Left, 16, 8), spectrum.band(Side::Left, 64, 33));
            assert_eq!(spectrum.band(Side::Average, 32, 16), spectrum.band(Side::Left, 64, 33) / 2.0);
            assert_eq!([spectrum.band(Side::Right, 64, 33), spectrum.band(Side::Left, 64, 32)], [0.0; 2]);

            spectrum.hear(SILENCE);
            assert!(!spectrum.is_at_rest() && spectrum.tick(0.03, 0.03));
            assert!(spectrum.is_at_rest() && !spectrum.tick(0.03, 0.03));
            assert_eq!(spectrum.band(Side::Left, 64, 33), 0.0);
        }
    }

    #[test]
    fn the_smoothing_takes_the_playback_rate_down_to_a_tenth() {
        let after_a_tick = |rate: f32| {
            let mut spectrum = hearing(1.0);
            spectrum.tick(0.01, 0.01 * rate);
            (spectrum.band(Side::Left, 64, 33) * 1000.0).round()
        };
        assert_eq!([2.0, 1.0, 0.1, 0.01].map(after_a_tick), [400.0, 200.0, 20.0, 20.0]);
    }
}
