//! Finds each texture once, and holds them all to the memory budget.

use std::collections::HashSet;
use std::path::Path;

use super::Importer;
use crate::format::json::{self, Lenient};
use crate::format::material::{Pass, UserTexture};
use crate::format::tex::{Tex, Variant};
use crate::format::{Blob, Cause, Error, InFile};
use crate::limits::MIB;
use crate::scene::{Texture, TextureData};

impl Importer<'_> {
    /// An image file that an object names directly.
    pub(super) fn picture(&mut self, path: &str) -> Result<Option<usize>, Error> {
        self.texture_once(path, |importer| importer.find(path)?.map(read_picture).transpose())
    }

    pub(super) fn channel_picture(&mut self, path: &str, flipped: bool) -> Result<Option<usize>, Error> {
        self.texture_once(&format!("/channel/{flipped}/{path}"), |importer| {
            let mut texture = importer.find(path)?.map(read_picture).transpose()?;
            if let Some(texture) = &mut texture {
                if !std::mem::take(&mut texture.durations).is_empty() {
                    importer.gaps.add(format!("as a channel, {path} shows only its first frame"));
                }
                texture.data = TextureData::Channel { flipped };
            }
            Ok(texture)
        })
    }

    /// A texture that a material names.
    pub(super) fn named_texture(&mut self, name: &str) -> Result<Option<usize>, Error> {
        if name.starts_with("_rt_") || name.starts_with("_alias_") {
            self.gaps.add("layers that show other layers");
            return Ok(None);
        }
        let path = format!("materials/{name}.tex");
        self.texture_once(&path, |importer| {
            if let Ok(None) = importer.package.find(&path)
                && let Some(source) = importer.source_picture(name)?
            {
                return Ok(Some(source));
            }
            let Some(blob) = importer.find(&path)? else { return Ok(None) };
            let Some(tex) = importer.gaps.absorb(Tex::read(&blob).in_file(blob.name()))? else { return Ok(None) };
            let variants = importer.active_variants(&tex);
            Ok(Some(Texture::from_tex(blob, tex, variants)))
        })
    }

    /// The picture that a property puts in a material's first slot.
    pub(super) fn user_texture(&mut self, pass: &Pass) -> Result<Option<usize>, Error> {
        let key = match pass.user_textures.first() {
            Some(Some(UserTexture::Property(key))) => key,
            Some(Some(UserTexture::System(name))) => {
                self.gaps.add(format!("system texture: {name}"));
                return Ok(None);
            }
            _ => return Ok(None),
        };
        self.model.structural_properties.push(key.clone());
        let path = self.model.properties.index(key).map(|index| self.properties[index].to_text()).unwrap_or_default();
        // Only the user may name a file outside the package.
        let is_users = self.options.settings.keys().any(|known| known.eq_ignore_ascii_case(key));
        match Path::new(&path) {
            _ if path.is_empty() => Ok(None),
            file if is_users && file.is_absolute() && file.is_file() => {
                self.texture_once(&path, |_| read_picture(Blob::open(file)?).map(Some))
            }
            _ => self.picture(&path),
        }
    }

    /// An editor project may hold only the picture that a texture is built from.
    fn source_picture(&mut self, name: &str) -> Result<Option<Texture>, Error> {
        let find = |suffix: &str| self.package.find(&format!("materials/{name}.{suffix}")).ok().flatten();
        let Some(blob) = ["png", "jpg", "gif"].into_iter().find_map(find) else { return Ok(None) };
        let flags = find("tex-json").map(|blob| json::read(&blob)).transpose()?.unwrap_or_default();
        let mut texture = read_picture(blob)?;
        texture.sampling.nearest = flags.flag("nointerpolation").unwrap_or(false);
        Ok(Some(texture))
    }

    fn active_variants(&mut self, tex: &Tex) -> Vec<Variant> {
        let mut decided_groups = HashSet::new();
        let mut active = Vec::new();
        for variant in &tex.variants {
            let Some(binding) = &variant.condition else { continue };
            self.model.structural_properties.push(binding.key.clone());
            let holds = self.model.properties.bound_value(binding, &self.properties).and_then(|value| value.to_flag());
            if holds == Some(true) && decided_groups.insert(variant.group) {
                active.push(variant.clone());
            }
        }
        active
    }

    fn texture_once(
        &mut self,
        path: &str,
        read: impl FnOnce(&mut Self) -> Result<Option<Texture>, Error>,
    ) -> Result<Option<usize>, Error> {
        let key = path.to_ascii_lowercase();
        if let Some(&known) = self.textures.get(&key) {
            return Ok(known);
        }
        let index = read(self)?.map(|texture| self.add_texture(texture)).transpose()?;
        self.textures.insert(key, index);
        Ok(index)
    }

    fn add_texture(&mut self, texture: Texture) -> Result<usize, Error> {
        self.texture_bytes += texture.bytes();
        if self.texture_bytes > self.options.memory_budget {
            let what = format!("with it the memory for textures, {} MiB,", self.texture_bytes.div_ceil(MIB));
            let limit = format!("{} MiB (memory_budget in the config)", self.options.memory_budget / MIB);
            return Err(Cause::limit(what, limit)).in_file(texture.blob.name());
        }
        self.model.textures.push(texture);
        Ok(self.model.textures.len() - 1)
    }
}

fn read_picture(blob: Blob) -> Result<Texture, Error> {
    Texture::from_picture(blob.clone()).in_file(blob.name())
}
