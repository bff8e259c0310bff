//! Finds each texture that a scene names, and adds it to the scene once.

use std::collections::HashSet;

use walld_base::limits;
use walld_format::json::JsonExt;
use walld_format::material::{MaterialPass, UserTexture};
use walld_format::tex::{Tex, Variant};
use walld_format::video::is_video;
use walld_format::{Blob, Error, ErrorKind, InFile, json};

use super::Importer;
use super::gaps::{missing_file, substituted_file};
use super::material::{is_render_target, texture_name};
use crate::fallback_textures::FallbackTexture;
use crate::render_state::Sampling;
use crate::scene::SceneKind;
use crate::texture::{Texture, TextureData};

/// The names of the album art of the current song and of the previous song, indexed by age.
const ALBUM_ART_NAMES: [&str; 2] = ["$mediaThumbnail", "$mediaPreviousThumbnail"];

/// Each of the methods that return an index returns `None`, with a gap, if the texture cannot be used.
impl Importer {
    /// Imports an image or a video file that an object names by its path.
    pub fn file_texture(&mut self, path: &str) -> Result<Option<usize>, Error> {
        self.cached_texture(path, |importer| match importer.find(path)? {
            Some(blob) => importer.read_image_or_video(path, blob),
            None => Ok(None),
        })
    }

    /// Imports an image file for a channel of a Shadertoy shader.
    pub fn channel_texture(&mut self, path: &str, flipped: bool) -> Result<Option<usize>, Error> {
        self.cached_texture(&format!("/channel/{flipped}/{path}"), |importer| {
            let Some(blob) = importer.find(path)? else { return Ok(None) };
            let mut texture = importer.read_raw_image(blob)?;
            if texture.is_animated() {
                texture.durations.clear();
                importer.gaps.add(format!("as a channel, {path} shows only its first frame"));
            }
            texture.data = TextureData::StraightImage { flipped };
            Ok(Some(texture))
        })
    }

    /// Imports a texture by the name that a material gives it.
    pub fn material_texture(&mut self, name: &str) -> Result<Option<usize>, Error> {
        self.cached_texture(&tex_path(name), |importer| importer.read_material_texture(name))
    }

    /// Like [`material_texture`](Self::material_texture), for a shader, which expects alpha not to be premultiplied.
    pub fn straight_texture(&mut self, name: &str) -> Result<Option<usize>, Error> {
        // Only a still source image needs a texture of its own for that, since a `.tex` file is never premultiplied.
        if self.lacks_tex_file(name) {
            let source_image = self.cached_texture(&format!("/straight/{name}"), |importer| {
                let mut texture = importer.read_source_image(name)?.filter(|texture| !texture.is_animated());
                if let Some(texture) = &mut texture {
                    texture.data = TextureData::StraightImage { flipped: false };
                }
                Ok(texture)
            })?;
            if source_image.is_some() {
                return Ok(source_image);
            }
        }
        self.material_texture(name)
    }

    /// Imports what a user property or the system puts in a material's texture slot. `None` if there is nothing.
    pub fn user_texture(&mut self, material: &MaterialPass, texture_slot: usize) -> Result<Option<usize>, Error> {
        match material.user_textures.get(texture_slot) {
            Some(Some(UserTexture::Property(key))) => self.property_texture(key),
            Some(Some(UserTexture::System(name))) => self.album_art_texture(name, texture_name(material, texture_slot)),
            _ => Ok(None),
        }
    }

    fn property_texture(&mut self, key: &str) -> Result<Option<usize>, Error> {
        self.add_structural_property(key);
        let property = self.scene.properties.index_of(key);
        let path = property.map(|property| self.property_values[property].to_text()).unwrap_or_default();
        if let Some(user_path) = self.user_paths.get(key).cloned() {
            let read = |importer: &mut Self| importer.read_image_or_video(&path, user_path.open()?);
            return self.cached_texture(&format!("/user/{path}"), read);
        }
        if path.is_empty() { Ok(None) } else { self.file_texture(&path) }
    }

