//! Sound layers: which file each plays, and when. What plays them tells when a file has ended.

use std::sync::Arc;

use walld_format::Blob;

use super::{Kind, SceneState, SlotId};

/// Their slots follow those that every layer has, in the order of `Part`.
pub const SOUND_FIELDS: [(&str, Kind, f32); 5] = [
    ("volume", Kind::Numbers(1), 1.0),
    ("playbackmode", Kind::Text, 0.0),
    ("mintime", Kind::Numbers(1), 1.0),
    ("maxtime", Kind::Numbers(1), 5.0),
    ("startsilent", Kind::Bool, 0.0),
];

#[derive(Clone, Copy)]
enum Part {
    Volume,
    Mode,
    ShortestRest,
    LongestRest,
    StartsSilent,
}

#[derive(Debug, Clone)]
pub struct SoundLayer {
    pub layer: usize,
    pub first_slot: SlotId,
    pub files: Arc<[Blob]>,
}

/// What scripts can ask of a sound or a particle system.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PlaybackCommand {
    Play,
    Pause,
    Stop,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum SoundState {
    #[default]
    Stopped,
    Playing {
        take: u64,
        file: usize,
        is_paused: bool,
    },
    /// Until the world's elapsed seconds get there.
    Resting(f64),
}

/// One start of a sound layer.
#[derive(Debug, Clone, Copy)]
pub struct SoundInstance<'a> {
    /// No other take of this world has it.
    pub id: u64,
    pub file: &'a Blob,
    pub gain: f32,
    pub loops: bool,
    pub is_paused: bool,
}

impl SoundLayer {
    fn slot(&self, part: Part) -> SlotId {
        self.first_slot + part as usize
    }
}

impl SceneState {
    pub fn takes(&self) -> impl Iterator<Item = SoundInstance<'_>> {
        self.scene.sounds.iter().filter_map(|sound| {
            let SoundState::Playing { take, file, is_paused } = self.layers[sound.layer].sound else { return None };
            let gain = self.drawn(sound.slot(Part::Volume)).x.clamp(0.0, 2.0).powi(2);
            let loops = sound.files.len() == 1 && !self.has_mode(sound, "single") && !self.has_mode(sound, "random");
            Some(SoundInstance { id: take, file: &sound.files[file], gain, loops, is_paused })
        })
    }

    /// Its file is not drawn again.
    pub fn fail_take(&mut self, id: u64) {
        let name = self.takes().find(|take| take.id == id).map(|take| take.file.name().to_owned());
        self.broken_sounds.extend(name);
        self.end_take(id);
    }

    pub fn end_take(&mut self, id: u64) {
        let scene = self.scene.clone();
        let has_it = |state| matches!(state, SoundState::Playing { take, .. } if take == id);
        let Some(sound) = scene.sounds.iter().find(|sound| has_it(self.layers[sound.layer].sound)) else { return };
        if self.has_mode(sound, "single") {
            self.layers[sound.layer].sound = SoundState::Stopped;
        } else if self.has_mode(sound, "random") {
            let [least, most] = [Part::ShortestRest, Part::LongestRest].map(|part| self.drawn(sound.slot(part)).x);
            let rest = least + (most - least) * self.luck.unit();
            self.layers[sound.layer].sound = SoundState::Resting(self.elapsed + f64::from(rest));
        } else {
            self.begin_take(sound);
        }
    }

    /// Whether its sounds can be heard. While they cannot, their rests do not run out.
    pub fn is_audible(&self) -> bool {
        self.is_audible
    }

    pub fn set_audible(&mut self, is_audible: bool) {
        self.is_audible = is_audible;
    }

    /// When a sound next starts or changes its volume by itself, in elapsed seconds.
    pub fn next_sound_change(&self) -> Option<f64> {
        let scene = &self.scene;
        let fades = |sound: &SoundLayer| {
            let mut tracks = scene.owner_of(sound.first_slot).tracks.iter().map(|&track| &scene.tracks[track]);
            tracks.any(|track| {
                let runs = self.playhead(track.clock).is_running(&scene.tracks[track.clock].timing);
                track.slot == sound.slot(Part::Volume) && track.varies && runs
            })
        };
        let change = |sound: &SoundLayer| match self.layers[sound.layer].sound {
            SoundState::Resting(until) => Some(until),
            SoundState::Playing { is_paused: false, .. } => fades(sound).then_some(self.elapsed),
            _ => None,
        };
        scene.sounds.iter().filter(|_| self.is_audible).filter_map(change).reduce(f64::min)
    }

    /// For a sound or a particle layer.
    pub fn transport(&mut self, layer: usize, order: PlaybackCommand) {
        let scene = self.scene.clone();
        let Some(sound) = scene.sounds.iter().find(|sound| sound.layer == layer) else {
            return self.steer_particles(layer, order);
        };
        let (state, is_destroyed) = (&mut self.layers[layer].sound, scene.layers[layer].is_destroyed);
        match (order, &mut *state) {
            (PlaybackCommand::Stop, _) => *state = SoundState::Stopped,
            (_, SoundState::Playing { is_paused, .. }) => *is_paused = order == PlaybackCommand::Pause,
            (PlaybackCommand::Play, SoundState::Stopped) if !is_destroyed => self.begin_take(sound),
            _ => {}
        }
    }

    pub fn is_playing(&self, layer: usize) -> bool {
        matches!(self.layers[layer].sound, SoundState::Playing { is_paused: false, .. }) || self.is_emitting(layer)
    }

    pub(super) fn start_sounds(&mut self, is_wanted: impl Fn(usize) -> bool) {
        for sound in self.scene.clone().sounds.iter().filter(|sound| is_wanted(sound.layer)) {
            if !self.slots.flag(sound.slot(Part::StartsSilent)) {
                self.begin_take(sound);
            }
        }
    }

    /// `delta` scene seconds have just elapsed.
    pub(super) fn end_rests(&mut self, delta: f64) {
        for index in 0..self.scene.sounds.len() {
            match &mut self.layers[self.scene.sounds[index].layer].sound {
                SoundState::Resting(until) if !self.is_audible => *until += delta,
                SoundState::Resting(until) if *until <= self.elapsed + 1e-9 => {
                    self.begin_take(&self.scene.sounds[index].clone());
                }
                _ => {}
            }
        }
    }

    fn begin_take(&mut self, sound: &SoundLayer) {
        let works = |file: &usize| !self.broken_sounds.iter().any(|name| name == sound.files[*file].name());
        let files: Vec<_> = (0..sound.files.len()).filter(works).collect();
        self.last_take += 1;
        self.layers[sound.layer].sound = match (self.luck.bits() as usize).checked_rem(files.len()) {
            Some(drawn) => SoundState::Playing { take: self.last_take, file: files[drawn], is_paused: false },
            None => SoundState::Stopped,
        };
    }

    fn has_mode(&self, sound: &SoundLayer, mode: &str) -> bool {
        self.slots.text(sound.slot(Part::Mode)).eq_ignore_ascii_case(mode)
    }
}
