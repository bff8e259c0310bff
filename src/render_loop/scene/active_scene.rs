//! One playing instance of a scene, which any number of outputs share.

use glam::{UVec2, Vec2};
use image::RgbaImage;
use walld_av::page::Page;
use walld_av::page::protocol::Need;
use walld_format::wallpaper::Entry;
use walld_render::{DeviceProvider, SceneResources, Viewport};
use walld_runtime::player::{Player, SceneInstance};
use walld_scene::ImportOptions;
use walld_scene::properties::PropertyValue;

use super::page::PagePlayback;
use super::sound::SceneSound;
use crate::library::Location;
use crate::load;
use crate::render_loop::clock::Deadline;

pub struct ActiveScene {
    pub player: Player,
    pub resources: SceneResources,
    pub sound: SceneSound,
    /// Is there whenever the resources have a page.
    pub page_playback: Option<PagePlayback>,
    /// When an output last needed the resources.
    pub resources_needed_at: f64,
    /// When the resources will be released, if they are being kept although no output needs them.
    pub release_resources_at: Option<f64>,
    /// Whether the scene stands still in view and tells the time, and so needs to hear of each minute.
    pub follows_minutes: bool,
    /// The number of gaps at load time, which the daemon knows of already.
    gaps_at_load: usize,
    /// The screen size that scripts were last told.
    screen_size: Option<UVec2>,
}

impl ActiveScene {
    pub fn new(instance: SceneInstance, resources: SceneResources, now: f64) -> Self {
        Self {
            gaps_at_load: instance.scene().gaps.len(),
            player: Player::new(instance, now),
            page_playback: resources.page.is_some().then(|| PagePlayback::new(now)),
            resources,
            sound: SceneSound::default(),
            resources_needed_at: now,
            release_resources_at: None,
            follows_minutes: false,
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

    /// Draws the scene's preview image, which needs no GPU. `place` gives the viewport for an image of some size.
    pub fn draw_preview(
        &self,
        devices: &DeviceProvider,
        place: impl Fn(Option<Vec2>) -> Viewport,
    ) -> Option<RgbaImage> {
        let path = self.player.instance().scene().preview.as_ref()?;
        if !matches!(Entry::from_file_name(&path.to_string_lossy())?, Entry::Image(_)) || !path.is_file() {
            return None;
        }
        let location = Location::Path(path.clone());
        let (preview, mut resources) =
            load::instance_with_resources(&location, &ImportOptions::default(), Default::default(), devices).ok()?;
        resources.draw_still(devices, preview.draw_list(), &place(preview.draw_list().size)).ok()
    }

    pub fn page_mut(&mut self) -> Option<(&mut PagePlayback, &mut Page)> {
        self.page_playback.as_mut().zip(self.resources.page.as_mut())
    }

    /// Returns whether the scene's time passes.
    pub fn is_running(&self) -> bool {
        self.resources.page.as_ref().map_or(self.player.instance().is_running(), |page| page.controls().is_running)
    }

    pub fn is_still(&self) -> bool {
        self.page_playback.as_ref().map_or(self.player.is_still(), PagePlayback::is_still)
    }

    pub fn uses_pointer(&self) -> bool {
        self.player.instance().uses_pointer() || self.page_needs(Need::Pointer)
    }

    pub fn uses_spectrum(&self) -> bool {
        self.player.instance().state().uses_spectrum() || self.page_needs(Need::Spectrum)
    }

    pub fn uses_now_playing(&self) -> bool {
        self.player.instance().uses_now_playing() || self.page_needs(Need::NowPlaying)
    }

    fn page_needs(&self, need: Need) -> bool {
        self.resources.page.as_ref().is_some_and(|page| page.needs(need))
    }

    /// Returns what the scene's scripts have printed since the last call.
    pub fn take_printed(&mut self) -> Vec<String> {
        self.resources.page.as_mut().map_or_else(|| self.player.instance_mut().take_printed(), Page::take_printed)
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

    pub fn deadlines(&self) -> [Option<Deadline>; 3] {
        [
            self.page_playback.as_ref().and_then(PagePlayback::deadline),
            Deadline::maybe(self.player.deadline(), "a tick of the scene"),
            Deadline::maybe(self.release_resources_at, "time to free the textures"),
        ]
    }
}
