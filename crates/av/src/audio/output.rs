//! Plays the mix that the scenes want. No call waits, since a thread of its own deals with the helper.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use walld_format::Blob;

use super::supervisor::{AudioEvent, Input, Supervisor};
use crate::protocol::{LoopMode, VoiceGroup, VoiceId};

pub struct AudioOutput {
    notify: Arc<dyn Fn(AudioEvent) + Send + Sync>,
    mix: Vec<VoiceGroup>,
    /// The thread runs only while the mix is not empty.
    supervisor: Option<Sender<Input>>,
}

impl AudioOutput {
    /// `notify` is called on another thread.
    pub fn new(notify: impl Fn(AudioEvent) + Send + Sync + 'static) -> Self {
        Self { notify: Arc::new(notify), mix: Vec::new(), supervisor: None }
    }

    /// `describe` gives the file and the loop mode of each voice.
    pub fn play<'a>(&mut self, mix: Vec<VoiceGroup>, describe: impl Fn(VoiceId) -> Option<(&'a Blob, LoopMode)>) {
        if mix == self.mix {
            return;
        }
        self.mix = mix;
        if self.mix.is_empty() {
            return self.stop();
        }
        let ids = self.mix.iter().flat_map(VoiceGroup::voice_ids);
        let sources: BTreeMap<_, _> =
            ids.filter_map(|id| describe(id).map(|(file, mode)| (id, (file.clone(), mode)))).collect();
        if self.supervisor.is_none() {
            self.start();
        }
        if let Some(supervisor) = &self.supervisor {
            supervisor.send(Input::Mix(self.mix.clone(), sources)).ok();
        }
    }

    fn start(&mut self) {
        let (sender, inputs) = channel();
        let supervisor = Supervisor::new(sender.clone(), self.notify.clone());
        match std::thread::Builder::new().name("sound".into()).spawn(move || supervisor.run(&inputs)) {
            Ok(_) => self.supervisor = Some(sender),
            Err(error) => (self.notify)(AudioEvent::Problem(Some(error.to_string()))),
        }
    }

    fn stop(&mut self) {
        if let Some(supervisor) = self.supervisor.take() {
            supervisor.send(Input::Stop).ok();
        }
    }
}

impl Drop for AudioOutput {
    fn drop(&mut self) {
        self.stop();
    }
}