    pub fn add_structural_property(&mut self, key: &str) {
        if self.structural_keys.insert(key.into()) {
            self.scene.structural_properties.push(key.into());
        }
    }

    /// `placeholder` names the texture that is shown while there is no album art.
    fn album_art_texture(&mut self, name: &str, placeholder: Option<&str>) -> Result<Option<usize>, Error> {
        let Some(age) = ALBUM_ART_NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)) else {
            self.gaps.add(format!("system texture: {name}"));
            return Ok(None);
        };
        let placeholder =
            placeholder.filter(|name| !name.is_empty() && !is_render_target(name)).unwrap_or("util/black");
        self.cached_texture(&format!("/album-art/{age}/{placeholder}"), |importer| {
            Ok(importer.read_material_texture(placeholder)?.map(|texture| texture.into_album_art_placeholder(age)))
        })
    }

    /// Returns the texture that is cached under `key`, or else adds the one that `read` returns.
    ///
    /// A key is a path in the package. Other uses of a file get a key that starts with a slash, to keep them apart.
    fn cached_texture(
        &mut self,
        key: &str,
        read: impl FnOnce(&mut Self) -> Result<Option<Texture>, Error>,
    ) -> Result<Option<usize>, Error> {
        let key = key.to_ascii_lowercase();
        if let Some(&cached) = self.cache.textures.get(&key) {
            return Ok(cached);
        }
        let texture = read(self)?.map(|texture| self.add_texture(texture)).transpose()?;
        self.cache.textures.insert(key, texture);
        Ok(texture)
    }

    fn add_texture(&mut self, mut texture: Texture) -> Result<usize, Error> {
        self.charge(texture.bytes(), texture.blob.name())?;
        texture.blob = texture.blob.with_cancel(self.scene.cancel.clone());
        self.scene.textures.push(texture.into());
        Ok(self.scene.textures.len() - 1)
    }

    /// The name of a file counts only if its first bytes do not tell what it is.
    fn read_image_or_video(&mut self, path: &str, blob: Blob) -> Result<Option<Texture>, Error> {
        let blob = blob.with_cancel(self.scene.cancel.clone());
        if is_video(path, &blob) {
            self.read_video(blob, Sampling::LINEAR_CLAMP)
        } else {
            self.read_image(blob).map(Some)
        }
    }

    /// Only a picture that is the whole wallpaper stays off the GPU, may be larger than a texture, and is scaled down to half
    /// of the budget. Only such an animation ends, since a scene decides by itself how long its layers play.
    fn read_image(&self, blob: Blob) -> Result<Texture, Error> {
        let is_alone = self.scene.kind == SceneKind::Image;
        let memory = &self.scene.memory;
        let (max_side, max_bytes) =
            if is_alone { (limits::PICTURE_SIDE + 1, memory.available() / 2) } else { (limits::IMAGE_SIDE, u64::MAX) };
        let mut texture = Texture::from_image(blob.clone(), max_side, max_bytes).in_file(blob.name())?;
        memory.reserve(texture.decoder_bytes).in_file(blob.name())?;
        if let TextureData::AnimatedImage { plays, .. } = &mut texture.data {
            plays.take_if(|_| !is_alone);
        }
        Ok(texture)
    }

    /// Reads a picture whose numbers a shader needs as they are stored, whatever its colour profile says.
    fn read_raw_image(&self, blob: Blob) -> Result<Texture, Error> {
        let mut texture = self.read_image(blob)?;
        texture.decoding.converts_colors = false;
        Ok(texture)
    }

    /// A video that cannot be played is a gap, unless it is the whole wallpaper.
    fn read_video(&mut self, blob: Blob, sampling: Sampling) -> Result<Option<Texture>, Error> {
        self.video_count += 1;
        let info = match self.video_probe {
            None => Err(ErrorKind::Unsupported("a video".into())),
            Some(probe) if self.video_count <= limits::VIDEOS => probe(&blob),
            Some(_) => Err(ErrorKind::limit("with it the count of videos", limits::VIDEOS)),
        };
        match info.in_file(blob.name()) {
            Ok(info) => Ok(Some(Texture::from_video(blob, info, sampling))),
            Err(error) if self.scene.kind == SceneKind::Video => Err(error),
            Err(error) => {
                self.gaps.add_failure(error.to_string());
                Ok(None)
            }
        }
    }

    /// Tries the package's `.tex` file, then its source image, then the assets folder, then a fallback texture.
    fn read_material_texture(&mut self, name: &str) -> Result<Option<Texture>, Error> {
        if self.lacks_tex_file(name)
            && let Some(source_image) = self.read_source_image(name)?
        {
            return Ok(Some(source_image));
        }
        let Some(blob) = self.find_with_assets(&tex_path(name))? else { return Ok(self.fallback_texture(name)) };
        let Some(tex) = self.gaps.catch_unsupported(Tex::read(&blob).in_file(blob.name()))? else { return Ok(None) };
        if tex.is_video {
            let sampling = Sampling { nearest: tex.nearest, clamp: tex.clamp };
            let (video, memory) = tex.video(&blob, &self.scene.memory).in_file(blob.name())?;
            let texture = self.read_video(video, sampling)?;
            return Ok(texture.map(|texture| texture.with_blob_memory(memory)));
        }
        let variants = self.active_variants(&tex);
        Ok(Some(Texture::from_tex(blob, tex, variants)))
    }

    fn lacks_tex_file(&self, name: &str) -> bool {
        matches!(self.package.find(&tex_path(name)), Ok(None))
    }

    /// Reads the image that a `.tex` file would be built from. A project from the editor may have only that.
    fn read_source_image(&self, name: &str) -> Result<Option<Texture>, Error> {
        let find = |extension: &str| self.package.find(&format!("materials/{name}.{extension}")).ok().flatten();
        let Some(blob) = ["png", "jpg", "gif"].into_iter().find_map(find) else { return Ok(None) };
        let options = find("tex-json").map(|blob| json::read_within(&blob, &self.scene.memory)).transpose()?;
        let mut texture = self.read_raw_image(blob)?;
        if let Some(options) = options {
            let is_on = |key| options.value.flag(key) == Some(true);
            texture.sampling = Sampling { nearest: is_on("nointerpolation"), clamp: is_on("clampuvs") };
        }
        Ok(Some(texture))
    }

    fn fallback_texture(&mut self, name: &str) -> Option<Texture> {
        let path = tex_path(name);
        let Some(found) = FallbackTexture::find(name) else {
            self.gaps.add_failure(missing_file(&path));
            return None;
        };
        if !found.is_exact {
            self.gaps.add(format!("unknown stock texture: {name}"));
        }
        Some(Texture::from_fallback(&path, found.texture))
    }

    /// Call this for each texture that is really drawn. A shader's defaults name many that it never samples.
    pub fn report_if_substituted(&mut self, texture: usize) {
        let texture = &self.scene.textures[texture];
        if matches!(texture.data, TextureData::Fallback(fallback) if !fallback.is_flat_color()) {
            self.approximations.add(substituted_file(texture.blob.name()));
        }
    }

    /// Returns the first variant of each group whose condition the user properties meet.
    fn active_variants(&mut self, tex: &Tex) -> Vec<Variant> {
        let mut decided_groups = HashSet::new();
        let mut active = Vec::new();
        for variant in &tex.variants {
            let Some(binding) = &variant.condition else { continue };
            self.add_structural_property(&binding.key);
            let value = self.scene.properties.bound_value(binding, &self.property_values);
            if value.and_then(|value| value.to_flag()) == Some(true) && decided_groups.insert(variant.group) {
                active.push(variant.clone());
            }
        }
        active
    }
}

pub(super) fn tex_path(name: &str) -> String {
    format!("materials/{name}.tex")
}
