//! The model of a puppet or of a 3D object, and the fields of the animation layers that the file gives it.

use super::node::NodeId;
use super::slots::BuiltInField;
use super::values::SceneValues;
use crate::model::{AnimationControls, AnimationOptions};

/// The first three are the [`AnimationControls`]. The rest are read only when the layer starts.
pub(crate) const ANIMATION_LAYER_FIELDS: [BuiltInField; 7] = [
    BuiltInField::flag("visible", true),
    BuiltInField::number("rate", 1.0),
    BuiltInField::number("blend", 1.0),
    BuiltInField::flag("additive", false),
    BuiltInField::flag("blendin", false),
    BuiltInField::flag("blendout", false),
    BuiltInField::number("blendtime", 0.5),
];

#[derive(Debug, Clone)]
pub struct ModelLayer {
    /// The index of the model in its scene.
    pub model: usize,
    /// The node and the clip of each animation layer.
    pub(crate) animation_layers: Vec<(NodeId, usize)>,
}

impl SceneValues<'_> {
    pub fn animation_controls(self, node: NodeId) -> AnimationControls {
        let [visible, rate, blend, ..] = self.animation_layer_fields(node);
        AnimationControls { is_visible: visible != 0.0, rate, blend }
    }

    pub fn animation_options(self, node: NodeId) -> AnimationOptions {
        let [.., additive, blend_in, blend_out, fade_seconds] = self.animation_layer_fields(node);
        AnimationOptions {
            name: self.scene.nodes[node].name.as_str().into(),
            is_additive: additive != 0.0,
            fades_in: blend_in != 0.0,
            fades_out: blend_out != 0.0,
            fade_seconds,
            is_removed_at_end: false,
        }
    }

    fn animation_layer_fields(self, node: NodeId) -> [f32; ANIMATION_LAYER_FIELDS.len()] {
        std::array::from_fn(|position| self.number(self.scene.nodes[node].slots.start + position))
    }
}
