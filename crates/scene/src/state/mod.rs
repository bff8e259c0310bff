//! The values and clocks of one playback of a scene.
//!
//! Each submodule holds one part of the state, with its own step and its own answer to whether it can still change.
//! [`SceneState`] owns the parts and runs them in order. A part reports whether its step may have changed the draw
//! list. It borrows whatever it needs to read, and never changes another part.

mod access;
mod camera;
mod camera_paths;
mod camera_view;
mod edit;
mod feedback;
mod layers;
mod media_inputs;
mod particle_memory;
mod particle_systems;
mod pointer;
mod rigs;
mod sounds;
mod texture_clocks;
mod timelines;

use std::sync::Arc;

use camera::Camera;
use camera_paths::CameraPaths;
pub(crate) use camera_view::CameraView;
use camera_view::Viewpoint;
use feedback::FeedbackCountdown;
use glam::{Affine3A, Vec2};
use layers::Layers;
use media_inputs::MediaInputs;
use particle_systems::{ParticleInputs, ParticleSystems};
use pointer::PointerHistory;
pub use rigs::FiredClipEvent;
use rigs::Rigs;
pub use sounds::SoundInstance;
use sounds::Sounds;
use texture_clocks::TextureClocks;
pub use timelines::FiredEvent;
use timelines::Timelines;
use walld_base::anim::SceneClock;

use crate::draw_list::Pointer;
use crate::model::AnimationLayerId;
use crate::properties::PropertyValue;
use crate::scene::{CameraLayer, Scene, SceneSetting, SceneValues, SlotId, SlotKind, SlotValue, Slots};
use crate::transform::{looking_at, unit_axes};
use crate::wall_clock::WallClock;

/// What a script can ask of a sound or a particle layer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PlaybackCommand {
    Play,
    Pause,
    Stop,
}

#[derive(Debug, Clone, Default)]
pub struct SceneState {
    pub scene: Arc<Scene>,
    pub clock: SceneClock,
    pub wall_clock: WallClock,
    /// The scene seconds since the start. Unlike the clock's time, this never wraps.
    pub elapsed: f64,
    /// The timeline events of the last tick, in the order that they fired.
    pub fired_events: Vec<FiredEvent>,
    /// The same for the events of clips.
    pub fired_clip_events: Vec<FiredClipEvent>,
    /// The animation layers that passed their end in the last tick, if a script waits for that.
    pub ended_animation_layers: Vec<AnimationLayerId>,
    /// The textures whose videos passed their end in the last tick.
    pub ended_videos: Vec<usize>,
    /// Whether a script has asked for the spectrum.
    pub scripts_use_spectrum: bool,
    /// The first slot that was given a value that is not finite.
    pub first_non_finite_slot: Option<SlotId>,
    /// The limit on the number of particles, as it was when the scene first reached it.
    pub reached_particle_limit: Option<usize>,

    /// Increases whenever the draw list may have changed.
    revision: u64,
    /// The number of ticks in which scene time has passed.
    pub(crate) frame_count: u32,
    /// The length of the last such tick, in scene seconds.
    pub(crate) frame_time: f32,
    /// How often the time of day has been brought up to date while scene time stood still.
    pub(crate) wall_clock_refreshes: u32,
    /// The values of the user properties, in the order of the scene's list.
    properties: Vec<PropertyValue>,
    slots: Slots,

    pub(crate) timelines: Timelines,
    pub(crate) texture_clocks: TextureClocks,
    pub(crate) sounds: Sounds,
    pub(crate) media: MediaInputs,
    pub(crate) pointer: Pointer,
    pub(crate) pointer_history: PointerHistory,
    pub(crate) camera: Camera,
    pub(crate) camera_paths: CameraPaths,
    pub(crate) rigs: Rigs,
    pub(crate) layers: Layers,
    pub(crate) particles: ParticleSystems,
    pub(crate) feedback: FeedbackCountdown,
}

impl SceneState {
    pub fn new(scene: Arc<Scene>, properties: Vec<PropertyValue>) -> Self {
        Self::with_setup(scene, properties, |_| {})
    }

    /// Like [`new`](Self::new), but calls `setup` once the authored values and the user properties are in their slots,
    /// before any timeline or particle system has run.
    pub fn with_setup(scene: Arc<Scene>, properties: Vec<PropertyValue>, setup: impl FnOnce(&mut Self)) -> Self {
        let mut state = Self { scene, properties, sounds: Sounds::new(), ..Self::default() };
        state.layers.invalidate_visibility();
        state.grow_to_scene();
        state.apply_property_bindings(|_, _| true);
        for layer in 0..state.scene.layers.len() {
            state.rigs.start_layer(layer, SceneValues::new(&state.scene, &state.slots));
        }
        for sound in &state.scene.sounds {
            state.sounds.autoplay(sound, &state.slots);
        }
        setup(&mut state);
        state.apply_timelines();
        state.pointer_history = PointerHistory::new(state.cursor());
        state.update_layers();
        let (particles, inputs) = state.particles_and_inputs();
        particles.warm_up(&inputs);
        state
    }

