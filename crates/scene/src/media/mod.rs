//! Plain data about what the desktop's media player is playing. Other crates obtain it, and scenes and scripts read it.

mod album_art;
mod now_playing;
mod palette;

pub use album_art::{AlbumArt, AlbumArtHistory};
pub use now_playing::{NowPlaying, PlaybackStatus, Song};
