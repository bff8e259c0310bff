//! The methods through which the player and scripts read and control the parts of a [`SceneState`].

use glam::{Affine2, Affine3A, Vec2, Vec3, Vec3Swizzles};
use walld_base::anim::spectrum::Bands;
use walld_base::anim::{Playhead, Spectrum, SpriteClock, SpriteOverride, VideoClock};
use walld_format::camera::CameraPose;

use super::sounds::SoundInstance;
use super::{PlaybackCommand, SceneState};
use crate::draw_list::Pointer;
use crate::media::AlbumArtHistory;
use crate::model::{AnimationControls, AnimationLayer, AnimationLayerId, AnimationOptions, Rig};
use crate::scene::{DrawableKind, SceneKind, SceneValues, SlotValue};

/// Time and timelines.
impl SceneState {
    pub fn set_time(&mut self, time: f64) {
        self.clock.set_time(time);
        self.revision += 1;
    }

    #[inline]
    pub fn playhead(&self, track: usize) -> Playhead {
        self.timelines.playhead(track)
    }

    /// The track's slot takes its new value in the next tick.
    pub fn update_playhead(&mut self, track: usize, change: impl FnOnce(&mut Playhead)) {
        let changed = apply_change(self.timelines.playhead_mut(track), change);
        self.mark_changed_if(changed);
    }

    /// Returns whether a timeline came to rest in the last tick.
    #[inline]
    pub fn timeline_came_to_rest(&self) -> bool {
        self.timelines.came_to_rest()
    }
}

/// The pointer and the places of layers.
impl SceneState {
    /// `change` also gets the number of the current frame.
    pub fn update_pointer(&mut self, change: impl FnOnce(&mut Pointer, u32)) {
        change(&mut self.pointer, self.frame_count);
        self.mark_changed_if(self.uses_pointer());
    }

    /// Returns whether the camera, an effect, a particle system or a shader layer reads the pointer.
    pub fn uses_pointer(&self) -> bool {
        self.camera_view().uses_pointer()
            || self.scene.dependencies.uses_pointer
            || self.scene.shaders.iter().any(|shader| shader.usage.pointer)
    }

    /// Converts a point of the draw list to the point that it shows of the scene's plane z = 0, whose y points up.
    pub fn unproject(&self, point: Vec2) -> Vec2 {
        let (origin, direction) = self.camera_view().ray(point);
        Some((origin - direction * origin.z / direction.z).xy())
            .filter(|point| point.is_finite())
            .unwrap_or(origin.xy())
    }

    /// Returns where a point of the scene lies on a layer, measured from the layer's top left, and whether it is inside
    /// the layer. The answer holds as of the last `update_layers`.
    pub fn hit_test(&self, layer: usize, point: Vec2) -> (Vec2, bool) {
        let view = self.camera_view();
        let origin = point.extend(0.0);
        let direction = if self.scene.is_3d { origin - view.eye() } else { view.direction(Vec3::NEG_Z) };
        match (self.scene.layers[layer].drawable_kind(), self.rigs.get(layer)) {
            (Some(DrawableKind::Model), Some(rig)) => {
                let from_scene = self.layers[layer].to_scene.inverse();
                let origin = from_scene.transform_point3(origin);
                (
                    origin.xy(),
                    from_scene.is_finite()
                        && rig.bounds().is_crossed_by(origin, from_scene.transform_vector3(direction)),
                )
            }
            _ => self.layers.hit_test(layer, [origin, direction], self.values()),
        }
    }

    /// Returns the transform from the unit square of a layer's picture to the layer's own space.
    pub fn picture_to_layer(&self, layer: usize) -> Affine2 {
        self.layers.quad_rect(layer, self.values()).transform()
    }

    /// Returns whether the layer and all its ancestors are visible, as of the last tick or `update_layers`.
    #[inline]
    pub fn is_visible(&self, layer: usize) -> bool {
        self.layers[layer].is_visible
    }

    /// Rasterizes a text layer again if its style has changed, and stores its new size in its slot.
    pub fn update_text(&mut self, layer: usize) {
        self.layers.update_text(layer, &self.scene, &mut self.slots);
    }
}

