//! Imports the shader of a shader layer: a WGSL file, or a Shadertoy file with the passes that lie beside it.

use walld_base::limits;
use walld_format::extension::{BUFFER_PASSES, IMAGE_PASS};
use walld_format::wallpaper::Entry;
use walld_format::{Error, ErrorKind, InFile, extension};
use walld_shader::{CHANNELS, CompiledShader, ShadertoyTarget, SourceFile};

use crate::import::Importer;
use crate::properties::{Properties, PropertyKind};
use crate::render_state::Sampling;
use crate::scene::{Channel, SceneKind, Shader, ShaderPass};

/// One pass of a Shadertoy shader, before it is compiled.
struct PassSource {
    name: &'static str,
    source: SourceFile,
    target: ShadertoyTarget,
}

impl Importer {
    /// Returns the index of the shader, or `None`, with a gap, if its file is missing.
    pub(super) fn shader(&mut self, path: &str) -> Result<Option<usize>, Error> {
        let key = path.to_ascii_lowercase();
        if let Some(&cached) = self.cache.shaders.get(&key) {
            return Ok(Some(cached));
        }
        let Some(source) = self.find(path)?.map(|blob| self.read_source(blob)).transpose()? else { return Ok(None) };
        if self.scene.shaders.len() >= limits::SHADERS {
            return Err(ErrorKind::limit("with it the count of shaders", limits::SHADERS)).in_file(&source.name);
        }

        let is_shadertoy = walld_format::wallpaper::is_glsl_file(&key);
        let passes = if is_shadertoy {
            let folder =
                key.strip_suffix("image.glsl").filter(|folder| folder.is_empty() || folder.ends_with(['/', '\\']));
            self.compile_shadertoy(source, folder)?
        } else {
            let compiled = walld_shader::compile_wgsl(&source, &shader_properties(&self.scene.properties))?;
            vec![ShaderPass { compiled, channels: Default::default() }]
        };
        let discards = passes.iter().any(|pass| pass.compiled.usage.discards);
        let is_opaque = is_shadertoy && self.scene.kind == SceneKind::Shader && !discards;

        let shader = self.scene.shaders.len();
        self.scene.shaders.push(Shader::new(passes, is_opaque).into());
        self.cache.shaders.insert(key, shader);
        Ok(Some(shader))
    }

    /// Only a file named `image.glsl` has other passes. For such a file, `folder` is where they are.
    fn compile_shadertoy(&mut self, image: SourceFile, folder: Option<&str>) -> Result<Vec<ShaderPass>, Error> {
        let read_sibling = |name: &str| match folder {
            Some(folder) => {
                self.package.find(&format!("{folder}{name}.glsl"))?.map(|blob| self.read_source(blob)).transpose()
            }
            None => Ok(None),
        };
        let common = read_sibling("common")?;
        let mut sources = Vec::new();
        for name in BUFFER_PASSES {
            if let Some(source) = read_sibling(name)? {
                sources.push(PassSource { name, source, target: ShadertoyTarget::Buffer });
            }
        }
        let buffer_names: Vec<_> = sources.iter().map(|pass| pass.name).collect();
        sources.push(PassSource { name: IMAGE_PASS, source: image, target: ShadertoyTarget::Image });

        let mut passes = Vec::new();
        for PassSource { name, source, target } in sources {
            let properties = shader_properties(&self.scene.properties);
            let compiled = walld_shader::compile_shadertoy(&source, common.as_ref(), target, &properties)?;
            for uniform in &compiled.unbound_uniforms {
                self.gaps.add(format!("the uniform {uniform}, which walld does not supply, is 0"));
            }
            let channels = self.resolve_channels(name, &compiled, &buffer_names)?;
            passes.push(ShaderPass { compiled, channels });
        }
        Ok(passes)
    }

    /// Binds the channels of a pass as `project.json` lists them. Without a list, each is the buffer of its position.
    fn resolve_channels(
        &mut self,
        pass_name: &str,
        compiled: &CompiledShader,
        buffer_names: &[&str],
    ) -> Result<[(Channel, Sampling); CHANNELS], Error> {
        let mut channels: [(Channel, Sampling); CHANNELS] = Default::default();
        let list = self.extension.channels(pass_name).map(<[_]>::to_vec);
        for (channel_index, channel) in channels.iter_mut().enumerate() {
            if let Some(entry) = list.as_ref().and_then(|list| list.get(channel_index)?.as_ref()) {
                *channel = self.resolve_channel(entry, buffer_names)?;
            } else if !compiled.usage.channels[channel_index] {
                continue;
            } else if list.is_none()
                && let Some(buffer) = buffer_names.iter().position(|name| *name == BUFFER_PASSES[channel_index])
            {
                *channel = (Channel::Buffer(buffer), Sampling::LINEAR_CLAMP);
            } else {
                self.gaps.add(format!("project.json names nothing for iChannel{channel_index}, so it holds noise"));
                *channel = (Channel::Noise, Sampling::default());
            }
        }
        Ok(channels)
    }

    fn resolve_channel(
        &mut self,
        entry: &extension::Channel,
        buffer_names: &[&str],
    ) -> Result<(Channel, Sampling), Error> {
        let source = &entry.source;
        let channel = if let Some(buffer) = buffer_names.iter().position(|name| name.eq_ignore_ascii_case(source)) {
            Channel::Buffer(buffer)
        } else if let Some(Entry::Image(_)) = Entry::from_file_name(source) {
            self.channel_texture(source, entry.flip)?.map_or(Channel::Black, Channel::Texture)
        } else if source.eq_ignore_ascii_case("noise") {
            Channel::Noise
        } else {
            self.gaps
                .add(format!("the channel \"{source}\" is no picture, no buffer of this shader, and not \"noise\""));
            Channel::Black
        };
        let clamp = entry.clamp.unwrap_or(matches!(channel, Channel::Buffer(_)));
        Ok((channel, Sampling { nearest: entry.nearest, clamp }))
    }
}

/// Returns the user properties that a shader can read.
fn shader_properties(properties: &Properties) -> Vec<walld_shader::ShaderProperty<'_>> {
    let mut readable = Vec::new();
    for (property_index, property) in properties.list().iter().take(limits::SHADER_PROPERTIES).enumerate() {
        let kind = match property.kind {
            PropertyKind::Bool => walld_shader::PropertyKind::Bool,
            PropertyKind::Slider { .. } | PropertyKind::Combo(_) => walld_shader::PropertyKind::Number,
            PropertyKind::Color => walld_shader::PropertyKind::Color,
            PropertyKind::Text | PropertyKind::File | PropertyKind::Caption => continue,
        };
        readable.push(walld_shader::ShaderProperty { key: &property.key, index: property_index, kind });
    }
    readable
}
