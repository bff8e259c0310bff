//! Tests of the camera's parallax and shake.

use glam::{Vec2, vec2};
use serde_json::{Value, json};
use walld_fixtures::solid;

use super::{draw_items, load_files, merged};
use crate::SceneState;

fn load_with_settings(settings: Value, objects: Value) -> SceneState {
    let general = merged(json!({"orthogonalprojection": {"width": 1920, "height": 1080}, "bloom": false}), settings);
    let file = json!({"general": general, "objects": objects});
    load_files(&[("scene.json", file.to_string().as_bytes())])
}

fn center(state: &mut SceneState, item: usize) -> Vec2 {
    draw_items(state)[item].geometry.footprint().transform_point2(Vec2::splat(0.5))
}

#[test]
fn parallax_moves_children_by_the_depth_of_their_root_and_comes_to_rest() {
    let root = |id, depth: Option<&str>| {
        solid(json!({"id": id, "origin": "960 540 0", "size": "9 9", "parallaxDepth": depth, "parent": null}))
    };
    let child = solid(json!({"id": 3, "parent": 1, "parallaxDepth": "0 0"}));
    let objects = json!([root(1, None), root(2, Some("0 0")), child]);
    let mut state = load_with_settings(json!({"cameraparallax": true, "cameraparallaxmouseinfluence": 0.17}), objects);
    assert!(state.uses_pointer());
    assert!(!state.can_change());

    let mut settle_at = |x| {
        state.update_pointer(|pointer, _| pointer.position = Some(vec2(x, 540.0)));
        assert!(state.can_change());
        for _ in 0..100 {
            state.tick(1.0 / 30.0, 1.0);
        }
        assert!(!state.can_change());
        [0, 1, 2].map(|item| center(&mut state, item).x)
    };
    let left = settle_at(0.0);
    let right = settle_at(1920.0);
    assert_eq!([0, 1, 2].map(|item| (right[item] - left[item]).round()), [-163.0, 0.0, -163.0]);
}

#[test]
fn the_shake_follows_the_scene_clock() {
    let objects = json!([solid(json!({"origin": "960 540 0"}))]);
    let mut state = load_with_settings(json!({"camerashake": true, "camerashakespeed": 2}), objects);
    state.tick(0.25, 1.0);
    let shake = vec2(1_f32.cos(), 1.333_f32.sin()) * 0.5 * 10.8;
    assert!(center(&mut state, 0).abs_diff_eq(vec2(960.0 - shake.x, 540.0 + shake.y), 0.01));
    assert!(state.can_change());
}
