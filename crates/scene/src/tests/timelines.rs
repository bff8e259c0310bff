//! Tests of timelines and texture clocks.

use serde_json::json;
use walld_fixtures::{MATERIAL, MODEL, animated, pkg, scene, solid, sprite_sheet};

use super::{draw_items, load_files, load_objects};

#[test]
fn a_timeline_runs_on_every_kind_of_node() {
    let ramp = animated(json!(0), &[(0, 0.0), (10, 10.0)], json!({}));
    let effect = json!({
        "file": "effects/shake/effect.json",
        "strength": ramp,
        "passes": [{}, {"constantshadervalues": {"speed": ramp}}],
    });
    let file = json!({
        "general": {"orthogonalprojection": {"width": 160, "height": 90}, "bloomstrength": ramp},
        "objects": [
            solid(json!({"alpha": ramp, "effects": [effect]})),
            {"id": 2, "particle": "particles/rain.json", "instanceoverride": {"rate": ramp}},
        ],
    });
    let mut state = load_files(&[("scene.json", file.to_string().as_bytes())]);
    state.tick(0.25, 1.0);

    let paths: Vec<_> = state.scene.tracks.iter().map(|track| state.scene.slot_path(track.slot)).collect();
    let expected = [
        "objects/1/alpha",
        "objects/1/effects/0/strength",
        "objects/1/effects/0/passes/1/speed",
        "objects/2/instanceoverride/rate",
        "general/bloomstrength",
    ];
    assert_eq!(paths, expected);
    assert!(state.scene.tracks.iter().all(|track| (state.slots().numbers(track.slot)[0] - 2.5).abs() < 0.01));
    assert_eq!(state.scene.gaps[..2], ["missing file: effects/shake/effect.json", "missing file: particles/rain.json"]);
}

#[test]
fn the_wrap_of_the_scene_clock_after_five_days_does_not_affect_timelines() {
    let alpha = animated(json!(0), &[(0, 0.0), (100, 10.0)], json!({}));
    let mut state = load_objects(json!([solid(json!({"alpha": alpha}))]));
    state.clock.set_time(431_999.6);
    let mut times = Vec::new();
    for _ in 0..3 {
        state.tick(0.25, 1.0);
        times.push(state.clock.time());
    }
    assert_eq!(times[1..], [0.0, 0.25]);
    assert_eq!(state.playhead(0).time, 0.75);
}

#[test]
fn a_timeline_overrides_a_user_property_and_is_never_applied_to_a_boolean() {
    let mut alpha = animated(json!(1), &[(0, 0.25), (10, 0.25)], json!({}));
    alpha["user"] = json!("level");
    let visible = animated(json!(true), &[(0, 0.0), (10, 0.0)], json!({}));
    let layer = solid(json!({"alpha": alpha, "visible": visible, "color": {"user": "level", "value": "1 1 1"}}));
    let project = br#"{"general": {"properties": {"level": {"type": "slider", "value": 0.5}}}}"#;
    let mut state = load_files(&[("scene.json", &scene(json!([layer]))), ("project.json", project)]);
    state.tick(0.1, 1.0);
    assert!(draw_items(&mut state)[0].tint.abs_diff_eq([0.5, 0.5, 0.5, 0.25].into(), 1e-6));
}

#[test]
fn layers_share_a_texture_clock_that_runs_only_while_one_is_visible() {
    let layer = |id, visible| json!({"id": id, "image": "models/a.json", "visible": visible});
    let frames_after_a_tick = |objects| {
        let package = pkg(&[
            ("scene.json", &scene(objects)),
            MODEL,
            MATERIAL,
            ("materials/a.tex", &sprite_sheet(&[[255; 4]; 3], 0.1).bytes()),
        ]);
        let mut state = load_files(&[("scene.pkg", &package)]);
        state.tick(0.25, 1.0);
        [state.sprite_frame(0), state.sprite_frame(1)]
    };
    assert_eq!(frames_after_a_tick(json!([layer(1, true), layer(2, false)])), [Some(1); 2]);
    assert_eq!(frames_after_a_tick(json!([layer(1, false), layer(2, false)])), [Some(0); 2]);
}
