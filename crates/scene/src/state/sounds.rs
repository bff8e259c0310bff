//! Decides which file each sound layer plays, and when. The audio output plays the file and reports when it ends.

use std::hash::{BuildHasher, RandomState};

use walld_base::noise::Random;
use walld_format::Blob;

use super::PlaybackCommand;
use super::timelines::Timelines;
use crate::scene::{Scene, SceneValues, Slots, SoundField, SoundLayer, SoundMode};

const MAX_VOLUME: f32 = 2.0;
/// Keeps rounding error in the elapsed seconds from ending a wait one tick late.
const WAIT_TOLERANCE: f64 = 1e-9;

/// One playback of a file by a sound layer.
#[derive(Debug, Clone, Copy)]
pub struct SoundInstance<'a> {
    /// Unique among the instances of one scene state.
    pub id: u64,
    pub file: &'a Blob,
    pub gain: f32,
    pub loops: bool,
    pub is_paused: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum SoundState {
    #[default]
    Stopped,
    Playing {
        id: u64,
        file: usize,
        is_paused: bool,
    },
    /// The next file starts when the scene's elapsed seconds reach `until`.
    Waiting {
        until: f64,
    },
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Sounds {
    /// While this is false, the waits between files do not run out.
    pub is_audible: bool,
    /// Indexed by layer.
    states: Vec<SoundState>,
    last_id: u64,
    /// The names of the files that could not be played.
    failed_files: Vec<String>,
    rng: Random,
}

impl Sounds {
    /// Seeds the random choices differently each time, or every login would start with the same song.
    pub fn new() -> Self {
        Self { rng: Random::new(RandomState::new().hash_one(()) as u32), ..Self::default() }
    }

    pub fn grow(&mut self, layer_count: usize) {
        self.states.resize(layer_count, SoundState::Stopped);
    }

    pub fn reset_layer(&mut self, layer: usize) {
        self.states[layer] = SoundState::Stopped;
    }

    pub fn instances<'a>(&'a self, values: SceneValues<'a>) -> impl Iterator<Item = SoundInstance<'a>> {
        values.scene.sounds.iter().filter_map(move |sound| {
            let SoundState::Playing { id, file, is_paused } = self.states[sound.layer] else { return None };
            let gain = values.number(sound.slot(SoundField::Volume)).clamp(0.0, MAX_VOLUME).powi(2);
            // A layer with several files chooses again after each one, so the output must not loop them.
            let loops = sound.files.len() == 1 && sound.mode(values.slots) == SoundMode::Loop;
            Some(SoundInstance { id, file: &sound.files[file], gain, loops, is_paused })
        })
    }

    pub fn is_playing(&self, layer: usize) -> bool {
        matches!(self.states[layer], SoundState::Playing { is_paused: false, .. })
    }

    /// Starts a new layer's sound, unless the layer is set to start silent.
    pub fn autoplay(&mut self, sound: &SoundLayer, slots: &Slots) {
        if !slots.flag(sound.slot(SoundField::StartsSilent)) {
            self.play_random_file(sound);
        }
    }

    pub fn control(&mut self, sound: &SoundLayer, command: PlaybackCommand, is_destroyed: bool) {
        match (command, &mut self.states[sound.layer]) {
            (PlaybackCommand::Stop, state) => *state = SoundState::Stopped,
            (_, SoundState::Playing { is_paused, .. }) => *is_paused = command == PlaybackCommand::Pause,
            (PlaybackCommand::Play, SoundState::Stopped) if !is_destroyed => self.play_random_file(sound),
            _ => {}
        }
    }

    /// Moves on from an instance that has ended, as its layer's mode says.
    pub fn finish(&mut self, id: u64, values: SceneValues, elapsed: f64) {
        let is_playing_it =
            |sound: &&SoundLayer| matches!(self.states[sound.layer], SoundState::Playing { id: own, .. } if own == id);
        let Some(sound) = values.scene.sounds.iter().find(is_playing_it) else { return };
        match sound.mode(values.slots) {
            SoundMode::Single => self.states[sound.layer] = SoundState::Stopped,
            SoundMode::Random => {
                let min = values.number(sound.slot(SoundField::MinWait));
                let max = values.number(sound.slot(SoundField::MaxWait));
                let wait = min + (max - min) * self.rng.next_f32();
                self.states[sound.layer] = SoundState::Waiting { until: elapsed + f64::from(wait) };
            }
            SoundMode::Loop => self.play_random_file(sound),
        }
    }

    /// Like [`finish`](Self::finish), but also leaves the instance's file out of later choices.
    pub fn fail(&mut self, id: u64, values: SceneValues, elapsed: f64) {
        let failed = self.instances(values).find(|instance| instance.id == id);
        if let Some(name) = failed.map(|instance| instance.file.name().to_owned()) {
            self.failed_files.push(name);
        }
        self.finish(id, values, elapsed);
    }

    /// Starts the sounds whose wait is over. `elapsed` already includes this tick's `delta`.
    pub fn step(&mut self, sounds: &[SoundLayer], elapsed: f64, delta: f64) {
        for sound in sounds {
            let SoundState::Waiting { until } = &mut self.states[sound.layer] else { continue };
            if !self.is_audible {
                *until += delta;
            } else if *until <= elapsed + WAIT_TOLERANCE {
                self.play_random_file(sound);
            }
        }
    }

    /// Returns the elapsed seconds at which a sound next starts, or a timeline next changes its volume.
    pub fn next_change(&self, scene: &Scene, timelines: &Timelines, elapsed: f64) -> Option<f64> {
        if !self.is_audible {
            return None;
        }
        let is_fading = |sound: &SoundLayer| {
            let volume = sound.slot(SoundField::Volume);
            let mut tracks = scene.node_of(volume).tracks.iter().map(|&track| &scene.tracks[track]);
            tracks.any(|track| track.slot == volume && timelines.can_change(&scene.tracks, track))
        };
        let next_change = |sound: &SoundLayer| match self.states[sound.layer] {
            SoundState::Waiting { until } => Some(until),
            SoundState::Playing { is_paused: false, .. } if is_fading(sound) => Some(elapsed),
            _ => None,
        };
        scene.sounds.iter().filter_map(next_change).reduce(f64::min)
    }

    fn play_random_file(&mut self, sound: &SoundLayer) {
        let has_failed = |file: usize| self.failed_files.iter().any(|name| name == sound.files[file].name());
        let candidates: Vec<_> = (0..sound.files.len()).filter(|&file| !has_failed(file)).collect();
        self.last_id += 1;
        self.states[sound.layer] = match (self.rng.next_u32() as usize).checked_rem(candidates.len()) {
            Some(choice) => SoundState::Playing { id: self.last_id, file: candidates[choice], is_paused: false },
            None => SoundState::Stopped,
        };
    }
}
