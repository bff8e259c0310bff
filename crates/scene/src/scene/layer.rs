//! Layers, and what each of them draws.

use super::model_layer::ModelLayer;
use super::node::NodeId;
use super::particle_layer::ParticleLayer;
use super::slots::{BuiltInField, SlotId};
use super::text_layer::TextLayer;
use crate::render_state::{RenderState, Sampling};

/// The fields that every layer has. They are the first slots of a layer, in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LayerField {
    Origin,
    Angles,
    Scale,
    Visible,
    Size,
    Alignment,
    Color,
    Alpha,
    Brightness,
    Solid,
    DisablePropagation,
    SortOrder,
    ParallaxDepth,
}

/// The entries are in the order of [`LayerField`].
pub(crate) const LAYER_FIELDS: [BuiltInField; 13] = [
    BuiltInField::vec3("origin", 0.0),
    BuiltInField::vec3("angles", 0.0),
    BuiltInField::vec3("scale", 1.0),
    BuiltInField::flag("visible", true),
    BuiltInField::vec2("size", 0.0),
    BuiltInField::text("alignment"),
    BuiltInField::vec3("color", 1.0),
    BuiltInField::number("alpha", 1.0),
    BuiltInField::number("brightness", 1.0),
    BuiltInField::flag("solid", true),
    BuiltInField::flag("disablepropagation", false),
    BuiltInField::number("sortorder", 0.0),
    BuiltInField::vec2("parallaxDepth", 1.0),
];

/// One entry of `objects` in the scene file, or a layer that a script has created.
#[derive(Debug, Clone)]
pub struct Layer {
    /// The id by which the file refers to the layer.
    pub id: i64,
    pub node: NodeId,
    pub parent: Option<usize>,
    /// The attachment of the parent's model that the layer moves with.
    pub attachment: Option<usize>,
    pub first_slot: SlotId,
    /// `None` if the layer draws nothing.
    pub drawable: Option<Drawable>,
    /// The index of the layer's effect chain.
    pub chain: Option<usize>,
    /// Set for a puppet and for a 3D model.
    pub model: Option<ModelLayer>,
    /// Whether the layer shows in a planar reflection.
    pub is_reflected: bool,
    pub is_destroyed: bool,
    /// How many times a new layer has taken over this one's slots after it was destroyed.
    pub generation: u32,
}

impl Layer {
    /// Makes a layer that draws nothing.
    pub(crate) fn new(id: i64, node: NodeId, first_slot: SlotId) -> Self {
        Self {
            id,
            node,
            parent: None,
            attachment: None,
            model: None,
            is_reflected: true,
            first_slot,
            drawable: None,
            chain: None,
            is_destroyed: false,
            generation: 0,
        }
    }

    #[inline]
    pub fn slot(&self, field: LayerField) -> SlotId {
        self.first_slot + field as usize
    }

    /// Returns the first slot after the common fields, where those of its kind begin.
    pub(crate) fn first_content_slot(&self) -> SlotId {
        self.first_slot + LAYER_FIELDS.len()
    }

    #[inline]
    pub fn drawable_kind(&self) -> Option<&DrawableKind> {
        Some(&self.drawable.as_ref()?.kind)
    }

    /// Returns the index of the texture that the layer shows.
    #[inline]
    pub fn texture(&self) -> Option<usize> {
        if let DrawableKind::Texture(texture) = self.drawable_kind()? { Some(*texture) } else { None }
    }
}

/// What a layer draws, before its effects.
#[derive(Debug, Clone, Default)]
pub struct Drawable {
    pub kind: DrawableKind,
    pub sampling: Sampling,
    /// Whether the whole texture is shown, including its padding.
    pub uncropped: bool,
    pub state: RenderState,
    /// Whether the layer covers the scene regardless of its transform.
    pub fullscreen: bool,
    pub is_perspective: bool,
    /// Whether the layer's image starts transparent, so that only what its effects draw is seen.
    pub starts_transparent: bool,
    /// A constant of the material that multiplies the layer's brightness.
    pub material_brightness: Option<SlotId>,
    /// A constant of the material that multiplies the layer's alpha.
    pub material_alpha: Option<SlotId>,
}

#[derive(Debug, Clone, Default)]
pub enum DrawableKind {
    /// A rectangle in the layer's colour.
    #[default]
    Solid,
    Texture(usize),
    Shader(usize),
    /// A copy of what has been drawn behind the layer, for its effects to work on.
    Framebuffer,
    Text(Box<TextLayer>),
    Particles(Box<ParticleLayer>),
    /// The meshes of the layer's model.
    Model,
    /// The glow in the air around the light with this index.
    LightVolume(usize),
}

impl DrawableKind {
    /// Returns whether the layer is a rectangular picture, which effects can start from.
    pub fn has_image(&self) -> bool {
        matches!(self, Self::Solid | Self::Texture(_) | Self::Framebuffer | Self::Text(_))
    }
}
