//! Decides when a scene ticks, and replays the ticks that it slept through.

use walld_base::anim::{MAX_STEP, Ramp};

use super::instance::{SceneInstance, TICK_ROUNDING_MARGIN};
use super::settings::PlaybackSettings;
use super::timebase::Timebase;

/// A tick that is late by less than this fraction of a period counts as on time, so that timer jitter never shows.
const JITTER_TOLERANCE: f64 = 0.25;
/// How much of a sleep is replayed tick by tick, in the units of `SceneInstance::tick_cost`. The rest is skipped.
const MAX_REPLAY_COST: u64 = 2_000_000;
/// After this many ticks in a row have changed the draw list, the next one is assumed to change it too.
/// Looking ahead would only double the work.
const CONTINUOUS_ANIMATION_TICKS: u32 = 3;

/// Ticks a scene at a fixed period, but wakes only for the ticks that change something.
pub struct Player {
    instance: SceneInstance,
    settings: PlaybackSettings,
    last_tick_time: f64,
    /// The tick to wake for, counting from 1 after the last one. It is `None` if no tick will change anything.
    wake_tick: Option<u64>,
    /// How many ticks in a row have changed the draw list.
    consecutive_changes: u32,
    is_still: bool,
}

impl Player {
    /// Creates a player that stays stopped until it is given its [`PlaybackSettings`].
    pub fn new(mut instance: SceneInstance, now: f64) -> Self {
        instance.set_time_scale(Ramp::ZERO, now);
        let settings = PlaybackSettings { time_scale: Ramp::ZERO, ..PlaybackSettings::default() };
        let is_still = !instance.is_animated();
        Self { instance, settings, last_tick_time: now, wake_tick: None, consecutive_changes: 0, is_still }
    }

    #[inline]
    pub fn instance(&self) -> &SceneInstance {
        &self.instance
    }

    /// Gives access for changes that need no tick afterwards. Other changes go through [`edit`](Self::edit).
    #[inline]
    pub fn instance_mut(&mut self) -> &mut SceneInstance {
        &mut self.instance
    }

    /// Returns when [`run`](Self::run) next has work to do.
    pub fn deadline(&self) -> Option<f64> {
        self.wake_tick.map(|ticks| self.last_tick_time + ticks as f64 * self.period())
    }

    #[inline]
    pub fn settings(&self) -> PlaybackSettings {
        self.settings
    }

    /// Returns whether the draw list would stay the same even if scene time passed.
    #[inline]
    pub fn is_still(&self) -> bool {
        self.is_still
    }

    pub fn timebase(&self) -> Timebase {
        let clock = &self.instance.state.clock;
        let rate = if self.instance.is_running() { clock.scene_delta(self.period()) / self.period() } else { 0.0 };
        Timebase {
            scene_time: clock.time(),
            real_time: self.last_tick_time,
            rate,
            time_scale: self.settings.time_scale,
        }
    }

    pub fn set_settings(&mut self, settings: PlaybackSettings, now: f64) {
        if settings == self.settings {
            return;
        }
        self.edit(now, |instance| {
            let was_running = instance.is_running();
            instance.set_time_scale(settings.time_scale, now);
            instance.state.clock.set_speed(settings.speed);
            instance.state.clock.set_paused(settings.paused);
            // Resuming is immediate, and nobody would see a scene ease once its time scale is 0.
            if !was_running || settings.time_scale.has_reached_zero(now) {
                instance.state.clock.finish_easing();
            }
        });
        self.settings = settings;
    }

    /// Sets how large the scene is shown, which decides how small a movement can be seen.
    pub fn set_pixels_per_unit(&mut self, pixels_per_unit: f32, now: f64) {
        if self.instance.draw_list_cache.pixels_per_unit != pixels_per_unit {
            self.edit(now, |instance| instance.draw_list_cache.pixels_per_unit = pixels_per_unit);
        }
    }

    /// See [`SceneInstance::settle`].
    pub fn settle(&mut self, now: f64) {
        self.catch_up(now);
        if self.instance.settle(now) {
            self.last_tick_time = now;
            self.wake_tick = Some(1);
        }
    }

    /// Catches up to `now`, makes a change, and schedules a tick to show it.
    pub fn edit<'a, T>(&'a mut self, now: f64, change: impl FnOnce(&'a mut SceneInstance) -> T) -> T {
        self.catch_up(now);
        self.wake_tick = Some(1);
        change(&mut self.instance)
    }

    /// Runs the ticks that the player has slept through, up to but not including the one that it wakes for.
    pub fn catch_up(&mut self, now: f64) {
        if !self.instance.is_running() && self.wake_tick.is_none() {
            self.last_tick_time = now;
            return;
        }
        let missed = self.ticks_until(now).min(self.wake_tick.map_or(u64::MAX, |ticks| ticks - 1));
        self.wake_tick = self.wake_tick.map(|ticks| ticks - missed);

        let replayed = missed.min(MAX_REPLAY_COST / self.instance.tick_cost());
        if replayed < missed {
            let skipped_seconds = (missed - replayed) as f64 * self.period();
            let scene_seconds = self.timebase().scene_seconds_until(self.last_tick_time + skipped_seconds);
            self.instance.state.skip(scene_seconds);
            self.last_tick_time += skipped_seconds;
        }
        for _ in 0..replayed {
            self.last_tick_time += self.period();
            self.instance.tick(self.period(), self.last_tick_time);
        }
    }

    /// Ticks if the deadline has come. Returns whether the draw list changed.
    pub fn run(&mut self, now: f64) -> bool {
        if self.wake_tick.is_none_or(|ticks| self.ticks_until(now) < ticks) {
            return false;
        }
        let has_slept = self.wake_tick > Some(self.ticks_per_frame());
        self.catch_up(now);
        let elapsed = now - self.last_tick_time;
        let real_delta = if elapsed < self.period() * (1.0 + JITTER_TOLERANCE) { self.period() } else { elapsed };
        self.last_tick_time += real_delta;
        self.instance.tick(real_delta, self.last_tick_time);

        let has_changed = self.instance.update_draw_list();
        // The ticks of a scene that stands still come from outside, however many of them change it.
        self.consecutive_changes = match (has_changed && self.instance.is_running(), has_slept) {
            (false, _) => 0,
            (true, true) => 1,
            (true, false) => self.consecutive_changes.saturating_add(1),
        };
        self.schedule_next_tick();
        has_changed
    }

    fn schedule_next_tick(&mut self) {
        let next_change = if self.consecutive_changes >= CONTINUOUS_ANIMATION_TICKS {
            Some(1)
        } else {
            self.instance.ticks_until_change(self.period(), self.last_tick_time)
        };
        self.wake_tick = next_change.map(|ticks| ticks.max(self.ticks_per_frame()));
        // An ease comes from a command, and does not make a still scene a moving one.
        let is_easing = self.instance.state.clock.is_easing() || self.instance.is_easing_properties();
        if self.instance.is_running() && !is_easing {
            self.is_still = self.wake_tick.is_none();
        }
    }

    /// The ticks between two drawn frames need no wake-up, since they are replayed.
    fn ticks_per_frame(&self) -> u64 {
        ((self.settings.fps / self.settings.drawn_fps + TICK_ROUNDING_MARGIN) as u64).max(1)
    }

    /// Returns the real seconds between two ticks.
    fn period(&self) -> f64 {
        self.settings.fps.recip().min(MAX_STEP)
    }

    /// Returns how many whole periods lie between the last tick and `now`.
    fn ticks_until(&self, now: f64) -> u64 {
        ((now - self.last_tick_time) / self.period() + TICK_ROUNDING_MARGIN) as u64
    }
}
