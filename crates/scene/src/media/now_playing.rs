//! The song that a media player is playing, and its position in that song.

use super::album_art::AlbumArtHistory;

/// The state of a media player. The default stands for no player at all.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct NowPlaying {
    pub playback: PlaybackStatus,
    pub song: Song,
    /// The position in the song, in seconds, at the time `sampled_at`.
    pub position: f64,
    /// A time on the same clock as the `now` of [`position_at`](Self::position_at).
    pub sampled_at: f64,
    /// The seconds by which the position advances per second of playback.
    pub rate: f64,
    pub album_art: AlbumArtHistory,
}

/// Scripts see the discriminants, so they must not change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PlaybackStatus {
    #[default]
    Stopped = 0,
    Playing = 1,
    Paused = 2,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Song {
    pub title: String,
    pub artist: String,
    pub album: String,
    pub album_artist: String,
    pub genres: String,
    /// The length in seconds, or 0 if it is not known.
    pub duration: f64,
}

impl NowPlaying {
    /// Extrapolates the position, since players do not signal it as it advances and walld does not poll them.
    pub fn position_at(&self, now: f64) -> f64 {
        let end = if self.song.duration > 0.0 { self.song.duration } else { f64::MAX };
        let passed =
            if self.playback == PlaybackStatus::Playing { (now - self.sampled_at).max(0.0) * self.rate } else { 0.0 };
        (self.position + passed).clamp(0.0, end)
    }

    /// Returns the time at which the position next reaches a whole second, or `None` if it is not advancing.
    pub fn next_second(&self, now: f64) -> Option<f64> {
        let position = self.position_at(now);
        let is_advancing = self.position_at(now + 1.0) > position;
        is_advancing.then(|| now + (1.0 - position.fract()) / self.rate)
    }
}
