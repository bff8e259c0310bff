//! The API that scripts see, apart from any language: objects with fields and methods, by name.
//!
//! The host never holds a script's function. A timer or a tween is a number here, and the binding
//! of a language keeps the function that goes with it.

mod fields;
mod methods;
mod tasks;
mod value;

use glam::Vec2;

use crate::scene::{SlotId, World};
pub use tasks::{Due, TaskId, Tasks, TweenSpec};
pub use value::{Object, Value};

/// The index of an attachment in the model.
pub type ScriptId = usize;

/// A message for the script's author.
pub type Outcome<T> = Result<T, String>;

/// A text in a slot is outside the scripts' memory limit, so it needs one of its own.
const LONGEST_TEXT: usize = 16 * 1024;

#[derive(Default)]
pub struct Host {
    /// Lent for as long as scripts run.
    pub world: World,
    /// The script whose callback is running.
    pub caller: ScriptId,
    pub frametime: f64,
    /// In pixels.
    pub screen: Vec2,
    pub pointer: Pointer,
    /// Some script has read `input`.
    pub reads_input: bool,
    pub tasks: Tasks,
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
    /// The user properties with these indices, by key.
    pub fn user_properties(&self, indices: impl Iterator<Item = usize>) -> Value {
        let (list, values) = (self.world.model.properties.list(), self.world.properties());
        let with_value = indices.filter(|&index| list[index].kind != crate::properties::Kind::Caption);
        Value::Record(with_value.map(|index| (list[index].key.clone(), Value::from(&values[index]))).collect())
    }

    pub fn write(&mut self, slot: SlotId, value: Value) -> Outcome<()> {
        write(&mut self.world, slot, value)
    }
}

fn write(world: &mut World, slot: SlotId, value: Value) -> Outcome<()> {
    let site = &world.model.sites[slot];
    if matches!(&value, Value::Text(text) if text.len() > LONGEST_TEXT) {
        return Err(format!("{} is over the limit of {LONGEST_TEXT} bytes", site.key));
    }
    let value =
        value.into_slot_value(site.kind).ok_or_else(|| format!("{} takes {}", site.key, site.kind.describe()))?;
    world.set(slot, value);
    Ok(())
}
