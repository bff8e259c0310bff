//! Mixes all voices into blocks of stereo frames, and fades their gains.

use std::collections::BTreeMap;

use walld_av::protocol::{LoopMode, PlaybackEvent, VoiceGroup, VoiceId};

use super::voice::{SAMPLE_RATE, StereoFrame, VoiceDecoder};
use crate::decode::MediaFile;

const BLOCKS_PER_SECOND: usize = 50;
pub const BLOCK_FRAMES: usize = SAMPLE_RATE as usize / BLOCKS_PER_SECOND;
const BLOCK_SECONDS: f32 = BLOCK_FRAMES as f32 / SAMPLE_RATE as f32;
/// Per second. A scene's speed eases at the same rate when it is paused.
const FADE_RATE: f32 = 6.0;
/// A fade ends once the gain is this close to its target.
const FADE_TOLERANCE: f32 = 0.01;

/// An `AudioCommand`, joined with the file that came with it.
pub enum MixerCommand {
    Open { id: VoiceId, file: MediaFile, mode: LoopMode, start: f64 },
    Mix(Vec<VoiceGroup>),
}

#[derive(Default)]
pub struct Mixer {
    mix: Vec<VoiceGroup>,
    voices: BTreeMap<VoiceId, ActiveVoice>,
    /// The gain that each group of `mix` has faded to so far, by the group's id.
    group_gains: BTreeMap<u64, f32>,
    block_count: usize,
}

struct ActiveVoice {
    decoder: VoiceDecoder,
    /// The voice's own gain at the end of its last block. `None` before the first.
    last_gain: Option<f32>,
}

impl Mixer {
    pub fn apply(&mut self, command: MixerCommand) {
        match command {
            MixerCommand::Open { id, file, mode, start } => {
                self.voices
                    .insert(id, ActiveVoice { decoder: VoiceDecoder::start(file, mode, start), last_gain: None });
            }
            MixerCommand::Mix(mix) => {
                self.voices.retain(|&id, _| mix.iter().flat_map(VoiceGroup::voice_ids).any(|wanted| wanted == id));
                // A new group fades in from silence.
                let current_gain = |id| self.group_gains.get(&id).copied().unwrap_or(0.0);
                self.group_gains = mix.iter().map(|group| (group.id, current_gain(group.id))).collect();
                self.mix = mix;
            }
        }
    }

    pub fn is_audible(&self) -> bool {
        self.mix.iter().filter(|group| group.gain > 0.0 || self.group_gains[&group.id] > 0.0).any(|group| {
            let mut voices = group.voices.iter().filter(|voice| self.voices.contains_key(&(group.id, voice.number)));
            voices.any(|voice| voice.gain > 0.0 && !voice.is_paused)
        })
    }

    /// Sets each group to its target gain, for when nobody could hear the fade.
    pub fn finish_fades(&mut self) {
        self.group_gains = self.mix.iter().map(|group| (group.id, group.gain)).collect();
    }

    /// Mixes one block, and reports each voice that ends in it, and now and then the progress.
    pub fn next_block(&mut self, report: impl Fn(PlaybackEvent)) -> [StereoFrame; BLOCK_FRAMES] {
        let mut block = [[0.0; 2]; BLOCK_FRAMES];
        for group in &self.mix {
            let group_gain = self.group_gains.entry(group.id).or_default();
            let group_start = *group_gain;
            let group_end = fade_step(group_start, group.gain);
            *group_gain = group_end;
            let is_group_audible = group_start.max(group_end) > 0.0;
            for voice in group.voices.iter().filter(|voice| is_group_audible && !voice.is_paused) {
                let id = (group.id, voice.number);
                let Some(active) = self.voices.get_mut(&id) else { continue };
                let start_gain = active.last_gain.replace(voice.gain).unwrap_or(voice.gain) * group_start;
                let end_gain = voice.gain * group_end;
                let (frames, end) = active.decoder.take(BLOCK_FRAMES);
                add_with_ramp(&mut block, frames, start_gain, end_gain);
                if let Some(result) = end {
                    self.voices.remove(&id);
                    report(PlaybackEvent::Ended(id, result));
                }
            }
        }
        self.block_count += 1;
        if self.block_count.is_multiple_of(BLOCKS_PER_SECOND) {
            report(PlaybackEvent::Progress(
                self.voices.iter().map(|(&id, voice)| (id, voice.decoder.position)).collect(),
            ));
        }
        block.map(|frame| frame.map(|level: f32| if level.is_nan() { 0.0 } else { level.clamp(-1.0, 1.0) }))
    }
}

/// Adds `frames` to `block`. The gain ramps across the block, since a step from one block to the next would click.
fn add_with_ramp(block: &mut [StereoFrame], frames: impl Iterator<Item = StereoFrame>, start_gain: f32, end_gain: f32) {
    for (index, (frame, sum)) in frames.zip(block).enumerate() {
        let gain = start_gain + (end_gain - start_gain) * index as f32 / BLOCK_FRAMES as f32;
        *sum = [0, 1].map(|channel| sum[channel] + frame[channel] * gain);
    }
}

/// Returns the gain one block later.
fn fade_step(gain: f32, target: f32) -> f32 {
    let next = gain + (target - gain) * FADE_RATE * BLOCK_SECONDS;
    if (target - next).abs() < FADE_TOLERANCE { target } else { next }
}
