//! Lets clients list and control a scene's timelines and animation layers, and reports the events that those fire.

use serde::Serialize;
use walld_base::anim::{PlaybackMode, Playhead, Timing};
use walld_base::text;
use walld_scene::{AnimationControls, AnimationLayerId};

use super::SceneInstance;

/// The state of a timeline or an animation layer. The names of the fields are keys of `wallctl anim list --json`.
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

/// An event that a timeline or a clip has passed.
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
        (0..self.scene().tracks.len())
            .map(|track| self.track_info(track))
            .chain(self.animation_layers().map(|(_, info)| info))
            .collect()
    }

    /// Applies a command to the clock of every timeline and animation layer that has this name or path.
    pub fn control_animation(&mut self, name: &str, command: AnimationCommand) -> Result<(), String> {
        let scene = self.scene().clone();
        let is_meant = |info: &AnimationInfo| info.name == name || info.site == name;
        let tracks: Vec<_> = (0..scene.tracks.len()).filter(|&track| is_meant(&self.track_info(track))).collect();
        let layers: Vec<_> = self.animation_layers().filter(|(_, info)| is_meant(info)).map(|(id, _)| id).collect();
        if tracks.is_empty() && layers.is_empty() {
            let hint = text::suggestion(name, self.animations().iter().map(|info| info.name.as_str()));
            return Err(format!("the scene has no animation \"{name}\" (`wallctl anim list` shows them){hint}"));
        }
        for track in tracks.into_iter().map(|track| scene.tracks[track].clock_track) {
            self.state.update_playhead(track, |playhead| command.apply(playhead, &scene.tracks[track].timing));
        }
        for id in layers {
            self.control_animation_layer(id, command);
        }
        Ok(())
    }

    fn control_animation_layer(&mut self, id: AnimationLayerId, command: AnimationCommand) {
        let Some((_, rig, animation)) = self.state.find_animation_layer(|animation| animation.id == id) else { return };
        let model = rig.model().clone();
        if let AnimationCommand::Rate(rate) = command {
            self.state
                .set_animation_controls(id, AnimationControls { rate, ..self.state.animation_controls(animation) });
        } else if let Some(animation) = self.state.animation_layer_mut(id) {
            command.apply(&mut animation.playhead, &model.clips[animation.clip].timing);
        }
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
        for fired in &self.state.fired_clip_events {
            let Some(clip) = scene.model_of(fired.layer).map(|model| &model.clips[fired.clip]) else { continue };
            let event = &clip.timing.events[fired.event];
            self.events.push(TimelineEvent {
                object: Some(scene.layers[fired.layer].id),
                name: event.name.clone(),
                frame: event.frame,
                animation: clip.name.clone(),
            });
        }
    }

    fn track_info(&self, track: usize) -> AnimationInfo {
        let scene = self.scene();
        // A linked timeline runs on the clock of its parent.
        let clock_track = scene.tracks[track].clock_track;
        let site = scene.slot_path(scene.tracks[track].slot);
        AnimationInfo::new(
            scene.track_name(track),
            site,
            &scene.tracks[clock_track].timing,
            self.state.playhead(clock_track),
        )
    }

    /// An animation layer without a name goes by that of its clip.
    fn animation_layers(&self) -> impl Iterator<Item = (AnimationLayerId, AnimationInfo)> {
        self.state.rigs().flat_map(move |(layer, rig)| {
            rig.layers().iter().enumerate().map(move |(position, animation)| {
                let clip = &rig.model().clips[animation.clip];
                let name = if animation.options.name.is_empty() { &clip.name } else { &*animation.options.name };
                let site = format!("objects/{}/animationlayers/{position}", self.scene().layers[layer].id);
                let controls = self.state.animation_controls(animation);
                let info = AnimationInfo::new(name, site, &clip.timing, animation.playhead);
                (
                    animation.id,
                    AnimationInfo { rate: controls.rate, playing: info.playing && controls.is_visible, ..info },
                )
            })
        })
    }
}

impl AnimationInfo {
    fn new(name: &str, site: String, timing: &Timing, playhead: Playhead) -> Self {
        let mode = match timing.mode {
            PlaybackMode::Single => "single",
            PlaybackMode::Loop => "loop",
            PlaybackMode::Mirror => "mirror",
        };
        Self {
            name: name.into(),
            site,
            mode: mode.into(),
            fps: timing.frame_duration.recip(),
            frames: timing.frame_count,
            frame: playhead.frame(timing),
            rate: playhead.rate,
            playing: playhead.is_playing(),
        }
    }
}

impl AnimationCommand {
    fn apply(self, playhead: &mut Playhead, timing: &Timing) {
        match self {
            Self::Play => playhead.play(),
            Self::Pause => playhead.pause(),
            Self::Stop => playhead.stop(),
            Self::Seek(frame) => playhead.set_frame(timing, frame),
            Self::Rate(rate) => playhead.rate = rate,
        }
    }
}
