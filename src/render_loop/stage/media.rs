//! Runs audio output, spectrum capture and the watch on the media players, each only while a scene needs it.

use std::sync::{Arc, Weak};

use calloop::channel::Sender;
use walld_av::{AudioEvent, AudioOutput, SpectrumCapture};
use walld_scene::NowPlaying;

use super::scenes::Scenes;
use crate::desktop::MprisWatcher;
use crate::render_loop::clock;
use crate::render_loop::mailbox::Notice;
use crate::render_loop::plan::Plan;

pub struct Media {
    notices: Sender<Notice>,
    audio_output: AudioOutput,
    audio_problem: Option<String>,
    capture: Option<Arc<SpectrumCapture>>,
    mpris: Option<MprisWatcher>,
    now_playing: NowPlaying,
}

impl Media {
    pub fn new(notices: Sender<Notice>) -> Self {
        let sender = notices.clone();
        let audio_output = AudioOutput::new(move |event| drop(sender.send(Notice::Audio(event))));
        Self {
            notices,
            audio_output,
            audio_problem: None,
            capture: None,
            mpris: None,
            now_playing: NowPlaying::default(),
        }
    }

    pub fn capture(&self) -> Weak<SpectrumCapture> {
        self.capture.as_ref().map(Arc::downgrade).unwrap_or_default()
    }

    pub fn now_playing(&self) -> &NowPlaying {
        &self.now_playing
    }

    /// Returns false for late news from a watch that has ended.
    pub fn set_now_playing(&mut self, now_playing: NowPlaying) -> bool {
        if self.mpris.is_some() {
            self.now_playing = now_playing;
        }
        self.mpris.is_some()
    }

    /// Tells a scene when one of its sounds has ended.
    pub fn handle_audio_event(&mut self, event: AudioEvent, scenes: &Scenes) {
        match event {
            AudioEvent::Ended((id, voice), result) => {
                scenes.post(id, "word of a sound or a player", |inbox| inbox.ended_voices.push((voice, result)));
            }
            AudioEvent::Problem(cause) => self.audio_problem = cause.map(|cause| format!("no sound: {cause}")),
        }
    }

    /// Starts and stops what the scenes need, and plays their sounds. Returns whether the capture or the watch on the
    /// players has come or gone.
    pub fn meet_demands(&mut self, scenes: &Scenes, plan: &Plan) -> bool {
        let before = [self.capture.is_some(), self.mpris.is_some()];
        self.set_capturing(plan.audio_capture && scenes.demands().any(|demand| demand.needs_spectrum));
        self.set_watching_players(scenes.demands().any(|demand| demand.needs_now_playing));

        let mix = scenes.demands().filter_map(|demand| demand.voices.clone()).collect();
        self.audio_output.play(mix, |(id, voice)| {
            let (_, file, mode) = scenes.demand(id)?.sources.iter().find(|(number, ..)| *number == voice)?;
            Some((file, *mode))
        });
        before != [self.capture.is_some(), self.mpris.is_some()]
    }

    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::from_iter(self.audio_problem.clone());
        if let Some(Err(cause)) = self.capture.as_deref().map(SpectrumCapture::latest) {
            problems.push(format!("no audio capture: {cause}"));
        }
        problems
    }

    fn set_capturing(&mut self, is_needed: bool) {
        if !is_needed {
            self.capture = None;
        } else if self.capture.is_none() {
            let sender = self.notices.clone();
            self.capture = Some(Arc::new(SpectrumCapture::start(move || drop(sender.send(Notice::Spectrum)))));
        }
    }

    fn set_watching_players(&mut self, is_needed: bool) {
        if !is_needed {
            self.mpris = None;
            self.now_playing = NowPlaying::default();
        } else if self.mpris.is_none() {
            let sender = self.notices.clone();
            let send = move |now_playing| drop(sender.send(Notice::NowPlaying(now_playing)));
            self.mpris = Some(MprisWatcher::watch(clock::now, send));
        }
    }
}
