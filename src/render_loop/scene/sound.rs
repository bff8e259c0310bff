//! What one scene asks the audio output to play: its sound layers, or the soundtrack of a bare video.

use std::ops::RangeInclusive;

use walld_av::{LoopMode, Voice, VoiceGroup};
use walld_base::limits;
use walld_format::Blob;
use walld_runtime::player::Player;
use walld_scene::{SceneKind, SceneState};

use crate::render_loop::plan::SceneId;

/// At other speeds a video plays without its sound, because the pitch follows the speed.
const AUDIBLE_SPEEDS: RangeInclusive<f64> = 0.25..=4.0;
/// A soundtrack that has drifted further than this restarts at the video's time.
const MAX_DRIFT_SECONDS: f64 = 0.3;
const MAX_PROBLEMS: usize = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum AudioState {
    /// The scene's sounds must hold no memory.
    #[default]
    Stopped,
    /// The scene is paused, parked or at speed 0.
    Paused,
    /// The scene is playing, even if windows hide it.
    Playing,
}

#[derive(Default)]
pub struct SceneSound {
    pub state: AudioState,
    pub problems: Vec<String>,
    soundtrack: Soundtrack,
}

/// The latest start of a video's sound.
#[derive(Default)]
struct Soundtrack {
    /// Each start is a new voice. The number is 0 before the first.
    voice: u64,
    /// The time in the video at which the voice began.
    start_position: f64,
    speed: f64,
    /// When the voice began, or `None` once it has been paused and is therefore out of sync.
    started_at: Option<f64>,
    is_broken: bool,
}

impl SceneSound {
    /// Returns the voices that should be playing, or `None` if the scene has no place in the mix.
    pub fn update(&mut self, id: SceneId, player: &mut Player, gain: f32, now: f64) -> Option<VoiceGroup> {
        let gain = if self.state == AudioState::Playing { gain * player.instance().scene().player.gain } else { 0.0 };
        let group = if player.instance().state().scene.kind == SceneKind::Video {
            self.soundtrack.sync(player, gain > 0.0, now)?;
            self.soundtrack.group(id, gain)
        } else {
            sound_layer_group(id, player, gain, now)?
        };
        (self.state != AudioState::Stopped).then_some(group)
    }

    /// Returns the file of a voice, and the way to play it.
    pub fn voice_source<'a>(&self, state: &'a SceneState, voice: u64) -> Option<(&'a Blob, LoopMode)> {
        if state.scene.kind == SceneKind::Video {
            let texture = state.scene.textures.first()?;
            let Soundtrack { start_position, speed, .. } = self.soundtrack;
            let period = texture.video()?.duration();
            return Some((&texture.blob, LoopMode::WithVideo { from: start_position, speed, period }));
        }
        let sound = state.sound_instances().find(|sound| sound.id == voice)?;
        Some((sound.file, if sound.loops { LoopMode::Loop } else { LoopMode::Once }))
    }

    /// Tells the scene that a voice has played to its end, or has failed.
    pub fn end_voice(&mut self, player: &mut Player, voice: u64, result: Result<(), String>, now: f64) {
        let state = player.edit(now, |instance| instance.state_mut());
        let Err(problem) = result else { return state.finish_sound(voice) };
        state.fail_sound(voice);
        self.soundtrack.is_broken = true;
        if self.problems.len() < MAX_PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}

/// Returns `None` for a scene without sound layers.
fn sound_layer_group(id: SceneId, player: &mut Player, gain: f32, now: f64) -> Option<VoiceGroup> {
    let state = player.instance().state();
    if state.scene.sounds.is_empty() {
        return None;
    }
    let is_audible = gain > 0.0;
    if state.is_audible() != is_audible {
        player.edit(now, |instance| instance.state_mut().set_audible(is_audible));
    }
    let sounds = player.instance().state().sound_instances().take(limits::VOICES);
    let voices = sounds.map(|sound| Voice { number: sound.id, gain: sound.gain, is_paused: sound.is_paused });
    Some(VoiceGroup { id, gain, voices: voices.collect() })
}

impl Soundtrack {
    /// Starts a new voice if the last one is out of sync. Returns `None` for a video that has no sound to play.
    fn sync(&mut self, player: &Player, is_wanted: bool, now: f64) -> Option<()> {
        let state = player.instance().state();
        let video = state.scene.textures.first()?.video()?;
        if !video.has_sound || self.is_broken {
            return None;
        }
        let settings = player.settings();
        if !(is_wanted && settings.time_scale.value_at(now) == 1.0 && AUDIBLE_SPEEDS.contains(&settings.speed)) {
            self.started_at = None;
            return Some(());
        }
        // The video's clock dates from the last tick, which may be a frame ago.
        let since_tick = (player.timebase().at(now) - state.clock.time()).max(0.0);
        let duration = video.duration();
        let position = (state.main_video_clock()?.time + since_tick) % duration;
        let is_in_sync = self.started_at.is_some_and(|started_at| {
            let drift = (self.start_position + (now - started_at) * self.speed - position).rem_euclid(duration);
            self.speed == settings.speed && drift.min(duration - drift) <= MAX_DRIFT_SECONDS * self.speed.max(1.0)
        });
        if !is_in_sync {
            self.voice += 1;
            self.start_position = position;
            self.speed = settings.speed;
            self.started_at = Some(now);
        }
        Some(())
    }

    fn group(&self, id: SceneId, gain: f32) -> VoiceGroup {
        let mut voices = Vec::new();
        if self.voice > 0 {
            voices.push(Voice { number: self.voice, gain: 1.0, is_paused: false });
        }
        VoiceGroup { id, gain: if self.started_at.is_some() { gain } else { 0.0 }, voices }
    }
}
