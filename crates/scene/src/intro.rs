//! Decides whether a scene may look otherwise at its start than it does for the rest of its time.

use walld_base::anim::PlaybackMode;

use crate::model::Rig;
use crate::scene::{SceneKind, Track};
use crate::state::SceneState;
use crate::texture::TextureData;

/// A layer shows nothing while one of these is zero.
const VANISHING_KEYS: [&str; 5] = ["alpha", "brightness", "color", "scale", "size"];

impl SceneState {
    /// Returns whether a timeline, a clip or an animated picture that plays once has yet to reach its end.
    pub fn has_unfinished_timeline(&self) -> bool {
        let first_texture = self.scene.textures.first().map(|texture| &texture.data);
        let is_single = matches!(first_texture, Some(TextureData::AnimatedImage { plays: Some(1), .. }));
        let plays_single_clip = |rig: &Rig| {
            rig.running_layers().any(|layer| rig.model().clips[layer.clip].timing.mode == PlaybackMode::Single)
        };
        self.rigs.playing(&self.layers).any(|(_, rig)| plays_single_clip(rig))
            || (is_single && self.texture_clocks.can_change(&self.scene, 0))
            || self
                .running_tracks()
                .any(|track| self.scene.tracks[track.clock_track].timing.mode == PlaybackMode::Single)
    }

    /// Returns whether something may be building up that does not say when it is done: particles, a shader, a video,
    /// a camera's path that fades in, or a loop that starts from nothing. Any other loop looks like itself at once.
    pub fn may_be_building_up(&self) -> bool {
        let scene = &self.scene;
        let starts_from_nothing = |track: &Track| {
            VANISHING_KEYS.contains(&&*scene.slot_infos[track.slot].key)
                && track.timeline.sample(&track.timing, 0.0).value[..2] == [0.0; 2]
        };
        scene.kind == SceneKind::Video
            || scene.uses_time()
            || !scene.particle_definitions.is_empty()
            || !scene.camera_paths.is_empty()
            || self.running_tracks().any(starts_from_nothing)
    }

    fn running_tracks(&self) -> impl Iterator<Item = &Track> {
        self.scene.tracks.iter().filter(|track| self.timelines.can_change(&self.scene.tracks, track))
    }
}
