//! Slots: every value that a timeline, a script or a user property can change, in one flat array.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use walld_format::json::{JsonExt, Value};

use super::node::NodeId;

pub type SlotId = usize;

/// The type of a slot's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SlotKind {
    Bool,
    /// A number or a vector with this many components, from 1 to 4.
    Numbers(usize),
    Text,
}

#[derive(Debug, Clone, PartialEq)]
pub enum SlotValue {
    /// A boolean is stored as 0 or 1 in the first component.
    Numbers([f32; 4]),
    Text(String),
}

/// Describes a slot as one field of one node.
#[derive(Debug, Clone)]
pub struct SlotInfo {
    pub node: NodeId,
    pub key: Cow<'static, str>,
    pub kind: SlotKind,
    /// Whether the slot holds radians.
    pub is_angle: bool,
}

/// A field that has a slot even when the file leaves it out.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BuiltInField {
    pub key: &'static str,
    pub kind: SlotKind,
    /// The default of every component.
    pub default: f32,
}

impl BuiltInField {
    pub const fn flag(key: &'static str, default: bool) -> Self {
        Self { key, kind: SlotKind::Bool, default: if default { 1.0 } else { 0.0 } }
    }

    pub const fn number(key: &'static str, default: f32) -> Self {
        Self { key, kind: SlotKind::Numbers(1), default }
    }

    pub const fn vec2(key: &'static str, default: f32) -> Self {
        Self { key, kind: SlotKind::Numbers(2), default }
    }

    pub const fn vec3(key: &'static str, default: f32) -> Self {
        Self { key, kind: SlotKind::Numbers(3), default }
    }

    pub const fn text(key: &'static str) -> Self {
        Self { key, kind: SlotKind::Text, default: 0.0 }
    }
}

pub(crate) fn is_built_in(fields: &[BuiltInField], key: &str) -> bool {
    fields.iter().any(|field| field.key.eq_ignore_ascii_case(key))
}

impl SlotKind {
    /// Infers the kind of a slot from its value in the file.
    pub(crate) fn infer(value: &Value) -> Option<Self> {
        match (value, value.to_vector()) {
            (Value::Bool(_), _) => Some(Self::Bool),
            (_, Some((_, count))) => Some(Self::Numbers(count)),
            (Value::String(_), _) => Some(Self::Text),
            _ => None,
        }
    }

    /// Converts a JSON value to this kind. A single number or a boolean fills every component of a vector.
    pub fn convert(self, value: &Value) -> Option<SlotValue> {
        let numbers = match (self, value) {
            (Self::Text, _) => return value.to_text().map(SlotValue::Text),
            (Self::Bool, _) => [f32::from(value.to_flag()?), 0.0, 0.0, 0.0],
            (Self::Numbers(_), Value::Bool(flag)) => [f32::from(*flag); 4],
            (Self::Numbers(_), Value::Number(number)) => [number.as_f64()? as f32; 4],
            (Self::Numbers(count), _) => match value.to_hex_color().filter(|_| count >= 3).or(value.to_vector())? {
                ([number, ..], 1) => [number; 4],
                (numbers, _) => numbers,
            },
        };
        Some(SlotValue::Numbers(self.trim(numbers)))
    }

    /// Zeroes the components that this kind does not have, so that equal values compare equal.
    #[inline]
    pub fn trim(self, numbers: [f32; 4]) -> [f32; 4] {
        let count = if let Self::Numbers(count) = self { count } else { 1 };
        std::array::from_fn(|component| if component < count { numbers[component] } else { 0.0 })
    }

    /// Names the kind for an error message.
    pub fn describe(self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Numbers(1) => "a number".into(),
            Self::Numbers(count) => format!("{count} numbers"),
            Self::Text => "text".into(),
        }
    }
}

impl SlotValue {
    pub(crate) fn from_vec2(vector: Vec2) -> Self {
        Self::Numbers([vector.x, vector.y, 0.0, 0.0])
    }
}

/// One value for each slot of a scene.
#[derive(Debug, Clone, Default)]
pub struct Slots {
    /// Indexed by slot. A text slot has an unused entry.
    numbers: Vec<[f32; 4]>,
    /// The copies of a scene and of its state share the texts.
    texts: BTreeMap<SlotId, Arc<str>>,
    /// The length of all `texts` together.
    text_bytes: usize,
}

impl Slots {
    pub(crate) fn push(&mut self, numbers: [f32; 4]) -> SlotId {
        self.numbers.push(numbers);
        self.numbers.len() - 1
    }

    pub(crate) fn count(&self) -> usize {
        self.numbers.len()
    }

    #[inline]
    pub fn numbers(&self, slot: SlotId) -> [f32; 4] {
        self.numbers[slot]
    }

    #[inline]
    pub fn flag(&self, slot: SlotId) -> bool {
        self.numbers[slot][0] != 0.0
    }

    #[inline]
    pub fn text(&self, slot: SlotId) -> &str {
        self.texts.get(&slot).map_or("", |text| text)
    }

    /// Returns the length of all the texts together.
    pub fn text_bytes(&self) -> usize {
        self.text_bytes
    }

    /// Copies a range of slots from `other`, and grows if the range ends past the last slot.
    pub(crate) fn copy_from(&mut self, other: &Self, slots: Range<SlotId>) {
        self.numbers.resize(self.numbers.len().max(slots.end), [0.0; 4]);
        self.numbers[slots.clone()].copy_from_slice(&other.numbers[slots.clone()]);
        for (_, text) in self.texts.extract_if(slots.clone(), |_, _| true) {
            self.text_bytes -= text.len();
        }
        for (&slot, text) in other.texts.range(slots) {
            self.text_bytes += text.len();
            self.texts.insert(slot, text.clone());
        }
    }

    /// Returns whether the value changed. Bits are compared, so that writing NaN over NaN is no change.
    #[inline]
    pub(crate) fn set_numbers(&mut self, slot: SlotId, numbers: [f32; 4]) -> bool {
        std::mem::replace(&mut self.numbers[slot], numbers).map(f32::to_bits) != numbers.map(f32::to_bits)
    }

    /// Returns whether the value changed.
    #[inline]
    pub(crate) fn set(&mut self, slot: SlotId, value: SlotValue) -> bool {
        match value {
            SlotValue::Numbers(numbers) => self.set_numbers(slot, numbers),
            SlotValue::Text(text) => {
                let changed = self.text(slot) != text;
                if changed {
                    self.text_bytes = self.text_bytes - self.text(slot).len() + text.len();
                    self.texts.insert(slot, text.into());
                }
                changed
            }
        }
    }
}
