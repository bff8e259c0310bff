//! The values that an effect chain runs with in one frame.

use std::ops::Range;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use crate::particles::SceneSprite;

/// Everything that a chain's output depends on, apart from the image that it starts from.
#[derive(Debug, Clone, PartialEq)]
pub struct EffectDraw {
    pub chain: usize,
    /// The size of the layer's image, in pixels.
    pub size: UVec2,
    /// The size of the layer's quad in scene units, before the layer's scale.
    pub quad_size: Vec2,
    /// False if the image is drawn only for other layers to sample.
    pub is_shown: bool,
    /// The steps of the effects that are switched on. One that draws a mesh may come more than once.
    pub steps: Vec<StepDraw>,
    pub reads_framebuffer: bool,
    /// Whether a pass samples the image of another layer.
    pub reads_layers: bool,
    pub reads_planar_reflection: bool,
    pub reads_mipmapped_frame: bool,
    /// Whether a vertex shader may move the image outside the geometry of its item.
    pub moves_vertices: bool,
    /// Counts up while a feedback effect is settling, so that consecutive draw lists differ and the effect keeps
    /// running.
    pub feedback_frame: u32,
    /// The renderer counts here how often the reflections that the chain reads have changed.
    pub reflection_frame: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StepDraw {
    /// The position of the effect in its chain.
    pub effect: usize,
    /// The position of the step in its effect.
    pub step: usize,
    /// The contents of the uniform buffer. The renderer fills in the values that depend on the output.
    pub uniforms: Vec<Vec4>,
    /// `(texture, page)` for each changing texture that the pass samples.
    pub pages: Vec<(usize, usize)>,
    pub geometry: StepGeometry,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum StepGeometry {
    #[default]
    Quad,
    Mesh {
        /// The parts of the mesh's list of indices to draw.
        indices: Vec<Range<u32>>,
        /// The blend shapes that apply, each with its weight.
        shapes: Vec<(usize, f32)>,
    },
    Sprites(Arc<Vec<SceneSprite>>),
}
