//! The clocks of sprite sheets. `durations` holds each frame's length in seconds, and is never empty.

/// The clock of a sprite sheet. It advances by at most one frame in a tick.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SpriteClock {
    /// The current frame, which may lie outside the sheet after a script's `setFrame`.
    pub(super) frame: i32,
    /// The seconds spent on the current frame.
    pub(super) elapsed: f32,
}

impl SpriteClock {
    pub fn frame(&self) -> i32 {
        self.frame
    }

    /// Returns the frame to draw. A frame outside the sheet counts as the first.
    #[inline]
    pub fn index(&self, frame_count: usize) -> usize {
        self.valid_index(frame_count).unwrap_or(0)
    }

    #[inline]
    fn valid_index(&self, frame_count: usize) -> Option<usize> {
        usize::try_from(self.frame).ok().filter(|&frame| frame < frame_count)
    }

    #[inline]
    pub fn step(&mut self, durations: &[f32], delta: f32) {
        let count = durations.len();
        let current = self.valid_index(count);
        let duration = durations[current.unwrap_or(0)];
        self.elapsed += delta;
        if delta > 0.0 && self.elapsed >= duration {
            let next = current.map_or(0, |frame| (frame + 1) % count);
            self.elapsed = (self.elapsed - duration).min(durations[next]);
            self.frame = next as i32;
        } else if delta < 0.0 && self.elapsed <= 0.0 {
            let previous = (current.unwrap_or(0) + count - 1) % count;
            self.elapsed = (self.elapsed + durations[previous]).max(0.0);
            self.frame = previous as i32;
        }
    }
}

/// A layer's own sprite clock. It replaces the texture's shared clock once a script controls the animation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SpriteOverride {
    clock: SpriteClock,
    rate: f32,
    playing: bool,
    is_active: bool,
}

impl Default for SpriteOverride {
    fn default() -> Self {
        Self { clock: SpriteClock::default(), rate: 1.0, playing: true, is_active: false }
    }
}

impl SpriteOverride {
    /// Returns the layer's own clock, or `None` while the layer uses the shared one.
    #[inline]
    pub fn clock(&self) -> Option<SpriteClock> {
        self.is_active.then_some(self.clock)
    }

    pub fn rate(&self) -> f32 {
        self.rate
    }

    pub fn set_rate(&mut self, rate: f32, shared: SpriteClock) {
        self.rate = rate;
        if rate != 1.0 {
            self.detach(shared);
        }
    }

    pub fn play(&mut self) {
        self.playing = true;
    }

    pub fn pause(&mut self, shared: SpriteClock) {
        self.detach(shared);
        self.playing = false;
    }

    pub fn stop(&mut self) {
        self.set_frame(0);
        self.playing = false;
    }

    pub fn set_frame(&mut self, frame: i32) {
        self.playing |= !self.is_active;
        self.is_active = true;
        self.clock = SpriteClock { frame, elapsed: 0.0 };
    }

    pub fn is_playing(&self) -> bool {
        !self.is_active || self.playing
    }

    /// Returns whether the current frame can change without a call from a script.
    #[inline]
    pub fn is_moving(&self) -> bool {
        !self.is_active || (self.playing && self.rate != 0.0)
    }

    /// Goes back to the shared clock.
    pub fn join(&mut self) {
        self.is_active = false;
    }

    #[inline]
    pub fn step(&mut self, durations: &[f32], delta: f32) {
        if self.is_active && self.playing {
            self.clock.step(durations, delta * self.rate);
        }
    }

    /// Starts the layer's own clock at the shared clock's position, unless it is already in use.
    fn detach(&mut self, shared: SpriteClock) {
        if !self.is_active {
            self.clock = shared;
            self.is_active = true;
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
}
