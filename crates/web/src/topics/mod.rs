//! All that a page is told, as the latest value of each topic. So nothing piles up while it loads or is paused.

mod directories;
mod system;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Cursor;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use base64::prelude::{BASE64_STANDARD, Engine};
pub use directories::Directories;
use image::{ImageFormat, RgbaImage};
use serde_json::{Map, Value, json};
pub use system::SystemMonitor;
use walld_av::page::protocol::Track;

/// The page has the topics in this order when it gets several at once. `bridge/host.d.ts` has their types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Gain,
    Fps,
    Properties,
    Directories,
    Track,
    Spectrum,
    System,
    Paused,
}

#[derive(Default)]
pub struct Topics {
    values: BTreeMap<Topic, Value>,
    unsent: BTreeSet<Topic>,
}

impl Topics {
    pub fn set(&mut self, topic: Topic, value: impl Into<Value>) {
        let value = value.into();
        if self.values.get(&topic) != Some(&value) {
            self.values.insert(topic, value);
            self.unsent.insert(topic);
        }
    }

    pub fn mark_all_unsent(&mut self) {
        self.unsent.extend(self.values.keys());
    }

    /// Returns the topics that have changed, by their names, unless none has.
    pub fn take_unsent(&mut self) -> Option<Map<String, Value>> {
        let unsent = Some(std::mem::take(&mut self.unsent)).filter(|unsent| !unsent.is_empty())?;
        Some(
            unsent
                .into_iter()
                .map(|topic| (format!("{topic:?}").to_lowercase(), self.values[&topic].clone()))
                .collect(),
        )
    }
}

/// Returns the track with its cover as a PNG in base 64, which is empty if there is none.
pub fn describe_track(track: &Track, cover: Option<OwnedFd>) -> Value {
    let encode = |([width, height], file): ([u32; 2], OwnedFd)| {
        let (mut image, mut png) = (RgbaImage::new(width, height), Cursor::new(Vec::new()));
        File::from(file).read_exact_at(&mut image, 0).ok()?;
        image.write_to(&mut png, ImageFormat::Png).ok()?;
        Some(BASE64_STANDARD.encode(png.into_inner()))
    };
    let mut described = json!(track);
    described["cover"] = track.cover_size.zip(cover).and_then(encode).unwrap_or_default().into();
    described
}
