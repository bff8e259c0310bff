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
        let scene = self.scene();
        let describe = |(index, track): (usize, &walld_scene::Track)| {
            let (timing, playhead) = (&scene.tracks[track.clock].timing, self.state.playhead(track.clock));
            let mode = match timing.mode {
                Mode::Single => "single",
                Mode::Loop => "loop",
                Mode::Mirror => "mirror",
            };
            AnimationInfo {
                name: scene.track_name(index).into(),
                site: scene.site_name(track.slot),
                mode: mode.into(),
                fps: timing.period.recip(),
                frames: timing.length,
                frame: playhead.frame(timing),
                rate: playhead.rate,
                playing: playhead.is_playing(),
            }
        };
        scene.tracks.iter().enumerate().map(describe).collect()
    }

    /// Acts on the clock of every timeline that has this name or site.
    pub fn call_animation(&mut self, name: &str, call: AnimationCall) -> Result<(), String> {
        let scene = self.scene().clone();
        let is_named =
            |&index: &usize| scene.track_name(index) == name || scene.site_name(scene.tracks[index].slot) == name;
        let clocks: Vec<_> = (0..scene.tracks.len()).filter(is_named).map(|index| scene.tracks[index].clock).collect();
        if clocks.is_empty() {
            let hint = text::suggestion(name, (0..scene.tracks.len()).map(|index| scene.track_name(index)));
            return Err(format!("the scene has no animation \"{name}\" (`wallctl anim list` shows them){hint}"));
        }
        for clock in clocks {
            self.state.move_playhead(clock, |playhead| match call {
                AnimationCall::Play => playhead.play(),
                AnimationCall::Pause => playhead.pause(),
                AnimationCall::Stop => playhead.stop(),
                AnimationCall::Seek(frame) => playhead.set_frame(&scene.tracks[clock].timing, frame),
                AnimationCall::Rate(rate) => playhead.rate = rate,
            });
        }
        Ok(())
    }
}
