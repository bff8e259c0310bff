//! Gives one scene the spectrum and what is playing, and works out what it needs of the stage's media.

use walld_av::VoiceGroup;
use walld_base::anim::spectrum::{SILENCE, is_silent};
use walld_scene::NowPlaying;

use super::active_scene::ActiveScene;
use crate::render_loop::mailbox::{Conditions, MediaDemand};
use crate::render_loop::plan::SceneId;

#[derive(Default)]
pub struct SceneMedia {
    /// What the instance was last told about the media players.
    now_playing: NowPlaying,
    /// What the stage was last told.
    needs: Needs,
}

#[derive(Default, PartialEq)]
struct Needs {
    voices: Option<VoiceGroup>,
    spectrum: bool,
    now_playing: bool,
}

impl SceneMedia {
    /// Tells the scene which sounds have ended, and gives it the spectrum. This comes before its tick.
    pub fn feed(
        &self,
        scene: &mut ActiveScene,
        ended_voices: Vec<(u64, Result<(), String>)>,
        conditions: &Conditions,
        now: f64,
    ) {
        for (voice, result) in ended_voices {
            scene.sound.end_voice(&mut scene.player, voice, result, now);
        }
        let capture = if needs_spectrum(scene) { conditions.capture.upgrade() } else { None };
        let bands = capture.and_then(|capture| capture.latest().ok()).unwrap_or(SILENCE);
        if let Some((playback, page)) = scene.page_mut() {
            return playback.feed_spectrum(page, bands, now);
        }
        if scene.player.instance().state().spectrum().is_idle() && !is_silent(&bands) {
            // An empty edit wakes the scene.
            scene.player.edit(now, |_| {});
        }
        scene.player.instance_mut().state_mut().set_spectrum(bands);
    }

    /// Tells the scene what is playing, and returns its demand if that has changed. This comes after its tick.
    pub fn sync(
        &mut self,
        id: SceneId,
        scene: &mut ActiveScene,
        conditions: &Conditions,
        now: f64,
    ) -> Option<MediaDemand> {
        if let Some((playback, page)) = scene.page_mut() {
            playback.feed_now_playing(page, &conditions.now_playing, now);
        } else if self.now_playing != conditions.now_playing && scene.player.instance().is_running() {
            self.now_playing.clone_from(&conditions.now_playing);
            scene.player.edit(now, |instance| instance.set_now_playing(&self.now_playing));
        }

        let needs = Needs {
            voices: scene.sound.update(id, &mut scene.player, conditions.plan.gain_of(id), now),
            spectrum: needs_spectrum(scene),
            now_playing: scene.uses_now_playing(),
        };
        if needs == self.needs {
            return None;
        }
        self.needs = needs;

        let state = scene.player.instance().state();
        let source =
            |(_, voice)| scene.sound.voice_source(state, voice).map(|(file, mode)| (voice, file.clone(), mode));
        Some(MediaDemand {
            voices: self.needs.voices.clone(),
            sources: self.needs.voices.iter().flat_map(VoiceGroup::voice_ids).filter_map(source).collect(),
            needs_spectrum: self.needs.spectrum,
            needs_now_playing: self.needs.now_playing,
        })
    }
}

fn needs_spectrum(scene: &ActiveScene) -> bool {
    scene.is_running() && scene.uses_spectrum()
}
