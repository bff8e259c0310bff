pub(super) mod animations;

use std::sync::Arc;

use glam::Vec2;
use serde::Serialize;
use walld_base::anim::{Easing, Ramp, Tween, TweenGroup};
use walld_format::Error;
use walld_format::wallpaper::Wallpaper;
use walld_scene::properties::PropertyValue;
use walld_scene::{DrawList, ImportOptions, NowPlaying, RuntimeImporter, Scene, SceneState, VideoProbe};

use super::draw_list_cache::Picture;
use crate::script::{PointerEvent, ScriptEnvironment, Scripts};

const PROPERTY_EASE_SECONDS: f64 = 0.3;
/// How far a forecast looks, in timelines and layers visited: a few milliseconds of work.
const FORECAST_WORK: u64 = 200_000;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TimelineEvent {
    /// `None` for a timeline on the scene's own settings.
    pub object: Option<i64>,
    pub name: String,
    pub frame: f32,
    pub animation: String,
}

/// One showing of a scene, which every output that shows it shares.
pub struct SceneInstance {
    pub(super) state: SceneState,
    pub(super) picture: Picture,
    scripts: Option<Scripts>,
    /// Scales the scene clock, down to a standstill at 0.
    pace: Ramp,
    /// The pace has got to 0, and stays there.
    is_at_standstill: bool,
    /// Whether numbers and colours ease to a new value.
    pub eases_properties: bool,
    /// The values that the properties have, or are easing to.
    property_goals: Vec<PropertyValue>,
    property_tweens: TweenGroup<usize, PropertyValue>,
    events: Vec<TimelineEvent>,
    /// Some value came to rest in the last tick, or none moved: the picture must be exact.
    is_settled: bool,
}

impl SceneInstance {
    /// Imports a wallpaper and starts its scripts. It needs no GPU.
    pub fn load(
        wallpaper: Wallpaper,
        options: &ImportOptions,
        video_probe: Option<VideoProbe>,
        surroundings: ScriptEnvironment,
    ) -> Result<Self, Error> {
        let (scene, editor) = walld_scene::import(wallpaper, options, video_probe)?;
        let properties = scene.properties.values(&options.settings).0;
        Ok(Self::new(scene, editor, properties, surroundings))
    }

    /// Runs the scene's scripts up to their first `update`.
    pub fn new(
        scene: Scene,
        editor: Option<RuntimeImporter>,
        properties: Vec<PropertyValue>,
        surroundings: ScriptEnvironment,
    ) -> Self {
        let mut scripts = None;
        let mut state = SceneState::prepared_by(scene.into(), properties.clone(), |state| {
            scripts = editor.map(|editor| Scripts::load(state, editor, surroundings));
        });
        Self {
            scripts,
            picture: Picture::new(&mut state),
            state,
            pace: Ramp::UP,
            is_at_standstill: false,
            eases_properties: true,
            property_goals: properties,
            property_tweens: TweenGroup::default(),
            events: Vec::new(),
            is_settled: true,
        }
    }

    pub fn state(&self) -> &SceneState {
        &self.state
    }

    pub fn state_mut(&mut self) -> &mut SceneState {
        &mut self.state
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.state.scene
    }

    pub fn draw_list(&self) -> &DrawList {
        &self.picture.shown
    }

    /// Takes over the clocks of the instance that this one replaces after an edit.
    pub fn continue_from(&mut self, old: &Self) {
        self.state.continue_from(&old.state);
        self.picture.follow(&mut self.state, true);
    }

    /// Presets the clock. A speed of 0 holds from the first tick on, without an ease.
    pub fn start_at(&mut self, time: f64, speed: f64) {
        self.state.set_time(time);
        self.state.clock.set_speed(speed);
        self.state.clock.settle();
    }

    /// Whether time alone can change the picture.
    pub fn is_animated(&mut self) -> bool {
        self.state.can_change() || self.scripts.as_ref().is_some_and(Scripts::is_active)
    }

    pub fn follows_media(&self) -> bool {
        self.scripts.as_ref().is_some_and(Scripts::follows_media) || self.state.scene.shows_covers()
    }

    pub fn tell_now_playing(&mut self, playing: &NowPlaying) {
        self.state.show_covers(&playing.covers);
        self.scripts.iter_mut().for_each(|scripts| scripts.tell_now_playing(playing));
    }

    pub fn uses_pointer(&self) -> bool {
        self.scripts.as_ref().is_some_and(Scripts::uses_pointer) || self.state.follows_pointer()
    }

    pub fn point(&mut self, event: PointerEvent) {
        self.scripts.iter_mut().for_each(|scripts| scripts.point(event));
        self.state.move_pointer(|pointer, frame| match event {
            PointerEvent::Moved { point, .. } => pointer.at = Some(point),
            PointerEvent::Pressed => (pointer.click, pointer.is_down) = (pointer.at.map(|at| (at, frame)), true),
            PointerEvent::Released | PointerEvent::Left => pointer.is_down = false,
        });
    }

    /// The size in pixels that scripts see.
    pub fn resize(&mut self, screen: Vec2) {
        self.scripts.iter_mut().for_each(|scripts| scripts.resize(screen));
    }

    pub fn properties(&self) -> &[PropertyValue] {
        &self.property_goals
    }

    /// Numbers and colours ease to their new values, and the rest change in the next tick.
    pub fn set_properties(&mut self, values: &[PropertyValue], now: f64) {
        for (index, (goal, value)) in self.property_goals.iter_mut().zip(values).enumerate() {
            if goal != value {
                goal.clone_from(value);
                let eases = self.eases_properties && self.state.scene.properties.list()[index].eases();
                let seconds = if eases { PROPERTY_EASE_SECONDS } else { 0.0 };
                let from = self.state.properties()[index].clone();
                if let Ok(tween) = Tween::new(from, value.clone(), seconds, Easing::InOutQuad, now) {
                    self.property_tweens.insert(index, tween);
                }
            }
        }
    }

