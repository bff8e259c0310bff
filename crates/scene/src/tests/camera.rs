//! Tests of the camera's parallax, shake, perspective and paths.

use glam::{Vec2, Vec3, vec2};
use serde_json::{Value, json};
use walld_fixtures::solid;

use super::{draw_items, load_files, load_with_settings};
use crate::SceneState;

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
    let mut state =
        load_with_settings(json!({"cameraparallax": true, "cameraparallaxmouseinfluence": 0.17}), objects, &[]);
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
    let mut state = load_with_settings(json!({"camerashake": true, "camerashakespeed": 2}), objects, &[]);
    state.tick(0.25, 1.0);
    let shake = vec2(1_f32.cos(), 1.333_f32.sin()) * 0.5 * 10.8;
    assert!(center(&mut state, 0).abs_diff_eq(vec2(960.0 - shake.x, 540.0 + shake.y), 0.01));
    assert!(state.can_change());
}

/// Returns where the middle of a 3D scene's first layer is drawn, and its depth.
fn projected(state: &mut SceneState) -> Vec3 {
    draw_items(state)[0].geometry.projection().unwrap().project_point3(Vec3::new(0.5, 0.5, 0.0))
}

fn load_3d(camera: Value, objects: Value, paths: Value) -> SceneState {
    let general = json!({"bloom": false, "fov": 90, "nearz": 1, "farz": 11, "camerafade": false});
    let file = json!({"camera": camera, "general": general, "objects": objects});
    load_files(&[("scene.json", file.to_string().as_bytes()), ("paths.json", paths.to_string().as_bytes())])
}

#[test]
fn a_3d_scene_is_seen_in_perspective_with_reversed_depth_and_rests() {
    let layer = solid(json!({"origin": "1 2 0", "size": "1 1"}));
    let mut state = load_3d(json!({"eye": "0 0 5", "center": "0 0 0"}), json!([layer]), json!({}));
    assert!(projected(&mut state).abs_diff_eq(Vec3::new(89.0, 27.0, 0.12), 1e-3), "{}", projected(&mut state));
    assert!(!state.can_change());
}

#[test]
fn a_camera_object_overrules_the_paths_which_overrule_the_scenes_own_pose() {
    let key = |x: f32| json!({"eye": [x, 0, 5], "center": [x, 0, 0]});
    let paths = json!({"paths": [{"duration": 1, "transforms": [key(0.0), key(4.0)]}]});
    let x_after_a_quarter = |is_object_visible| {
        let object = json!({"id": 2, "camera": "default", "origin": "-1 0 5", "fov": 90, "visible": is_object_visible});
        let objects = json!([solid(json!({"origin": "0 0 0", "size": "1 1"})), object]);
        let mut state = load_3d(json!({"eye": "9 9 9", "paths": ["paths.json"]}), objects, paths.clone());
        state.tick(0.25, 1.0);
        ((100.0 * projected(&mut state).x).round() / 100.0, state.can_change())
    };
    // A quarter of the time is 0.203125 of the way.
    assert_eq!([false, true].map(x_after_a_quarter), [(72.69, true), (89.0, false)]);
}
