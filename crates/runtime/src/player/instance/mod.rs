//! A running scene: its state, its scripts and its draw list, advanced one tick at a time.

mod animations;
mod input;
mod lookahead;
mod properties;
mod still;

use std::sync::Arc;

pub use animations::{AnimationCommand, AnimationInfo, TimelineEvent};
pub(super) use lookahead::TICK_ROUNDING_MARGIN;
use properties::PropertyTransitions;
pub use still::SETTLE_TICK_SECONDS;
use walld_base::anim::Ramp;
use walld_format::Error;
use walld_format::wallpaper::Wallpaper;
use walld_scene::properties::PropertyValue;
use walld_scene::{DrawList, ImportOptions, RuntimeImporter, Scene, SceneKind, SceneState, VideoProbe};

use super::draw_list_cache::{DrawListCache, Threshold};
use crate::script::{ScriptEnvironment, ScriptRunner};

/// One running copy of a scene. All the outputs that show the scene share it.
pub struct SceneInstance {
    /// Whether numbers and colours ease to a new value.
    pub eases_properties: bool,
    pub(super) state: SceneState,
    pub(super) draw_list_cache: DrawListCache,
    scripts: Option<ScriptRunner>,
    /// Multiplies scene time. At 0 the scene stops.
    time_scale: Ramp,
    /// Whether the time scale has reached 0 and stays there.
    is_frozen: bool,
    /// Whether the scene is known to be past its intro.
    has_settled: bool,
    properties: PropertyTransitions,
    /// The timeline events that have fired since `take_events` was last called.
    events: Vec<TimelineEvent>,
    /// The threshold for the draw list of the last tick.
    threshold: Threshold,
}

impl SceneInstance {
    /// Imports a wallpaper and starts its scripts. This needs no GPU.
    pub fn load(
        wallpaper: Wallpaper,
        options: &ImportOptions,
        video_probe: Option<VideoProbe>,
        environment: ScriptEnvironment,
    ) -> Result<Self, Error> {
        let (scene, importer) =
            walld_scene::import(wallpaper, options, video_probe, environment.screen_size, environment.cancel.clone())?;
        let (properties, _) = scene.properties.values(&options.settings);
        Ok(Self::new(scene, importer, properties, environment))
    }

    /// Runs the scene's scripts up to their first `update`. Only a scene with scripts has an `importer`.
    pub fn new(
        scene: Scene,
        importer: Option<RuntimeImporter>,
        properties: Vec<PropertyValue>,
        environment: ScriptEnvironment,
    ) -> Self {
        let mut scripts = None;
        let mut state = SceneState::with_setup(scene.into(), properties.clone(), |state| {
            state.wall_clock = environment.wall_clock;
            scripts = importer.map(|importer| ScriptRunner::load(state, importer, environment));
        });
        Self {
            eases_properties: true,
            draw_list_cache: DrawListCache::new(&mut state),
            state,
            scripts,
            time_scale: Ramp::ONE,
            is_frozen: false,
            has_settled: false,
            properties: PropertyTransitions::new(properties),
            events: Vec::new(),
            threshold: Threshold::Exact,
        }
    }

    #[inline]
    pub fn state(&self) -> &SceneState {
        &self.state
    }

    #[inline]
    pub fn state_mut(&mut self) -> &mut SceneState {
        &mut self.state
    }

    #[inline]
    pub fn scene(&self) -> &Arc<Scene> {
        &self.state.scene
    }

    #[inline]
    pub fn draw_list(&self) -> &DrawList {
        self.draw_list_cache.current()
    }

    /// Takes over the clocks of the instance that this one replaces after the scene's files were edited.
    pub fn continue_from(&mut self, old: &SceneState) {
        self.state.continue_from(old);
        // Scripts and particles start again, while clocks and timelines go on.
        let starts_again = self.scripts.is_some() || !self.scene().particle_definitions.is_empty();
        self.has_settled = !starts_again && !self.state.has_unfinished_timeline();
        self.update_draw_list_exactly();
    }

    /// Presets the clock. The speed applies from the first tick on, without easing, even if it is 0.
    pub fn start_at(&mut self, scene_time: f64, speed: f64) {
        self.state.set_time(scene_time);
        self.state.clock.set_speed(speed);
        self.state.clock.finish_easing();
    }

