//! From a shader file, and the passes that lie beside it, to a [`Shader`].

use walld_base::limits;
use walld_format::extension::{BUFFER_PASSES, IMAGE_PASS};
use walld_format::wallpaper::Entry;
use walld_format::{Error, ErrorKind, InFile, extension};
use walld_shader::{CHANNELS, Compiled, Property, PropertyKind, Source, Target};

use super::Importer;
use crate::properties::{Kind, Properties};
use crate::{Channel, Sampling, SceneKind, Shader, ShaderPass};

impl Importer {
    /// `None` if the file is missing.
    pub(super) fn shader(&mut self, path: &str) -> Result<Option<usize>, Error> {
        let key = path.to_ascii_lowercase();
        if let Some(&known) = self.shaders.get(&key) {
            return Ok(Some(known));
        }
        let Some(source) = self.find(path)?.map(Source::read).transpose()? else { return Ok(None) };
        if self.scene.shaders.len() >= limits::SHADERS {
            return Err(ErrorKind::limit("with it the count of shaders", limits::SHADERS)).in_file(&source.name);
        }
        let passes = if key.ends_with(".glsl") {
            let folder =
                key.strip_suffix("image.glsl").filter(|folder| folder.is_empty() || folder.ends_with(['/', '\\']));
            self.shadertoy(source, folder)?
        } else {
            let compiled = walld_shader::compile_wgsl(&source, &readable(&self.scene.properties))?;
            vec![ShaderPass { compiled, channels: Default::default() }]
        };
        let is_opaque = key.ends_with(".glsl")
            && self.scene.kind == SceneKind::Shader
            && !passes.iter().any(|pass| pass.compiled.reads.discards);
        self.shaders.insert(key, self.scene.shaders.len());
        self.scene.shaders.push(Shader::new(passes, is_opaque).into());
        Ok(Some(self.scene.shaders.len() - 1))
    }

    /// `folder` is where to look for the other passes of an `image.glsl`.
    fn shadertoy(&mut self, image: Source, folder: Option<&str>) -> Result<Vec<ShaderPass>, Error> {
        let sibling = |name: &str| match folder {
            Some(folder) => self.package.find(&format!("{folder}{name}.glsl"))?.map(Source::read).transpose(),
            None => Ok(None),
        };
        let (common, mut buffers, mut sources) = (sibling("common")?, Vec::new(), Vec::new());
        for name in BUFFER_PASSES {
            if let Some(source) = sibling(name)? {
                buffers.push(name);
                sources.push((name, source, Target::Buffer));
            }
        }
        sources.push((IMAGE_PASS, image, Target::Image));

        let mut passes = Vec::new();
        for (name, source, target) in sources {
            let compiled =
                walld_shader::compile_shadertoy(&source, common.as_ref(), target, &readable(&self.scene.properties))?;
            for uniform in &compiled.unsupplied {
                self.gaps.add(format!("the uniform {uniform}, which walld does not supply, is 0"));
            }
            passes.push(ShaderPass { channels: self.channels(name, &compiled, &buffers)?, compiled });
        }
        Ok(passes)
    }

    fn channels(
        &mut self,
        pass: &str,
        compiled: &Compiled,
        buffers: &[&str],
    ) -> Result<[(Channel, Sampling); CHANNELS], Error> {
        let mut channels: [(Channel, Sampling); CHANNELS] = Default::default();
        let listed = self.extension.channels(pass).map(<[_]>::to_vec);
        for (index, slot) in channels.iter_mut().enumerate() {
            let own_buffer = buffers.iter().position(|name| *name == BUFFER_PASSES[index]).filter(|_| listed.is_none());
            *slot = match (listed.as_ref().and_then(|list| list.get(index)?.as_ref()), own_buffer) {
                (Some(named), _) => self.channel(named, buffers)?,
                _ if !compiled.reads.channels[index] => continue,
                (None, Some(buffer)) => (Channel::Buffer(buffer), Sampling::SMOOTH),
                (None, None) => {
                    self.gaps.add(format!("project.json names nothing for iChannel{index}, so it holds noise"));
                    (Channel::Noise, Sampling::default())
                }
            };
        }
        Ok(channels)
    }

    fn channel(&mut self, named: &extension::Channel, buffers: &[&str]) -> Result<(Channel, Sampling), Error> {
        let source = &named.source;
        let channel = match (buffers.iter().position(|name| name.eq_ignore_ascii_case(source)), Entry::of(source)) {
            (Some(buffer), _) => Channel::Buffer(buffer),
            (_, Some(Entry::Picture(_))) => {
                self.channel_picture(source, named.flip)?.map_or(Channel::Black, Channel::Texture)
            }
            _ if source.eq_ignore_ascii_case("noise") => Channel::Noise,
            _ => {
                self.gaps.add(format!(
                    "the channel \"{source}\" is no picture, no buffer of this shader, and not \"noise\""
                ));
                Channel::Black
            }
        };
        let clamp = named.clamp.unwrap_or(matches!(channel, Channel::Buffer(_)));
        Ok((channel, Sampling { nearest: named.nearest, clamp }))
    }
}

fn readable(properties: &Properties) -> Vec<Property<'_>> {
    let all = properties.list().iter().take(limits::SHADER_PROPERTIES).enumerate();
    all.filter_map(|(index, property)| {
        let kind = match property.kind {
            Kind::Bool => PropertyKind::Flag,
            Kind::Slider { .. } | Kind::Combo(_) => PropertyKind::Number,
            Kind::Color => PropertyKind::Color,
            Kind::Text | Kind::File | Kind::Caption => return None,
        };
        Some(Property { key: &property.key, index, kind })
    })
    .collect()
}
