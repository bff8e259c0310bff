//! Keeps the helper that plays sound at what the scenes want. None runs until something can be heard.

use std::sync::Arc;

use walld_format::Blob;

use crate::helper::{ENDED, Helper, Lent};
use crate::protocol::{Answer, Course, Group, Order, SoundEvent, Task, VoiceId};

/// To be handed to [`AudioOutput::hear`].
pub struct AudioEvent {
    /// Which start of the helper it comes from.
    run: u64,
    event: Option<SoundEvent>,
}

/// A voice is over. An error names the file.
pub type Ending = (VoiceId, Answer<()>);

pub struct AudioOutput {
    notify: Arc<dyn Fn(AudioEvent) + Send + Sync>,
    helper: Option<Helper>,
    run: u64,
    mix: Vec<Group>,
    /// The oldest first, each with the name of its file.
    open: Vec<(VoiceId, String, Lent)>,
    problem: Option<String>,
}

impl AudioOutput {
    pub fn new(notify: impl Fn(AudioEvent) + Send + Sync + 'static) -> Self {
        Self { notify: Arc::new(notify), helper: None, run: 0, mix: Vec::new(), open: Vec::new(), problem: None }
    }

    pub fn problem(&self) -> Option<&String> {
        self.problem.as_ref()
    }

    pub fn play<'a>(&mut self, mix: Vec<Group>, describe: impl Fn(VoiceId) -> Option<(&'a Blob, Course)>) {
        if mix == self.mix {
            return;
        }
        self.mix = mix;
        if self.mix.is_empty() {
            (self.helper, self.open, self.problem) = (None, Vec::new(), None);
        } else if (self.helper.is_some() || self.mix.iter().any(|group| group.gain > 0.0))
            && let Err(cause) = self.send_mix(describe)
        {
            (self.helper, self.open, self.problem) = (None, Vec::new(), Some(format!("no sound: {cause}")));
        }
    }

    pub fn hear(&mut self, AudioEvent { run, event }: AudioEvent) -> Option<Ending> {
        let is_crash = event.is_none();
        let (id, outcome) = match Some(event).filter(|_| run == self.run && self.helper.is_some())? {
            Some(SoundEvent::Ended(id, outcome)) => (Some(id), outcome),
            Some(SoundEvent::Server(outcome)) => {
                self.problem = outcome.err().map(|cause| format!("no sound: {cause}"));
                return None;
            }
            // The latest file is the likeliest cause. The others start again with the next mix.
            None => (self.open.last().map(|(id, ..)| *id), Err(ENDED.into())),
        };
        let voice = self.open.iter().find(|(open, ..)| Some(*open) == id);
        let ending = voice.map(|(id, name, _)| (*id, outcome.map_err(|cause| format!("{name}: {cause}"))));
        if is_crash {
            (self.helper, self.open) = (None, Vec::new());
        }
        ending
    }

    fn send_mix<'a>(&mut self, describe: impl Fn(VoiceId) -> Option<(&'a Blob, Course)>) -> Answer<()> {
        let helper = match self.helper.take() {
            Some(helper) => helper,
            None => {
                (self.run, self.problem) = (self.run + 1, None);
                let (helper, run, notify) = (Helper::start(&Task::Sound)?, self.run, self.notify.clone());
                helper.follow(move |event| notify(AudioEvent { run, event }))?;
                helper
            }
        };
        let ids = self.mix.iter().flat_map(|group| group.voices.iter().map(|voice| (group.id, voice.number)));
        self.open.retain(|(open, ..)| ids.clone().any(|id| id == *open));
        for id in ids {
            if self.open.iter().all(|(open, ..)| *open != id)
                && let Some((blob, course)) = describe(id)
            {
                let lent = Lent::new(blob)?;
                helper.link.send(&Order::Open(id, lent.source.clone(), course)).map_err(|_| ENDED)?;
                self.open.push((id, blob.name().into(), lent));
            }
        }
        helper.link.send(&Order::Mix(self.mix.clone())).map_err(|_| ENDED)?;
        self.helper = Some(helper);
        Ok(())
    }
}
