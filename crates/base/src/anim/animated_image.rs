//! The clock of an animated image file.

use super::sprite::SpriteClock;

/// The clock of an animated picture. Unlike a sprite sheet's clock, it skips frames to keep time.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct AnimatedImageClock {
    frame: usize,
    elapsed: f64,
    /// The seconds since the first frame, through all loops.
    played: f64,
}

impl From<AnimatedImageClock> for SpriteClock {
    fn from(clock: AnimatedImageClock) -> Self {
        Self { frame: clock.frame as i32, elapsed: clock.elapsed as f32 }
    }
}

impl AnimatedImageClock {
    #[inline]
    pub fn index(&self) -> usize {
        self.frame
    }

    /// Returns whether the animation has played `plays` times, and so stays on its last frame.
    pub fn has_ended(&self, total: f64, plays: Option<u32>) -> bool {
        plays.is_some_and(|plays| self.played + 1e-6 >= total * f64::from(plays))
    }

    /// Advances by `delta` seconds. `durations` holds each frame's seconds, and `total` is their positive sum.
    #[inline]
    pub fn step(&mut self, durations: &[f32], total: f64, plays: Option<u32>, delta: f64) {
        self.played += delta;
        if self.has_ended(total, plays) {
            self.frame = durations.len() - 1;
            return;
        }
        self.elapsed += delta % total;
        // The margin keeps three ticks of 1/30 s from falling just short of a 0.1 s frame.
        while self.elapsed + 1e-6 >= f64::from(durations[self.frame]) {
            self.elapsed -= f64::from(durations[self.frame]);
            self.frame = (self.frame + 1) % durations.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_animated_image_skips_frames_to_keep_time() {
        let mut clock = AnimatedImageClock::default();
        clock.step(&[0.02; 10], 0.2, None, 0.07);
        assert_eq!(clock.index(), 3);
        clock.step(&[0.02; 10], 0.2, None, 1000.0 + 0.02);
        assert_eq!(clock.index(), 4);
        clock.step(&[0.02; 10], 0.2, Some(3), 0.02);
        assert_eq!(clock.index(), 9);
    }
}
