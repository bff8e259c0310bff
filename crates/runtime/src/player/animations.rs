//! A scene's timelines, as seen and steered from outside.

use serde::{Deserialize, Serialize};
use walld_base::anim::Mode;
use walld_base::text;

use super::SceneInstance;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AnimationInfo {
    pub name: String,
    pub site: String,
    pub mode: String,
    pub fps: f32,
    pub frames: f32,
    pub frame: f32,
    pub rate: f32,
    pub playing: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AnimationCall {
    Play,
    Pause,
    Stop,
    /// To a frame.
    Seek(f32),
    Rate(f32),
}

impl SceneInstance {
    pub fn animations(&self) -> Vec<AnimationInfo> {
        let model = self.model();
        let describe = |(index, track): (usize, &walld_scene::Track)| {
            let (timing, playhead) = (&model.tracks[track.clock].timing, self.world.playhead(track.clock));
            let mode = match timing.mode {
                Mode::Single => "single",
                Mode::Loop => "loop",
                Mode::Mirror => "mirror",
            };
            AnimationInfo {
                name: model.track_name(index).into(),
                site: model.site_name(track.slot),
                mode: mode.into(),
                fps: timing.period.recip(),
                frames: timing.length,
                frame: playhead.frame(timing),
                rate: playhead.rate,
                playing: playhead.is_playing(),
            }
        };
        model.tracks.iter().enumerate().map(describe).collect()
    }

    /// Acts on the clock of every timeline that has this name or site.
    pub fn call_animation(&mut self, name: &str, call: AnimationCall) -> Result<(), String> {
        let model = self.model().clone();
        let is_named =
            |&index: &usize| model.track_name(index) == name || model.site_name(model.tracks[index].slot) == name;
        let clocks: Vec<_> = (0..model.tracks.len()).filter(is_named).map(|index| model.tracks[index].clock).collect();
        if clocks.is_empty() {
            let hint = text::suggestion(name, (0..model.tracks.len()).map(|index| model.track_name(index)));
            return Err(format!("the scene has no animation \"{name}\" (`wallctl anim list` shows them){hint}"));
        }
        for clock in clocks {
            self.world.move_playhead(clock, |playhead| match call {
                AnimationCall::Play => playhead.play(),
                AnimationCall::Pause => playhead.pause(),
                AnimationCall::Stop => playhead.stop(),
                AnimationCall::Seek(frame) => playhead.set_frame(&model.tracks[clock].timing, frame),
                AnimationCall::Rate(rate) => playhead.rate = rate,
            });
        }
        Ok(())
    }
}
