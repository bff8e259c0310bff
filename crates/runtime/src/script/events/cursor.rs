//! Turns what the pointer does into callbacks on the layers under it.

use glam::Vec2;
use walld_scene::{Field, SceneState};

use crate::script::host::{Pointer, Value};

pub const CALLBACKS: [&str; 6] = ["cursorEnter", "cursorLeave", "cursorMove", "cursorDown", "cursorUp", "cursorClick"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PointerEvent {
    /// To a point of the draw list, which is that pixel of the output.
    Moved {
        point: Vec2,
        pixel: Vec2,
    },
    /// Of the left button.
    Pressed,
    Released,
    Left,
}

/// Layers are listed from the top down.
#[derive(Default)]
pub struct Cursor {
    hovered: Vec<usize>,
    pressed: Vec<usize>,
}

impl Cursor {
    /// Returns the layers to tell, each with the name of a callback.
    pub fn follow(
        &mut self,
        event: PointerEvent,
        pointer: &mut Pointer,
        state: &mut SceneState,
    ) -> Vec<(usize, &'static str)> {
        let mut calls = Vec::new();
        let mut tell = |layers: &[usize], name| calls.extend(layers.iter().map(|&layer| (layer, name)));
        if let PointerEvent::Moved { point, pixel } = event {
            (pointer.state, pointer.screen) = (state.unproject(point), pixel);
        }
        let is_there = |&layer: &usize| !state.scene.layers[layer].is_destroyed;
        self.hovered.retain(is_there);
        self.pressed.retain(is_there);
        let hit = if event == PointerEvent::Left { Vec::new() } else { hit_layers(state, pointer.state) };
        // During a drag, only the layers that were pressed hear anything.
        if self.pressed.is_empty() || event == PointerEvent::Left {
            tell(&without(&self.hovered, &hit), "cursorLeave");
            tell(&without(&hit, &self.hovered), "cursorEnter");
            self.hovered.clone_from(&hit);
        }
        let listeners = if self.pressed.is_empty() { &hit } else { &self.pressed };
        match event {
            PointerEvent::Moved { .. } => tell(listeners, "cursorMove"),
            PointerEvent::Pressed => {
                tell(&hit, "cursorDown");
                (self.pressed, pointer.is_down) = (hit, true);
            }
            PointerEvent::Released | PointerEvent::Left => {
                tell(listeners, "cursorUp");
                tell(&without(&self.pressed, &without(&self.pressed, &hit)), "cursorClick");
                (self.pressed, pointer.is_down) = (Vec::new(), false);
            }
        }
        calls
    }
}

/// The argument of a cursor callback.
pub fn describe(state: &SceneState, layer: usize, pointer: &Pointer) -> Value {
    let position = |point: Vec2| Value::vector(&point.extend(0.0).to_array());
    let local = state.locate(layer, pointer.state).0;
    Value::record([
        ("worldPosition", position(pointer.state)),
        ("localPosition", position(local)),
        ("button", Value::Whole(0)),
    ])
}

fn hit_layers(state: &mut SceneState, point: Vec2) -> Vec<usize> {
    state.place_layers();
    let mut hit = Vec::new();
    for &index in state.scene.draw_order.iter().rev() {
        let is = |field| state.slots().flag(state.scene.layers[index].slot(field));
        if is(Field::Solid) && state.locate(index, point).1 {
            hit.push(index);
            if is(Field::DisablePropagation) && state.is_visible(index) {
                break;
            }
        }
    }
    hit
}

fn without(layers: &[usize], unwanted: &[usize]) -> Vec<usize> {
    let unwanted: std::collections::HashSet<_> = unwanted.iter().collect();
    layers.iter().filter(|layer| !unwanted.contains(layer)).copied().collect()
}
