use super::Curve;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Single,
    Loop,
    Mirror,
}

#[derive(Debug, Clone)]
pub struct Event {
    pub name: String,
    pub frame: f32,
}

/// How a timeline's clock runs. A linked timeline uses its parent's.
#[derive(Debug, Clone)]
pub struct Timing {
    /// Seconds per frame.
    pub period: f32,
    pub duration: f32,
    /// In frames.
    pub length: f32,
    pub mode: Mode,
    pub events: Vec<Event>,
}

impl Timing {
    /// `None` unless `fps` and `length` give a positive period and duration.
    pub fn new(fps: f32, length: f32, mode: Mode, events: Vec<Event>) -> Option<Self> {
        let (period, duration) = (1.0 / fps, length / fps);
        let usable = |seconds: f32| seconds > 0.0 && seconds.is_finite();
        (usable(period) && usable(duration)).then_some(Self { period, duration, length, mode, events })
    }

    fn fire(&self, passed: impl Fn(f32) -> bool, on_event: &mut impl FnMut(usize)) {
        for (index, event) in self.events.iter().enumerate() {
            if passed(event.frame * self.period) {
                on_event(index);
            }
        }
    }
}

/// Where a timeline stands, and the calls that move it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Playhead {
    pub time: f32,
    pub rate: f32,
    paused: bool,
    finished: bool,
    /// A mirror on its way back.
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

    pub fn is_playing(&self) -> bool {
        !self.paused && !self.finished
    }

    pub fn frame(&self, timing: &Timing) -> f32 {
        self.time / timing.period
    }

    pub fn set_frame(&mut self, timing: &Timing, frame: f32) {
        self.time = frame * timing.period;
    }

    /// False when only a call can move this playhead again.
    pub fn is_running(&self, timing: &Timing) -> bool {
        self.takes_steps(timing) && (self.rate != 0.0 || self.time < 0.0 || self.time >= timing.duration)
    }

    fn takes_steps(&self, timing: &Timing) -> bool {
        self.is_playing() && !(timing.mode == Mode::Single && self.time >= timing.duration)
    }

    /// Moves by more than a tick can, and fires no events.
    pub fn leap(&mut self, timing: &Timing, seconds: f64) {
        let lap = f64::from(timing.duration / self.rate.abs());
        let within_two_laps = if timing.mode == Mode::Single { seconds } else { seconds % (2.0 * lap) };
        // No step may turn a mirror twice.
        for _ in 0..4 {
            self.advance(timing, (within_two_laps / 4.0) as f32, |_| {});
        }
    }

    /// Moves by `delta` scene seconds, and passes the index of each event met to `on_event`.
    pub fn advance(&mut self, timing: &Timing, delta: f32, mut on_event: impl FnMut(usize)) {
        if !self.takes_steps(timing) {
            return;
        }
        let step = if self.returning { -(delta * self.rate) } else { delta * self.rate };
        let (old, new, duration) = (self.time, self.time + step, timing.duration);
        if step > 0.0 {
            timing.fire(|at| old <= at && at < new, &mut on_event);
        } else {
            timing.fire(|at| new < at && at <= old, &mut on_event);
        }
        self.time = new;

        match timing.mode {
            Mode::Single if new >= duration => {
                self.time = duration;
                self.finished = true;
            }
            Mode::Mirror if !self.returning && new >= duration => {
                self.time = duration - new % duration;
                self.returning = true;
            }
            Mode::Mirror if self.returning && new <= 0.0 => {
                self.time = -(new % duration);
                self.returning = false;
            }
            Mode::Loop if new < 0.0 => {
                let wrapped = (new + duration) % duration;
                self.time = wrapped;
                if wrapped >= 0.0 {
                    timing.fire(|at| wrapped < at && at <= duration, &mut on_event);
                }
            }
            Mode::Loop if new >= duration => {
                let wrapped = new % duration;
                self.time = wrapped;
                timing.fire(|at| 0.0 <= at && at < wrapped, &mut on_event);
            }
            _ => {}
        }
    }
}

/// The curves that drive one value.
#[derive(Debug)]
pub struct Timeline {
    pub channels: [Option<Curve>; 4],
    /// Stands in for absent channels.
    pub authored: [f32; 4],
}

pub struct Sample {
    pub value: [f32; 4],
    /// False in a hold, where neighbouring frames are equal.
    pub sloped: bool,
}

impl Timeline {
    pub fn is_constant(&self) -> bool {
        self.channels.iter().flatten().all(Curve::is_constant)
    }

    pub fn sample(&self, timing: &Timing, time: f32) -> Sample {
        let length = (timing.length as i32).max(1);
        let before = ((time / timing.period) as i32).clamp(0, length - 1) as u32;
        let mix = remainder(time, timing.period) / timing.period;
        let mut sample = Sample { value: self.authored, sloped: false };
        for (value, channel) in sample.value.iter_mut().zip(&self.channels) {
            if let Some(curve) = channel {
                let (from, to) = (curve.at(before), curve.at(before + 1));
                *value = to * mix + from * (1.0 - mix);
                sample.sloped |= from != to;
            }
        }
        sample
    }
}

/// `time % period` to the bit, without the loop that libm runs. Below that many periods every step is exact in an `f64`.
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

    fn one_second(mode: Mode) -> Timing {
        Timing::new(4.0, 4.0, mode, vec![Event { name: "half".into(), frame: 2.0 }]).unwrap()
    }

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
        assert_eq!(frames(Mode::Single), (vec![1., 2., 3., 4., 4., 4., 4., 4.], 1));
        assert_eq!(frames(Mode::Loop), (vec![1., 2., 3., 0., 1., 2., 3., 0.], 2));
        assert_eq!(frames(Mode::Mirror), (vec![1., 2., 3., 4., 3., 2., 1., 0.], 2));
    }

    #[test]
    fn play_restarts_only_a_finished_timeline() {
        let (timing, mut playhead) = (one_second(Mode::Single), Playhead::new(false));
        run(&mut playhead, &timing, 2);
        playhead.pause();
        playhead.play();
        assert_eq!(run(&mut playhead, &timing, 2).0, [3.0, 4.0]);
        assert!(!playhead.is_playing());
        playhead.play();
        assert_eq!(run(&mut playhead, &timing, 1).0, [1.0]);
    }

    #[test]
    fn a_day_of_f32_steps_drifts_as_the_original_does() {
        let (timing, mut playhead) = (one_second(Mode::Loop), Playhead::new(false));
        for _ in 0..24 * 3600 * 60 {
            playhead.advance(&timing, (1.0_f64 / 60.0) as f32, |_| {});
        }
        assert!((playhead.time - 0.979).abs() < 1e-3, "{}", playhead.time);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_quick_remainder_is_exact(fps in 0.01_f32..1000.0, frames in -2e7_f32..2e7, any: f32) {
            let period = 1.0 / fps;
            for time in [frames, frames % 1000.0].into_iter().flat_map(|frames| [frames * period, frames.round() * period]) {
                for time in [time.next_down(), time, time.next_up(), any] {
                    prop_assert_eq!(remainder(time, period).to_bits(), (time % period).to_bits());
                }
            }
        }

        #[test]
        fn a_forward_playhead_stays_inside_its_timeline(
            fps in 0.5_f32..120.0,
            length in 1_u16..600,
            mode in prop::sample::select(vec![Mode::Single, Mode::Loop, Mode::Mirror]),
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
