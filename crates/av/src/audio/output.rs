//! Keeps the playback helper in sync with the mix that the scenes want. No helper runs until something is audible.

use std::os::fd::AsFd;
use std::sync::Arc;

use walld_format::Blob;

use crate::helper::{HELPER_LOST, Helper, file_to_pass};
use crate::protocol::{AudioCommand, LoopMode, MediaResult, PlaybackEvent, Task, VoiceGroup, VoiceId};

/// A message from the helper's reader thread, which the owner of the [`AudioOutput`] passes to `handle_event`.
pub struct AudioEvent {
    generation: u64,
    /// `None` if the helper is lost.
    event: Option<PlaybackEvent>,
}

pub struct AudioOutput {
    notify: Arc<dyn Fn(AudioEvent) + Send + Sync>,
    helper: Option<Helper>,
    /// Counts the starts of the helper, so that late events from an earlier one are ignored.
    generation: u64,
    mix: Vec<VoiceGroup>,
    /// The voices whose files the helper has, oldest first.
    open_voices: Vec<OpenVoice>,
    problem: Option<String>,
}

struct OpenVoice {
    id: VoiceId,
    file_name: String,
}

impl AudioOutput {
    /// `notify` is called on another thread.
    pub fn new(notify: impl Fn(AudioEvent) + Send + Sync + 'static) -> Self {
        let notify = Arc::new(notify);
        Self { notify, helper: None, generation: 0, mix: Vec::new(), open_voices: Vec::new(), problem: None }
    }

    /// Returns why there is no sound at all. The failure of a single file ends its voice instead.
    pub fn problem(&self) -> Option<&String> {
        self.problem.as_ref()
    }

    /// Sends `mix` to the helper if it has changed. `describe` gives the file and the loop mode of each new voice.
    pub fn play<'a>(&mut self, mix: Vec<VoiceGroup>, describe: impl Fn(VoiceId) -> Option<(&'a Blob, LoopMode)>) {
        if mix == self.mix {
            return;
        }
        self.mix = mix;
        if self.mix.is_empty() {
            self.stop_helper();
            self.problem = None;
        } else if (self.helper.is_some() || self.mix.iter().any(|group| group.gain > 0.0))
            && let Err(cause) = self.send_mix(describe)
        {
            self.stop_helper();
            self.problem = Some(format!("no sound: {cause}"));
        }
    }

    /// Returns the voice that the event ends, if any, and whether it played to its end. An error names the file.
    pub fn handle_event(&mut self, AudioEvent { generation, event }: AudioEvent) -> Option<(VoiceId, MediaResult<()>)> {
        if generation != self.generation || self.helper.is_none() {
            return None;
        }
        match event {
            Some(PlaybackEvent::Ended(id, result)) => {
                self.open_voices.iter().find(|voice| voice.id == id).map(|voice| voice.ended(result))
            }
            Some(PlaybackEvent::Connection(result)) => {
                self.problem = result.err().map(|cause| format!("no sound: {cause}"));
                None
            }
            None => {
                // The newest file is the likeliest cause of a crash. The others start again with the next mix.
                let ended = self.open_voices.last().map(|voice| voice.ended(Err(HELPER_LOST.into())));
                self.stop_helper();
                ended
            }
        }
    }

    fn send_mix<'a>(&mut self, describe: impl Fn(VoiceId) -> Option<(&'a Blob, LoopMode)>) -> MediaResult<()> {
        let helper = match self.helper.take() {
            Some(helper) => helper,
            None => self.start_helper()?,
        };
        let wanted_ids = || self.mix.iter().flat_map(VoiceGroup::voice_ids);
        self.open_voices.retain(|voice| wanted_ids().any(|id| id == voice.id));
        for id in wanted_ids() {
            if self.open_voices.iter().all(|voice| voice.id != id)
                && let Some((blob, mode)) = describe(id)
            {
                let (file, range) = file_to_pass(blob)?;
                helper.socket().send(&AudioCommand::Open(id, range, mode), &[file.as_fd()]).map_err(|_| HELPER_LOST)?;
                self.open_voices.push(OpenVoice { id, file_name: blob.name().into() });
            }
        }
        helper.socket().send(&AudioCommand::Mix(self.mix.clone()), &[]).map_err(|_| HELPER_LOST)?;
        self.helper = Some(helper);
        Ok(())
    }

    fn start_helper(&mut self) -> MediaResult<Helper> {
        self.generation += 1;
        self.problem = None;
        let helper = Helper::start(&Task::Playback, &[])?;
        let generation = self.generation;
        let notify = self.notify.clone();
        helper.spawn_reader(move |event| notify(AudioEvent { generation, event }))?;
        Ok(helper)
    }

    fn stop_helper(&mut self) {
        self.helper = None;
        self.open_voices = Vec::new();
    }
}

impl OpenVoice {
    fn ended(&self, result: MediaResult<()>) -> (VoiceId, MediaResult<()>) {
        (self.id, result.map_err(|cause| format!("{}: {cause}", self.file_name)))
    }
}
