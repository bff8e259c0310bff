//! The tree of things that have slots, and the scripts that are attached to those slots.

use std::ops::Range;
use std::sync::Arc;

use walld_format::bound::ScriptProperties;

use super::slots::SlotId;

pub type NodeId = usize;

/// A part of the scene that has slots. Scripts see each node as an object.
#[derive(Debug, Clone)]
pub struct SceneNode {
    pub kind: NodeKind,
    /// The layer that the node is or belongs to. `None` for the scene's own node.
    pub layer: Option<usize>,
    /// The prefix of the paths of the node's slots, such as `objects/7/effects/0`.
    pub path: String,
    pub name: String,
    pub slots: Range<SlotId>,
    /// A layer's effects, materials, animation layers and particle overrides, or an effect's materials.
    pub children: Vec<NodeId>,
    /// The tracks that animate the node's slots.
    pub tracks: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    Scene,
    Layer,
    ParticleOverrides,
    Effect,
    Material,
    AnimationLayer,
}

/// A script that is attached to a slot.
#[derive(Debug, Clone)]
pub struct ScriptBinding {
    pub slot: SlotId,
    /// The file path of a Lua script, or the slot path of a SceneScript.
    pub name: String,
    /// The source code of a SceneScript. `None` for a Lua script.
    pub scene_script: Option<Arc<str>>,
    pub properties: ScriptProperties,
}
