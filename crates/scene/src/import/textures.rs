//! Finds each texture once, and holds them all to the memory budget.

use std::collections::HashSet;

use walld_base::limits;
use walld_base::limits::MIB;
use walld_format::json::JsonExt;
use walld_format::material::{Pass, UserTexture};
use walld_format::tex::{Tex, Variant};
use walld_format::wallpaper::Entry;
use walld_format::{Blob, Error, ErrorKind, InFile, json};

use super::Importer;
use super::pass::is_render_target;
use crate::{FallbackTexture, Sampling, SceneKind, Texture, TextureData};

/// The latest first.
const COVERS: [&str; 2] = ["$mediaThumbnail", "$mediaPreviousThumbnail"];

impl Importer {
    /// An image or video file that an object names directly.
    pub(super) fn picture(&mut self, path: &str) -> Result<Option<usize>, Error> {
        self.texture_once(path, |importer| importer.find(path)?.map_or(Ok(None), |blob| importer.read_file(path, blob)))
    }

    fn read_file(&mut self, path: &str, blob: Blob) -> Result<Option<Texture>, Error> {
        match Entry::of(path) {
            Some(Entry::Video(_)) => self.read_video(blob, Sampling::SMOOTH),
            _ => read_picture(blob).map(Some),
        }
    }

    /// One that cannot be played costs only its layer, unless it is the whole wallpaper.
    fn read_video(&mut self, blob: Blob, sampling: Sampling) -> Result<Option<Texture>, Error> {
        self.video_count += 1;
        let info = match self.video_probe {
            None => Err(ErrorKind::Unsupported("a video".into())),
            Some(probe) if self.video_count <= limits::VIDEOS => probe(&blob),
            _ => Err(ErrorKind::limit("with it the count of videos", limits::VIDEOS)),
        };
        match info.in_file(blob.name()) {
            Ok(info) => return Ok(Some(Texture::from_video(blob, info, sampling))),
            Err(error) if self.scene.kind == SceneKind::Video => return Err(error),
            Err(error) => self.gaps.add(error.to_string()),
        }
        Ok(None)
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
        let path = format!("materials/{name}.tex");
        self.texture_once(&path, |importer| importer.read_named(name))
    }

    fn read_named(&mut self, name: &str) -> Result<Option<Texture>, Error> {
        let path = format!("materials/{name}.tex");
        if let Ok(None) = self.package.find(&path)
            && let Some(source) = self.source_picture(name)?
        {
            return Ok(Some(source));
        }
        let Some(blob) = self.find_with_assets(&path)? else { return Ok(self.look_alike(name, &path)) };
        let Some(tex) = self.gaps.absorb(Tex::read(&blob).in_file(blob.name()))? else { return Ok(None) };
        if tex.is_video {
            let sampling = Sampling { nearest: tex.nearest, clamp: tex.clamp };
            return self.read_video(tex.video(&blob).in_file(blob.name())?, sampling);
        }
        let variants = self.active_variants(&tex);
        Ok(Some(Texture::from_tex(blob, tex, variants)))
    }

    /// The cover of what is playing, which is the `ordinary` texture until there is one.
    fn cover(&mut self, name: &str, ordinary: Option<&str>) -> Result<Option<usize>, Error> {
        let Some(age) = COVERS.iter().position(|known| known.eq_ignore_ascii_case(name)) else {
            self.gaps.add(format!("system texture: {name}"));
            return Ok(None);
        };
        let ordinary = ordinary.filter(|name| !name.is_empty() && !is_render_target(name)).unwrap_or("util/black");
        self.texture_once(&format!("/cover/{age}/{ordinary}"), |importer| {
            Ok(importer.read_named(ordinary)?.map(|texture| texture.until_cover(age)))
        })
    }

    /// As [`named_texture`](Self::named_texture), for a shader, which expects straight alpha.
    pub(super) fn straight_texture(&mut self, name: &str) -> Result<Option<usize>, Error> {
        if !matches!(self.package.find(&format!("materials/{name}.tex")), Ok(None)) {
            return self.named_texture(name);
        }
        let source = self.texture_once(&format!("/straight/{name}"), |importer| {
            let still = importer.source_picture(name)?.filter(|texture| !texture.is_animated());
            Ok(still.map(|mut texture| {
                texture.data = TextureData::Channel { flipped: false };
                texture
            }))
        })?;
        if source.is_some() { Ok(source) } else { self.named_texture(name) }
    }

    fn look_alike(&mut self, name: &str, path: &str) -> Option<Texture> {
        let found = FallbackTexture::named(name);
        match found {
            Some((_, true)) => {}
            Some((_, false)) => self.gaps.add(format!("unknown stock texture: {name}")),
            None => self.gaps.add(format!("missing file: {path}")),
        }
        found.map(|(look, _)| Texture::from_look_alike(path, look))
    }

    /// The picture that a property puts in one of a material's slots.
    pub(super) fn user_texture(&mut self, pass: &Pass, slot: usize) -> Result<Option<usize>, Error> {
        let key = match pass.user_textures.get(slot) {
            Some(Some(UserTexture::Property(key))) => key,
            Some(Some(UserTexture::System(name))) => {
                return self.cover(name, pass.textures.get(slot).and_then(Option::as_deref));
            }
            _ => return Ok(None),
        };
        self.scene.structural_properties.push(key.clone());
        let path = self.scene.properties.index(key).map(|index| self.properties[index].to_text()).unwrap_or_default();
        if let Some(file) = self.user_paths.get(key).cloned() {
            return self.texture_once(&format!("/user/{path}"), |importer| importer.read_file(&path, file.open()?));
        }
        if path.is_empty() { Ok(None) } else { self.picture(&path) }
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
            self.scene.structural_properties.push(binding.key.clone());
            let holds = self.scene.properties.bound_value(binding, &self.properties).and_then(|value| value.to_flag());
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

    pub(super) fn check_budget(&self, what: &str, bytes: u64) -> Result<(), ErrorKind> {
        if bytes > self.options.memory_budget {
            let limit = format!("{} MiB (memory_budget in the config)", self.options.memory_budget / MIB);
            return Err(ErrorKind::limit(format!("{what}, {} MiB,", bytes.div_ceil(MIB)), limit));
        }
        Ok(())
    }

    fn add_texture(&mut self, texture: Texture) -> Result<usize, Error> {
        self.texture_bytes += texture.bytes();
        self.check_budget("with it the memory for textures", self.texture_bytes).in_file(texture.blob.name())?;
        self.scene.textures.push(texture.into());
        Ok(self.scene.textures.len() - 1)
    }
}

fn read_picture(blob: Blob) -> Result<Texture, Error> {
    Texture::from_picture(blob.clone()).in_file(blob.name())
}
