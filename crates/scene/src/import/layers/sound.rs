//! Finds the files of a sound layer.

use walld_base::limits;
use walld_format::Error;
use walld_format::scene::Object;

use crate::import::Importer;
use crate::scene::{Layer, SoundLayer};

impl Importer {
    /// `layer` is the layer that is about to be appended to the scene.
    pub(super) fn add_sound(&mut self, paths: &[String], layer: &Layer, object: &Object) -> Result<(), Error> {
        if object.flag("spatialization") {
            self.gaps.add("the panning of a spatial sound");
        }
        let mut files = Vec::new();
        for path in paths {
            let key = path.to_ascii_lowercase();
            if !self.cache.sounds.contains_key(&key) {
                if self.cache.sounds.len() >= limits::SOUND_FILES {
                    self.gaps.add(format!("the count of sound files is over the limit of {}", limits::SOUND_FILES));
                    break;
                }
                let found = self.find(path)?;
                self.cache.sounds.insert(key.clone(), found);
            }
            files.extend(self.cache.sounds[&key].clone());
        }
        self.scene.sounds.push(SoundLayer {
            layer: self.scene.layers.len(),
            first_slot: layer.first_content_slot(),
            files: files.into(),
        });
        Ok(())
    }
}
