//! Adds nodes and their slots to the scene, and binds user properties, scripts and timelines to those slots.

use std::borrow::Cow;

use walld_format::bound::{BoundValue, UserBinding};
use walld_format::json::JsonExt;

use super::Importer;
use super::tracks::ParentLink;
use crate::properties::PropertyValue;
use crate::scene::{BuiltInField, NodeId, NodeKind, SceneNode, ScriptBinding, SlotId, SlotInfo, SlotKind};

impl Importer {
    pub fn add_node(&mut self, kind: NodeKind, layer: Option<usize>, path: String, name: &str) -> NodeId {
        let node =
            SceneNode { kind, layer, path, name: name.into(), slots: 0..0, children: Vec::new(), tracks: Vec::new() };
        self.scene.nodes.push(node);
        self.scene.nodes.len() - 1
    }

    /// `relative_path` is appended to the path of the parent.
    pub fn add_child_node(&mut self, parent: NodeId, kind: NodeKind, relative_path: &str, name: &str) -> NodeId {
        let layer = self.scene.nodes[parent].layer;
        let path = format!("{}/{relative_path}", self.scene.nodes[parent].path);
        let child = self.add_node(kind, layer, path, name);
        self.scene.nodes[parent].children.push(child);
        child
    }

    /// Gives a node its slots, and binds whatever the file binds to them.
    pub fn add_fields(&mut self, node: NodeId, built_in: &[BuiltInField], fields: &[(String, BoundValue)]) {
        let slots = self.add_slots(node, built_in, fields.iter().map(|(key, bound)| (key.as_str(), bound)));
        self.bind_fields(node, fields, slots);
    }

    /// Gives a node a slot for each built-in field, then for each other field of the file, with their authored values.
    ///
    /// Returns the slot of each of `fields`.
    pub fn add_slots<'f>(
        &mut self,
        node: NodeId,
        built_in: &[BuiltInField],
        fields: impl Iterator<Item = (&'f str, &'f BoundValue)>,
    ) -> Vec<SlotId> {
        let first_slot = self.scene.slot_infos.len();
        for &BuiltInField { key, kind, default } in built_in {
            self.scene.slot_infos.push(SlotInfo { node, key: Cow::Borrowed(key), kind, is_angle: key == "angles" });
            self.scene.authored.push(kind.trim([default; 4]));
        }

        let mut slots = Vec::new();
        for (key, bound) in fields {
            let built_in_position = built_in.iter().position(|field| field.key.eq_ignore_ascii_case(key));
            let slot = match built_in_position {
                Some(position) => first_slot + position,
                None => {
                    let kind = infer_kind(self.scene.nodes[node].kind, key, bound);
                    self.scene.slot_infos.push(SlotInfo { node, key: Cow::Owned(key.into()), kind, is_angle: false });
                    self.scene.authored.push([0.0; 4])
                }
            };
            let kind = self.scene.slot_infos[slot].kind;
            if let Some(value) = kind.convert(&bound.value) {
                self.scene.authored.set(slot, value);
            }
            slots.push(slot);
        }
        self.scene.nodes[node].slots = first_slot..self.scene.slot_infos.len();
        slots
    }

    /// Binds all of a node's fields. `slots` is what [`add_slots`](Self::add_slots) returned for them.
    pub fn bind_fields(&mut self, node: NodeId, fields: &[(String, BoundValue)], slots: Vec<SlotId>) {
        let mut links = Vec::new();
        for ((_, bound), slot) in fields.iter().zip(slots) {
            links.extend(self.bind_slot(slot, bound));
        }
        self.link_tracks(node, links);
    }

    pub fn bind_property(&mut self, slot: SlotId, binding: UserBinding) {
        // Each slot gets a copy of its property's text.
        if let Some(property) = self.scene.properties.index_of(&binding.key)
            && let PropertyValue::Text(text) = &self.property_values[property]
        {
            self.uncharged_bytes += text.len() as u64;
        }
        self.scene.property_bindings.push((slot, binding));
    }

    /// Binds a slot's user property, scripts and timeline. Returns the timeline's link, if it names a parent.
    pub fn bind_slot(&mut self, slot: SlotId, bound: &BoundValue) -> Option<ParentLink> {
        if let Some(binding) = &bound.user {
            self.bind_property(slot, binding.clone());
        }
        let script_binding = |name, scene_script| ScriptBinding {
            slot,
            name,
            scene_script,
            properties: bound.script_properties.clone(),
        };
        if let Some(source) = &bound.script {
            let name = self.scene.slot_path(slot);
            self.scene.scripts.push(script_binding(name, Some(source.clone())));
        }
        if let Some(path) = &bound.lua {
            self.scene.scripts.push(script_binding(path.clone(), None));
        }
        let animation = bound.animation.as_ref()?;
        let track = self.add_track(slot, animation, bound.value.is_string() || bound.value.is_array())?;
        Some(ParentLink { track, parent_key: animation.parent.clone()? })
    }
}

/// Infers the kind of a field that is not built in from its value, or else from the channels of its timeline.
fn infer_kind(node: NodeKind, key: &str, bound: &BoundValue) -> SlotKind {
    // A text that reads "12" is still a text.
    if key.eq_ignore_ascii_case("text") {
        return SlotKind::Text;
    }
    // On any other node, a script may expect such a field to be the text.
    if node == NodeKind::Material && bound.value.to_hex_color().is_some() {
        return SlotKind::Numbers(3);
    }
    let last_channel =
        bound.animation.as_ref().and_then(|animation| animation.channels.iter().rposition(Option::is_some));
    SlotKind::infer(&bound.value).unwrap_or(SlotKind::Numbers(last_channel.map_or(1, |channel| channel + 1)))
}
