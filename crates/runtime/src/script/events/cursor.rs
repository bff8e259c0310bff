//! Turns pointer events into cursor callbacks on the layers under the pointer.

use std::collections::HashSet;

use glam::Vec2;
use walld_scene::{LayerField, SceneState};

use crate::script::host::{PointerState, Value};

pub const CALLBACKS: [&str; 6] = ["cursorEnter", "cursorLeave", "cursorMove", "cursorDown", "cursorUp", "cursorClick"];
/// The `button` of every cursor event, since only the left one is reported.
const LEFT_BUTTON: i64 = 0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PointerEvent {
    Moved {
        /// The position in the draw list's coordinates.
        point: Vec2,
        /// The same position in the output's pixels.
        pixel: Vec2,
    },
    /// The left button went down.
    Pressed,
    /// The left button went up.
    Released,
    /// The pointer left the output.
    Left,
}

/// Remembers which layers are hovered and pressed. Both lists run from the top layer down.
#[derive(Default)]
pub struct CursorTracker {
    hovered: Vec<usize>,
    pressed: Vec<usize>,
}

impl CursorTracker {
    /// Applies an event to `pointer`. Returns the calls to make, each as a layer and the name of a callback.
    pub fn update(
        &mut self,
        event: PointerEvent,
        pointer: &mut PointerState,
        state: &mut SceneState,
    ) -> Vec<(usize, &'static str)> {
        if let PointerEvent::Moved { point, pixel } = event {
            pointer.scene_position = state.unproject(point);
            pointer.screen_position = pixel;
        }
        let exists = |&layer: &usize| !state.scene.layers[layer].is_destroyed;
        self.hovered.retain(exists);
        self.pressed.retain(exists);
        let hit = if event == PointerEvent::Left { Vec::new() } else { hit_test(state, pointer.scene_position) };

        let mut calls = Vec::new();
        let mut call = |layers: &[usize], callback| calls.extend(layers.iter().map(|&layer| (layer, callback)));
        // During a drag, only the layers that were pressed get callbacks.
        let is_dragging = !self.pressed.is_empty();
        if !is_dragging || event == PointerEvent::Left {
            call(&difference(&self.hovered, &hit), "cursorLeave");
            call(&difference(&hit, &self.hovered), "cursorEnter");
            self.hovered.clone_from(&hit);
        }
        let targets = if is_dragging { &self.pressed } else { &hit };
        match event {
            PointerEvent::Moved { .. } => call(targets, "cursorMove"),
            PointerEvent::Pressed => {
                call(&hit, "cursorDown");
                self.pressed = hit;
                pointer.is_down = true;
            }
            PointerEvent::Released | PointerEvent::Left => {
                call(targets, "cursorUp");
                let released_outside = difference(&self.pressed, &hit);
                call(&difference(&self.pressed, &released_outside), "cursorClick");
                self.pressed.clear();
                pointer.is_down = false;
            }
        }
        calls
    }
}

/// Builds the event that a cursor callback of `layer` receives.
pub fn callback_argument(state: &SceneState, layer: usize, pointer: &PointerState) -> Value {
    let to_vec3 = |point: Vec2| Value::vector(&point.extend(0.0).to_array());
    let (local_position, _) = state.hit_test(layer, pointer.scene_position);
    Value::record([
        ("worldPosition", to_vec3(pointer.scene_position)),
        ("localPosition", to_vec3(local_position)),
        ("button", Value::Integer(LEFT_BUTTON)),
    ])
}

/// Returns the solid layers under a point, from the top down, as far as the first that stops propagation.
fn hit_test(state: &mut SceneState, point: Vec2) -> Vec<usize> {
    state.update_layers();
    let mut hit = Vec::new();
    for &layer in state.scene.draw_order.iter().rev() {
        let has_flag = |field| state.slots().flag(state.scene.layers[layer].slot(field));
        if !has_flag(LayerField::Solid) {
            continue;
        }
        let (_, is_inside) = state.hit_test(layer, point);
        if is_inside {
            hit.push(layer);
            if has_flag(LayerField::DisablePropagation) && state.is_visible(layer) {
                break;
            }
        }
    }
    hit
}

/// Returns the `layers` that are not `excluded`, in their order.
fn difference(layers: &[usize], excluded: &[usize]) -> Vec<usize> {
    let excluded: HashSet<_> = excluded.iter().collect();
    layers.iter().filter(|layer| !excluded.contains(layer)).copied().collect()
}
