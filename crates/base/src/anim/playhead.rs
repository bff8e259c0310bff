//! The clock of a timeline: its length, mode and events, and the playhead that moves along it.

/// What a timeline does at its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PlaybackMode {
    /// Stops.
    Single,
    /// Starts again.
    Loop,
    /// Plays backwards to the start, and then forwards again.
    Mirror,
}

/// A named frame. Scripts are told when the playhead passes it.
#[derive(Debug, Clone)]
pub struct TimelineEvent {
    pub name: String,
    pub frame: f32,
}

/// How a timeline's clock runs. A linked timeline uses the timing of its parent.
#[derive(Debug, Clone)]
pub struct Timing {
    /// The seconds that one frame lasts.
    pub frame_duration: f32,
    /// The seconds that the whole timeline lasts.
    pub duration: f32,
    pub frame_count: f32,
    pub mode: PlaybackMode,
    pub events: Vec<TimelineEvent>,
}

impl Timing {
    /// Returns `None` unless `fps` and `length` give a positive, finite frame duration and total duration.
    pub fn new(fps: f32, length: f32, mode: PlaybackMode, events: Vec<TimelineEvent>) -> Option<Self> {
        let period = 1.0 / fps;
        let duration = length / fps;
        let usable = |seconds: f32| seconds > 0.0 && seconds.is_finite();
        (usable(period) && usable(duration)).then_some(Self {
            frame_duration: period,
            duration,
            frame_count: length,
            mode,
            events,
        })
    }

    /// Reports the index of each event whose time, in seconds, satisfies `passed`.
    fn fire_events(&self, passed: impl Fn(f32) -> bool, on_event: &mut impl FnMut(usize)) {
        for (index, event) in self.events.iter().enumerate() {
            if passed(event.frame * self.frame_duration) {
                on_event(index);
            }
        }
    }
}

/// The position and playback state of a timeline.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Playhead {
    pub time: f32,
    pub rate: f32,
    paused: bool,
    finished: bool,
    /// Whether a mirrored timeline is playing backwards.
    returning: bool,
}

impl Playhead {
    pub fn new(paused: bool) -> Self {
        Self { time: 0.0, rate: 1.0, paused, finished: false, returning: false }
    }

    pub fn play(&mut self) {
        if self.finished {
            self.time = 0.0;
        }
        self.paused = false;
        self.finished = false;
    }

    pub fn pause(&mut self) {
        self.paused = true;
    }

    pub fn stop(&mut self) {
        *self = Self { rate: self.rate, ..Self::new(true) };
    }

    #[inline]
    pub fn is_playing(&self) -> bool {
        !self.paused && !self.finished
    }

    pub fn frame(&self, timing: &Timing) -> f32 {
        self.time / timing.frame_duration
    }

    pub fn set_frame(&mut self, timing: &Timing, frame: f32) {
        self.time = frame * timing.frame_duration;
    }

    /// Returns whether a tick can move the playhead. If not, only a script can start it again.
    #[inline]
    pub fn is_running(&self, timing: &Timing) -> bool {
        self.can_advance(timing) && (self.rate != 0.0 || self.time < 0.0 || self.time >= timing.duration)
    }

    #[inline]
    fn can_advance(&self, timing: &Timing) -> bool {
        self.is_playing() && !(timing.mode == PlaybackMode::Single && self.time >= timing.duration)
    }

    /// Moves by any number of seconds at once, and fires no events.
    pub fn skip(&mut self, timing: &Timing, seconds: f64) {
        let lap = f64::from(timing.duration / self.rate.abs());
        let within_two_laps = if timing.mode == PlaybackMode::Single { seconds } else { seconds % (2.0 * lap) };
        // Each step is under half a lap, since `advance` can reverse a mirrored timeline only once.
        for _ in 0..4 {
            self.advance(timing, (within_two_laps / 4.0) as f32, |_| {});
        }
    }

