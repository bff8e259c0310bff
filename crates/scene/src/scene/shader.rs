//! Shaders as a scene sees them: their passes, and what they are given to read.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{Vec2, Vec4};
use walld_base::anim::spectrum::{BANDS, Side};
use walld_shader::{CHANNELS, Compiled, ShaderUsage};

use super::{Sampling, SceneState};
use crate::properties::{Kind, PropertyValue};

#[derive(Debug)]
pub struct Shader {
    /// Those that fill buffers, in the order they run in, and last the one that draws the layer.
    pub passes: Vec<ShaderPass>,
    /// Of all the passes.
    pub reads: ShaderUsage,
    /// A frame builds on the one before.
    pub has_feedback: bool,
    /// A Shadertoy shader that is the whole wallpaper, and so is never blended.
    pub is_opaque: bool,
}

#[derive(Debug)]
pub struct ShaderPass {
    pub compiled: Compiled,
    pub channels: [(Channel, Sampling); CHANNELS],
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Channel {
    #[default]
    Black,
    Noise,
    /// By the index of its pass.
    Buffer(usize),
    Texture(usize),
}

/// In the coordinates of the draw list.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Pointer {
    /// `None` until it has been over the scene.
    pub at: Option<Vec2>,
    /// Where the button last went down, and in which frame.
    pub click: Option<(Vec2, u32)>,
    pub is_down: bool,
}

/// All that decides one shader's picture. What it does not read stays at its default, and so never
/// counts as a change.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ShaderInputs {
    pub shader: usize,
    /// It covers what can be seen of the scene.
    pub fills: bool,
    pub time: f64,
    pub frame: u32,
    pub pointer: Pointer,
    /// A hash of the values that it reads from the properties and the spectrum of the draw list.
    values: u64,
}

impl Shader {
    pub fn new(passes: Vec<ShaderPass>, is_opaque: bool) -> Self {
        let reads_back = |(index, pass): (usize, &ShaderPass)| {
            pass.channels.iter().any(|(channel, _)| matches!(*channel, Channel::Buffer(source) if source >= index))
        };
        let has_feedback = passes.iter().enumerate().any(reads_back);
        let mut reads = ShaderUsage { time: has_feedback, ..ShaderUsage::default() };
        passes.iter().for_each(|pass| reads.add(&pass.compiled.reads));
        Self { passes, reads, has_feedback, is_opaque }
    }

    pub fn buffer_count(&self) -> usize {
        self.passes.len() - 1
    }
}

impl SceneState {
    pub(super) fn shader_inputs(&self, shader: usize, fills: bool) -> ShaderInputs {
        let (reads, mut hasher) = (&self.scene.shaders[shader].reads, DefaultHasher::new());
        reads
            .properties
            .iter()
            .for_each(|&index| self.property_numbers(index).to_array().map(f32::to_bits).hash(&mut hasher));
        (0..BANDS)
            .filter(|_| reads.spectrum)
            .for_each(|band| self.stereo_band(band).to_array().map(f32::to_bits).hash(&mut hasher));
        let (time, frame) = if reads.time { (self.clock.time(), self.frames) } else { Default::default() };
        let pointer = if reads.pointer { self.pointer } else { Pointer::default() };
        ShaderInputs { shader, fills, time, frame, pointer, values: hasher.finish() }
    }

    pub(super) fn stereo_band(&self, band: usize) -> Vec2 {
        [Side::Left, Side::Right].map(|side| self.spectrum.band(side, BANDS, band)).into()
    }

    /// An option that is no number counts as its place in the list.
    pub(super) fn property_numbers(&self, index: usize) -> Vec4 {
        let value = &self.properties()[index];
        let place = || match &self.scene.properties.list()[index].kind {
            Kind::Combo(options) => options.iter().position(|(_, option)| option == value),
            _ => None,
        };
        match value {
            &PropertyValue::Color([red, green, blue]) => Vec4::new(red, green, blue, 1.0),
            _ => Vec4::X * value.as_number().map_or_else(|| place().unwrap_or(0) as f32, |number| number as f32),
        }
    }
}
