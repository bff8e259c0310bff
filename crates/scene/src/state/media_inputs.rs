//! What a world takes from outside as it plays: the spectrum, covers, and the frames of videos.

use walld_base::anim::spectrum::Bands;
use walld_base::anim::{Spectrum, VideoClock};

use super::{SceneState, TextureData};
use crate::AlbumArtHistory;

impl SceneState {
    /// Whether the spectrum reaches a script, or anything on show. Holds as of the last tick.
    pub fn listens(&self) -> bool {
        self.draws_spectrum || self.scripts_listen
    }

    pub fn spectrum(&self) -> &Spectrum {
        &self.spectrum
    }

    /// It shows from the next tick on.
    pub fn hear(&mut self, raw: Bands) {
        self.spectrum.hear(raw);
    }

    pub fn show_covers(&mut self, covers: &AlbumArtHistory) {
        if self.covers != *covers && self.scene.shows_covers() {
            self.covers.clone_from(covers);
            self.revision += 1;
        }
    }

    /// Returns the clock of the video, if the wallpaper is a video file.
    pub fn main_video_clock(&self) -> Option<VideoClock> {
        (self.scene.kind == crate::SceneKind::Video).then(|| self.video_clock(0))
    }

    pub fn video_clock(&self, texture: usize) -> VideoClock {
        self.texture_clocks[texture].video
    }

    pub fn steer_video(&mut self, texture: usize, change: impl FnOnce(&mut VideoClock)) {
        let before = self.video_clock(texture);
        change(&mut self.texture_clocks[texture].video);
        self.revision += u64::from(before != self.video_clock(texture));
    }

    /// The frame of a video, or the serial of a cover. `None` for a texture that shows a page of its own.
    pub(super) fn live_page(&self, index: usize) -> Option<usize> {
        let texture = &self.scene.textures[index];
        match (texture.cover, &texture.data) {
            (Some(age), _) => self.covers[age].as_ref().map(|cover| cover.serial),
            (None, TextureData::Video(video)) => Some(self.video_clock(index).frame(video.fps, video.frames)),
            _ => None,
        }
    }

    /// Whether time alone changes what it shows.
    pub(super) fn texture_plays(&self, index: usize) -> bool {
        match &self.scene.textures[index].data {
            TextureData::Video(_) => self.video_clock(index).is_moving(),
            _ => self.scene.textures[index].durations.len() > 1,
        }
    }
}
