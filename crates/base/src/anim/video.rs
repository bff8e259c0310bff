//! The playback position of a video texture.

/// A fraction of a frame. Without it, rounding could leave a tick that ends on a frame's start in the frame before.
const MARGIN: f64 = 0.01;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct VideoClock {
    /// The position in the video, in seconds.
    pub time: f64,
    pub rate: f64,
    pub is_playing: bool,
    pub loops: bool,
}

impl Default for VideoClock {
    fn default() -> Self {
        Self { time: 0.0, rate: 1.0, is_playing: true, loops: true }
    }
}

impl VideoClock {
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.is_playing && self.rate > 0.0
    }

    /// Advances by `delta` scene seconds, and returns whether the video reached its end.
    #[inline]
    pub fn step(&mut self, duration: f64, delta: f64) -> bool {
        if !self.is_moving() {
            return false;
        }
        self.time += delta * self.rate;
        let has_ended = self.time + 1e-9 >= duration;
        if has_ended && self.loops {
            self.time = (self.time - duration).max(0.0) % duration;
        } else if has_ended {
            self.time = duration;
            self.is_playing = false;
        }
        has_ended
    }

    /// Returns the index of the current frame in a video of `count` frames.
    #[inline]
    pub fn frame(&self, fps: f64, count: usize) -> usize {
        ((self.time * fps + MARGIN) as usize).min(count - 1)
    }

    /// Resumes, or starts again if the video has ended.
    #[inline]
    pub fn play(&mut self, duration: f64) {
        self.time = if self.time < duration { self.time } else { 0.0 };
        self.is_playing = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_at_the_frame_rate_show_each_frame_once_on_every_loop() {
        let mut clock = VideoClock::default();
        for tick in 1..100_000 {
            assert_eq!(clock.step(7.0 / 30.0, 1.0 / 30.0), tick % 7 == 0);
            assert_eq!(clock.frame(30.0, 7), tick % 7);
        }
    }

    #[test]
    fn a_video_that_does_not_loop_holds_its_last_frame_until_played_again() {
        let mut clock = VideoClock { loops: false, rate: 2.0, ..VideoClock::default() };
        assert_eq!([0.4, 0.4, 0.4].map(|delta| clock.step(1.0, delta)), [false, true, false]);
        assert_eq!((clock.frame(10.0, 10), clock.is_playing), (9, false));
        clock.play(1.0);
        assert_eq!((clock.frame(10.0, 10), clock.is_playing), (0, true));
    }
}
