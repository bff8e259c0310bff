//! Makes a scene fit to be shown as one picture: past its intro, and with the right time of day.

use std::time::{Duration, Instant};

use walld_base::anim::Ramp;
use walld_scene::SceneKind;

use super::SceneInstance;
use crate::script::ScriptRunner;

pub const SETTLE_TICK_SECONDS: f64 = 1.0 / 30.0;
/// Scripts, shaders and particles do not say when their intro is over, so they get this long. It is no round number, at
/// which a loop would be back at its start.
const OPEN_INTRO_SECONDS: f64 = 20.7;
/// Every frame on the way to a video's is decoded, so it gets only enough for a fade from black.
const VIDEO_INTRO_SECONDS: f64 = 3.0;
/// A timeline that plays once and takes longer than this is no intro.
const MAX_INTRO_SECONDS: f64 = 60.0;
/// A scene that is slower than this to play ahead is shown as far as it has got.
const MAX_WORK: Duration = Duration::from_secs(10);

impl SceneInstance {
    /// Plays on without drawing, at normal speed, until the scene has settled. Returns whether that took any tick.
    ///
    /// The ticks all lie before `now`. Their events are dropped. A second call does nothing.
    pub fn settle(&mut self, now: f64) -> bool {
        if std::mem::replace(&mut self.has_settled, true) || !self.is_in_intro() {
            return false;
        }
        if self.state.elapsed > 0.0 {
            // A running tween began at a real time that the ticks below never reach. A stopped tick ends it.
            self.tick_in_place(now);
        }
        let (clock, time_scale) = (self.state.clock, self.time_scale);
        self.state.clock.set_paused(false);
        self.start_at(clock.time(), 1.0);
        self.set_time_scale(Ramp::ONE, now);
        self.scripts.iter_mut().for_each(ScriptRunner::forget_real_time);

        let began_at = Instant::now();
        let mut tick_time = now - MAX_INTRO_SECONDS;
        while self.is_in_intro() && began_at.elapsed() < MAX_WORK && !self.scene().cancel.is_cancelled() {
            tick_time = now.min(tick_time + SETTLE_TICK_SECONDS);
            self.tick(SETTLE_TICK_SECONDS, tick_time);
            self.events.clear();
        }

        let settled_time = self.state.clock.time();
        self.state.clock = clock;
        self.state.clock.set_time(settled_time);
        self.set_time_scale(time_scale, now);
        self.scripts.iter_mut().for_each(ScriptRunner::forget_real_time);
        self.update_draw_list_exactly();
        true
    }

    /// Runs one tick in which no scene time passes. Every script gets its `update`.
    pub fn tick_in_place(&mut self, now: f64) {
        let time_scale = self.time_scale;
        self.set_time_scale(Ramp::ZERO, now);
        self.tick(SETTLE_TICK_SECONDS, now);
        self.set_time_scale(time_scale, now);
    }

    /// Returns whether a script, a shader or an effect follows the time of day.
    pub fn tells_time(&self) -> bool {
        self.scene().uses_wall_clock() || self.scripts.as_ref().is_some_and(ScriptRunner::tells_time)
    }

    /// Brings all that tells the time up to date, while scene time stands still. The next tick shows it.
    pub fn refresh_wall_clock(&mut self) {
        self.state.refresh_wall_clock();
        if let Some(scripts) = &mut self.scripts {
            scripts.refresh_wall_clock(&mut self.state);
        }
    }

    fn is_in_intro(&self) -> bool {
        let state = &self.state;
        let has_open_intro = state.may_be_building_up() || self.scripts.as_ref().is_some_and(ScriptRunner::is_active);
        let open_seconds = match state.scene.textures.first().and_then(|texture| texture.video()) {
            Some(video) if state.scene.kind == SceneKind::Video => VIDEO_INTRO_SECONDS.min(video.duration() / 2.0),
            _ => OPEN_INTRO_SECONDS,
        };
        (has_open_intro && state.elapsed < open_seconds)
            || (state.has_unfinished_timeline() && state.elapsed < MAX_INTRO_SECONDS)
    }
}
