//! One scene's entry in the gallery.

use std::collections::HashMap;

use walld_base::text::parse_color;

use crate::cli::thumbnails::Thumbnail;
use crate::library::Listing;

/// The folder of the thumbnails, beside the page.
pub const THUMBNAIL_FOLDER: &str = "walld-pictures";

pub struct Card<'a> {
    pub scene: &'a Listing,
    /// The argument for `wallctl set`: the scene's name, or its path if the name could mean something else.
    pub spec: &'a str,
    pub thumbnail: Thumbnail,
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
        Self { scene, spec, thumbnail: Thumbnail::of(&scene.spec, scene.path.as_deref()) }
    }

    /// Returns the path of the card's picture from the page's folder.
    pub fn picture(&self) -> String {
        format!("{THUMBNAIL_FOLDER}/{}.jpg", self.thumbnail.key)
    }
}
