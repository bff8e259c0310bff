//! The values and clocks of one showing of a scene.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use glam::{Affine2, Affine3A, Vec2};
use walld_base::anim::{AnimatedImageClock, Playhead, SceneClock, Spectrum, SpriteClock, SpriteOverride, VideoClock};
use walld_base::noise::Random;

use super::chain::Echo;
use super::particles::{Emitting, System};
use super::sound::SoundState;
use super::{Kind, Pointer, Scene, SlotId, SlotValue, Slots, TextImage, TextureData, Track};
use crate::AlbumArtHistory;
use crate::properties::PropertyValue;

#[derive(Debug, Clone, Default)]
pub struct SceneState {
    pub scene: Arc<Scene>,
    pub clock: SceneClock,
    /// Scene seconds since the start. Unlike the clock, it never wraps.
    pub elapsed: f64,
    /// The events of the last tick, in firing order.
    pub fired: Vec<Fired>,
    /// The textures whose videos passed their end in the last tick.
    pub ended_videos: Vec<usize>,
    /// A script has asked for the spectrum.
    pub scripts_listen: bool,
    /// The first slot that was given a value that is not finite.
    pub not_finite: Option<SlotId>,
    /// Its particles have reached their limit at some time.
    pub has_overflowed: bool,
    /// Ticks in which time has passed.
    pub(super) frames: u32,
    /// Of the last of those, in scene seconds.
    pub(super) last_step: f32,
    pub(super) pointer: Pointer,
    /// Where the pointer was in the last tick, and in the one before.
    pub(super) last_cursors: [Vec2; 2],
    /// From the middle of the scene.
    pub(super) parallax: Vec2,
    pub(super) echo: Echo,
    /// At least as many as are alive.
    pub(super) particle_count: usize,
    pub(super) spectrum: Spectrum,
    pub(super) draws_spectrum: bool,
    pub(super) covers: AlbumArtHistory,
    pub(super) is_audible: bool,
    pub(super) last_take: u64,
    pub(super) broken_sounds: Vec<String>,
    /// For sounds alone. It is not seeded, or each login would start with the same song.
    pub(super) luck: Random,
    properties: Vec<PropertyValue>,
    pub(super) slots: Slots,
    pub(super) tracks: Vec<TrackState>,
    /// By texture.
    pub(super) texture_clocks: Vec<TextureClock>,
    pub(super) layers: Vec<LayerState>,
    /// Rises whenever the picture may have changed.
    pub(super) revision: u64,
    /// A timeline came to rest in the last tick.
    arrived: bool,
    /// Some slot has been set since the timelines last were.
    has_been_written: bool,
    pub(super) visibility_is_stale: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fired {
    pub track: usize,
    pub event: usize,
}

#[derive(Debug, Clone)]
pub(super) struct TrackState {
    pub playhead: Playhead,
    /// The time of the last sample, and its value.
    sampled: (f32, [f32; 4]),
    moving: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct TextureClock {
    sheet: SpriteClock,
    movie: AnimatedImageClock,
    pub video: VideoClock,
    /// A layer that is drawn uses the texture.
    pub in_use: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct LayerState {
    /// It and all its ancestors are visible.
    pub visible: bool,
    /// A layer that is drawn reads its image.
    pub is_read: bool,
    pub to_scene: Affine3A,
    pub sprite: SpriteOverride,
    pub lettering: Option<Arc<TextImage>>,
    pub particles: Option<System>,
    pub emitting: Emitting,
    pub sound: SoundState,
}

impl TrackState {
    pub fn new(track: &Track) -> Self {
        Self { playhead: Playhead::new(track.starts_paused), sampled: (f32::NAN, [0.0; 4]), moving: false }
    }
}

impl LayerState {
    pub fn is_drawn(&self) -> bool {
        self.visible || self.is_read
    }
}

impl SceneState {
    pub fn new(scene: Arc<Scene>, properties: Vec<PropertyValue>) -> Self {
        Self::prepared_by(scene, properties, |_| {})
    }

    /// `prepare` sees the authored and the user's values, before any timeline or particle has run.
    pub fn prepared_by(scene: Arc<Scene>, properties: Vec<PropertyValue>, prepare: impl FnOnce(&mut Self)) -> Self {
        let luck = Random::new(RandomState::new().hash_one(()) as u32);
        let mut world = Self { visibility_is_stale: true, scene, properties, luck, ..Self::default() };
        world.grow();
        world.apply_bindings(|_, _| true);
        world.start_sounds(|_| true);
        prepare(&mut world);
        world.apply_timelines();
        world.last_cursors = [world.cursor(); 2];
        world.warm_particles();
        world
    }

    /// Takes over the clocks of the world that this one replaces, as far as they still apply.
    pub fn continue_from(&mut self, old: &Self) {
        (self.clock, self.frames, self.pointer) = (old.clock, old.frames, old.pointer);
        self.parallax = old.parallax;
        self.revision += 1;
        // Scripts start afresh, and expect the timelines to as well.
        if !self.scene.scripts.is_empty() {
            return;
        }
        let site = |scene: &Scene, track: usize| scene.site_name(scene.tracks[track].slot);
        let old_tracks: std::collections::HashMap<_, _> =
            (0..old.tracks.len()).map(|track| (site(&old.scene, track), track)).collect();
        for (index, track) in self.scene.tracks.iter().enumerate() {
            let Some(&old_index) = old_tracks.get(&site(&self.scene, index)) else { continue };
            let old_track = &old.scene.tracks[old_index];
            let shape = |track: &Track| (track.timing.duration, track.timing.mode, track.starts_paused);
            if shape(track) == shape(old_track) {
                self.tracks[index].playhead = old.tracks[old_index].playhead;
            }
        }
        self.apply_timelines();
    }

    pub fn set_time(&mut self, time: f64) {
        self.clock.set_time(time);
        self.revision += 1;
    }

    /// `change` also gets the number of the frame.
    pub fn move_pointer(&mut self, change: impl FnOnce(&mut Pointer, u32)) {
        change(&mut self.pointer, self.frames);
        self.revision += u64::from(self.follows_pointer());
    }

    /// Runs one tick of `wall` real seconds, slowed by `pace`, and returns its length in scene seconds.
    pub fn tick(&mut self, wall: f64, pace: f64) -> f64 {
        self.fired.clear();
        self.ended_videos.clear();
        let delta = self.clock.tick(wall, pace);
        if delta > 0.0 {
            self.advance(delta);
            self.end_rests(delta);
            if self.listens() {
                self.revision += u64::from(self.spectrum.tick(wall as f32, delta as f32) && self.draws_spectrum);
            }
        }
        self.apply_timelines();
        if delta > 0.0 {
            self.follow_timelines(delta as f32);
        }
        delta
    }

    /// Passes many scene seconds in one step, without the events in them.
    pub fn leap(&mut self, seconds: f64) {
        self.clock.leap(seconds);
        self.elapsed += seconds;
        for (track, state) in self.scene.tracks.iter().zip(&mut self.tracks).filter(|(track, _)| track.leads) {
            state.playhead.leap(&track.timing, seconds);
        }
    }

    fn advance(&mut self, delta: f64) {
        self.elapsed += delta;
        self.refresh_visibility();
        let scene = &*self.scene;
        self.frames = self.frames.wrapping_add(1);
        self.revision += u64::from(scene.traits.follows_time || scene.shaders.iter().any(|shader| shader.reads.time));
        for (index, (track, state)) in scene.tracks.iter().zip(&mut self.tracks).enumerate() {
            if track.leads {
                let fire = |event| self.fired.push(Fired { track: index, event });
                state.playhead.advance(&track.timing, delta as f32, fire);
            }
        }
        for (index, (texture, clock)) in scene.textures.iter().zip(&mut self.texture_clocks).enumerate() {
            let before = (clock.sheet.frame(), clock.movie.index());
            match texture.data {
                _ if !clock.in_use => {}
                TextureData::Movie(seconds) => clock.movie.step(&texture.durations, seconds, delta),
                TextureData::Video(video) => {
                    let frame = clock.video.frame(video.fps, video.frames);
                    self.ended_videos.extend(clock.video.step(video.duration(), delta).then_some(index));
                    self.revision += u64::from(frame != clock.video.frame(video.fps, video.frames));
                }
                _ if !texture.is_animated() => {}
                _ => clock.sheet.step(&texture.durations, delta as f32),
            }
            self.revision += u64::from(before != (clock.sheet.frame(), clock.movie.index()));
        }
        // Only a script can switch an override on.
        for (layer, state) in scene.layers.iter().zip(&mut self.layers).filter(|_| !scene.scripts.is_empty()) {
            if let (Some(before), Some(texture)) = (state.sprite.clock(), layer.texture()) {
                state.sprite.step(&scene.textures[texture].durations, delta as f32);
                self.revision += u64::from(state.sprite.clock().is_some_and(|clock| clock.frame() != before.frame()));
            }
        }
    }

    /// Moves what depends on the values of this tick.
    fn follow_timelines(&mut self, delta: f32) {
        let cursor_moved = self.last_cursors != [self.cursor(); 2] && self.scene.traits.follows_pointer;
        (self.last_step, self.last_cursors) = (delta, [self.cursor(), self.last_cursors[0]]);
        self.revision += u64::from(cursor_moved | self.move_camera(delta) | self.step_particles(delta));
        if self.scene.traits.has_feedback {
            self.echo.tick(&mut self.revision);
        }
    }

    fn apply_timelines(&mut self) {
        self.arrived = false;
        let has_been_written = std::mem::take(&mut self.has_been_written);
        for (index, track) in self.scene.tracks.iter().enumerate() {
            let time = self.tracks[track.clock].playhead.time;
            let state = &mut self.tracks[index];
            // At rest, and no script or property has written over it.
            if !track.is_applied || (time == state.sampled.0 && !state.moving && !has_been_written) {
                continue;
            }
            let mut moving = false;
            if time != state.sampled.0 {
                let sample = track.timeline.sample(&self.scene.tracks[track.clock].timing, time);
                (state.sampled, moving) = ((time, sample.value), sample.sloped);
            }
            self.arrived |= state.moving && !moving;
            state.moving = moving;

            // In a hold the samples still differ in their last bits, which is no change.
            let (old, new) = (self.slots.numbers(track.slot), state.sampled.1);
            let is_rounding = || old.iter().zip(new).all(|(old, new)| (old - new).abs() <= new.abs() * 1e-6);
            if self.slots.set_numbers(track.slot, new) && (moving || !is_rounding()) {
                self.revision += 1;
                self.not_finite = self.not_finite.or((!new.iter().all(|n| n.is_finite())).then_some(track.slot));
            }
        }
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn has_arrived(&self) -> bool {
        self.arrived
    }

    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    pub fn set(&mut self, slot: SlotId, value: SlotValue) {
        let is_finite = !matches!(&value, SlotValue::Numbers(numbers) if !numbers.iter().all(|n| n.is_finite()));
        if self.slots.set(slot, value) {
            self.revision += 1;
            self.has_been_written = true;
            self.visibility_is_stale |= self.scene.sites[slot].kind == Kind::Bool;
            self.not_finite = self.not_finite.or((!is_finite).then_some(slot));
        }
    }

    pub fn properties(&self) -> &[PropertyValue] {
        &self.properties
    }

    pub fn set_property(&mut self, index: usize, value: PropertyValue) {
        self.properties[index] = value;
        self.revision += 1;
        let properties = self.scene.properties.clone();
        self.apply_bindings(|_, key| properties.list()[index].key == key);
    }

    /// `is_wanted` gets a slot, and the key of its property.
    pub(super) fn apply_bindings(&mut self, is_wanted: impl Fn(SlotId, &str) -> bool) {
        let scene = self.scene.clone();
        for (slot, binding) in scene.bindings.iter().filter(|(slot, binding)| is_wanted(*slot, &binding.key)) {
            let value = scene.properties.bound_value(binding, &self.properties);
            if let Some(value) = value.and_then(|value| scene.sites[*slot].kind.convert(&value)) {
                self.set(*slot, value);
            }
        }
    }

    pub fn playhead(&self, track: usize) -> Playhead {
        self.tracks[track].playhead
    }

    /// The change shows from the next tick on.
    pub fn move_playhead(&mut self, track: usize, change: impl FnOnce(&mut Playhead)) {
        let before = self.tracks[track].playhead;
        change(&mut self.tracks[track].playhead);
        self.revision += u64::from(before != self.tracks[track].playhead);
    }

    /// The frame on show, for a layer with an animated texture. A script may have set one outside the sheet.
    pub fn frame(&self, layer: usize) -> Option<i32> {
        let texture =
            self.scene.layers[layer].texture().filter(|&texture| self.scene.textures[texture].is_animated())?;
        Some(self.layers[layer].sprite.clock().unwrap_or_else(|| self.shared_clock(texture)).frame())
    }

    pub fn sprite_override(&self, layer: usize) -> SpriteOverride {
        self.layers[layer].sprite
    }

    /// `change` also gets the shared clock of the layer's texture.
    pub fn override_sprite(&mut self, layer: usize, change: impl FnOnce(&mut SpriteOverride, SpriteClock)) {
        let Some(texture) = self.scene.layers[layer].texture() else { return };
        let (before, shared) = (self.layers[layer].sprite, self.shared_clock(texture));
        change(&mut self.layers[layer].sprite, shared);
        self.revision += u64::from(before != self.layers[layer].sprite);
    }

    /// The page and the place there of a texture's frame on show.
    pub(super) fn shared_region(&self, index: usize) -> (usize, Affine2) {
        let texture = &self.scene.textures[index];
        let own = || texture.region(self.shared_clock(index).index(texture.durations.len()));
        self.live_page(index).map_or_else(own, |page| (page, Affine2::IDENTITY))
    }

    fn shared_clock(&self, texture: usize) -> SpriteClock {
        let clock = &self.texture_clocks[texture];
        match self.scene.textures[texture].data {
            TextureData::Movie(_) => clock.movie.into(),
            _ => clock.sheet,
        }
    }
}
