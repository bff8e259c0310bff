//! The messages between the daemon and `walld-web`, on a [`HelperSocket`](crate::HelperSocket) that is its stdin.
//!
//! The first is a [`Launch`]. After it the daemon sends [`Command`]s, and the helper [`Event`]s. The helper ends the
//! browser and exits when the socket closes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Each path is in the form of `walld_base::text::of_path`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Launch {
    pub wallpaper: String,
    pub browser: String,
    /// The browser's own folder. Without one, nothing that the page stores is kept.
    pub profile: Option<String>,
    pub has_network: bool,
    /// For all of the browser's processes, in bytes.
    pub memory_budget: u64,
    /// The controls to start with.
    pub controls: Controls,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// In CSS pixels.
    pub size: [u32; 2],
    /// The pixels of a frame to a CSS pixel.
    pub scale: f32,
    pub fps: f64,
    pub is_running: bool,
    pub gain: f32,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Command {
    Controls(Controls),
    Properties(PropertyValues),
    /// Comes with a file that holds the pixels of the cover, as RGBA, if there is one.
    NowPlaying(Box<Track>),
    /// The bands of the left channel, and then those of the right.
    Spectrum(Vec<f32>),
    Pointer(Pointer),
    /// The daemon has moved on to the latest frame, and no longer reads the one before.
    FrameTaken,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PropertyValues {
    pub values: Map<String, Value>,
    /// The files and folders that the user has picked, by their properties. The page may read these, and no others.
    pub picked: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Track {
    /// 0 is stopped, 1 is playing and 2 is paused.
    pub state: u8,
    pub title: String,
    pub artist: String,
    pub album_title: String,
    pub album_artist: String,
    pub genres: String,
    /// In seconds, at the time of the message.
    pub position: f64,
    pub rate: f64,
    pub duration: f64,
    pub cover_size: Option<[u32; 2]>,
    /// As `#rrggbb`: the cover's three main colours, one for text, and black or white.
    pub colors: [String; 5],
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Pointer {
    /// As fractions of the page, from its top left.
    Moved([f32; 2]),
    Pressed,
    Released,
    Left,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    /// Comes with the browser's own buffer. No other frame follows until this one has been taken.
    Frame(FrameInfo),
    Needs(Need),
    /// The helper sends each of these once, and only so many of each kind.
    Finding(Finding),
    Printed(String),
    /// The helper's last message.
    Failed(String),
}

/// The pixels are XRGB8888.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct FrameInfo {
    pub offset: u32,
    pub stride: u32,
    pub size: [u32; 2],
    /// The top left and the bottom right corner of what differs from the frame before, which may be nothing.
    pub damage: [[u32; 2]; 2],
}

/// What a page has shown an interest in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Need {
    Spectrum,
    NowPlaying,
    Pointer,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Finding {
    /// The page has asked for this file of its own, so an edit of that calls for a reload.
    Requested(String),
    /// It has asked for this file in vain.
    Missing(String),
    BlockedHost(String),
    UncaughtError(String),
}
