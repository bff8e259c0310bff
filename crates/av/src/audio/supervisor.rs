//! Keeps the playback helper in sync with the mix, and starts it again where it was if it dies or hangs. No helper runs
//! until something is audible.

use std::collections::BTreeMap;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use walld_base::retries::Retries;
use walld_format::Blob;

use crate::helper::{HELPER_HUNG, HELPER_LOST, Helper, file_to_pass};
use crate::protocol::{AudioCommand, LoopMode, MediaResult, PlaybackEvent, Task, VoiceGroup, VoiceId};

/// While something is audible, the helper tells of its progress each second, or of the audio server every three.
const SILENCE_TIMEOUT_SECONDS: f64 = 6.0;

pub enum AudioEvent {
    /// A voice has played to its end, or has failed. An error names the file.
    Ended(VoiceId, MediaResult<()>),
    /// Why there is no sound at all, or `None` once there is again.
    Problem(Option<String>),
}

pub enum Input {
    /// Comes with the file and the loop mode of each voice.
    Mix(Vec<VoiceGroup>, BTreeMap<VoiceId, (Blob, LoopMode)>),
    /// A message of the helper that was started with this number, or `None` if that helper is lost.
    Helper(u64, Option<PlaybackEvent>),
    Stop,
}

/// Its times are seconds since `began`.
pub struct Supervisor {
    inputs: Sender<Input>,
    notify: Arc<dyn Fn(AudioEvent) + Send + Sync>,
    began: Instant,
    mix: Vec<VoiceGroup>,
    /// The oldest comes first.
    voices: Vec<KnownVoice>,
    helper: Option<Helper>,
    helper_number: u64,
    /// When the helper last spoke, or was last allowed to be quiet.
    heard_at: f64,
    retries: Retries,
    problem: Option<String>,
}

struct KnownVoice {
    id: VoiceId,
    file: Blob,
    mode: LoopMode,
    added_at: f64,
    /// The second of the file that the helper last reported.
    position: f64,
    /// Whether the running helper has the file.
    is_open: bool,
    has_ended: bool,
}

impl Supervisor {
    pub fn new(inputs: Sender<Input>, notify: Arc<dyn Fn(AudioEvent) + Send + Sync>) -> Self {
        Self {
            inputs,
            notify,
            began: Instant::now(),
            mix: Vec::new(),
            voices: Vec::new(),
            helper: None,
            helper_number: 0,
            heard_at: 0.0,
            retries: Retries::default(),
            problem: None,
        }
    }

    pub fn run(mut self, inputs: &Receiver<Input>) {
        loop {
            let input = match self.deadline() {
                Some(at) => inputs.recv_timeout(Duration::from_secs_f64((at - self.now()).max(0.0))).ok(),
                None => inputs.recv().ok(),
            };
            let result = match input {
                Some(Input::Stop) => return self.set_problem(None),
                Some(Input::Mix(mix, sources)) => self.set_mix(mix, sources),
                Some(Input::Helper(number, event)) if number == self.helper_number && self.helper.is_some() => {
                    event.map(|event| self.handle_event(event)).ok_or(HELPER_LOST.into())
                }
                Some(Input::Helper(..)) => Ok(()),
                None if self.helper.is_some() => Err(HELPER_HUNG.into()),
                None => self.send_mix(),
            };
            if let Err(cause) = result {
                self.handle_failure(cause);
            }
        }
    }

