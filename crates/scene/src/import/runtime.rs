//! Changes the model of a scene while it plays, for its scripts.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use walld_base::limits;
use walld_format::json::{JsonExt, Value};
use walld_format::package::Package;
use walld_format::scene::Object;
use walld_format::{Error, json};

use super::Importer;
use super::fields::{LAYER_FIELDS, is_standard};
use crate::{DrawableKind, Field, Layer, Scene, SceneState, SlotValue};

#[derive(Default)]
pub struct RuntimeImporter {
    importer: Importer,
    /// By layer: its object, as the file or the script wrote it.
    sources: Vec<Value>,
    /// By layer, of those that scripts have made.
    made: HashMap<usize, Made>,
    /// Destroyed layers by their shapes. A new layer of the same shape takes one over, so that a script which
    /// makes and destroys layers for ever does not grow the scene.
    vacant: HashMap<String, Vec<usize>>,
}

/// What a layer added to the model's lists.
struct Made {
    shape: String,
    slots: Range<usize>,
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

    pub fn source_of(&self, layer: usize) -> &Value {
        &self.sources[layer]
    }

    pub fn add_gap(&mut self, world: &mut SceneState, gap: &str) {
        if !self.importer.gaps.has(gap) {
            self.edit(world, |importer| importer.gaps.add(gap));
        }
    }

    /// Puts a layer on top, and returns it with its scripts. `None`, with a gap, if it cannot be made.
    pub fn create_layer(&mut self, world: &mut SceneState, source: Value) -> Option<(usize, Range<usize>)> {
        let (mut object, shape) = (Object::read(&source), shape_of(&source));
        let is_vacant = self.vacant.get(&shape).is_some_and(|layers| !layers.is_empty());
        for (what, count, limit) in [
            ("layers", world.scene.draw_order.len(), limits::SCRIPTED_LAYERS),
            ("different layers ever made", if is_vacant { 0 } else { world.scene.layers.len() }, limits::OBJECTS),
        ] {
            if count >= limit {
                self.add_gap(world, &format!("createLayer: the count of {what} is over the limit of {limit}"));
                return None;
            }
        }
        let index = match self.vacant.get_mut(&shape).and_then(Vec::pop) {
            Some(index) => index,
            None => self.import(world, &mut object, shape)?,
        };
        self.edit(world, |importer| importer.enter(index, &object, is_vacant));
        let Made { slots, tracks, scripts, .. } = &self.made[&index];
        world.start_layer(index, slots.clone(), tracks.clone());
        self.sources[index] = source;
        Some((index, scripts.clone()))
    }

    pub fn destroy_layer(&mut self, world: &mut SceneState, index: usize) {
        world.end_layer(index);
        if let Some(made) = self.made.get(&index) {
            self.vacant.entry(made.shape.clone()).or_default().push(index);
        }
    }

    /// Does nothing if that would make the layer its own ancestor.
    pub fn set_parent(&mut self, world: &mut SceneState, index: usize, parent: Option<usize>) -> bool {
        let layers = &world.scene.layers;
        let is_cycle = std::iter::successors(parent, |&layer| layers[layer].parent).any(|layer| layer == index);
        if !is_cycle && layers[index].parent != parent {
            self.edit(world, |importer| {
                importer.scene.layers[index].parent = parent;
                importer.order_parents_first();
            });
        }
        !is_cycle
    }

    pub fn set_font(&mut self, world: &mut SceneState, index: usize, path: &str) {
        self.edit(world, |importer| {
            let font = importer.font(path).map_err(|error| importer.gaps.add(error.to_string())).ok().flatten();
            let face = importer.scene.layers[index].surface.as_mut().map(|surface| &mut surface.face);
            if let (Some(DrawableKind::Text(text)), Some(font)) = (face, font) {
                text.font = font;
            }
        });
    }

    /// The layer counts as destroyed until it is entered.
    fn import(&mut self, world: &mut SceneState, object: &mut Object, shape: String) -> Option<usize> {
        let counts = |scene: &Scene| [scene.sites.len(), scene.tracks.len(), scene.scripts.len()];
        let (index, before) = (world.scene.layers.len(), counts(&world.scene));
        let is_whole = self.edit(world, |importer| {
            let ids = &importer.layer_ids;
            let fresh = ids.keys().max().map_or(1, |id| id.saturating_add(1));
            let id = *object.id.insert(object.id.filter(|id| !ids.contains_key(id)).unwrap_or(fresh));
            let owner = importer.scene.owners.len();
            let outcome = importer.add_late_layer(index, object);
            // What a failed layer has left in the lists still needs a layer to belong to.
            importer.scene.layers.resize(index + 1, Layer::new(id, owner, before[0]));
            importer.scene.layers[index].is_destroyed = true;
            importer.scene.parents_first.push(index);
            importer.layer_ids.insert(id, index);
            outcome.map_err(|error| importer.gaps.add(format!("createLayer: {error}"))).is_ok()
        });
        world.grow();
        self.sources.push(Value::Null);
        let after = counts(&world.scene);
        let [slots, tracks, scripts] = [0, 1, 2].map(|list| before[list]..after[list]);
        self.made.insert(index, Made { shape, slots, tracks, scripts });
        if !is_whole {
            world.end_layer(index);
        }
        is_whole.then_some(index)
    }

    fn edit<T>(&mut self, world: &mut SceneState, change: impl FnOnce(&mut Importer) -> T) -> T {
        let scene = world.edit_scene();
        std::mem::swap(scene, &mut self.importer.scene);
        let outcome = change(&mut self.importer);
        std::mem::swap(scene, &mut self.importer.scene);
        scene.gaps = self.importer.gaps.list();
        outcome
    }
}

impl Importer {
    fn add_late_layer(&mut self, index: usize, object: &Object) -> Result<(), Error> {
        if !self.add_layer(index, object)? {
            let (slot, size) = (self.scene.layers[index].slot(Field::Size), self.scene.size.unwrap_or_default());
            self.scene.authored.set(slot, SlotValue::Numbers([size.x, size.y, 0.0, 0.0]));
        }
        if self.scene.layers[index].chain.is_some() {
            self.link_layers()?;
        }
        self.cut_stencils()?;
        self.share_out_memory()
    }

    /// Gives a destroyed layer the plain values of `object`, and a place in the scene.
    fn enter(&mut self, index: usize, object: &Object, is_reused: bool) {
        let scene = &mut self.scene;
        let layer = &mut scene.layers[index];
        (layer.is_destroyed, layer.reuses) = (false, layer.reuses.wrapping_add(is_reused.into()));
        let owner = layer.owner;
        scene.owners[owner].name.clone_from(&object.name);
        for (key, bound) in object.fields() {
            let Some(slot) = scene.find_slot(owner, key) else { continue };
            scene.sites[slot].kind.convert(&bound.value).map(|value| scene.authored.set(slot, value));
        }
        scene.draw_order.push(index);
        self.find_parent(index, object);
        if object.parent.is_some() {
            self.order_parents_first();
        }
    }
}

/// An object without the values that only fill its slots.
fn shape_of(source: &Value) -> String {
    let is_plain = |key: &str| is_standard(&LAYER_FIELDS, key) || json::is_listed(key, "name parent text volume");
    let part = |(key, value): (&str, &Value)| match is_plain(key) && !value.is_object() {
        true => format!("{key:?},"),
        false => format!("{key:?}:{value},"),
    };
    source.members().map(part).collect()
}
