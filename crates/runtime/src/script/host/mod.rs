//! The API that scripts see, apart from any language: objects with fields and methods, by name.
//!
//! The host never holds a script's function. A timer or a tween is a number here, and the binding
//! of a language keeps the function that goes with it.

mod fields;
mod lacking;
mod layers;
mod log;
mod matrix;
mod methods;
mod object;
mod storage;
mod tasks;
mod value;

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;
pub use object::Object;
pub use storage::Storage;
pub use tasks::{Due, TaskId, Tasks, TweenSpec};
pub use value::{DEEPEST_DATA, LARGEST_DATA, Value, too_much_data};
use walld_format::bound::BoundValue;
use walld_scene::properties::{Kind, Property, PropertyValue};
use walld_scene::{RuntimeImporter, SceneState, SlotId};

/// The index of an attachment in the model.
pub type ScriptId = usize;

/// A message for the script's author.
pub type Outcome<T> = Result<T, String>;

/// A text in a slot is outside the scripts' memory limit, so it needs one of its own.
const LONGEST_TEXT: usize = 16 * 1024;

#[derive(Default)]
pub struct Host {
    /// Lent for as long as scripts run.
    pub world: SceneState,
    pub editor: RuntimeImporter,
    /// The script whose callback is running.
    pub caller: ScriptId,
    pub frametime: f64,
    /// In pixels.
    pub screen: Vec2,
    pub pointer: Pointer,
    /// Some script has read `input`.
    pub reads_input: bool,
    pub tasks: Tasks,
    pub storage: Storage,
    /// The scripts that have audio buffers.
    pub listeners: BTreeSet<ScriptId>,
    /// The Workshop item that a script came with.
    pub workshop_ids: BTreeMap<ScriptId, String>,
    /// Of new layers.
    pub unstarted: Vec<ScriptId>,
    /// The layers that go once this tick's updates have run.
    pub doomed: BTreeSet<usize>,
    log: log::Log,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Pointer {
    /// In scene units, with y up.
    pub world: Vec2,
    /// In pixels from the top left.
    pub screen: Vec2,
    pub is_down: bool,
}

impl Host {
    pub fn new(editor: RuntimeImporter, storage: Storage) -> Self {
        Self { editor, storage, ..Self::default() }
    }

    /// What messages call the running script.
    pub fn caller_name(&self) -> &str {
        &self.world.model.scripts[self.caller].name
    }

    /// The running script's `thisLayer`, `thisObject`.
    pub fn surroundings(&self) -> [Value; 2] {
        let model = &self.world.model;
        let owner = model.sites[model.scripts[self.caller].slot].owner;
        let layer = model.owners[owner].layer.map(|layer| Object::Node(model.layers[layer].owner));
        [layer.into(), Value::Object(Object::Node(owner))]
    }

    /// The user properties with these indices, by key.
    pub fn user_properties(&self, indices: impl Iterator<Item = usize>) -> Value {
        let (list, values) = (self.world.model.properties.list(), self.world.properties());
        let with_value = indices.filter(|&index| list[index].kind != Kind::Caption);
        Value::Record(
            with_value.map(|index| (list[index].key.clone(), describe(&list[index], &values[index]))).collect(),
        )
    }

    /// What the site of the running script sets of its `scriptProperties`.
    pub fn script_properties(&self) -> Value {
        let model = &self.world.model;
        let value = |(key, bound): &(String, BoundValue)| {
            let users =
                bound.user.as_ref().and_then(|user| model.properties.bound_value(user, self.world.properties()));
            (key.clone(), Value::from_json(users.as_ref().unwrap_or(&bound.value)))
        };
        Value::Record(model.scripts[self.caller].properties.iter().map(value).collect())
    }

    pub fn read(&self, slot: SlotId) -> Value {
        let value = Value::of_slot(&self.world, slot);
        if self.world.model.sites[slot].is_angle { value.scaled(self.angle_unit().recip()) } else { value }
    }

    pub fn write(&mut self, slot: SlotId, mut value: Value) -> Outcome<()> {
        let site = &self.world.model.sites[slot];
        if site.is_angle {
            // What comes back as it was read must not count as a change, though two conversions would round it.
            if value == self.read(slot) {
                return Ok(());
            }
            value = value.scaled(self.angle_unit());
        }
        let font_of = self.world.model.owner_of(slot).layer.filter(|_| site.key == "font");
        let revision = self.world.revision();
        write(&mut self.world, slot, value)?;
        if let Some(layer) = font_of.filter(|_| self.world.revision() != revision) {
            let path = self.asset_path(self.world.slots().text(slot));
            super::stopwatch::excused(|| self.editor.set_font(&mut self.world, layer, &path));
        }
        Ok(())
    }

    /// In radians: SceneScript has degrees.
    fn angle_unit(&self) -> f64 {
        if self.world.model.scripts[self.caller].scene_script.is_some() { 1_f64.to_radians() } else { 1.0 }
    }
}

fn describe(property: &Property, value: &PropertyValue) -> Value {
    if property.type_name != "usershortcut" {
        return value.into();
    }
    // walld runs no command for a package, so no shortcut is ever bound.
    let file = Value::Text(value.to_text());
    Value::record([("isbound", Value::Bool(false)), ("commandtype", Value::Whole(0)), ("file", file)])
}

fn write(world: &mut SceneState, slot: SlotId, value: Value) -> Outcome<()> {
    let site = &world.model.sites[slot];
    if matches!(&value, Value::Text(text) if text.len() > LONGEST_TEXT) {
        return Err(format!("{} is over the limit of {LONGEST_TEXT} bytes", site.key));
    }
    let value =
        value.into_slot_value(site.kind).ok_or_else(|| format!("{} takes {}", site.key, site.kind.describe()))?;
    world.set(slot, value);
    Ok(())
}