    /// Moves by `delta` scene seconds, and calls `on_event` with the index of each event passed.
    ///
    /// Returns whether the playhead has finished, wrapped or turned.
    pub fn advance(&mut self, timing: &Timing, delta: f32, mut on_event: impl FnMut(usize)) -> bool {
        if !self.can_advance(timing) {
            return false;
        }
        let step = if self.returning { -(delta * self.rate) } else { delta * self.rate };
        let old = self.time;
        let new = self.time + step;
        let duration = timing.duration;
        if step > 0.0 {
            timing.fire_events(|at| old <= at && at < new, &mut on_event);
        } else {
            timing.fire_events(|at| new < at && at <= old, &mut on_event);
        }
        self.time = new;

        match timing.mode {
            PlaybackMode::Single if new >= duration => {
                self.time = duration;
                self.finished = true;
            }
            PlaybackMode::Mirror if !self.returning && new >= duration => {
                self.time = duration - new % duration;
                self.returning = true;
            }
            PlaybackMode::Mirror if self.returning && new <= 0.0 => {
                self.time = -(new % duration);
                self.returning = false;
            }
            PlaybackMode::Loop if new < 0.0 => {
                let wrapped = (new + duration) % duration;
                self.time = wrapped;
                if wrapped >= 0.0 {
                    timing.fire_events(|at| wrapped < at && at <= duration, &mut on_event);
                }
            }
            PlaybackMode::Loop if new >= duration => {
                let wrapped = new % duration;
                self.time = wrapped;
                timing.fire_events(|at| 0.0 <= at && at < wrapped, &mut on_event);
            }
            _ => return false,
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn one_second(mode: PlaybackMode) -> Timing {
        Timing::new(4.0, 4.0, mode, vec![TimelineEvent { name: "half".into(), frame: 2.0 }]).unwrap()
    }

    /// Returns the frame after each tick, and the number of events fired.
    fn run(playhead: &mut Playhead, timing: &Timing, ticks: usize) -> (Vec<f32>, usize) {
        let mut events = 0;
        let mut tick = || {
            playhead.advance(timing, 0.25, |_| events += 1);
            playhead.frame(timing)
        };
        ((0..ticks).map(|_| tick()).collect(), events)
    }

    #[test]
    fn each_mode_ends_its_own_way() {
        let frames = |mode| run(&mut Playhead::new(false), &one_second(mode), 8);
        assert_eq!(frames(PlaybackMode::Single), (vec![1., 2., 3., 4., 4., 4., 4., 4.], 1));
        assert_eq!(frames(PlaybackMode::Loop), (vec![1., 2., 3., 0., 1., 2., 3., 0.], 2));
        assert_eq!(frames(PlaybackMode::Mirror), (vec![1., 2., 3., 4., 3., 2., 1., 0.], 2));
    }

    #[test]
    fn play_restarts_only_a_finished_timeline() {
        let timing = one_second(PlaybackMode::Single);
        let mut playhead = Playhead::new(false);
        run(&mut playhead, &timing, 2);
        playhead.pause();
        playhead.play();
        assert_eq!(run(&mut playhead, &timing, 2).0, [3.0, 4.0]);
        assert!(!playhead.is_playing());
        playhead.play();
        assert_eq!(run(&mut playhead, &timing, 1).0, [1.0]);
    }

    #[test]
    fn a_day_of_f32_steps_drifts_as_in_wallpaper_engine() {
        let timing = one_second(PlaybackMode::Loop);
        let mut playhead = Playhead::new(false);
        for _ in 0..24 * 3600 * 60 {
            playhead.advance(&timing, (1.0_f64 / 60.0) as f32, |_| {});
        }
        assert!((playhead.time - 0.979).abs() < 1e-3, "{}", playhead.time);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_forward_playhead_stays_inside_its_timeline(
            fps in 0.5_f32..120.0,
            length in 1_u16..600,
            mode in prop::sample::select(vec![PlaybackMode::Single, PlaybackMode::Loop, PlaybackMode::Mirror]),
            steps in prop::collection::vec(0.0001_f32..0.25, 1..200),
        ) {
            let timing = Timing::new(fps, length.into(), mode, Vec::new()).unwrap();
            let mut playhead = Playhead::new(false);
            for step in steps {
                playhead.advance(&timing, step, |_| {});
                prop_assert!((0.0..=timing.duration).contains(&playhead.time));
            }
        }
    }
}
