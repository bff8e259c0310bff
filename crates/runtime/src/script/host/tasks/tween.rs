//! Checks the options of a script's tween, and builds the tween from them.

use walld_base::anim::{Easing, Tween};
use walld_scene::{SceneState, SlotId};

use crate::script::host::{HostResult, Value};

#[derive(Debug, Clone)]
pub struct TweenSpec {
    /// The slot to write, or `None` for a tween that only reports its values to the script.
    pub slot: Option<SlotId>,
    /// `Nil` starts from the slot's current value.
    pub from: Value,
    pub to: Value,
    pub duration: f64,
    pub easing: Easing,
    pub reverse: bool,
}

impl TweenSpec {
    /// Checks the options, and converts `from` and `to` to one kind of value.
    pub(super) fn validate(mut self, state: &SceneState) -> HostResult<Self> {
        let kind = match self.slot {
            Some(slot) => state.scene.slot_infos[slot].kind,
            None => self.to.slot_kind().ok_or("a tween needs a value in `to`")?,
        };
        let coerce = |option, value: Value| {
            value.coerce(kind).ok_or_else(|| format!("this tween's `{option}` must be {}", kind.describe()))
        };
        self.to = coerce("to", self.to)?;
        if self.from != Value::Nil || self.slot.is_none() {
            self.from = coerce("from", self.from)?;
        }
        // `Tween` has its own rules for a duration.
        Tween::new(0.0, 0.0, self.duration, self.easing, 0.0)?;
        if !self.duration.is_finite() {
            return Err("a tween's duration must be finite".into());
        }
        Ok(self)
    }

    pub(super) fn start_value(&self, state: &SceneState) -> Value {
        match self.slot {
            Some(slot) if self.from == Value::Nil => Value::from_slot(state, slot),
            _ => self.from.clone(),
        }
    }

    /// Builds a tween that starts at `now`. This succeeds for options that were validated.
    pub(super) fn build(&self, state: &SceneState, now: f64) -> Option<Tween<Value>> {
        let mut tween = Tween::new(self.start_value(state), self.to.clone(), self.duration, self.easing, now).ok()?;
        if self.reverse {
            tween.reverse();
        }
        Some(tween)
    }
}
