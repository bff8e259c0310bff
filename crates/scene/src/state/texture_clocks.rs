//! The clocks that choose the current frame of sprite sheets, animated images and videos.
//!
//! All layers that use a texture share its clock. A script can give one layer a clock of its own, as an override.

use walld_base::anim::{AnimatedImageClock, SpriteClock, SpriteOverride, VideoClock};

use crate::scene::Scene;
use crate::texture::TextureData;

#[derive(Debug, Clone, Default)]
pub(crate) struct TextureClocks {
    /// Indexed by texture.
    shared: Vec<SharedClock>,
    /// Indexed by layer.
    overrides: Vec<SpriteOverride>,
}

/// Only the clock that matches the kind of the texture runs.
#[derive(Debug, Clone, Default)]
struct SharedClock {
    sprite_sheet: SpriteClock,
    animated_image: AnimatedImageClock,
    video: VideoClock,
    /// Whether the texture can change and a drawn layer uses it.
    is_in_use: bool,
}

impl TextureClocks {
    pub fn grow(&mut self, scene: &Scene) {
        self.shared.resize(scene.textures.len(), SharedClock::default());
        self.overrides.resize(scene.layers.len(), SpriteOverride::default());
    }

    pub fn reset_layer(&mut self, layer: usize) {
        self.overrides[layer] = SpriteOverride::default();
    }

    /// Lets only the shared clocks of these textures run.
    pub fn set_textures_in_use(&mut self, scene: &Scene, textures: &[usize]) {
        for clock in &mut self.shared {
            clock.is_in_use = false;
        }
        for &texture in textures {
            self.shared[texture].is_in_use = scene.textures[texture].is_dynamic();
        }
    }

    /// Advances the clocks and returns whether a frame changed. Textures whose videos end are added to `ended_videos`.
    pub fn step(&mut self, scene: &Scene, delta: f64, ended_videos: &mut Vec<usize>) -> bool {
        let mut changed = self.step_shared(scene, delta, ended_videos);
        // Only a script can switch an override on.
        if !scene.scripts.is_empty() {
            changed |= self.step_overrides(scene, delta as f32);
        }
        changed
    }

    fn step_shared(&mut self, scene: &Scene, delta: f64, ended_videos: &mut Vec<usize>) -> bool {
        let mut changed = false;
        for (texture_index, (texture, clock)) in scene.textures.iter().zip(&mut self.shared).enumerate() {
            if !clock.is_in_use {
                continue;
            }
            match texture.data {
                TextureData::AnimatedImage { seconds, plays } => {
                    let before = clock.animated_image.index();
                    clock.animated_image.step(&texture.durations, seconds, plays, delta);
                    changed |= before != clock.animated_image.index();
                }
                TextureData::Video(video) => {
                    let before = clock.video.frame(video.fps, video.frames);
                    let has_ended = clock.video.step(video.duration(), delta);
                    if has_ended {
                        ended_videos.push(texture_index);
                    }
                    changed |= before != clock.video.frame(video.fps, video.frames);
                }
                _ if texture.is_animated() => {
                    let before = clock.sprite_sheet.frame();
                    clock.sprite_sheet.step(&texture.durations, delta as f32);
                    changed |= before != clock.sprite_sheet.frame();
                }
                _ => {}
            }
        }
        changed
    }

    fn step_overrides(&mut self, scene: &Scene, delta: f32) -> bool {
        let mut changed = false;
        for (layer, sprite) in scene.layers.iter().zip(&mut self.overrides) {
            if let Some(before) = sprite.clock()
                && let Some(texture) = layer.texture()
            {
                sprite.step(&scene.textures[texture].durations, delta);
                changed |= sprite.clock().is_some_and(|clock| clock.frame() != before.frame());
            }
        }
        changed
    }

    /// Returns whether time alone can change the frame that a texture's shared clock chooses.
    pub fn can_change(&self, scene: &Scene, texture: usize) -> bool {
        match scene.textures[texture].data {
            TextureData::Video(_) => self.shared[texture].video.is_moving(),
            TextureData::AnimatedImage { seconds, plays }
                if self.shared[texture].animated_image.has_ended(seconds, plays) =>
            {
                false
            }
            _ => scene.textures[texture].durations.len() > 1,
        }
    }

    /// Returns the frame that a layer shows, if its texture is animated.
    pub fn layer_frame(&self, scene: &Scene, layer: usize) -> Option<i32> {
        let texture = scene.layers[layer].texture().filter(|&texture| scene.textures[texture].is_animated())?;
        let clock = self.overrides[layer].clock().unwrap_or_else(|| self.shared_clock(scene, texture));
        Some(clock.frame())
    }

    pub fn shared_clock(&self, scene: &Scene, texture: usize) -> SpriteClock {
        let clock = &self.shared[texture];
        match scene.textures[texture].data {
            TextureData::AnimatedImage { .. } => clock.animated_image.into(),
            _ => clock.sprite_sheet,
        }
    }

    pub fn sprite_override(&self, layer: usize) -> SpriteOverride {
        self.overrides[layer]
    }

    pub fn sprite_override_mut(&mut self, layer: usize) -> &mut SpriteOverride {
        &mut self.overrides[layer]
    }

    pub fn video_clock(&self, texture: usize) -> VideoClock {
        self.shared[texture].video
    }

    pub fn video_clock_mut(&mut self, texture: usize) -> &mut VideoClock {
        &mut self.shared[texture].video
    }
}