    /// Takes over the clocks of the state that this one replaces, as far as they still apply.
    pub fn continue_from(&mut self, old: &Self) {
        self.clock = old.clock;
        self.frame_count = old.frame_count;
        self.pointer = old.pointer;
        self.camera = old.camera;
        self.revision += 1;
        // Scripts start again from the beginning, and expect the timelines to do so too.
        if self.scene.scripts.is_empty() {
            self.timelines.continue_from(&self.scene, &old.timelines, &old.scene);
            self.rigs.continue_from(&self.scene, &old.rigs, &old.scene);
            self.pose_rigs(0.0);
            self.apply_timelines();
        }
    }

    /// Runs one tick of `wall_seconds` real seconds, and returns its length in scene seconds.
    ///
    /// The parts run in this order: the scene clock, the playheads, the texture clocks, the sounds, the spectrum, the
    /// poses, the timelines' values, the camera, the particles and the feedback countdown. The caller runs scripts
    /// afterwards.
    pub fn tick(&mut self, wall_seconds: f64, time_scale: f64) -> f64 {
        self.fired_events.clear();
        self.ended_videos.clear();
        self.fired_clip_events.clear();
        self.ended_animation_layers.clear();
        self.wall_clock.advance(wall_seconds);
        let delta = self.clock.tick(wall_seconds, time_scale);
        if delta > 0.0 {
            self.advance_clocks(wall_seconds, delta);
        }
        self.pose_rigs(delta as f32);
        self.apply_timelines();
        if delta > 0.0 {
            self.simulate(delta as f32);
        }
        delta
    }

    /// Passes many scene seconds in one step, without firing the events in them.
    pub fn skip(&mut self, seconds: f64) {
        self.clock.skip(seconds);
        self.wall_clock.advance(seconds);
        self.elapsed += seconds;
        self.timelines.skip(&self.scene.tracks, seconds);
        self.rigs.skip(&self.layers, seconds);
        self.camera_paths.advance(&self.scene, &self.layers, seconds);
    }

    /// Makes the shaders and effects that read the time of day draw again, though no scene time has passed.
    pub fn refresh_wall_clock(&mut self) {
        self.wall_clock_refreshes = self.wall_clock_refreshes.wrapping_add(1);
        self.mark_changed_if(self.scene.uses_wall_clock());
    }

    /// Runs the part of a tick that comes before the timelines write their values.
    fn advance_clocks(&mut self, wall_seconds: f64, delta: f64) {
        self.elapsed += delta;
        self.frame_count = self.frame_count.wrapping_add(1);
        self.update_visibility();

        let mut changed = self.scene.uses_time();
        self.timelines.advance(&self.scene.tracks, delta as f32, &mut self.fired_events);
        changed |= self.texture_clocks.step(&self.scene, delta, &mut self.ended_videos);
        changed |= self.camera_paths.advance(&self.scene, &self.layers, delta);
        self.sounds.step(&self.scene.sounds, self.elapsed, delta);
        if self.uses_spectrum() {
            changed |= self.media.step(wall_seconds as f32, delta as f32);
        }
        self.mark_changed_if(changed);
    }

    fn pose_rigs(&mut self, delta: f32) {
        let values = SceneValues::new(&self.scene, &self.slots);
        if self.rigs.have_physics() {
            self.layers.update_transforms(values, self.camera, &self.rigs);
        }
        let changed =
            self.rigs.step(values, &self.layers, delta, &mut self.fired_clip_events, &mut self.ended_animation_layers);
        self.mark_changed_if(changed);
    }

    fn apply_timelines(&mut self) {
        let mut changed = self.timelines.apply(&self.scene.tracks, &mut self.slots, &mut self.first_non_finite_slot);
        changed |= self.camera_paths.apply(&self.scene, &mut self.slots);
        self.mark_changed_if(changed);
    }

    /// Runs the part of a tick that depends on the values that the timelines have just written.
    fn simulate(&mut self, delta: f32) {
        self.frame_time = delta;
        let cursor = self.cursor();
        let mut changed = self.pointer_history.step(cursor) && self.scene.dependencies.uses_pointer;

        let view = CameraView::new(SceneValues::new(&self.scene, &self.slots), self.clock.time(), self.viewpoint());
        changed |= self.camera.step(view, cursor, delta);

        if !self.scene.particle_definitions.is_empty() {
            self.update_layers();
            let (particles, inputs) = self.particles_and_inputs();
            particles.step(&inputs, delta);
            self.reached_particle_limit = self.reached_particle_limit.or(self.particles.reached_limit());
            changed |= self.particles.count() > 0;
        }
        self.mark_changed_if(changed);

        if self.scene.dependencies.has_feedback {
            self.feedback.step(&mut self.revision);
        }
    }

