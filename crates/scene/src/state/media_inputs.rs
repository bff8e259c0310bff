//! What a scene receives from the desktop's media while it plays: the audio spectrum and album art.
//!
//! Both change only because of outside input, so neither counts towards `SceneState::can_change`. The player keeps
//! ticking by itself while the spectrum is not at rest.

use walld_base::anim::Spectrum;
use walld_base::anim::spectrum::Bands;

use crate::media::AlbumArtHistory;
use crate::scene::Scene;

#[derive(Debug, Clone, Default)]
pub(crate) struct MediaInputs {
    /// Whether an effect, a particle system or a shader of a drawn layer reads the spectrum.
    pub is_spectrum_drawn: bool,
    spectrum: Spectrum,
    album_art: AlbumArtHistory,
}

impl MediaInputs {
    #[inline]
    pub fn spectrum(&self) -> &Spectrum {
        &self.spectrum
    }

    pub fn set_spectrum(&mut self, raw: Bands) {
        self.spectrum.set_input(raw);
    }

    /// Smooths the spectrum towards its raw levels, and returns whether that changes anything that is drawn.
    pub fn step(&mut self, wall_seconds: f32, delta: f32) -> bool {
        self.spectrum.tick(wall_seconds, delta) && self.is_spectrum_drawn
    }

    pub fn album_art(&self) -> &AlbumArtHistory {
        &self.album_art
    }

    /// Returns whether the album art changed. A scene that does not use album art keeps none.
    pub fn set_album_art(&mut self, album_art: &AlbumArtHistory, scene: &Scene) -> bool {
        let changed = self.album_art != *album_art && scene.uses_album_art();
        if changed {
            self.album_art.clone_from(album_art);
        }
        changed
    }
}
