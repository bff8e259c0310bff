//! One instance of a scene, and how the screens that share it drive it.

use walld_base::anim::Ramp;
use walld_render::SceneResources;
use walld_runtime::player::{PlaybackSettings, Player, SceneInstance};
use walld_scene::NowPlaying;
use walld_scene::properties::PropertyValue;

use super::screen::Screen;
use super::sound::{Presence, Sound};
use crate::power::PauseMode;

pub struct Show {
    pub player: Player,
    pub artwork: SceneResources,
    pub sound: Sound,
    /// What the instance knows of the media players.
    pub told: NowPlaying,
    /// The count of gaps that the daemon saw when it was loaded.
    pub known_gaps: usize,
    /// When a screen last had a use for the artwork.
    last_needed: f64,
    release_at: Option<f64>,
    /// Of the first screen, which is the one that scripts see.
    screen_size: Option<glam::UVec2>,
}

impl Show {
    pub fn new(mut instance: SceneInstance, artwork: SceneResources, continues: Option<&mut Self>, now: f64) -> Self {
        if let Some(old) = continues {
            old.player.catch_up(now);
            instance.continue_from(old.player.instance());
        }
        let (known_gaps, sound, told) = (instance.scene().gaps.len(), Sound::default(), NowPlaying::default());
        Self {
            player: Player::new(instance, now),
            artwork,
            sound,
            told,
            known_gaps,
            last_needed: now,
            release_at: None,
            screen_size: None,
        }
    }

    pub fn set_properties(&mut self, values: &[PropertyValue], eases: bool, now: f64) {
        self.player.instance_mut().eases_properties = eases;
        if self.player.instance().properties() != values {
            self.player.edit(now, |instance| instance.set_properties(values, now));
        }
    }

    /// Ticks the scene if that is due, and hands its picture to the screens that follow it.
    pub fn play(&mut self, screens: &mut [&mut Screen], speed: f64, pace: Ramp, now: f64) {
        // A pause is eased only when it holds every screen. One paused by itself freezes at once.
        let paused = screens.iter().all(|screen| screen.hold().is_some());
        for screen in screens.iter_mut() {
            let freezes = screen.hold() == Some(PauseMode::Stop) || !paused;
            screen.set_frozen(freezes, self.player.timebase().at(now));
        }
        let watchers = || screens.iter().filter(|screen| screen.is_watching());
        let fps = watchers().map(|screen| screen.fps()).reduce(f64::max);
        let drive = PlaybackSettings {
            fps: fps.unwrap_or(self.player.drive().fps),
            speed,
            paused,
            pace: fps.map_or(Ramp::DOWN, |_| pace),
        };
        self.player.set_drive(drive, now);
        self.sound.presence = match screens.iter().all(|screen| screen.hold() == Some(PauseMode::Stop)) {
            true => Presence::Stopped,
            false if paused || speed == 0.0 || pace.is_down_for_good(now) => Presence::Held,
            false => Presence::Playing,
        };

        let scene_size = self.player.instance().scene().size;
        if let Some(scale) = watchers()
            .filter_map(|screen| screen.view(scene_size))
            .map(|view| view.scale.max_element())
            .reduce(f32::max)
        {
            self.player.set_pixels_per_unit(scale, now);
        }
        if let Some(size) = screens.iter().find_map(|screen| screen.layout()).map(|layout| layout.screen_size())
            && self.screen_size.replace(size) != Some(size)
        {
            self.player.edit(now, |instance| instance.resize(size.as_vec2()));
        }
        for event in screens.iter_mut().flat_map(|screen| screen.take_pointer_events(scene_size)) {
            if self.player.instance().uses_pointer() && self.player.instance().is_running() {
                self.player.edit(now, |instance| instance.point(event));
            }
        }
        let known = self.player.instance().scene().gaps.len();
        self.player.run(now);
        self.player.instance().scene().gaps[known..].iter().for_each(|gap| tracing::warn!("not drawn: {gap}"));
        screens.iter_mut().for_each(|screen| screen.take_picture(self.player.instance().draw_list()));
    }

    /// Lets go of the artwork once no screen has a use for it.
    pub fn rest(&mut self, screens: &[&mut Screen], release_gpu: f64, now: f64) {
        if screens.iter().any(|screen| screen.needs_artwork(&self.artwork)) {
            (self.last_needed, self.release_at) = (now, None);
            return;
        }
        // Artwork that was loaded for a hidden output is kept for a while, in case it comes into view.
        let is_awaited = self.artwork.holds_gpu() && screens.iter().any(|screen| screen.awaits_first_frame());
        self.release_at = Some(self.last_needed + release_gpu).filter(|&at| is_awaited && now < at);
        if self.release_at.is_none() {
            self.artwork.release();
        }
    }

    pub fn deadlines(&self) -> [(Option<f64>, &'static str); 2] {
        [(self.player.deadline(), "a tick of the scene"), (self.release_at, "time to free the textures")]
    }
}
