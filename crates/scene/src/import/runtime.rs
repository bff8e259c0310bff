//! Edits a scene while it plays, on behalf of its scripts.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use walld_base::limits;
use walld_format::json::{JsonExt, Value};
use walld_format::package::Package;
use walld_format::scene::Object;
use walld_format::{Error, json};

use super::Importer;
use crate::scene::{DrawableKind, LAYER_FIELDS, Layer, SlotId, is_built_in};
use crate::state::SceneState;

/// The importer of a scene with scripts, which is kept so that they can create layers. It only appends to the scene's
/// lists, so every index stays valid.
#[derive(Default)]
pub struct RuntimeImporter {
    /// Its own scene is empty, except during [`edit`](Self::edit).
    importer: Importer,
    /// The JSON of each layer, as the file or a script gave it. Indexed by layer.
    sources: Vec<Value>,
    /// The layers that scripts have created, keyed by layer.
    created: HashMap<usize, CreatedLayer>,
    /// The destroyed layers, keyed by signature. A new layer with the same signature reuses one of them, so that a
    /// script which creates and destroys layers for ever does not grow the scene.
    free_layers: HashMap<String, Vec<usize>>,
}

/// What a created layer has added to the scene's lists.
struct CreatedLayer {
    signature: String,
    slots: Range<SlotId>,
    tracks: Range<usize>,
    scripts: Range<usize>,
}

impl RuntimeImporter {
    pub(super) fn new(importer: Importer, sources: Vec<Value>) -> Self {
        Self { importer, sources, ..Self::default() }
    }

    pub fn package(&self) -> &Arc<Package> {
        &self.importer.package
    }

    /// Returns the JSON that a layer was made from.
    pub fn source_of(&self, layer: usize) -> &Value {
        &self.sources[layer]
    }

    pub fn add_gap(&mut self, state: &mut SceneState, gap: &str) {
        if !self.importer.gaps.contains(gap) {
            self.edit(state, |importer| importer.gaps.add(gap));
        }
    }

    /// Creates a layer on top of the others, and returns it with the range of its scripts.
    ///
    /// Returns `None`, with a gap, if the layer cannot be created.
    pub fn create_layer(&mut self, state: &mut SceneState, source: Value) -> Option<(usize, Range<usize>)> {
        let mut object = Object::read(&source);
        let signature = signature_of(&source);
        let can_reuse = self.free_layers.get(&signature).is_some_and(|layers| !layers.is_empty());
        self.check_layer_limit(state, "layers", state.scene.draw_order.len(), limits::SCRIPTED_LAYERS)?;
        let layer = if can_reuse {
            self.free_layers.get_mut(&signature)?.pop()?
        } else {
            self.check_layer_limit(state, "different layers ever made", state.scene.layers.len(), limits::OBJECTS)?;
            self.import_layer(state, &mut object, signature)?
        };
        self.edit(state, |importer| importer.activate_layer(layer, &object, can_reuse));

        let CreatedLayer { slots, tracks, scripts, .. } = &self.created[&layer];
        state.start_layer(layer, slots.clone(), tracks.clone());
        self.sources[layer] = source;
        Some((layer, scripts.clone()))
    }

    pub fn destroy_layer(&mut self, state: &mut SceneState, layer: usize) {
        state.destroy_layer(layer);
        if let Some(created) = self.created.get(&layer) {
            self.free_layers.entry(created.signature.clone()).or_default().push(layer);
        }
    }

    /// Returns false, and changes nothing, if the layer would become its own ancestor.
    pub fn set_parent(&mut self, state: &mut SceneState, layer: usize, parent: Option<usize>) -> bool {
        let layers = &state.scene.layers;
        let mut ancestors = std::iter::successors(parent, |&ancestor| layers[ancestor].parent);
        if ancestors.any(|ancestor| ancestor == layer) {
            return false;
        }
        if layers[layer].parent != parent {
            self.edit(state, |importer| {
                importer.scene.layers[layer].parent = parent;
                importer.order_parents_first();
            });
        }
        true
    }

    /// Changes the font of a text layer. If the font cannot be read, that is a gap and the layer keeps its font.
    pub fn set_font(&mut self, state: &mut SceneState, layer: usize, path: &str) {
        self.edit(state, |importer| match importer.font(path) {
            Ok(Some(font)) => {
                if let Some(drawable) = &mut importer.scene.layers[layer].drawable
                    && let DrawableKind::Text(text) = &mut drawable.kind
                {
                    text.font = font;
                }
            }
            Ok(None) => {}
            Err(error) => importer.gaps.add(error.to_string()),
        });
    }

