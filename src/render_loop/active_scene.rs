//! One playing instance of a scene, which any number of outputs share.

use glam::UVec2;
use walld_render::SceneResources;
use walld_runtime::player::{Player, SceneInstance};
use walld_scene::NowPlaying;
use walld_scene::properties::PropertyValue;

use super::clock::Deadline;
use super::sound::SceneSound;

pub struct ActiveScene {
    pub player: Player,
    pub resources: SceneResources,
    pub sound: SceneSound,
    /// What the instance was last told about the media players.
    pub now_playing: NowPlaying,
    /// When an output last needed the resources.
    pub resources_needed_at: f64,
    /// When the resources will be released, if they are being kept although no output needs them.
    pub release_resources_at: Option<f64>,
    /// The number of gaps at load time, which the daemon knows of already.
    gaps_at_load: usize,
    /// The screen size that scripts were last told.
    screen_size: Option<UVec2>,
}

impl ActiveScene {
    /// The new scene continues from the clocks of the one that it has `replaced`.
    pub fn new(mut instance: SceneInstance, resources: SceneResources, replaced: Option<&mut Self>, now: f64) -> Self {
        if let Some(old) = replaced {
            old.player.catch_up(now);
            instance.continue_from(old.player.instance());
        }
        Self {
            gaps_at_load: instance.scene().gaps.len(),
            player: Player::new(instance, now),
            resources,
            sound: SceneSound::default(),
            now_playing: NowPlaying::default(),
            resources_needed_at: now,
            release_resources_at: None,
            screen_size: None,
        }
    }

    pub fn set_properties(&mut self, values: &[PropertyValue], eases: bool, now: f64) {
        self.player.instance_mut().eases_properties = eases;
        if self.player.instance().properties() != values {
            self.player.edit(now, |instance| instance.set_properties(values, now));
        }
    }

    pub fn set_screen_size(&mut self, size: UVec2, now: f64) {
        if self.screen_size != Some(size) {
            self.screen_size = Some(size);
            self.player.edit(now, |instance| instance.resize(size.as_vec2()));
        }
    }

    /// Ticks the scene if that is due, and logs the gaps that its scripts run into.
    pub fn tick(&mut self, now: f64) {
        let known_gaps = self.player.instance().scene().gaps.len();
        self.player.run(now);
        for gap in &self.player.instance().scene().gaps[known_gaps..] {
            tracing::warn!("not drawn: {gap}");
        }
    }

    pub fn gaps_since_load(&self) -> &[String] {
        &self.player.instance().scene().gaps[self.gaps_at_load..]
    }

    pub fn problems(&self) -> Vec<String> {
        let mut problems = self.player.instance().problems();
        problems.extend(self.resources.problems());
        problems.extend_from_slice(&self.sound.problems);
        problems
    }

    pub fn deadlines(&self) -> [Option<Deadline>; 2] {
        [
            Deadline::maybe(self.player.deadline(), "a tick of the scene"),
            Deadline::maybe(self.release_resources_at, "time to free the textures"),
        ]
    }
}
