//! Steers a web page as its outputs and the desktop's media require, and tells the outputs of its frames.

use std::time::Duration;

use glam::Vec3;
use walld_av::page::Page;
use walld_av::page::protocol::{Controls, Need, Pointer, Track};
use walld_base::anim::Spectrum;
use walld_base::anim::spectrum::{BANDS, Bands, StereoChannel};
use walld_base::text;
use walld_render::SceneResources;
use walld_runtime::script::PointerEvent;
use walld_scene::NowPlaying;

use crate::page::INTRO_SECONDS;
use crate::render_loop::clock::Deadline;
use crate::render_loop::output::OutputState;

/// A page counts as still once it has not changed for this long, which a clock's seconds do not reach.
const STILL_AFTER_SECONDS: f64 = 2.0;
const SPECTRUM_INTERVAL_SECONDS: f64 = 1.0 / 30.0;
const MAX_SONG_TEXT_CHARS: usize = 1000;

pub struct PagePlayback {
    /// A page that has never been wanted to run does so until this time, or it would stand still in its intro.
    intro_ends_at: Option<f64>,
    /// When the page will count as still, unless it changes first.
    still_at: Option<f64>,
    starts_at: Option<f64>,
    spectrum: Spectrum,
    /// When the next bands are due, while there is sound.
    spectrum_at: Option<f64>,
    /// What the running browser was last told.
    now_playing: Option<NowPlaying>,
}

impl PagePlayback {
    pub fn new(now: f64) -> Self {
        Self {
            intro_ends_at: Some(now + INTRO_SECONDS),
            still_at: Some(now + STILL_AFTER_SECONDS),
            starts_at: None,
            spectrum: Spectrum::default(),
            spectrum_at: None,
            now_playing: None,
        }
    }

    /// `time_passes` is false while the scene is paused, parked or at speed 0.
    pub fn play(
        &mut self,
        resources: &mut SceneResources,
        outputs: &mut [OutputState],
        time_passes: bool,
        gain: f32,
        now: f64,
    ) {
        if resources.advance_page(Duration::ZERO) {
            outputs.iter_mut().for_each(OutputState::note_page_frame);
            self.still_at = Some(now + STILL_AFTER_SECONDS);
        }
        self.still_at.take_if(|at| *at <= now);
        let Some(page) = &mut resources.page else { return };

        let is_stopped = !outputs.is_empty() && outputs.iter().all(OutputState::is_stopped);
        let seen_rates = outputs.iter().filter(|output| output.is_visible_and_playing()).map(OutputState::fps);
        let fps = seen_rates.reduce(f64::max).filter(|_| time_passes);
        self.intro_ends_at.take_if(|at| fps.is_some() || *at <= now);
        let old = page.controls();
        let (size, scale) = outputs.iter().find_map(OutputState::page_size).unwrap_or((old.size.into(), old.scale));
        if is_stopped {
            page.stop();
        }
        // The browser of a page that has been edited has to wait until the earlier one has let go of its outputs.
        let is_running = !is_stopped
            && (fps.is_some() || self.intro_ends_at.is_some())
            && (page.has_browser() || !outputs.is_empty());
        let gain = if fps.is_some() { gain } else { 0.0 };
        page.play(Controls { size: size.into(), scale, fps: fps.unwrap_or(old.fps), is_running, gain });
        self.starts_at = page.seconds_until_start().map(|seconds| now + seconds);
    }

    pub fn feed_spectrum(&mut self, page: &mut Page, raw: Bands, now: f64) {
        self.spectrum.set_input(raw);
        if self.spectrum.is_idle() {
            self.spectrum_at = None;
        } else if self.spectrum_at.is_none_or(|at| at <= now) {
            self.spectrum.tick(SPECTRUM_INTERVAL_SECONDS as f32, SPECTRUM_INTERVAL_SECONDS as f32);
            let bands =
                [StereoChannel::Left, StereoChannel::Right].map(|side| (0..BANDS).map(move |band| (side, band)));
            page.send_spectrum(
                bands.into_iter().flatten().map(|(side, band)| self.spectrum.band(side, BANDS, band)).collect(),
            );
            self.spectrum_at = Some((self.spectrum_at.unwrap_or(now) + SPECTRUM_INTERVAL_SECONDS).max(now));
        }
    }

    pub fn feed_now_playing(&mut self, page: &mut Page, now_playing: &NowPlaying, now: f64) {
        // The position that a page has counted on by itself is wrong after a pause.
        if !page.needs(Need::NowPlaying) || !page.controls().is_running {
            self.now_playing = None;
        } else if self.now_playing.as_ref() != Some(now_playing) {
            self.now_playing = Some(now_playing.clone());
            page.send_track(describe_track(now_playing, now), now_playing.album_art[0].as_ref().map(|art| &art.image));
        }
    }

    pub fn is_still(&self) -> bool {
        self.still_at.is_none()
    }

    pub fn deadline(&self) -> Option<Deadline> {
        Deadline::earliest([
            Deadline::maybe(self.intro_ends_at, "the end of a page's intro"),
            Deadline::maybe(self.still_at, "a page has come to rest"),
            Deadline::maybe(self.starts_at, "time to start a page again"),
            Deadline::maybe(self.spectrum_at, "the spectrum for a page"),
        ])
    }
}

/// A page's scene has no size, so its points are fractions already.
pub fn to_page_pointer(event: PointerEvent) -> Pointer {
    match event {
        PointerEvent::Moved { point, .. } => Pointer::Moved(point.into()),
        PointerEvent::Pressed => Pointer::Pressed,
        PointerEvent::Released => Pointer::Released,
        PointerEvent::Left => Pointer::Left,
    }
}

fn describe_track(now_playing: &NowPlaying, now: f64) -> Track {
    let (song, art) = (&now_playing.song, now_playing.album_art[0].as_ref());
    let palette = art.map(|art| art.palette).unwrap_or_default();
    let [first, second, third] = palette.colors;
    let to_text = |color: Vec3| text::format_color((color * 255.0).round().as_u8vec3().into());
    let short = |text: &str| text::shorten(text, MAX_SONG_TEXT_CHARS);
    Track {
        state: now_playing.playback as u8,
        title: short(&song.title),
        artist: short(&song.artist),
        album_title: short(&song.album),
        album_artist: short(&song.album_artist),
        genres: short(&song.genres),
        position: now_playing.position_at(now),
        rate: now_playing.rate,
        duration: song.duration,
        cover_size: art.map(|art| art.image.dimensions().into()),
        colors: [first, second, third, palette.text, palette.high_contrast].map(to_text),
    }
}
