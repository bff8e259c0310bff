//! Where in a video its texture is.

/// As a share of a frame. It keeps a tick that ends on a frame's start from falling just short of it.
const MARGIN: f64 = 0.01;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct VideoClock {
    /// In seconds of the video.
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
    pub fn is_moving(&self) -> bool {
        self.is_playing && self.rate > 0.0
    }

    /// Returns whether it passed the end.
    pub fn step(&mut self, duration: f64, delta: f64) -> bool {
        if !self.is_moving() {
            return false;
        }
        self.time += delta * self.rate;
        let has_ended = self.time + 1e-9 >= duration;
        if has_ended && self.loops {
            self.time = (self.time - duration).max(0.0) % duration;
        } else if has_ended {
            (self.time, self.is_playing) = (duration, false);
        }
        has_ended
    }

    pub fn frame(&self, fps: f64, count: usize) -> usize {
        ((self.time * fps + MARGIN) as usize).min(count - 1)
    }

    /// After the end it starts again.
    pub fn play(&mut self, duration: f64) {
        (self.time, self.is_playing) = (if self.time < duration { self.time } else { 0.0 }, true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_at_its_own_rate_show_each_frame_once_on_every_loop() {
        let mut clock = VideoClock::default();
        for tick in 1..100_000 {
            assert_eq!(clock.step(7.0 / 30.0, 1.0 / 30.0), tick % 7 == 0);
            assert_eq!(clock.frame(30.0, 7), tick % 7);
        }
    }

    #[test]
    fn without_a_loop_it_holds_its_last_frame_until_it_is_played() {
        let mut clock = VideoClock { loops: false, rate: 2.0, ..VideoClock::default() };
        assert_eq!([0.4, 0.4, 0.4].map(|delta| clock.step(1.0, delta)), [false, true, false]);
        assert_eq!((clock.frame(10.0, 10), clock.is_playing), (9, false));
        clock.play(1.0);
        assert_eq!((clock.frame(10.0, 10), clock.is_playing), (0, true));
    }
}