/// The camera, puppets and 3D models.
impl SceneState {
    /// Returns the pose of the scene's own camera.
    pub fn camera_pose(&self) -> CameraPose {
        self.camera.pose.unwrap_or(self.scene.camera_pose)
    }

    pub fn set_camera_pose(&mut self, pose: CameraPose) {
        self.mark_changed_if(self.scene.is_3d && pose != self.camera_pose());
        self.camera.pose = Some(pose);
    }

    pub fn rig(&self, layer: usize) -> Option<&Rig> {
        self.rigs.get(layer)
    }

    /// Returns each puppet and model with its rig.
    pub fn rigs(&self) -> impl Iterator<Item = (usize, &Rig)> {
        self.rigs.iter()
    }

    pub fn rig_mut(&mut self, layer: usize) -> Option<&mut Rig> {
        self.revision += 1;
        self.rigs.get_mut(layer)
    }

    /// Returns the transform from the attachment that a layer moves with to the layer's parent.
    pub fn attachment_of(&self, layer: usize) -> Option<Affine3A> {
        let layer = &self.scene.layers[layer];
        Some(self.rigs.get(layer.parent?)?.attachment(layer.attachment?))
    }

    /// Returns the rig that has an animation layer, with the index of its puppet or model, and the animation layer.
    pub fn find_animation_layer(
        &self,
        is_wanted: impl Fn(&AnimationLayer) -> bool,
    ) -> Option<(usize, &Rig, &AnimationLayer)> {
        self.rigs()
            .find_map(|(layer, rig)| Some((layer, rig, rig.layers().iter().find(|animation| is_wanted(animation))?)))
    }

    /// The pose follows in the next tick.
    pub fn animation_layer_mut(&mut self, id: AnimationLayerId) -> Option<&mut AnimationLayer> {
        let (layer, ..) = self.find_animation_layer(|animation| animation.id == id)?;
        self.rig_mut(layer)?.layers_mut().iter_mut().find(|animation| animation.id == id)
    }

    /// An animation layer of the file keeps its controls in slots, where timelines and properties reach them too.
    pub fn animation_controls(&self, animation: &AnimationLayer) -> AnimationControls {
        animation.node.map_or(animation.controls, |node| self.values().animation_controls(node))
    }

    pub fn set_animation_controls(&mut self, id: AnimationLayerId, controls: AnimationControls) {
        let Some(animation) = self.animation_layer_mut(id) else { return };
        animation.controls = controls;
        let Some(node) = animation.node else { return };
        for (slot, value) in
            self.scene.nodes[node].slots.clone().zip([controls.is_visible.into(), controls.rate, controls.blend])
        {
            self.set_slot(slot, SlotValue::Numbers([value, 0.0, 0.0, 0.0]));
        }
    }

    /// With `precedes_additive`, it goes before the additive layers at the end. Returns `None` at the limit.
    pub fn add_animation_layer(
        &mut self,
        layer: usize,
        clip: usize,
        options: AnimationOptions,
        precedes_additive: bool,
    ) -> Option<&mut AnimationLayer> {
        self.revision += 1;
        self.rigs.add_animation_layer(layer, clip, options, precedes_additive)
    }

    /// Estimates the cost of posing all rigs once, in units of the cost of one timeline.
    pub fn rig_cost(&self) -> usize {
        self.rigs().map(|(_, rig)| rig.model().bones.len() * (1 + rig.layers().len())).sum()
    }
}

/// Animated textures and videos.
impl SceneState {
    /// Returns the current frame of a layer with an animated texture. A script may have set one that does not exist.
    pub fn sprite_frame(&self, layer: usize) -> Option<i32> {
        self.texture_clocks.layer_frame(&self.scene, layer)
    }

    pub fn sprite_override(&self, layer: usize) -> SpriteOverride {
        self.texture_clocks.sprite_override(layer)
    }

    /// `change` also gets the shared clock of the layer's texture.
    pub fn update_sprite_override(&mut self, layer: usize, change: impl FnOnce(&mut SpriteOverride, SpriteClock)) {
        let Some(texture) = self.scene.layers[layer].texture() else { return };
        let shared_clock = self.texture_clocks.shared_clock(&self.scene, texture);
        let changed =
            apply_change(self.texture_clocks.sprite_override_mut(layer), |sprite| change(sprite, shared_clock));
        self.mark_changed_if(changed);
    }

