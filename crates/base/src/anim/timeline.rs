//! Samples the curves of a timeline at a given time.

use super::curve::Curve;
use super::playhead::Timing;

/// The curves that animate one value, one for each component.
#[derive(Debug)]
pub struct Timeline {
    pub channels: [Option<Curve>; 4],
    /// The value of the components that have no curve.
    pub base_value: [f32; 4],
}

pub struct TimelineSample {
    pub value: [f32; 4],
    /// Whether the value differs between the two whole frames around the sampled time.
    pub is_changing: bool,
}

impl Timeline {
    #[inline]
    pub fn is_constant(&self) -> bool {
        self.channels.iter().flatten().all(Curve::is_constant)
    }

    /// Interpolates linearly between the two whole frames around `time`.
    #[inline]
    pub fn sample(&self, timing: &Timing, time: f32) -> TimelineSample {
        let length = (timing.frame_count as i32).max(1);
        let before = ((time / timing.frame_duration) as i32).clamp(0, length - 1) as u32;
        let fraction = remainder(time, timing.frame_duration) / timing.frame_duration;
        let mut sample = TimelineSample { value: self.base_value, is_changing: false };
        for (value, channel) in sample.value.iter_mut().zip(&self.channels) {
            if let Some(curve) = channel {
                let from = curve.value_at(before);
                let to = curve.value_at(before + 1);
                *value = to * fraction + from * (1.0 - fraction);
                sample.is_changing |= from != to;
            }
        }
        sample
    }
}

/// Returns exactly `time % period`, without the loop that libm runs.
///
/// Below 2^24 periods, every operation here is exact in an `f64`.
#[inline]
fn remainder(time: f32, period: f32) -> f32 {
    let periods = f64::from(time) / f64::from(period);
    if periods.abs() < f64::from(1 << 24) {
        ((f64::from(time) - f64::from(periods as i32) * f64::from(period)) as f32).copysign(time)
    } else {
        time % period
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_fast_remainder_is_exact(fps in 0.01_f32..1000.0, frames in -2e7_f32..2e7, any: f32) {
            let period = 1.0 / fps;
            for frames in [frames, frames % 1000.0] {
                for time in [frames * period, frames.round() * period] {
                    for time in [time.next_down(), time, time.next_up(), any] {
                        prop_assert_eq!(remainder(time, period).to_bits(), (time % period).to_bits());
                    }
                }
            }
        }
    }
}
