//! Turns what is playing into the media callbacks.

use glam::Vec3;
use walld_scene::NowPlaying;

use crate::script::host::Value;

pub const TIMELINE: &str = "mediaTimelineChanged";
pub const CALLBACKS: [&str; 5] =
    ["mediaStatusChanged", "mediaPlaybackChanged", "mediaPropertiesChanged", "mediaThumbnailChanged", TIMELINE];

pub struct Media {
    pub playing: NowPlaying,
    /// The last event of each callback.
    pub told: [Value; 5],
    /// Two covers may have the same colours.
    told_cover: Option<usize>,
    /// When to look for changes next.
    pub due: Option<f64>,
}

impl Default for Media {
    fn default() -> Self {
        let playing = NowPlaying::default();
        Self { told: events(&playing, 0.0), playing, told_cover: None, due: None }
    }
}

impl Media {
    /// The callbacks whose events have changed, each with its event.
    pub fn take_changes(&mut self, now: f64, follows_position: bool) -> Vec<(&'static str, Value)> {
        if self.due.is_none_or(|due| now + 1e-6 < due) {
            return Vec::new();
        }
        self.due = self.playing.next_second(now + 1e-3).filter(|_| follows_position);
        let cover = self.playing.covers[0].as_ref().map(|cover| cover.serial);
        let is_new_cover = std::mem::replace(&mut self.told_cover, cover) != cover;
        let old = std::mem::replace(&mut self.told, events(&self.playing, now + 1e-3));
        let changed = CALLBACKS.into_iter().zip(self.told.clone()).zip(old);
        changed
            .filter(|((name, new), old)| new != old || (is_new_cover && *name == "mediaThumbnailChanged"))
            .map(|(change, _)| change)
            .collect()
    }
}

fn events(playing: &NowPlaying, now: f64) -> [Value; 5] {
    let (song, cover) = (&playing.song, playing.covers[0].as_ref());
    let (text, color) = (|text: &str| Value::Text(text.into()), |color: Vec3| Value::vector(&color.to_array()));
    let palette = cover.map(|cover| cover.palette).unwrap_or_default();
    [
        Value::record([("enabled", Value::Bool(true))]),
        Value::record([("state", Value::Whole(playing.playback as i64))]),
        Value::record([
            ("title", text(&song.title)),
            ("artist", text(&song.artist)),
            ("albumTitle", text(&song.album)),
            ("albumArtist", text(&song.album_artist)),
            ("genres", text(&song.genres)),
            ("subTitle", text("")),
            ("contentType", text("music")),
        ]),
        Value::record([
            ("hasThumbnail", Value::Bool(cover.is_some())),
            ("primaryColor", color(palette.colors[0])),
            ("secondaryColor", color(palette.colors[1])),
            ("tertiaryColor", color(palette.colors[2])),
            ("textColor", color(palette.text)),
            ("highContrastColor", color(palette.high_contrast)),
        ]),
        Value::record([
            ("position", Value::Number(playing.position_at(now).floor())),
            ("duration", Value::Number(song.duration)),
        ]),
    ]
}
