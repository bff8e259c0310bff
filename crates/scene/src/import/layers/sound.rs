use walld_base::limits;
use walld_format::Error;
use walld_format::scene::Object;

use super::Importer;
use super::fields::LAYER_FIELDS;
use crate::{Layer, SoundLayer};

impl Importer {
    pub(super) fn add_sound(&mut self, paths: &[String], layer: &Layer, object: &Object) -> Result<(), Error> {
        if object.flag("spatialization") {
            self.gaps.add("the panning of a spatial sound");
        }
        let mut files = Vec::new();
        for path in paths {
            let key = path.to_ascii_lowercase();
            if !self.sound_files.contains_key(&key) {
                if self.sound_files.len() >= limits::SOUND_FILES {
                    self.gaps.add(format!("the count of sound files is over the limit of {}", limits::SOUND_FILES));
                    break;
                }
                let found = self.find(path)?;
                self.sound_files.insert(key.clone(), found);
            }
            files.extend(self.sound_files[&key].clone());
        }
        let (layer, first_slot) = (self.scene.layers.len(), layer.first_slot + LAYER_FIELDS.len());
        self.scene.sounds.push(SoundLayer { layer, first_slot, files: files.into() });
        Ok(())
    }
}
