//! What one show wants played: its sound layers, or the sound of a bare video.

use std::ops::RangeInclusive;

use walld_av::wire::{Answer, Course, Group, Voice};
use walld_base::limits;
use walld_format::Blob;
use walld_runtime::player::Player;
use walld_scene::{SceneKind, SceneState};

use super::SceneId;

/// Outside these a video plays without its sound, whose pitch follows the speed.
const AUDIBLE_SPEEDS: RangeInclusive<f64> = 0.25..=4.0;
/// In seconds. Past this, a video's sound starts again where the picture is.
const MOST_DRIFT: f64 = 0.3;
const MOST_PROBLEMS: usize = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Presence {
    /// It is to hold no memory.
    #[default]
    Stopped,
    /// Paused, parked or at a standstill.
    Held,
    /// On show, though windows may hide it.
    Playing,
}

#[derive(Default)]
pub struct Sound {
    pub presence: Presence,
    pub problems: Vec<String>,
    track: Track,
}

/// The latest start of a video's sound.
#[derive(Default)]
struct Track {
    /// 0 before the first.
    number: u64,
    from: f64,
    speed: f64,
    /// `None` once it has been held, and so is out of step.
    since: Option<f64>,
    is_broken: bool,
}

impl Sound {
    pub fn group(&mut self, id: SceneId, player: &mut Player, gain: f32, now: f64) -> Option<Group> {
        let gain = if self.presence == Presence::Playing { gain } else { 0.0 };
        let state = player.instance().state();
        let group = if state.scene.kind == SceneKind::Video {
            self.track.follow(player, gain > 0.0, now)?;
            let voices =
                Some(Voice { number: self.track.number, gain: 1.0, is_paused: false }).filter(|voice| voice.number > 0);
            Group { id, gain: self.track.since.map_or(0.0, |_| gain), voices: voices.into_iter().collect() }
        } else {
            state.scene.sounds.first()?;
            if state.is_audible() != (gain > 0.0) {
                player.edit(now, |instance| instance.state_mut().set_audible(gain > 0.0));
            }
            let takes = player.instance().state().takes().take(limits::VOICES);
            Group {
                id,
                gain,
                voices: takes
                    .map(|take| Voice { number: take.id, gain: take.gain, is_paused: take.is_paused })
                    .collect(),
            }
        };
        (self.presence != Presence::Stopped).then_some(group)
    }

    pub fn describe<'a>(&self, state: &'a SceneState, voice: u64) -> Option<(&'a Blob, Course)> {
        if state.scene.kind == SceneKind::Video {
            let (texture, Track { from, speed, .. }) = (state.scene.textures.first()?, &self.track);
            return Some((
                &texture.blob,
                Course::Along { from: *from, speed: *speed, period: texture.video()?.duration() },
            ));
        }
        let take = state.takes().find(|take| take.id == voice)?;
        Some((take.file, if take.loops { Course::Loop } else { Course::Once }))
    }

    pub fn end_voice(&mut self, player: &mut Player, voice: u64, outcome: Answer<()>, now: f64) {
        let state = player.edit(now, |instance| instance.state_mut());
        let Err(problem) = outcome else { return state.end_take(voice) };
        state.fail_take(voice);
        self.track.is_broken = true;
        if self.problems.len() < MOST_PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}

impl Track {
    /// `None` for a video that has no sound to play.
    fn follow(&mut self, player: &Player, is_wanted: bool, now: f64) -> Option<()> {
        let (state, drive) = (player.instance().state(), player.drive());
        let duration =
            state.scene.textures.first()?.video().filter(|video| video.has_sound && !self.is_broken)?.duration();
        if !(is_wanted && drive.pace.level(now) == 1.0 && AUDIBLE_SPEEDS.contains(&drive.speed)) {
            self.since = None;
            return Some(());
        }
        // The picture's clock is as of its last tick, which may be a frame ago.
        let asleep = (player.timebase().at(now) - state.clock.time()).max(0.0);
        let time = (state.main_video_clock()?.time + asleep) % duration;
        let is_in_step = |since: f64| {
            let drift = (self.from + (now - since) * self.speed - time).rem_euclid(duration);
            self.speed == drive.speed && drift.min(duration - drift) <= MOST_DRIFT * self.speed.max(1.0)
        };
        if !self.since.is_some_and(is_in_step) {
            *self =
                Self { number: self.number + 1, from: time, speed: drive.speed, since: Some(now), is_broken: false };
        }
        Some(())
    }
}