    fn particles_and_inputs(&mut self) -> (&mut ParticleSystems, ParticleInputs<'_>) {
        let cursor = self.unproject(self.cursor());
        let inputs = ParticleInputs {
            values: SceneValues::new(&self.scene, &self.slots),
            layers: &self.layers,
            rigs: &self.rigs,
            spectrum: self.media.spectrum(),
            time: self.clock.time(),
            wall_clock: self.wall_clock,
            cursor,
        };
        (&mut self.particles, inputs)
    }

    /// Brings the visibility, the transform and the text image of every layer up to date.
    pub fn update_layers(&mut self) {
        self.update_visibility();
        self.layers.update_transforms(SceneValues::new(&self.scene, &self.slots), self.camera, &self.rigs);
        if self.scene.fonts.is_some() {
            for &layer in &self.scene.parents_first {
                if self.layers[layer].is_drawn() {
                    self.layers.update_text(layer, &self.scene, &mut self.slots);
                }
            }
        }
    }

    /// Works out which layers are drawn, and tells the parts that run only for those layers.
    fn update_visibility(&mut self) {
        let Some(usage) = self.layers.update_visibility(SceneValues::new(&self.scene, &self.slots)) else { return };
        self.particles.clear_hidden(&self.layers);
        self.texture_clocks.set_textures_in_use(&self.scene, &usage.textures);
        self.media.is_spectrum_drawn = usage.spectrum;
    }

    #[inline]
    fn mark_changed_if(&mut self, changed: bool) {
        self.revision += u64::from(changed);
    }

    /// Returns a number that increases whenever the draw list may have changed.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    #[inline]
    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    #[inline]
    pub fn set_slot(&mut self, slot: SlotId, value: SlotValue) {
        let is_finite = match &value {
            SlotValue::Numbers(numbers) => numbers.iter().all(|number| number.is_finite()),
            SlotValue::Text(_) => true,
        };
        if !self.slots.set(slot, value) {
            return;
        }
        self.revision += 1;
        self.timelines.invalidate();
        // The visibility of layers and of effects is kept in boolean slots.
        if self.scene.slot_infos[slot].kind == SlotKind::Bool {
            self.layers.invalidate_visibility();
        }
        if !is_finite {
            self.first_non_finite_slot.get_or_insert(slot);
        }
    }

    #[inline]
    pub fn properties(&self) -> &[PropertyValue] {
        &self.properties
    }

    pub fn set_property(&mut self, property: usize, value: PropertyValue) {
        self.properties[property] = value;
        self.revision += 1;
        let properties = self.scene.properties.clone();
        self.apply_property_bindings(|_, key| properties.list()[property].key == key);
    }

    /// Copies user properties into the slots that are bound to them. `is_wanted` gets a slot and its property's key.
    fn apply_property_bindings(&mut self, is_wanted: impl Fn(SlotId, &str) -> bool) {
        let scene = self.scene.clone();
        for (slot, binding) in &scene.property_bindings {
            if is_wanted(*slot, &binding.key)
                && let Some(json) = scene.properties.bound_value(binding, &self.properties)
                && let Some(value) = scene.slot_infos[*slot].kind.convert(&json)
            {
                self.set_slot(*slot, value);
            }
        }
    }

    #[inline]
    pub(crate) fn values(&self) -> SceneValues<'_> {
        SceneValues::new(&self.scene, &self.slots)
    }

    #[inline]
    pub(crate) fn camera_view(&self) -> CameraView<'_> {
        CameraView::new(self.values(), self.clock.time(), self.viewpoint())
    }

    /// Returns the camera object that the scene is seen through, as of the last `update_layers`.
    pub(crate) fn active_camera(&self) -> Option<&CameraLayer> {
        self.scene.cameras.iter().rfind(|camera| self.layers[camera.layer].is_visible)
    }

    /// A camera object overrules the scene's paths, and those overrule the scene's own pose.
    fn viewpoint(&self) -> Option<Viewpoint> {
        let values = self.values();
        if let Some(camera) = self.active_camera() {
            let placed = self.layers[camera.layer].without_parallax();
            let to_scene = Affine3A::from_mat3_translation(unit_axes(placed), placed.translation.into());
            return Some(Viewpoint { to_scene, fov: values.number(camera.fov), zoom: values.number(camera.zoom) });
        }
        let (pose, zoom) =
            self.camera_paths.sample(&self.scene).or(self.scene.is_3d.then(|| (self.camera_pose(), 1.0)))?;
        Some(Viewpoint {
            to_scene: looking_at(pose.eye, pose.center, pose.up),
            fov: values.setting(SceneSetting::Fov),
            zoom,
        })
    }

    /// Returns the pointer's position in the draw list. It is in the middle of the scene until it first moves.
    pub(crate) fn cursor(&self) -> Vec2 {
        self.pointer.position.unwrap_or(self.scene.extent() / 2.0)
    }
}
