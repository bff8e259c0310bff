//! Clocks for animated textures. `durations` is each frame's length in seconds, and never empty.

/// The clock of a sprite sheet. It moves one frame a tick at most.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SpriteClock {
    /// May lie outside the sheet after a script's `setFrame`.
    frame: i32,
    elapsed: f32,
}

impl SpriteClock {
    pub fn frame(&self) -> i32 {
        self.frame
    }

    /// The frame to draw: one outside the sheet counts as the first.
    pub fn index(&self, frame_count: usize) -> usize {
        self.index_inside(frame_count).unwrap_or(0)
    }

    fn index_inside(&self, frame_count: usize) -> Option<usize> {
        usize::try_from(self.frame).ok().filter(|&frame| frame < frame_count)
    }

    pub fn step(&mut self, durations: &[f32], delta: f32) {
        let count = durations.len();
        let inside = self.index_inside(count);
        let duration = durations[inside.unwrap_or(0)];
        self.elapsed += delta;
        if delta > 0.0 && self.elapsed >= duration {
            let next = inside.map_or(0, |frame| (frame + 1) % count);
            self.elapsed = (self.elapsed - duration).min(durations[next]);
            self.frame = next as i32;
        } else if delta < 0.0 && self.elapsed <= 0.0 {
            let previous = (inside.unwrap_or(0) + count - 1) % count;
            self.elapsed = (self.elapsed + durations[previous]).max(0.0);
            self.frame = previous as i32;
        }
    }
}

/// One layer's private clock, which replaces the shared one while it is on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SpriteOverride {
    clock: SpriteClock,
    rate: f32,
    playing: bool,
    on: bool,
}

impl Default for SpriteOverride {
    fn default() -> Self {
        Self { clock: SpriteClock::default(), rate: 1.0, playing: true, on: false }
    }
}

impl SpriteOverride {
    pub fn clock(&self) -> Option<SpriteClock> {
        self.on.then_some(self.clock)
    }

    pub fn rate(&self) -> f32 {
        self.rate
    }

    pub fn set_rate(&mut self, rate: f32, shared: SpriteClock) {
        self.rate = rate;
        if rate != 1.0 {
            self.take_over(shared);
        }
    }

    pub fn play(&mut self) {
        self.playing = true;
    }

    pub fn pause(&mut self, shared: SpriteClock) {
        self.take_over(shared);
        self.playing = false;
    }

    pub fn stop(&mut self) {
        self.set_frame(0);
        self.playing = false;
    }

    pub fn set_frame(&mut self, frame: i32) {
        self.playing |= !self.on;
        self.on = true;
        self.clock = SpriteClock { frame, elapsed: 0.0 };
    }

    pub fn is_playing(&self) -> bool {
        !self.on || self.playing
    }

    /// False while the frame on show cannot change by itself.
    pub fn is_moving(&self) -> bool {
        !self.on || (self.playing && self.rate != 0.0)
    }

    pub fn join(&mut self) {
        self.on = false;
    }

    pub fn step(&mut self, durations: &[f32], delta: f32) {
        if self.on && self.playing {
            self.clock.step(durations, delta * self.rate);
        }
    }

    fn take_over(&mut self, shared: SpriteClock) {
        if !self.on {
            self.clock = shared;
            self.on = true;
        }
    }
}

/// The clock of a GIF, APNG or WebP file: it keeps time, and drops frames to do so.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct AnimatedImageClock {
    frame: usize,
    elapsed: f64,
}

impl From<AnimatedImageClock> for SpriteClock {
    fn from(clock: AnimatedImageClock) -> Self {
        Self { frame: clock.frame as i32, elapsed: clock.elapsed as f32 }
    }
}

impl AnimatedImageClock {
    pub fn index(&self) -> usize {
        self.frame
    }

    /// `total` is the sum of `durations`, and positive.
    pub fn step(&mut self, durations: &[f32], total: f64, delta: f64) {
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
    fn a_sheet_moves_one_frame_a_tick_and_shows_empty_frames_once() {
        let mut clock = SpriteClock::default();
        let frames = [0; 4].map(|_| {
            clock.step(&[0.01, 0.0, 0.01], 0.25);
            clock.frame()
        });
        assert_eq!(frames, [1, 2, 0, 1]);
    }

    #[test]
    fn a_frame_outside_the_sheet_steps_onto_either_end() {
        let after = |delta| {
            let mut clock = SpriteClock { frame: 9, elapsed: 0.0 };
            clock.step(&[0.1; 3], delta);
            clock.frame()
        };
        assert_eq!((after(0.05), after(0.2), after(-0.05)), (9, 0, 2));
    }

    #[test]
    fn a_movie_drops_frames_to_keep_time() {
        let mut clock = AnimatedImageClock::default();
        clock.step(&[0.02; 10], 0.2, 0.07);
        assert_eq!(clock.index(), 3);
        clock.step(&[0.02; 10], 0.2, 1000.0 + 0.02);
        assert_eq!(clock.index(), 4);
    }
}
