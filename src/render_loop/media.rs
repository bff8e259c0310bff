//! Joins the shows to the speakers, the spectrum and the media players. Each runs only while a show wants it.

use std::collections::BTreeMap;

use calloop::channel::Sender;
use walld_av::{AudioEvent, AudioOutput, SpectrumCapture};
use walld_base::anim::spectrum::{SILENCE, is_silent};
use walld_scene::NowPlaying;

use super::show::Show;
use super::{Plan, SceneId};
use crate::desktop::MprisWatcher;

pub enum MediaNews {
    AudioOutput(AudioEvent),
    Heard,
    Playing(NowPlaying),
}

pub struct Media {
    pub inbox: Vec<MediaNews>,
    news: Sender<MediaNews>,
    speakers: AudioOutput,
    listener: Option<SpectrumCapture>,
    players: Option<MprisWatcher>,
    playing: NowPlaying,
}

impl Media {
    pub fn new(news: Sender<MediaNews>) -> Self {
        let sender = news.clone();
        let speakers = AudioOutput::new(move |event| drop(sender.send(MediaNews::AudioOutput(event))));
        Self { inbox: Vec::new(), news, speakers, listener: None, players: None, playing: NowPlaying::default() }
    }

    /// Before the shows tick.
    pub fn deliver(&mut self, shows: &mut BTreeMap<SceneId, Show>, now: f64) {
        for news in self.inbox.drain(..) {
            match news {
                MediaNews::AudioOutput(news) => {
                    if let Some(((id, voice), outcome)) = self.speakers.hear(news)
                        && let Some(show) = shows.get_mut(&id)
                    {
                        show.sound.end_voice(&mut show.player, voice, outcome, now);
                    }
                }
                MediaNews::Playing(playing) if self.players.is_some() => self.playing = playing,
                MediaNews::Playing(_) | MediaNews::Heard => {}
            }
        }
        let raw = self.listener.as_ref().and_then(|listener| listener.latest().ok()).unwrap_or(SILENCE);
        for show in shows.values_mut() {
            let (is_running, state) = (show.player.instance().is_running(), show.player.instance().state());
            let raw = if is_running && state.listens() { raw } else { SILENCE };
            if state.spectrum().is_at_rest() && !is_silent(&raw) {
                show.player.edit(now, |_| {});
            }
            show.player.instance_mut().state_mut().hear(raw);
        }
    }

    /// After they have.
    pub fn follow(&mut self, shows: &mut BTreeMap<SceneId, Show>, plan: &Plan, now: f64) {
        let instances = || shows.values().map(|show| show.player.instance());
        if !(plan.audio_capture && instances().any(|instance| instance.is_running() && instance.state().listens())) {
            self.listener = None;
        } else if self.listener.is_none() {
            let news = self.news.clone();
            self.listener = Some(SpectrumCapture::start(move || drop(news.send(MediaNews::Heard))));
        }

        if !instances().any(|instance| instance.follows_media()) {
            (self.players, self.playing) = (None, NowPlaying::default());
        } else if self.players.is_none() {
            let news = self.news.clone();
            self.players =
                Some(MprisWatcher::watch(super::now, move |playing| drop(news.send(MediaNews::Playing(playing)))));
        }
        for show in shows.values_mut().filter(|show| show.told != self.playing && show.player.instance().is_running()) {
            show.told.clone_from(&self.playing);
            show.player.edit(now, |instance| instance.tell_now_playing(&self.playing));
        }

        let mix = shows.iter_mut().filter_map(|(&id, show)| show.sound.group(id, &mut show.player, plan.gain, now));
        self.speakers.play(mix.collect(), |(id, voice)| {
            let show = shows.get(&id)?;
            show.sound.describe(show.player.instance().state(), voice)
        });
    }

    pub fn problems(&self) -> Vec<String> {
        let capture = self.listener.as_ref().and_then(|listener| listener.latest().err());
        self.speakers
            .problem()
            .cloned()
            .into_iter()
            .chain(capture.map(|cause| format!("no audio capture: {cause}")))
            .collect()
    }
}