    /// Returns the clock of the video, if the wallpaper is a video file.
    pub fn main_video_clock(&self) -> Option<VideoClock> {
        (self.scene.kind == SceneKind::Video).then(|| self.video_clock(0))
    }

    pub fn video_clock(&self, texture: usize) -> VideoClock {
        self.texture_clocks.video_clock(texture)
    }

    pub fn update_video_clock(&mut self, texture: usize, change: impl FnOnce(&mut VideoClock)) {
        let changed = apply_change(self.texture_clocks.video_clock_mut(texture), change);
        self.mark_changed_if(changed);
    }
}

/// The audio spectrum and album art.
impl SceneState {
    /// Returns whether a script or anything that is drawn reads the spectrum, as of the last tick.
    #[inline]
    pub fn uses_spectrum(&self) -> bool {
        self.media.is_spectrum_drawn || self.scripts_use_spectrum
    }

    #[inline]
    pub fn spectrum(&self) -> &Spectrum {
        self.media.spectrum()
    }

    /// Sets the raw levels that the spectrum moves towards from the next tick on.
    pub fn set_spectrum(&mut self, raw: Bands) {
        self.media.set_spectrum(raw);
    }

    pub fn set_album_art(&mut self, album_art: &AlbumArtHistory) {
        let changed = self.media.set_album_art(album_art, &self.scene);
        self.mark_changed_if(changed);
    }
}

/// Sounds and particles.
impl SceneState {
    /// Returns the sounds that are playing or paused.
    pub fn sound_instances(&self) -> impl Iterator<Item = SoundInstance<'_>> {
        self.sounds.instances(self.values())
    }

    /// Reports that a sound instance has reached the end of its file.
    pub fn finish_sound(&mut self, id: u64) {
        self.sounds.finish(id, SceneValues::new(&self.scene, &self.slots), self.elapsed);
    }

    /// Ends a sound instance that failed, and leaves its file out of later random choices.
    pub fn fail_sound(&mut self, id: u64) {
        self.sounds.fail(id, SceneValues::new(&self.scene, &self.slots), self.elapsed);
    }

    /// Returns whether the scene's sounds can be heard. While they cannot, the waits between sounds do not run out.
    pub fn is_audible(&self) -> bool {
        self.sounds.is_audible
    }

    pub fn set_audible(&mut self, is_audible: bool) {
        self.sounds.is_audible = is_audible;
    }

    /// Returns the value of `elapsed` at which a sound next starts or changes its volume by itself.
    pub fn next_sound_change(&self) -> Option<f64> {
        self.sounds.next_change(&self.scene, &self.timelines, self.elapsed)
    }

    /// Plays, pauses or stops a sound layer or a particle layer.
    pub fn control_playback(&mut self, layer: usize, command: PlaybackCommand) {
        if let Some(sound) = self.scene.sounds.iter().find(|sound| sound.layer == layer) {
            self.sounds.control(sound, command, self.scene.layers[layer].is_destroyed);
        } else {
            let changed = self.particles.control(layer, command, &self.scene);
            self.mark_changed_if(changed);
        }
    }

    /// Returns whether a sound layer is playing, or a particle layer is emitting.
    pub fn is_playing(&self, layer: usize) -> bool {
        match self.scene.layers[layer].drawable_kind() {
            Some(DrawableKind::Particles(_)) => self.particles.is_emitting(layer, &self.scene),
            _ => self.sounds.is_playing(layer),
        }
    }

    /// Makes a particle layer emit `count` extra particles in the next tick.
    pub fn emit_particles(&mut self, layer: usize, count: usize) {
        self.particles.emit(layer, count);
        self.revision += 1;
    }

    /// Estimates the cost of stepping all particles once, in units of the cost of one timeline.
    pub fn particle_cost(&self) -> usize {
        self.particles.cost(&self.scene)
    }
}

/// Runs `change` on a value, and returns whether the value changed.
fn apply_change<T: Copy + PartialEq>(value: &mut T, change: impl FnOnce(&mut T)) -> bool {
    let before = *value;
    change(value);
    before != *value
}
