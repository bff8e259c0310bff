//! One scene's entry in the gallery.

use std::collections::HashMap;

use walld_base::noise::stable_hash;
use walld_base::text::parse_color;

use crate::library::{Fingerprint, Listing};

/// The folder of the thumbnails, beside the page.
pub const THUMBNAIL_FOLDER: &str = "walld-pictures";

pub struct Card<'a> {
    pub scene: &'a Listing,
    /// The argument for `wallctl set`: the scene's name, or its path if the name could mean something else.
    pub spec: &'a str,
    /// The thumbnail's path from the page's folder. It changes with the scene's files and with walld's version.
    pub thumbnail: String,
}

impl<'a> Card<'a> {
    pub fn for_scenes(scenes: &'a [Listing]) -> Vec<Self> {
        let mut name_counts = HashMap::<_, usize>::new();
        for scene in scenes {
            *name_counts.entry(&scene.name).or_default() += 1;
        }
        scenes.iter().map(|scene| Self::new(scene, name_counts[&scene.name] > 1)).collect()
    }

    fn new(scene: &'a Listing, shares_name: bool) -> Self {
        let spec = match &scene.path {
            Some(path) if shares_name || parse_color(&scene.name).is_some() => path,
            _ => &scene.name,
        };
        let fingerprint = scene.path.as_ref().map(|path| Fingerprint::of(path.as_ref(), |_| {}));
        let hash = stable_hash(&format!("{} {} {fingerprint:?}", env!("CARGO_PKG_VERSION"), scene.name));
        Self { scene, spec, thumbnail: format!("{THUMBNAIL_FOLDER}/{hash:016x}.jpg") }
    }
}
