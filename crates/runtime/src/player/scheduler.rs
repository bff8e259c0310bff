use walld_base::anim::{MAX_STEP, Ramp, WRAP_SECONDS};

use super::SceneInstance;

/// A tick that comes less than this share of a period late counts as on time, so timer jitter never shows.
const JITTER: f64 = 0.25;
/// How much of a sleep is replayed tick by tick, in timelines visited. The rest is leapt over.
const REPLAY_WORK: u64 = 2_000_000;

/// How a scene is to run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PlaybackSettings {
    pub fps: f64,
    pub speed: f64,
    /// Eases to a stop.
    pub paused: bool,
    /// Multiplies scene time. At 0 the scene stands still at once, with no ease.
    pub pace: Ramp,
}

impl Default for PlaybackSettings {
    fn default() -> Self {
        Self { fps: 30.0, speed: 1.0, paused: false, pace: Ramp::UP }
    }
}

/// Tells the scene time at any moment, even in the middle of a sleep.
#[derive(Debug, Clone, Copy)]
pub struct Timebase {
    time: f64,
    since: f64,
    /// Scene seconds to a second, at full pace.
    rate: f64,
    pace: Ramp,
}

impl Timebase {
    pub fn standing_at(time: f64) -> Self {
        Self { time, since: 0.0, rate: 0.0, pace: Ramp::DOWN }
    }

    pub fn at(&self, now: f64) -> f64 {
        (self.time + self.passed_by(now)) % WRAP_SECONDS
    }

    fn passed_by(&self, now: f64) -> f64 {
        self.pace.area(self.since, now.max(self.since)) * self.rate
    }
}

/// Ticks an instance on a steady grid, and wakes only for the ticks that matter.
pub struct Player {
    instance: SceneInstance,
    drive: PlaybackSettings,
    last_tick: f64,
    /// Which tick after the last is the next to matter. `None` when none will.
    planned: Option<u64>,
    /// How many ticks in a row changed the picture.
    streak: u32,
    still: bool,
}

impl Player {
    /// It stands still until it is given a [`PlaybackSettings`].
    pub fn new(mut instance: SceneInstance, now: f64) -> Self {
        instance.set_pace(Ramp::DOWN, now);
        let (drive, still) =
            (PlaybackSettings { pace: Ramp::DOWN, ..PlaybackSettings::default() }, !instance.is_animated());
        Self { instance, drive, last_tick: now, planned: None, streak: 0, still }
    }

    pub fn instance(&self) -> &SceneInstance {
        &self.instance
    }

    /// For changes that need no tick to follow them.
    pub fn instance_mut(&mut self) -> &mut SceneInstance {
        &mut self.instance
    }

    /// When [`run`](Self::run) next has work to do.
    pub fn deadline(&self) -> Option<f64> {
        self.planned.map(|ticks| self.last_tick + ticks as f64 * self.period())
    }

    pub fn drive(&self) -> PlaybackSettings {
        self.drive
    }

    /// Whether the picture would stay as it is even with time passing.
    pub fn is_still(&self) -> bool {
        self.still
    }

    pub fn timebase(&self) -> Timebase {
        let clock = &self.instance.state.clock;
        let rate = if self.instance.is_running() { clock.step_for(self.period()) / self.period() } else { 0.0 };
        Timebase { time: clock.time(), since: self.last_tick, rate, pace: self.drive.pace }
    }

    pub fn set_drive(&mut self, drive: PlaybackSettings, now: f64) {
        if drive == self.drive {
            return;
        }
        self.edit(now, |instance| {
            let was_running = instance.is_running();
            instance.set_pace(drive.pace, now);
            instance.state.clock.set_speed(drive.speed);
            instance.state.clock.set_paused(drive.paused);
            // A resume is immediate, and a scene that stands still has nobody to show an ease to.
            if !was_running || drive.pace.is_down_for_good(now) {
                instance.state.clock.settle();
            }
        });
        self.drive = drive;
    }

    /// How large the scene is shown, which decides how small a move can be seen.
    pub fn set_pixels_per_unit(&mut self, pixels_per_unit: f32, now: f64) {
        if self.instance.picture.pixels_per_unit != pixels_per_unit {
            self.edit(now, |instance| instance.picture.pixels_per_unit = pixels_per_unit);
        }
    }

    /// Catches up to `now`, makes a change, and plans a tick to show it.
    pub fn edit<'a, T>(&'a mut self, now: f64, change: impl FnOnce(&'a mut SceneInstance) -> T) -> T {
        self.catch_up(now);
        self.planned = Some(1);
        change(&mut self.instance)
    }

    /// Runs the ticks that a sleep has skipped so far.
    pub fn catch_up(&mut self, now: f64) {
        if !self.instance.is_running() && self.planned.is_none() {
            self.last_tick = now;
            return;
        }
        let skipped = self.ticks_until(now).min(self.planned.map_or(u64::MAX, |ticks| ticks - 1));
        self.planned = self.planned.map(|ticks| ticks - skipped);
        let replayed = skipped.min(REPLAY_WORK / self.instance.tick_cost());
        if replayed < skipped {
            let seconds = (skipped - replayed) as f64 * self.period();
            self.instance.state.leap(self.timebase().passed_by(self.last_tick + seconds));
            self.last_tick += seconds;
        }
        for _ in 0..replayed {
            self.last_tick += self.period();
            self.instance.tick(self.period(), self.last_tick);
        }
    }

    /// Ticks, if the deadline has come. Returns whether the picture changed.
    pub fn run(&mut self, now: f64) -> bool {
        if self.planned.is_none_or(|ticks| self.ticks_until(now) < ticks) {
            return false;
        }
        let slept = self.planned != Some(1);
        self.catch_up(now);
        let elapsed = now - self.last_tick;
        let wall = if elapsed < self.period() * (1.0 + JITTER) { self.period() } else { elapsed };
        self.last_tick += wall;
        self.instance.tick(wall, self.last_tick);

        let changed = self.instance.update_draw_list();
        self.streak = if changed { if slept { 1 } else { self.streak.saturating_add(1) } } else { 0 };
        // While every tick changes the picture, a forecast would only double the work.
        self.planned = if self.streak > 2 { Some(1) } else { self.instance.forecast(self.period(), self.last_tick) };
        if self.instance.is_running() && !self.instance.state.clock.is_easing() {
            self.still = self.planned.is_none();
        }
        changed
    }

    fn period(&self) -> f64 {
        self.drive.fps.recip().min(MAX_STEP)
    }

    fn ticks_until(&self, now: f64) -> u64 {
        // The margin keeps a wake-up at the very deadline from rounding down.
        ((now - self.last_tick) / self.period() + 1e-4) as u64
    }
}
