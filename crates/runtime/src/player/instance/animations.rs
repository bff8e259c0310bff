//! Lets clients list and control a scene's timelines, and reports the events that those fire.

use serde::Serialize;
use walld_base::anim::PlaybackMode;
use walld_base::text;

use super::SceneInstance;

/// The state of one timeline. The names of the fields are keys of `wallctl anim list --json`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AnimationInfo {
    pub name: String,
    /// The path of the animated value, such as `objects/1/alpha`.
    pub site: String,
    pub mode: String,
    pub fps: f32,
    pub frames: f32,
    pub frame: f32,
    pub rate: f32,
    pub playing: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AnimationCommand {
    Play,
    Pause,
    Stop,
    /// Jumps to this frame.
    Seek(f32),
    Rate(f32),
}

/// An event that a timeline has passed.
#[derive(Debug, Clone, PartialEq)]
pub struct TimelineEvent {
    /// The id of the layer, or `None` for a timeline on the scene's own settings.
    pub object: Option<i64>,
    pub name: String,
    pub frame: f32,
    pub animation: String,
}

impl SceneInstance {
    pub fn animations(&self) -> Vec<AnimationInfo> {
        (0..self.scene().tracks.len()).map(|track| self.animation_info(track)).collect()
    }

    /// Applies a command to the clock of every timeline that has this name or path.
    pub fn control_animation(&mut self, name: &str, command: AnimationCommand) -> Result<(), String> {
        let scene = self.scene().clone();
        let tracks = 0..scene.tracks.len();
        let matches =
            |&track: &usize| scene.track_name(track) == name || scene.slot_path(scene.tracks[track].slot) == name;
        let clock_tracks: Vec<_> =
            tracks.clone().filter(matches).map(|track| scene.tracks[track].clock_track).collect();
        if clock_tracks.is_empty() {
            let hint = text::suggestion(name, tracks.map(|track| scene.track_name(track)));
            return Err(format!("the scene has no animation \"{name}\" (`wallctl anim list` shows them){hint}"));
        }
        for track in clock_tracks {
            self.state.update_playhead(track, |playhead| match command {
                AnimationCommand::Play => playhead.play(),
                AnimationCommand::Pause => playhead.pause(),
                AnimationCommand::Stop => playhead.stop(),
                AnimationCommand::Seek(frame) => playhead.set_frame(&scene.tracks[track].timing, frame),
                AnimationCommand::Rate(rate) => playhead.rate = rate,
            });
        }
        Ok(())
    }

    /// Returns the events that have fired since the last call.
    pub fn take_events(&mut self) -> Vec<TimelineEvent> {
        std::mem::take(&mut self.events)
    }

    pub(super) fn record_timeline_events(&mut self) {
        let scene = &self.state.scene;
        for fired in &self.state.fired_events {
            let track = &scene.tracks[fired.track];
            let event = &track.timing.events[fired.event];
            self.events.push(TimelineEvent {
                object: scene.node_of(track.slot).layer.map(|layer| scene.layers[layer].id),
                name: event.name.clone(),
                frame: event.frame,
                animation: scene.track_name(fired.track).into(),
            });
        }
    }

    fn animation_info(&self, track: usize) -> AnimationInfo {
        let scene = self.scene();
        // A linked timeline runs on the clock of its parent.
        let clock_track = scene.tracks[track].clock_track;
        let timing = &scene.tracks[clock_track].timing;
        let playhead = self.state.playhead(clock_track);
        let mode = match timing.mode {
            PlaybackMode::Single => "single",
            PlaybackMode::Loop => "loop",
            PlaybackMode::Mirror => "mirror",
        };
        AnimationInfo {
            name: scene.track_name(track).into(),
            site: scene.slot_path(scene.tracks[track].slot),
            mode: mode.into(),
            fps: timing.frame_duration.recip(),
            frames: timing.frame_count,
            frame: playhead.frame(timing),
            rate: playhead.rate,
            playing: playhead.is_playing(),
        }
    }
}
