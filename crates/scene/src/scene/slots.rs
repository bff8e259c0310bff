//! Every value of a scene, in one flat array.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use walld_format::json::{JsonExt, Value};

use super::NodeId;

pub type SlotId = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bool,
    /// This many components, from 1 to 4.
    Numbers(usize),
    Text,
}

#[derive(Debug, Clone, PartialEq)]
pub enum SlotValue {
    /// A boolean is 0 or 1 in the first component.
    Numbers([f32; 4]),
    Text(String),
}

/// What a slot is: one property of one owner.
#[derive(Debug, Clone)]
pub struct SlotInfo {
    pub owner: NodeId,
    pub key: Cow<'static, str>,
    pub kind: Kind,
    /// It holds radians.
    pub is_angle: bool,
}

impl Kind {
    /// The kind that a value of a file suggests.
    pub fn of(value: &Value) -> Option<Self> {
        match (value, value.to_vector()) {
            (Value::Bool(_), _) => Some(Self::Bool),
            (_, Some((_, count))) => Some(Self::Numbers(count)),
            (Value::String(_), _) => Some(Self::Text),
            _ => None,
        }
    }

    pub fn convert(self, value: &Value) -> Option<SlotValue> {
        let numbers = match (self, value) {
            (Self::Text, _) => return value.to_text().map(SlotValue::Text),
            (Self::Bool, _) => [f32::from(value.to_flag()?), 0.0, 0.0, 0.0],
            (Self::Numbers(_), Value::Bool(flag)) => [f32::from(*flag); 4],
            (Self::Numbers(_), Value::Number(number)) => [number.as_f64()? as f32; 4],
            (Self::Numbers(_), _) => value.to_vector()?.0,
        };
        Some(SlotValue::Numbers(self.trim(numbers)))
    }

    /// Zeroes the components that this kind does not have, so that equal values compare equal.
    pub fn trim(self, numbers: [f32; 4]) -> [f32; 4] {
        let count = if let Self::Numbers(count) = self { count } else { 1 };
        std::array::from_fn(|index| if index < count { numbers[index] } else { 0.0 })
    }

    pub fn describe(self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Numbers(1) => "a number".into(),
            Self::Numbers(count) => format!("{count} numbers"),
            Self::Text => "text".into(),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Slots {
    numbers: Vec<[f32; 4]>,
    texts: BTreeMap<SlotId, String>,
}

impl Slots {
    pub fn push(&mut self, numbers: [f32; 4]) -> SlotId {
        self.numbers.push(numbers);
        self.numbers.len() - 1
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    pub fn numbers(&self, slot: SlotId) -> [f32; 4] {
        self.numbers[slot]
    }

    pub fn flag(&self, slot: SlotId) -> bool {
        self.numbers[slot][0] != 0.0
    }

    pub fn text(&self, slot: SlotId) -> &str {
        self.texts.get(&slot).map_or("", |text| text)
    }

    /// Takes the values of these slots from `other`, and grows as far as that needs.
    pub fn copy_from(&mut self, other: &Self, slots: Range<SlotId>) {
        self.numbers.resize(self.numbers.len().max(slots.end), [0.0; 4]);
        self.numbers[slots.clone()].copy_from_slice(&other.numbers[slots.clone()]);
        self.texts.range_mut(slots.clone()).for_each(|(_, text)| text.clear());
        self.texts.extend(other.texts.range(slots).map(|(&slot, text)| (slot, text.clone())));
    }

    /// Returns whether the value changed.
    pub fn set_numbers(&mut self, slot: SlotId, numbers: [f32; 4]) -> bool {
        std::mem::replace(&mut self.numbers[slot], numbers).map(f32::to_bits) != numbers.map(f32::to_bits)
    }

    /// Returns whether the value changed.
    pub fn set(&mut self, slot: SlotId, value: SlotValue) -> bool {
        match value {
            SlotValue::Numbers(numbers) => self.set_numbers(slot, numbers),
            SlotValue::Text(text) => {
                let changed = self.text(slot) != text;
                self.texts.insert(slot, text);
                changed
            }
        }
    }
}
