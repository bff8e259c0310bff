//! Edits a scene while it plays, on behalf of its scripts.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use walld_base::diagnostic::Diagnostic;
use walld_base::limits;
use walld_base::memory::Reservation;
use walld_format::bound::BoundValue;
use walld_format::json::Value;
use walld_format::package::Package;
use walld_format::scene::{Member, Object};
use walld_format::{Error, json};

use super::Importer;
use super::budget::SCENE_VERSIONS;
use super::hints::Hints;
use super::signature::signature_of;
use crate::render_state::Depth;
use crate::scene::{DrawableKind, Layer, NodeId, NodeKind, Scene, SlotId};
use crate::state::SceneState;

/// The importer of a scene with scripts, which is kept so that they can create layers. It only appends to the scene's
/// lists, so every index stays valid.
#[derive(Default)]
pub struct RuntimeImporter {
    /// Its own scene is empty, except during [`edit`](Self::edit).
    importer: Importer,
    /// The JSON of each layer, as the file or a script gave it. Indexed by layer.
    sources: Vec<Value>,
    /// The memory of the scene file's JSON, from which the first `sources` come.
    _file_memory: Reservation,
    /// The layers that scripts have created, keyed by layer.
    created: HashMap<usize, CreatedLayer>,
    /// The destroyed layers, keyed by signature. A new layer with the same signature reuses one of them, so that a
    /// script which creates and destroys layers for ever does not grow the scene.
    free_layers: HashMap<String, Vec<usize>>,
    /// The signatures that could not be imported. None is tried twice, since each attempt leaves a layer behind.
    failed: HashSet<String>,
}

/// What a created layer has added to the scene's lists.
struct CreatedLayer {
    signature: String,
    slots: Range<SlotId>,
    tracks: Range<usize>,
    scripts: Range<usize>,
    /// The memory of the layer's source, and of what has been copied out of that.
    memory: Reservation,
}

