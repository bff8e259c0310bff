//! Predicts the next tick that a scene cannot sleep through.

use super::{SceneInstance, threshold_after_tick};
use crate::script::{ScriptRunner, WakeRequirements};

/// A fraction of a tick that keeps a time exactly on a tick from being rounded to the one beside it.
pub const TICK_ROUNDING_MARGIN: f64 = 1e-4;

/// How far ahead a copy of the scene is played, in the units of `tick_cost`. This is a few milliseconds of work.
const MAX_LOOKAHEAD_COST: u64 = 200_000;
/// The cost of a tick in an empty scene.
const BASE_TICK_COST: usize = 4;
/// The cost of one layer when the draw list is built.
const LAYER_COST: u64 = 8;

impl SceneInstance {
    /// Returns the next tick that cannot be slept through, or `None` if there will never be one.
    ///
    /// Ticks last `period` real seconds, and count from 1 after the one that ended at `now`.
    pub(crate) fn ticks_until_change(&self, period: f64, now: f64) -> Option<u64> {
        let requirements = self.scripts.as_ref().map(ScriptRunner::wake_requirements).unwrap_or_default();
        if requirements.every_tick || self.properties.is_active() || self.state.clock.is_easing() {
            return Some(1);
        }
        if !self.is_running() {
            return self.draw_list_cache.is_stale().then_some(1);
        }
        if self.state.uses_spectrum() && !self.state.spectrum().is_idle() {
            return Some(1);
        }
        self.play_ahead(period, now, self.ticks_until_timer(requirements, period, now))
    }

    /// Estimates the work of one tick. The unit is about one timeline's update.
    pub(crate) fn tick_cost(&self) -> u64 {
        let scene = self.scene();
        (BASE_TICK_COST
            + scene.tracks.len()
            + scene.textures.len()
            + scene.scripts.len()
            + self.state.particle_cost()
            + self.state.rig_cost()) as u64
    }

    /// Returns the first tick in which a script or a sound is due.
    fn ticks_until_timer(&self, requirements: WakeRequirements, period: f64, now: f64) -> Option<u64> {
        // While the time scale changes, this is the longest step to come, so that a timer is never late.
        let max_time_scale = if self.time_scale.is_rising() { 1.0 } else { self.time_scale.value_at(now) };
        let scene_delta = self.state.clock.scene_delta(period) * max_time_scale;

        let from_real_time = |time: f64| (time - now) / period - TICK_ROUNDING_MARGIN;
        let from_scene_time = |elapsed: f64| (elapsed - self.state.elapsed) / scene_delta;
        let candidates = [
            requirements.next_poll.map(from_real_time),
            requirements.next_timer.map(from_scene_time),
            self.state.next_sound_change().map(from_scene_time),
        ];
        let ticks = candidates.into_iter().flatten().reduce(f64::min)?;
        Some(ticks.ceil().max(1.0) as u64)
    }

    /// Plays a copy of the scene state until the draw list changes, an event fires or `timer_tick` comes.
    ///
    /// The answer is exact for any mix of animations, which a formula for each kind would not be.
    fn play_ahead(&self, period: f64, now: f64, timer_tick: Option<u64>) -> Option<u64> {
        let mut state = self.state.clone();
        let mut cache = self.draw_list_cache.clone();
        let mut ticks = 0_u64;
        let mut cost = 0;
        loop {
            ticks += 1;
            let revision = state.revision();
            let tick_time = now + ticks as f64 * period;
            state.tick(period, self.time_scale.value_at(tick_time));
            cost += self.tick_cost();
            if state.revision() != revision {
                cost += LAYER_COST * state.scene.layers.len() as u64;
            }

            let threshold = threshold_after_tick(&state, revision);
            let has_events = !(state.fired_events.is_empty()
                && state.fired_clip_events.is_empty()
                && state.ended_videos.is_empty()
                && state.ended_animation_layers.is_empty());
            if timer_tick == Some(ticks) || has_events || cache.update(&mut state, threshold) {
                return Some(ticks);
            }
            // Proving that nothing can change is slow, so it is tried at growing intervals.
            let is_over_budget = cost >= MAX_LOOKAHEAD_COST;
            if (ticks.is_power_of_two() || is_over_budget) && !cache.is_stale() && !state.can_change() {
                return timer_tick;
            }
            if is_over_budget || self.time_scale.has_reached_zero(tick_time) {
                return Some(ticks);
            }
        }
    }
}
