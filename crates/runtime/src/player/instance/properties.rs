//! Eases a scene's user properties to new values, in real time.

use walld_base::anim::{Easing, Tween, TweenGroup};
use walld_scene::SceneState;
use walld_scene::properties::PropertyValue;

const EASE_SECONDS: f64 = 0.3;

pub struct PropertyTransitions {
    /// The values that the properties have, or are easing to. Indexed by property.
    targets: Vec<PropertyValue>,
    /// Keyed by property.
    tweens: TweenGroup<usize, PropertyValue>,
}

/// What one tick did to the properties.
#[derive(Default)]
pub struct PropertyStep {
    /// The indices of the properties that were set.
    pub changed: Vec<usize>,
    pub tween_completed: bool,
}

impl PropertyTransitions {
    pub fn new(values: Vec<PropertyValue>) -> Self {
        Self { targets: values, tweens: TweenGroup::default() }
    }

    pub fn targets(&self) -> &[PropertyValue] {
        &self.targets
    }

    pub fn is_active(&self) -> bool {
        !self.tweens.is_empty()
    }

    /// Starts a tween for each value that differs. A property that does not ease gets one of no duration.
    pub fn set_targets(&mut self, state: &SceneState, values: &[PropertyValue], may_ease: bool, now: f64) {
        for (property, (target, value)) in self.targets.iter_mut().zip(values).enumerate() {
            if target == value {
                continue;
            }
            target.clone_from(value);
            let eases = may_ease && state.scene.properties.list()[property].eases();
            let seconds = if eases { EASE_SECONDS } else { 0.0 };
            let from = state.properties()[property].clone();
            if let Ok(tween) = Tween::new(from, value.clone(), seconds, Easing::InOutQuad, now) {
                self.tweens.insert(property, tween);
            }
        }
    }

    /// Writes the value that each tween has at `now` to the scene state.
    pub fn advance(&mut self, state: &mut SceneState, now: f64) -> PropertyStep {
        let mut result = PropertyStep::default();
        self.tweens.tick(now, |&property, step| {
            result.tween_completed |= step.completed;
            result.changed.push(property);
            state.set_property(property, step.value);
        });
        result
    }
}
