//! Connects the scenes to audio output, spectrum capture and the media players. Each runs only while a scene needs it.

use std::collections::BTreeMap;

use calloop::channel::Sender;
use walld_av::{AudioEvent, AudioOutput, SpectrumCapture};
use walld_base::anim::spectrum::{SILENCE, is_silent};
use walld_scene::NowPlaying;

use super::active_scene::ActiveScene;
use super::clock;
use super::plan::{Plan, SceneId};
use crate::desktop::MprisWatcher;

/// A message from one of the threads that wait for the helpers and the media players.
pub enum MediaEvent {
    Audio(AudioEvent),
    /// The capture has changed, as at the end of a silence. The event only wakes the loop, which then reads the bands.
    Spectrum,
    NowPlaying(NowPlaying),
}

pub struct Media {
    events: Sender<MediaEvent>,
    audio_output: AudioOutput,
    capture: Option<SpectrumCapture>,
    mpris: Option<MprisWatcher>,
    now_playing: NowPlaying,
}

impl Media {
    pub fn new(events: Sender<MediaEvent>) -> Self {
        let sender = events.clone();
        let audio_output = AudioOutput::new(move |event| drop(sender.send(MediaEvent::Audio(event))));
        Self { events, audio_output, capture: None, mpris: None, now_playing: NowPlaying::default() }
    }

    /// Tells the scenes which sounds have ended, and gives them the spectrum. This comes before their ticks.
    pub fn feed_scenes(&mut self, events: Vec<MediaEvent>, scenes: &mut BTreeMap<SceneId, ActiveScene>, now: f64) {
        for event in events {
            match event {
                MediaEvent::Audio(event) => {
                    if let Some(((id, voice), result)) = self.audio_output.handle_event(event)
                        && let Some(scene) = scenes.get_mut(&id)
                    {
                        scene.sound.end_voice(&mut scene.player, voice, result, now);
                    }
                }
                MediaEvent::NowPlaying(now_playing) if self.mpris.is_some() => self.now_playing = now_playing,
                MediaEvent::NowPlaying(_) | MediaEvent::Spectrum => {}
            }
        }
        let captured = self.capture.as_ref().and_then(|capture| capture.latest().ok()).unwrap_or(SILENCE);
        for scene in scenes.values_mut() {
            let bands = if needs_spectrum(scene) { captured } else { SILENCE };
            if scene.player.instance().state().spectrum().is_idle() && !is_silent(&bands) {
                // An empty edit wakes the scene.
                scene.player.edit(now, |_| {});
            }
            scene.player.instance_mut().state_mut().set_spectrum(bands);
        }
    }

    /// Starts and stops what the scenes need, and sends their sounds to the audio output. This comes after their ticks.
    pub fn sync_with_scenes(&mut self, scenes: &mut BTreeMap<SceneId, ActiveScene>, plan: &Plan, now: f64) {
        self.set_capturing(plan.audio_capture && scenes.values().any(needs_spectrum));
        self.set_watching_players(scenes.values().any(|scene| scene.player.instance().uses_now_playing()));
        for scene in scenes.values_mut() {
            if scene.now_playing != self.now_playing && scene.player.instance().is_running() {
                scene.now_playing.clone_from(&self.now_playing);
                scene.player.edit(now, |instance| instance.set_now_playing(&self.now_playing));
            }
        }

        let groups =
            scenes.iter_mut().filter_map(|(&id, scene)| scene.sound.update(id, &mut scene.player, plan.gain, now));
        self.audio_output.play(groups.collect(), |(id, voice)| {
            let scene = scenes.get(&id)?;
            scene.sound.voice_source(scene.player.instance().state(), voice)
        });
    }

    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::from_iter(self.audio_output.problem().cloned());
        if let Some(Err(cause)) = self.capture.as_ref().map(SpectrumCapture::latest) {
            problems.push(format!("no audio capture: {cause}"));
        }
        problems
    }

    fn set_capturing(&mut self, is_needed: bool) {
        if !is_needed {
            self.capture = None;
        } else if self.capture.is_none() {
            let sender = self.events.clone();
            self.capture = Some(SpectrumCapture::start(move || drop(sender.send(MediaEvent::Spectrum))));
        }
    }

    fn set_watching_players(&mut self, is_needed: bool) {
        if !is_needed {
            self.mpris = None;
            self.now_playing = NowPlaying::default();
        } else if self.mpris.is_none() {
            let sender = self.events.clone();
            let send = move |now_playing| drop(sender.send(MediaEvent::NowPlaying(now_playing)));
            self.mpris = Some(MprisWatcher::watch(clock::now, send));
        }
    }
}

fn needs_spectrum(scene: &ActiveScene) -> bool {
    let instance = scene.player.instance();
    instance.is_running() && instance.state().uses_spectrum()
}
