//! The API that scripts see, apart from any language: objects with fields and methods, by name.
//!
//! The host never holds a script's function. A timer or a tween is a number here, and the binding
//! of a language keeps the function that goes with it.

mod fields;
mod log;
mod matrix;
mod methods;
mod object;
mod storage;
mod stubs;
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
    pub state: SceneState,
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
    pub state: Vec2,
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
        &self.state.scene.scripts[self.caller].name
    }

    /// The running script's `thisLayer`, `thisObject`.
    pub fn surroundings(&self) -> [Value; 2] {
        let scene = &self.state.scene;
        let owner = scene.sites[scene.scripts[self.caller].slot].owner;
        let layer = scene.owners[owner].layer.map(|layer| Object::Node(scene.layers[layer].owner));
        [layer.into(), Value::Object(Object::Node(owner))]
    }

    /// The user properties with these indices, by key.
    pub fn user_properties(&self, indices: impl Iterator<Item = usize>) -> Value {
        let (list, values) = (self.state.scene.properties.list(), self.state.properties());
        let with_value = indices.filter(|&index| list[index].kind != Kind::Caption);
        Value::Record(
            with_value.map(|index| (list[index].key.clone(), describe(&list[index], &values[index]))).collect(),
        )
    }

    /// What the site of the running script sets of its `scriptProperties`.
    pub fn script_properties(&self) -> Value {
        let scene = &self.state.scene;
        let value = |(key, bound): &(String, BoundValue)| {
            let users =
                bound.user.as_ref().and_then(|user| scene.properties.bound_value(user, self.state.properties()));
            (key.clone(), Value::from_json(users.as_ref().unwrap_or(&bound.value)))
        };
        Value::Record(scene.scripts[self.caller].properties.iter().map(value).collect())
    }

    pub fn read(&self, slot: SlotId) -> Value {
        let value = Value::of_slot(&self.state, slot);
        if self.state.scene.sites[slot].is_angle { value.scaled(self.angle_unit().recip()) } else { value }
    }

    pub fn write(&mut self, slot: SlotId, mut value: Value) -> Outcome<()> {
        let site = &self.state.scene.sites[slot];
        if site.is_angle {
            // What comes back as it was read must not count as a change, though two conversions would round it.
            if value == self.read(slot) {
                return Ok(());
            }
            value = value.scaled(self.angle_unit());
        }
        let font_of = self.state.scene.owner_of(slot).layer.filter(|_| site.key == "font");
        let revision = self.state.revision();
        write(&mut self.state, slot, value)?;
        if let Some(layer) = font_of.filter(|_| self.state.revision() != revision) {
            let path = self.asset_path(self.state.slots().text(slot));
            super::time_limit::excused(|| self.editor.set_font(&mut self.state, layer, &path));
        }
        Ok(())
    }

    /// In radians: SceneScript has degrees.
    fn angle_unit(&self) -> f64 {
        if self.state.scene.scripts[self.caller].scene_script.is_some() { 1_f64.to_radians() } else { 1.0 }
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

fn write(state: &mut SceneState, slot: SlotId, value: Value) -> Outcome<()> {
    let site = &state.scene.sites[slot];
    if matches!(&value, Value::Text(text) if text.len() > LONGEST_TEXT) {
        return Err(format!("{} is over the limit of {LONGEST_TEXT} bytes", site.key));
    }
    let value =
        value.into_slot_value(site.kind).ok_or_else(|| format!("{} takes {}", site.key, site.kind.describe()))?;
    state.set(slot, value);
    Ok(())
}
