//! The methods that find the layers, effects, materials and animations of a node.

use walld_scene::{NodeId, NodeKind, Scene, SlotValue};

use crate::script::host::{Host, HostResult, Object, Value};

/// A function's trigger counts its calls, and wraps while an `f32` still tells each count from the next.
const MAX_TRIGGER_COUNT: f32 = 1e6;

impl Host {
    /// Returns `None` if `method` is not one of the getters.
    pub(super) fn call_node_getter(&self, node: NodeId, method: &str, argument: &Value) -> Option<Value> {
        let scene: &Scene = &self.state.scene;
        let layer = scene.nodes[node].layer;
        let find_part = |kind| find_node(scene, scene.child_nodes(node, kind), argument).map(|(_, part)| part);
        Some(match method {
            "getAnimation" => self.find_track(node, argument).map(|track| Object::Animation { track }).into(),

            "getLayer" => layer_value(scene, find_layer(scene, argument).map(|found| found.layer)),
            "getLayerByID" => layer_value(scene, find_layer_by_id(scene, argument)),
            "getLayerIndex" => {
                find_layer(scene, argument).map_or(Value::NOT_FOUND, |found| Value::count(found.draw_position))
            }
            "getLayerCount" => Value::count(scene.draw_order.len()),
            "enumerateLayers" => layer_list(scene, scene.draw_order.iter().copied()),

            "getParent" => layer_value(scene, layer.and_then(|layer| scene.layers[layer].parent)),
            "getChildren" => {
                layer_list(scene, (0..scene.layers.len()).filter(|&child| scene.layers[child].parent == layer))
            }
            "getTextureAnimation" => {
                let animated_layer = layer.filter(|&layer| self.state.sprite_frame(layer).is_some());
                animated_layer.map(|layer| Object::TextureAnimation { layer }).into()
            }
            "getVideoTexture" => {
                let texture = layer.and_then(|layer| scene.layers[layer].texture());
                let video_texture = texture.filter(|&texture| scene.textures[texture].video().is_some());
                video_texture.map(|texture| Object::Video { texture }).into()
            }

            "getEffect" => find_part(NodeKind::Effect).map(Object::Node).into(),
            "getMaterial" => find_part(NodeKind::Material).map(Object::Node).into(),
            "getEffectCount" => Value::count(scene.child_nodes(node, NodeKind::Effect).count()),
            "getMaterialCount" => Value::count(scene.child_nodes(node, NodeKind::Material).count()),
            _ => return None,
        })
    }

    /// Writes a value to every material of an effect that has the key.
    pub(super) fn set_material_property(&mut self, effect: NodeId, key: &Value, value: &Value) -> HostResult<()> {
        let key = key.as_text().ok_or("setMaterialProperty takes a key and a value")?;
        let scene = self.state.scene.clone();
        for material in scene.child_nodes(effect, NodeKind::Material) {
            if let Some(slot) = scene.find_slot(material, key) {
                self.write_slot(slot, value.clone())?;
            }
        }
        Ok(())
    }

    /// Changes the slot that triggers one of an effect's functions. Returns `None` if there is no such function.
    pub(super) fn execute_material_function(
        &mut self,
        layer: usize,
        effect_node: NodeId,
        name: &Value,
    ) -> Option<Value> {
        let scene = &self.state.scene;
        let effects = &scene.chains[scene.layers[layer].chain?].effects;
        let effect = effects.iter().find(|effect| effect.visible == Some(scene.nodes[effect_node].slots.start))?;
        let &(_, slot) = effect.functions.iter().find(|(known, _)| Some(known.as_str()) == name.as_text())?;
        let count = (self.state.slots().numbers(slot)[0] + 1.0) % MAX_TRIGGER_COUNT;
        self.state.set_slot(slot, SlotValue::Numbers([count, 0.0, 0.0, 0.0]));
        Some(Value::Nil)
    }

    /// Finds a timeline by name. Without a name, it finds the one on the running script's own value.
    fn find_track(&self, node: NodeId, name: &Value) -> Option<usize> {
        let scene: &Scene = &self.state.scene;
        let mut own_tracks = scene.nodes[node].tracks.iter().copied();
        match name {
            // The scene searches every other node first. Those are in file order, each after the node that holds it.
            Value::Text(name) if node == Scene::ROOT => {
                let other_tracks = scene.nodes[1..].iter().flat_map(|other| other.tracks.iter().copied());
                scene.find_track(other_tracks.chain(own_tracks), name)
            }
            Value::Text(name) => scene.find_track(own_tracks, name),
            _ => own_tracks.find(|&track| scene.tracks[track].slot == scene.scripts[self.current_script].slot),
        }
    }
}

pub struct FoundLayer {
    pub layer: usize,
    /// The layer's position in the draw order, which scripts know as its index.
    pub draw_position: usize,
}

/// Finds a layer by its name, by its position in the draw order, or as the object itself.
pub fn find_layer(scene: &Scene, reference: &Value) -> Option<FoundLayer> {
    let nodes = scene.draw_order.iter().map(|&layer| scene.layers[layer].node);
    let (draw_position, _) = find_node(scene, nodes, reference)?;
    Some(FoundLayer { layer: scene.draw_order[draw_position], draw_position })
}

fn find_layer_by_id(scene: &Scene, id: &Value) -> Option<usize> {
    let id: f64 = if let Value::Text(text) = id { text.parse().ok()? } else { id.as_number()? };
    scene.layers.iter().position(|layer| layer.id as f64 == id && !layer.is_destroyed)
}

/// Finds one of `nodes` by its name, by its position, or as the object itself. Returns its position too.
fn find_node(scene: &Scene, nodes: impl Iterator<Item = NodeId>, reference: &Value) -> Option<(usize, NodeId)> {
    let mut nodes = nodes.enumerate();
    match reference {
        Value::Text(name) => nodes.find(|&(_, node)| scene.nodes[node].name == *name),
        Value::Object(object) => nodes.find(|&(_, node)| Object::Node(node) == *object),
        other => nodes.nth(other.as_number().filter(|position| *position >= 0.0)? as usize),
    }
}

pub fn layer_value(scene: &Scene, layer: Option<usize>) -> Value {
    layer.map(|layer| Object::Node(scene.layers[layer].node)).into()
}

fn layer_list(scene: &Scene, layers: impl Iterator<Item = usize>) -> Value {
    Value::List(layers.map(|layer| layer_value(scene, Some(layer))).collect())
}