    /// Returns `None`, with a gap, if `count` has reached `limit`.
    fn check_layer_limit(&mut self, state: &mut SceneState, what: &str, count: usize, limit: usize) -> Option<()> {
        if count >= limit {
            self.add_gap(state, &format!("createLayer: the count of {what} is over the limit of {limit}"));
            return None;
        }
        Some(())
    }

    /// Appends a layer to the scene. The layer counts as destroyed until it is activated.
    fn import_layer(&mut self, state: &mut SceneState, object: &mut Object, signature: String) -> Option<usize> {
        let layer = state.scene.layers.len();
        let first_slot = state.scene.slot_infos.len();
        let first_track = state.scene.tracks.len();
        let first_script = state.scene.scripts.len();

        let succeeded = self.edit(state, |importer| importer.add_inactive_layer(object));
        state.grow_to_scene();
        self.sources.push(Value::Null);
        let created = CreatedLayer {
            signature,
            slots: first_slot..state.scene.slot_infos.len(),
            tracks: first_track..state.scene.tracks.len(),
            scripts: first_script..state.scene.scripts.len(),
        };
        self.created.insert(layer, created);
        if !succeeded {
            state.destroy_layer(layer);
            return None;
        }
        Some(layer)
    }

    /// Lends the state's scene to the importer for the duration of `change`.
    fn edit<T>(&mut self, state: &mut SceneState, change: impl FnOnce(&mut Importer) -> T) -> T {
        let scene = state.edit_scene();
        std::mem::swap(scene, &mut self.importer.scene);
        let result = change(&mut self.importer);
        std::mem::swap(scene, &mut self.importer.scene);
        scene.gaps = self.importer.gaps.to_list();
        result
    }
}

impl Importer {
    /// Appends a layer that is marked as destroyed. Returns false, with a gap, if its import failed.
    fn add_inactive_layer(&mut self, object: &mut Object) -> bool {
        let layer = self.scene.layers.len();
        let node = self.scene.nodes.len();
        let first_slot = self.scene.slot_infos.len();
        let id = match object.id {
            Some(id) if !self.layers_by_id.contains_key(&id) => id,
            _ => self.layers_by_id.keys().max().map_or(1, |id| id.saturating_add(1)),
        };
        object.id = Some(id);

        let result = self.add_layer_at_runtime(layer, object);
        // A failed import may have left nodes, slots and tracks in the scene, which still need a layer to belong to.
        self.scene.layers.resize(layer + 1, Layer::new(id, node, first_slot));
        self.scene.layers[layer].is_destroyed = true;
        self.scene.parents_first.push(layer);
        self.layers_by_id.insert(id, layer);
        if let Err(error) = &result {
            self.gaps.add(format!("createLayer: {error}"));
        }
        result.is_ok()
    }

    /// Adds a layer, and repeats those of the scene file's last steps that a new layer bears on.
    fn add_layer_at_runtime(&mut self, layer: usize, object: &Object) -> Result<(), Error> {
        let has_size = self.add_layer(layer, object)?;
        if !has_size {
            self.set_authored_size(layer, self.scene.size.unwrap_or_default());
        }
        if self.scene.layers[layer].chain.is_some() {
            self.link_sampled_layers()?;
        }
        self.add_emission_masks()?;
        self.distribute_memory_budget()
    }

    /// Brings a destroyed layer into the scene, with the name, the values and the parent that `object` gives it.
    fn activate_layer(&mut self, layer_index: usize, object: &Object, is_reused: bool) {
        let scene = &mut self.scene;
        let layer = &mut scene.layers[layer_index];
        layer.is_destroyed = false;
        if is_reused {
            layer.generation = layer.generation.wrapping_add(1);
        }
        let node = layer.node;
        scene.nodes[node].name.clone_from(&object.name);
        for (key, bound) in object.fields() {
            if let Some(slot) = scene.find_slot(node, key)
                && let Some(value) = scene.slot_infos[slot].kind.convert(&bound.value)
            {
                scene.authored.set(slot, value);
            }
        }
        scene.draw_order.push(layer_index);
        self.resolve_parent(layer_index, object);
        if object.parent.is_some() {
            self.order_parents_first();
        }
    }
}

/// Describes a layer's JSON without the values that [`Importer::activate_layer`] can set.
///
/// Two layers with the same signature import to the same nodes, slots, tracks and scripts.
fn signature_of(source: &Value) -> String {
    let is_settable = |key: &str| is_built_in(&LAYER_FIELDS, key) || json::is_listed(key, "name parent text volume");
    let describe = |(key, value): (&str, &Value)| {
        // A value that is an object binds a timeline, a script or a property.
        if is_settable(key) && !value.is_object() { format!("{key:?},") } else { format!("{key:?}:{value},") }
    };
    source.members().map(describe).collect()
}
