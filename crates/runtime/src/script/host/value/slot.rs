//! Converts script values to and from the values of a scene's slots.

use walld_scene::{SceneState, SlotId, SlotKind, SlotValue};

use super::Value;

/// Text in a slot does not count towards the scripts' memory limit, so it needs a limit of its own.
const MAX_TEXT_BYTES: usize = 16 * 1024;

impl Value {
    pub fn from_slot(state: &SceneState, slot: SlotId) -> Self {
        match state.scene.slot_infos[slot].kind {
            SlotKind::Bool => Self::Bool(state.slots().flag(slot)),
            SlotKind::Text => Self::Text(state.slots().text(slot).into()),
            SlotKind::Numbers(1) => Self::Number(state.slots().numbers(slot)[0].into()),
            SlotKind::Numbers(len) => Self::vector(&state.slots().numbers(slot)[..len]),
        }
    }

    /// Writes the value to a slot. The error is a message for the script's author.
    pub fn store_in_slot(self, state: &mut SceneState, slot: SlotId) -> Result<(), String> {
        let slot_info = &state.scene.slot_infos[slot];
        if matches!(&self, Self::Text(text) if text.len() > MAX_TEXT_BYTES) {
            return Err(format!("{} is over the limit of {MAX_TEXT_BYTES} bytes", slot_info.key));
        }
        let Some(value) = self.into_slot_value(slot_info.kind) else {
            return Err(format!("{} takes {}", slot_info.key, slot_info.kind.describe()));
        };
        state.set_slot(slot, value);
        Ok(())
    }

    /// Returns the kind of slot that could hold the value.
    pub fn slot_kind(&self) -> Option<SlotKind> {
        match self {
            Self::Bool(_) => Some(SlotKind::Bool),
            Self::Text(_) => Some(SlotKind::Text),
            Self::Vector(_, len) => Some(SlotKind::Numbers(*len)),
            Self::Number(_) | Self::Integer(_) => Some(SlotKind::Numbers(1)),
            _ => None,
        }
    }

    /// Converts the value for a kind of slot, if that is possible. A single number stands for every component.
    pub fn coerce(self, kind: SlotKind) -> Option<Self> {
        match (kind, self.as_number(), self) {
            (SlotKind::Bool, _, value @ Self::Bool(_)) | (SlotKind::Text, _, value @ Self::Text(_)) => Some(value),
            (SlotKind::Text, Some(number), _) => Some(Self::Text(number.to_string())),
            (SlotKind::Text, _, Self::Bool(flag)) => Some(Self::Text(flag.to_string())),
            (SlotKind::Numbers(1), number, _) => number.map(Self::Number),
            (SlotKind::Numbers(len), Some(number), _) => Some(Self::Vector([number; 4], len)),
            (SlotKind::Numbers(len), _, Self::Vector(components, given_len)) if given_len >= len => {
                Some(Self::Vector(components, len))
            }
            _ => None,
        }
    }

    fn into_slot_value(self, kind: SlotKind) -> Option<SlotValue> {
        let numbers = match self.coerce(kind)? {
            Self::Text(text) => return Some(SlotValue::Text(text)),
            Self::Bool(flag) => [f32::from(flag); 4],
            Self::Vector(components, _) => components.map(|component| component as f32),
            number => [number.as_number()? as f32; 4],
        };
        Some(SlotValue::Numbers(kind.trim(numbers)))
    }
}
