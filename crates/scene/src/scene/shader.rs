//! The shader of a shader layer: its passes, and the channels that each pass reads.

use walld_shader::{CHANNELS, CompiledShader, ShaderUsage};

use crate::render_state::Sampling;

#[derive(Debug)]
pub struct Shader {
    /// The passes in the order that they run. The last draws the layer, and each of the others fills a buffer.
    pub passes: Vec<ShaderPass>,
    /// What any of the passes reads.
    pub usage: ShaderUsage,
    /// Whether a pass reads a buffer as the previous frame left it.
    pub has_feedback: bool,
    /// Whether this is a Shadertoy shader that is the whole wallpaper, and so is never blended.
    pub is_opaque: bool,
}

#[derive(Debug)]
pub struct ShaderPass {
    pub compiled: CompiledShader,
    pub channels: [(Channel, Sampling); CHANNELS],
}

/// What is bound to one of Shadertoy's `iChannel` samplers.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Channel {
    #[default]
    Black,
    Noise,
    /// The buffer that the pass with this index fills.
    Buffer(usize),
    Texture(usize),
}

impl Shader {
    pub(crate) fn new(passes: Vec<ShaderPass>, is_opaque: bool) -> Self {
        let reads_previous_frame = |(pass_index, pass): (usize, &ShaderPass)| {
            pass.channels.iter().any(|(channel, _)| matches!(*channel, Channel::Buffer(source) if source >= pass_index))
        };
        let has_feedback = passes.iter().enumerate().any(reads_previous_frame);
        // A shader with feedback changes in every frame, just as one that reads the time does.
        let mut usage = ShaderUsage { time: has_feedback, ..ShaderUsage::default() };
        for pass in &passes {
            usage.merge(&pass.compiled.usage);
        }
        Self { passes, usage, has_feedback, is_opaque }
    }

    pub fn buffer_count(&self) -> usize {
        self.passes.len() - 1
    }
}
