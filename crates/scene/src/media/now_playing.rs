use super::AlbumArtHistory;

/// What a media player is playing. The default is for no player at all.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct NowPlaying {
    pub playback: Playback,
    pub song: Song,
    /// In seconds, at the moment `since`.
    pub position: f64,
    /// On the clock of whoever asks for positions.
    pub since: f64,
    /// Of the position, while it plays.
    pub rate: f64,
    pub covers: AlbumArtHistory,
}

/// Scripts see these numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Playback {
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
    /// In seconds, or 0 if it is not known.
    pub duration: f64,
}

impl NowPlaying {
    /// Players do not signal the position as it moves, and walld does not poll them.
    pub fn position_at(&self, now: f64) -> f64 {
        let end = if self.song.duration > 0.0 { self.song.duration } else { f64::MAX };
        let passed = if self.playback == Playback::Playing { (now - self.since).max(0.0) * self.rate } else { 0.0 };
        (self.position + passed).clamp(0.0, end)
    }

    /// When the position next gets to a whole second.
    pub fn next_second(&self, now: f64) -> Option<f64> {
        let position = self.position_at(now);
        (self.position_at(now + 1.0) > position).then(|| now + (1.0 - position.fract()) / self.rate)
    }
}
