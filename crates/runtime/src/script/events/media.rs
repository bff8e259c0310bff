//! Turns changes of the media player's state into the media callbacks.

use glam::Vec3;
use walld_scene::NowPlaying;

use crate::script::host::Value;

pub const TIMELINE_CALLBACK: &str = "mediaTimelineChanged";
const THUMBNAIL_CALLBACK: &str = "mediaThumbnailChanged";
/// The callbacks in the order in which they are called.
pub const CALLBACKS: [&str; 5] =
    ["mediaStatusChanged", "mediaPlaybackChanged", "mediaPropertiesChanged", THUMBNAIL_CALLBACK, TIMELINE_CALLBACK];

/// Keeps a tick that comes exactly when a check is due from missing it by rounding.
const ROUNDING_MARGIN: f64 = 1e-6;
/// The position is read this much later than the tick, so that it has surely passed the whole second.
const POSITION_LEAD_SECONDS: f64 = 1e-3;

/// One event for each of [`CALLBACKS`].
type Events = [Value; CALLBACKS.len()];

pub struct MediaTracker {
    now_playing: NowPlaying,
    last_events: Events,
    /// The serial number tells two pieces of album art apart even if they have the same colours.
    last_art_serial: Option<usize>,
    next_check: Option<f64>,
}

impl Default for MediaTracker {
    fn default() -> Self {
        let now_playing = NowPlaying::default();
        Self { last_events: build_events(&now_playing, 0.0), now_playing, last_art_serial: None, next_check: None }
    }
}

impl MediaTracker {
    pub fn set_now_playing(&mut self, now_playing: &NowPlaying) {
        self.now_playing = now_playing.clone();
        self.next_check = Some(f64::MIN);
    }

    /// Returns the real time at which an event may next change.
    pub fn next_check(&self) -> Option<f64> {
        self.next_check
    }

    /// Returns each callback with its last event.
    pub fn last_events(&self) -> impl Iterator<Item = (&'static str, Value)> + use<> {
        CALLBACKS.into_iter().zip(self.last_events.clone())
    }

    /// Returns the callbacks whose events have changed, each with its new event.
    /// With `tracks_position`, the next check is at the next whole second of the song.
    pub fn take_changes(&mut self, now: f64, tracks_position: bool) -> Vec<(&'static str, Value)> {
        if self.next_check.is_none_or(|due| now + ROUNDING_MARGIN < due) {
            return Vec::new();
        }
        let position_time = now + POSITION_LEAD_SECONDS;
        self.next_check = if tracks_position { self.now_playing.next_second(position_time) } else { None };

        let art_serial = self.now_playing.album_art[0].as_ref().map(|art| art.serial);
        let is_new_art = art_serial != self.last_art_serial;
        self.last_art_serial = art_serial;

        let old_events = std::mem::replace(&mut self.last_events, build_events(&self.now_playing, position_time));
        let mut changes = Vec::new();
        for ((callback, event), old_event) in self.last_events().zip(old_events) {
            if event != old_event || (is_new_art && callback == THUMBNAIL_CALLBACK) {
                changes.push((callback, event));
            }
        }
        changes
    }
}

fn build_events(now_playing: &NowPlaying, now: f64) -> Events {
    let text = |text: &str| Value::Text(text.into());
    let color = |color: Vec3| Value::vector(&color.to_array());
    let song = &now_playing.song;
    let art = now_playing.album_art[0].as_ref();
    let palette = art.map(|art| art.palette).unwrap_or_default();

    let status = Value::record([("enabled", Value::Bool(true))]);
    let playback = Value::record([("state", Value::Integer(now_playing.playback as i64))]);
    let properties = Value::record([
        ("title", text(&song.title)),
        ("artist", text(&song.artist)),
        ("albumTitle", text(&song.album)),
        ("albumArtist", text(&song.album_artist)),
        ("genres", text(&song.genres)),
        ("subTitle", text("")),
        ("contentType", text("music")),
    ]);
    let thumbnail = Value::record([
        ("hasThumbnail", Value::Bool(art.is_some())),
        ("primaryColor", color(palette.colors[0])),
        ("secondaryColor", color(palette.colors[1])),
        ("tertiaryColor", color(palette.colors[2])),
        ("textColor", color(palette.text)),
        ("highContrastColor", color(palette.high_contrast)),
    ]);
    let timeline = Value::record([
        ("position", Value::Number(now_playing.position_at(now).floor())),
        ("duration", Value::Number(song.duration)),
    ]);
    [status, playback, properties, thumbnail, timeline]
}
