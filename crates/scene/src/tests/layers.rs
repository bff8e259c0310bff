//! Tests of where layers are placed, and of which layers reach the draw list.

use glam::{Vec2, vec2};
use serde_json::{Value, json};
use walld_fixtures::solid;

use super::{draw_items, load_objects, load_with_settings};
use crate::draw_list::corners_of;
use crate::{LayerField, SlotValue};

/// Returns the rounded corners of the last layer.
fn corners(objects: Value) -> [Vec2; 4] {
    let items = draw_items(&mut load_objects(objects));
    corners_of(items.last().unwrap().geometry.footprint()).map(Vec2::round)
}

#[test]
fn the_origin_is_bottom_left_and_alignment_picks_the_anchor() {
    let top_left =
        |alignment| corners(json!([solid(json!({"origin": "40 30 0", "size": "20 10", "alignment": alignment}))]))[0];
    assert_eq!(top_left("center"), vec2(30.0, 55.0));
    assert_eq!(top_left("bottomleft"), vec2(40.0, 50.0));
    assert_eq!(top_left("TopRight"), vec2(20.0, 60.0));
}

#[test]
fn a_child_rotates_counter_clockwise_and_scales_with_a_parent_that_comes_later() {
    let child = solid(json!({"parent": 2, "origin": "10 0 0", "size": "4 2"}));
    let parent = json!({"id": 2, "origin": "80 45 0", "scale": "2 2 1", "angles": "0 0 1.5707964"});
    assert_eq!(
        corners(json!([child, parent])),
        [vec2(78.0, 29.0), vec2(78.0, 21.0), vec2(82.0, 29.0), vec2(82.0, 21.0)]
    );
}

#[test]
fn hidden_transparent_and_off_screen_layers_are_left_out() {
    let objects = json!([
        {"id": 9, "visible": false},
        solid(json!({"parent": 9})),
        solid(json!({"alpha": 0})),
        solid(json!({"origin": "400 0 0"})),
        solid(json!({"color": "1 0.5 0"})),
    ]);
    let tints: Vec<_> = draw_items(&mut load_objects(objects)).iter().map(|item| item.tint.to_array()).collect();
    assert_eq!(tints, [[1.0, 0.5, 0.0, 1.0]]);
}

#[test]
fn brightness_counts_only_with_both_hdr_and_bloom() {
    let red = |hdr, bloom| {
        let objects = json!([solid(json!({"brightness": 3}))]);
        draw_items(&mut load_with_settings(json!({"hdr": hdr, "bloom": bloom}), objects, &[]))[0].tint.x
    };
    assert_eq!([red(true, true), red(true, false), red(false, true)], [3.0, 1.0, 1.0]);
}

#[test]
fn a_value_that_is_not_finite_draws_as_authored() {
    let mut state = load_objects(json!([solid(json!({"alpha": 0.5}))]));
    let slot = state.scene.layers[0].slot(LayerField::Alpha);
    state.set_slot(slot, SlotValue::Numbers([f32::NAN; 4]));
    assert_eq!(draw_items(&mut state)[0].tint.w, 0.5);
    assert_eq!(state.first_non_finite_slot, Some(slot));
}