    fn now(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    /// Returns when the helper counts as hung, or when the next one is due.
    fn deadline(&self) -> Option<f64> {
        let at = if self.helper.is_some() { self.heard_at + SILENCE_TIMEOUT_SECONDS } else { self.retries.retry_at() };
        self.is_audible().then_some(at)
    }

    fn is_audible(&self) -> bool {
        let is_live = |id| self.voices.iter().any(|voice| voice.id == id && !voice.has_ended);
        self.mix.iter().filter(|group| group.gain > 0.0).any(|group| {
            group.voices.iter().any(|voice| voice.gain > 0.0 && !voice.is_paused && is_live((group.id, voice.number)))
        })
    }

    fn set_mix(&mut self, mix: Vec<VoiceGroup>, mut sources: BTreeMap<VoiceId, (Blob, LoopMode)>) -> MediaResult<()> {
        let added_at = self.now();
        if !self.is_audible() {
            self.heard_at = added_at;
        }
        self.mix = mix;
        self.voices.retain(|voice| sources.remove(&voice.id).is_some());
        for (id, (file, mode)) in sources {
            self.voices.push(KnownVoice { id, file, mode, added_at, position: 0.0, is_open: false, has_ended: false });
        }
        self.send_mix()
    }

    fn send_mix(&mut self) -> MediaResult<()> {
        if self.helper.is_none() && self.is_audible() && self.retries.retry_at() <= self.now() {
            self.start_helper()?;
        }
        let now = self.now();
        let Some(helper) = &self.helper else { return Ok(()) };
        for voice in self.voices.iter_mut().filter(|voice| !voice.is_open && !voice.has_ended) {
            let (file, range) = file_to_pass(&voice.file)?;
            let command = AudioCommand::Open { id: voice.id, range, mode: voice.mode, start: voice.start(now) };
            helper.socket().send(&command, &[file.as_fd()]).map_err(|_| HELPER_LOST)?;
            voice.is_open = true;
        }
        Ok(helper.socket().send(&AudioCommand::Mix(self.mix.clone()), &[]).map_err(|_| HELPER_LOST)?)
    }

    fn start_helper(&mut self) -> MediaResult<()> {
        self.helper_number += 1;
        let helper = Helper::start(&Task::Playback, &[])?;
        let number = self.helper_number;
        let inputs = self.inputs.clone();
        helper.spawn_reader(move |event| drop(inputs.send(Input::Helper(number, event))))?;
        self.helper = Some(helper);
        self.heard_at = self.now();
        Ok(())
    }

    fn handle_event(&mut self, event: PlaybackEvent) {
        self.heard_at = self.now();
        match event {
            PlaybackEvent::Ended(id, result) => self.end_voice(id, result),
            PlaybackEvent::Connection(result) => self.set_problem(result.err()),
            PlaybackEvent::Progress(positions) => {
                self.retries.record_success(self.heard_at);
                for voice in &mut self.voices {
                    let reported = positions.iter().find(|(id, position)| *id == voice.id && *position >= 0.0);
                    voice.position = reported.map_or(voice.position, |(_, position)| *position);
                }
            }
        }
    }

    fn handle_failure(&mut self, cause: String) {
        self.retries.record_failure(self.now());
        // The newest file is the likeliest cause of crashes that go on, and the others can play without it.
        let live: Vec<_> = self.voices.iter().filter(|voice| voice.is_open && !voice.has_ended).collect();
        if let [_, .., newest] = live[..]
            && cause == HELPER_LOST
            && self.retries.is_exhausted()
        {
            self.end_voice(newest.id, Err(cause.clone()));
        }
        self.helper = None;
        for voice in &mut self.voices {
            voice.is_open = false;
        }
        self.set_problem(Some(cause));
    }

    fn end_voice(&mut self, id: VoiceId, result: MediaResult<()>) {
        if let Some(voice) = self.voices.iter_mut().find(|voice| voice.id == id) {
            voice.has_ended = true;
            (self.notify)(AudioEvent::Ended(id, result.map_err(|cause| format!("{}: {cause}", voice.file.name()))));
        }
    }

    fn set_problem(&mut self, problem: Option<String>) {
        if problem != self.problem {
            self.problem.clone_from(&problem);
            (self.notify)(AudioEvent::Problem(problem));
        }
    }
}

impl KnownVoice {
    /// Returns the second at which a helper should start the file. A video has gone on without its sound.
    fn start(&self, now: f64) -> f64 {
        match self.mode {
            LoopMode::WithVideo { from, speed, period } => (from + (now - self.added_at) * speed) % period,
            LoopMode::Once | LoopMode::Loop => self.position,
        }
    }
}