    /// Whether scene time passes.
    pub fn is_running(&self) -> bool {
        !self.is_at_standstill && !self.state.clock.is_stopped()
    }

    pub(super) fn set_pace(&mut self, pace: Ramp, now: f64) {
        (self.pace, self.is_at_standstill) = (pace, pace.is_down_for_good(now));
    }

    /// Runs one tick of `wall` real seconds that ends at `now`.
    pub fn tick(&mut self, wall: f64, now: f64) {
        let revision = self.state.revision();
        let (mut completed, mut changed) = (false, Vec::new());
        self.property_tweens.tick(now, |&index, step| {
            completed |= step.completed;
            changed.push(index);
            self.state.set_property(index, step.value);
        });
        self.is_at_standstill = self.pace.is_down_for_good(now);
        let is_running = self.is_running();
        if let Some(scripts) = &mut self.scripts {
            scripts.begin_tick(&mut self.state, now, is_running, &changed);
        }
        let delta = self.state.tick(wall, self.pace.level(now));
        self.note_events();
        if let Some(scripts) = &mut self.scripts {
            completed |= scripts.end_tick(&mut self.state, delta);
        }
        self.is_settled = completed || !self.is_running() || is_settled(&self.state, revision);
    }

    /// Brings the picture up to the last tick. Returns whether it changed.
    pub fn update_draw_list(&mut self) -> bool {
        self.picture.follow(&mut self.state, self.is_settled)
    }

    /// As [`update_draw_list`](Self::update_picture), however small the change.
    pub fn update_draw_list_exactly(&mut self) -> bool {
        self.picture.follow(&mut self.state, true)
    }

    pub fn take_events(&mut self) -> Vec<TimelineEvent> {
        std::mem::take(&mut self.events)
    }

    /// What has gone wrong while playing.
    pub fn problems(&self) -> Vec<String> {
        let describe =
            |slot| format!("{} is not a finite number; its authored value is drawn", self.scene().site_name(slot));
        let overflow = || format!("particles over the limit of {} are not emitted", walld_base::limits::PARTICLES);
        let of_world = self.state.not_finite.map(describe).into_iter().chain(self.state.has_overflowed.then(overflow));
        self.scripts.iter().flat_map(Scripts::problems).cloned().chain(of_world).collect()
    }

    /// Which tick of `wall` seconds, counting from 1 after the one at `now`, is the next that cannot be slept through.
    /// `None` when there will be no such tick.
    ///
    /// It plays a copy of the world ahead, so the answer is exact whatever drives the picture.
    pub fn forecast(&self, wall: f64, now: f64) -> Option<u64> {
        let needs = self.scripts.as_ref().map(Scripts::needs).unwrap_or_default();
        if needs.every_tick || !self.property_tweens.is_empty() || self.state.clock.is_easing() {
            return Some(1);
        }
        if !self.is_running() {
            return self.picture.lags().then_some(1);
        }
        if self.state.listens() && !self.state.spectrum().is_at_rest() {
            return Some(1);
        }
        // On a ramp this is the longest step to come, so a timer is never late.
        let step = self.state.clock.step_for(wall) * if self.pace.rises() { 1.0 } else { self.pace.level(now) };
        let poll = needs.poll_at.map(|at| (at - now) / wall - 1e-4);
        let timers = needs.timer_at.into_iter().chain(self.state.next_sound_change());
        let timers = timers.map(|at| (at - self.state.elapsed) / step);
        let for_scripts = poll.into_iter().chain(timers).reduce(f64::min).map(|ticks| ticks.ceil().max(1.0) as u64);

        let (mut state, mut picture) = (self.state.clone(), self.picture.clone());
        let (mut ticks, mut work) = (0_u64, 0);
        loop {
            ticks += 1;
            let revision = state.revision();
            let then = now + ticks as f64 * wall;
            state.tick(wall, self.pace.level(then));
            work +=
                self.tick_cost() + if state.revision() == revision { 0 } else { 8 * state.scene.layers.len() as u64 };
            let exactly = is_settled(&state, revision);
            let has_events = !state.fired.is_empty() || !state.ended_videos.is_empty();
            if for_scripts == Some(ticks) || has_events || picture.follow(&mut state, exactly) {
                return Some(ticks);
            }
            let is_spent = work >= FORECAST_WORK;
            if (ticks.is_power_of_two() || is_spent) && !picture.lags() && !state.can_change() {
                return for_scripts;
            }
            if is_spent || self.pace.is_down_for_good(then) {
                return Some(ticks);
            }
        }
    }

    pub(super) fn tick_cost(&self) -> u64 {
        (4 + self.scene().tracks.len()
            + self.scene().textures.len()
            + self.scene().scripts.len()
            + self.state.particle_work()) as u64
    }

    fn note_events(&mut self) {
        let scene = &self.state.scene;
        self.events.extend(self.state.fired.iter().map(|fired| {
            let track = &scene.tracks[fired.track];
            let event = &track.timing.events[fired.event];
            TimelineEvent {
                object: scene.owner_of(track.slot).layer.map(|layer| scene.layers[layer].id),
                name: event.name.clone(),
                frame: event.frame,
                animation: scene.track_name(fired.track).into(),
            }
        }));
    }
}

impl Drop for SceneInstance {
    fn drop(&mut self) {
        self.scripts.iter_mut().for_each(|scripts| scripts.destroy(&mut self.state));
    }
}

fn is_settled(state: &SceneState, revision_before_tick: u64) -> bool {
    state.has_arrived() || state.revision() == revision_before_tick
}