impl RuntimeImporter {
    pub(super) fn new(importer: Importer, sources: Vec<Value>, file_memory: Reservation) -> Self {
        Self { importer, sources, _file_memory: file_memory, ..Self::default() }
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

    pub fn add_hint(&mut self, state: &mut SceneState, hint: Diagnostic) {
        let hint = Hints::shorten(hint);
        if self.importer.hints.accepts(&hint) {
            self.edit(state, |importer| importer.hints.add(hint));
        }
    }

    /// Creates a layer on top of the others, and returns it with the range of its scripts.
    ///
    /// Returns `None`, with a gap, if the layer cannot be created.
    pub fn create_layer(&mut self, state: &mut SceneState, source: Value) -> Option<(usize, Range<usize>)> {
        let signature = signature_of(&source);
        if self.failed.contains(&signature) {
            return None;
        }
        let mut object = Object::read(&source);
        let can_reuse = self.free_layers.get(&signature).is_some_and(|layers| !layers.is_empty());
        self.check_layer_limit(state, "layers", state.scene.draw_order.len(), limits::SCRIPTED_LAYERS)?;
        let memory = match state.scene.memory.reserve(json::measure(&source) * SCENE_VERSIONS) {
            Ok(memory) => memory,
            Err(refusal) => {
                self.add_gap(state, &format!("createLayer: the scene is at the limit of {}", refusal.limit()));
                return None;
            }
        };
        let layer = if can_reuse {
            let layer = self.free_layers.get_mut(&signature)?.pop()?;
            self.created.get_mut(&layer)?.memory = memory;
            layer
        } else {
            self.check_layer_limit(state, "different layers ever made", state.scene.layers.len(), limits::OBJECTS)?;
            self.import_layer(state, &mut object, signature, memory)?
        };
        self.edit(state, |importer| {
            importer.activate_layer(layer, &object, can_reuse);
            if !can_reuse {
                importer.report_created_layer(&source);
            }
        });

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

    /// `attachment` is one of the parent's. Returns false, and changes nothing, if the layer would become its own ancestor.
    pub fn set_parent(
        &mut self,
        state: &mut SceneState,
        layer: usize,
        parent: Option<usize>,
        attachment: Option<usize>,
    ) -> bool {
        let layers = &state.scene.layers;
        let mut ancestors = std::iter::successors(parent, |&ancestor| layers[ancestor].parent);
        if ancestors.any(|ancestor| ancestor == layer) {
            return false;
        }
        if (layers[layer].parent, layers[layer].attachment) != (parent, attachment) {
            self.edit(state, |importer| {
                importer.scene.layers[layer].parent = parent;
                importer.scene.layers[layer].attachment = attachment;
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
    fn import_layer(
        &mut self,
        state: &mut SceneState,
        object: &mut Object,
        signature: String,
        memory: Reservation,
    ) -> Option<usize> {
        let layer = state.scene.layers.len();
        let first_slot = state.scene.slot_infos.len();
        let first_track = state.scene.tracks.len();
        let first_script = state.scene.scripts.len();

        let succeeded = self.edit(state, |importer| importer.add_inactive_layer(object));
        state.grow_to_scene();
        self.sources.push(Value::Null);
        if !succeeded {
            self.failed.insert(signature.clone());
        }
        let created = CreatedLayer {
            signature,
            memory,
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
        self.importer.publish_reports();
        std::mem::swap(scene, &mut self.importer.scene);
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
        let writes_depth = self.scene.layers[layer]
            .drawable
            .as_ref()
            .is_some_and(|drawable| drawable.state.depth == Depth::TestAndWrite);
        if writes_depth && !self.scene.has_depth {
            self.approximations
                .add("a created layer has no depth, since no layer of the 2D scene's file asks for that");
        }
        self.charge_growth()?;
        self.charge_effect_buffers(layer)?;
        if matches!(self.scene.layers[layer].drawable_kind(), Some(DrawableKind::Text(_))) {
            self.share_text_memory();
        }
        Ok(())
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
        set_authored(scene, node, object.fields());
        let overrides_node = scene.child_nodes(node, NodeKind::ParticleOverrides).next();
        for member in &object.members {
            if let (Member::ParticleOverrides(fields), Some(overrides_node)) = (member, overrides_node) {
                set_authored(scene, overrides_node, fields.iter().map(|(key, bound)| (key.as_str(), bound)));
            }
        }
        scene.draw_order.push(layer_index);
        if let Some(id) = object.id {
            self.change_id(layer_index, id);
        }
        self.resolve_parent(layer_index, object);
        if object.parent.is_some() {
            self.order_parents_first();
        }
    }

    /// Gives a layer that is used again the id that its new description asks for, unless a live layer has that id.
    fn change_id(&mut self, layer: usize, id: i64) {
        if self.layers_by_id.get(&id).is_some_and(|&holder| !self.scene.layers[holder].is_destroyed) {
            return;
        }
        let old_id = std::mem::replace(&mut self.scene.layers[layer].id, id);
        if self.layers_by_id.get(&old_id) == Some(&layer) {
            self.layers_by_id.remove(&old_id);
        }
        self.layers_by_id.insert(id, layer);
        let old_prefix = format!("objects/{old_id}");
        let nodes = self.scene.nodes[self.scene.layers[layer].node..].iter_mut();
        for node in nodes.take_while(|node| node.layer == Some(layer)) {
            node.path = node.path.replacen(&old_prefix, &format!("objects/{id}"), 1);
        }
    }
}

fn set_authored<'a>(scene: &mut Scene, node: NodeId, fields: impl Iterator<Item = (&'a str, &'a BoundValue)>) {
    for (key, bound) in fields {
        if let Some(slot) = scene.find_slot(node, key)
            && let Some(value) = scene.slot_infos[slot].kind.convert(&bound.value)
        {
            scene.authored.set(slot, value);
        }
    }
}