    /// Returns whether time alone can change the draw list.
    pub fn is_animated(&mut self) -> bool {
        self.scene().kind == SceneKind::Page
            || self.state.can_change()
            || self.scripts.as_ref().is_some_and(ScriptRunner::is_active)
    }

    /// Returns whether scene time passes.
    pub fn is_running(&self) -> bool {
        !self.is_frozen && !self.state.clock.is_stopped()
    }

    pub(super) fn set_time_scale(&mut self, time_scale: Ramp, now: f64) {
        self.time_scale = time_scale;
        self.is_frozen = time_scale.has_reached_zero(now);
    }

    /// Returns the values that the user properties have, or are easing to.
    pub fn properties(&self) -> &[PropertyValue] {
        self.properties.targets()
    }

    /// Sets the user properties. Numbers and colours ease to their new values, and the rest change in the next tick.
    pub fn set_properties(&mut self, values: &[PropertyValue], now: f64) {
        self.properties.set_targets(&self.state, values, self.eases_properties, now);
    }

    /// Runs one tick that lasts `real_delta` seconds and ends at `now`.
    pub fn tick(&mut self, real_delta: f64, now: f64) {
        let revision = self.state.revision();
        let property_step = self.properties.advance(&mut self.state, now);
        let mut tween_completed = property_step.tween_completed;

        self.is_frozen = self.time_scale.has_reached_zero(now);
        let is_running = self.is_running();
        if let Some(scripts) = &mut self.scripts {
            scripts.begin_tick(&mut self.state, now, is_running, &property_step.changed);
        }
        let scene_delta = self.state.tick(real_delta, self.time_scale.value_at(now));
        self.record_timeline_events();
        if let Some(scripts) = &mut self.scripts {
            tween_completed |= scripts.end_tick(&mut self.state, scene_delta);
        }

        self.threshold = if tween_completed || !self.is_running() {
            Threshold::Exact
        } else {
            threshold_after_tick(&self.state, revision)
        };
    }

    /// Brings the draw list up to the last tick, unless the change is too small to see. Returns whether it changed.
    pub fn update_draw_list(&mut self) -> bool {
        self.draw_list_cache.update(&mut self.state, self.threshold)
    }

    /// Brings the draw list up to the last tick, however small the change. Returns whether it changed.
    pub fn update_draw_list_exactly(&mut self) -> bool {
        self.draw_list_cache.update(&mut self.state, Threshold::Exact)
    }

    /// Returns whether a user property is easing to a new value.
    pub(super) fn is_easing_properties(&self) -> bool {
        self.properties.is_active()
    }

    /// Returns what the scripts have printed since the last call.
    pub fn take_printed(&mut self) -> Vec<String> {
        self.scripts.as_mut().map(ScriptRunner::take_printed).unwrap_or_default()
    }

    /// Lists what is broken in the scene's own files so far: those that are missing, and shaders and scripts that fail.
    pub fn failures(&self) -> Vec<String> {
        [&self.scene().failures[..], self.scripts.as_ref().map_or(&[][..], ScriptRunner::problems)].concat()
    }

    /// Describes everything that has gone wrong while playing.
    pub fn problems(&self) -> Vec<String> {
        let mut problems = self.scripts.as_ref().map_or_else(Vec::new, |scripts| scripts.problems().to_vec());
        if let Some(slot) = self.state.first_non_finite_slot {
            let name = self.scene().slot_path(slot);
            problems.push(format!("{name} is not a finite number; its authored value is drawn"));
        }
        if let Some(limit) = self.state.reached_particle_limit {
            problems.push(format!("particles over the limit of {limit} are not emitted"));
        }
        problems
    }
}

impl Drop for SceneInstance {
    fn drop(&mut self) {
        if let Some(scripts) = &mut self.scripts {
            scripts.destroy(&mut self.state);
        }
    }
}

/// The draw list must be exact after a tick in which some value came to rest, or in which none moved.
fn threshold_after_tick(state: &SceneState, revision_before_tick: u64) -> Threshold {
    if state.timeline_came_to_rest() || state.revision() == revision_before_tick {
        Threshold::Exact
    } else {
        Threshold::Visible
    }
}
