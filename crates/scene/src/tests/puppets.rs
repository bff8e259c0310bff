//! Tests of posing: skinning, animation layers, attachments, physics, and coming to rest.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde_json::{Value, json};
use walld_fixtures::{
    BoneFile, BoneKey, ClipFile, MATERIAL, MdlFile, MeshFile, PUPPET_MODEL, TexFile, VertexFile, animated, arm, scene,
    solid,
};

use super::{draw_items, load_files, merged};
use crate::SceneState;

const TICK: f64 = 0.05;

/// Loads a puppet in the middle of the scene, and further objects after it.
fn load(model: &MdlFile, fields: Value, more: &[Value]) -> SceneState {
    let puppet = merged(json!({"id": 1, "image": PUPPET_MODEL.0, "origin": "80 45 0"}), fields);
    let objects = scene([&[puppet], more].concat().into());
    let texture = TexFile::new([1, 1], &[255; 4]).bytes();
    let files = [PUPPET_MODEL, MATERIAL, ("materials/a.tex", &texture), ("models/a.mdl", &model.bytes())];
    let state = load_files(&[&[("scene.json", &objects[..])], &files[..]].concat());
    assert_eq!(state.scene.gaps, [""; 0]);
    state
}

fn play(state: &mut SceneState, ticks: usize) -> &mut SceneState {
    for _ in 0..ticks {
        state.tick(TICK, 1.0);
    }
    state
}

fn hand(state: &SceneState) -> Vec2 {
    state.rig(0).unwrap().attachment(0).translation.xy()
}

#[track_caller]
fn assert_near(actual: Vec2, expected: [f32; 2]) {
    assert!(actual.abs_diff_eq(expected.into(), 0.01), "{actual} is not {expected:?}");
}

/// The figures are those of vertex 2000 in the puppet of github.com/Iemontine/Kobeni-Wallpaper, and of its bones.
#[test]
fn a_vertex_of_a_real_puppet_is_skinned_to_its_known_places() {
    let offsets = [[70.6487, 133.7162], [18.3517, 146.2838], [86.5469, 125.4735], [144.0859, 15.2743]];
    // The x, the y and the angle of each bone but the first, at the frames 0, 151 and 152.
    let keys = [
        [[18.7279, 148.6276, 0.0], [16.9752, 149.5759, 0.0], [16.9778, 149.5262, 0.0]],
        [[86.54, 125.4859, 0.00001], [90.1756, 130.2724, 0.00804], [90.1819, 130.2317, 0.008]],
        [[144.0755, 15.2778, 0.00005], [155.7551, 24.0548, 0.01823], [155.7931, 24.0679, 0.0182]],
    ];
    let bones: Vec<_> = (0..4_usize).map(|bone| BoneFile::new("", bone.checked_sub(1), offsets[bone])).collect();
    let clip = ClipFile::new(1, "idle", 450, 4, |bone, fraction| {
        let Some(keys) = bone.checked_sub(1).map(|moving| keys[moving]) else { return bones[0].turned(0.0) };
        let [x, y, angle] = keys[((450.0 * fraction).round() as usize).clamp(150, 152) - 150];
        BoneKey { translation: Vec3::new(x, y, 0.0), ..bones[bone].turned(angle) }
    });
    let vertex = VertexFile::flat(Vec2::new(330.8284, 362.9741)).between_bones([3, 2], 0.2471);
    let mesh = MeshFile::new("").with_grid([1, 1], |_| vertex);
    let model = MdlFile { bones, clips: vec![ClipFile { fps: 30.0, ..clip }], ..MdlFile::new([mesh]) };

    let skinned = |state: &SceneState| {
        let skin: Vec<_> = state.rig(0).unwrap().skin(0).collect();
        let stored = state.scene.models[0].meshes[0].vertices[0];
        let moved = |(bone, weight): (u8, f32)| skin[usize::from(bone)].0.transform_point3(stored.position) * weight;
        stored.bones.into_iter().zip(stored.weights).map(moved).sum::<Vec3>().xy()
    };
    let mut state = load(&model, json!({"animationlayers": [{"animation": 1}]}), &[]);
    assert_near(skinned(&state), [331.19, 365.33]);
    assert_near(skinned(play(&mut state, 101)), [342.96, 379.12]);
}

#[test]
fn animation_layers_mix_add_and_fade_in_their_order() {
    let (bend, lift) = (json!({"animation": 1}), json!({"animation": 2}));
    let with = |layer: &Value, fields| merged(layer.clone(), fields);
    for (layers, expected) in [
        (json!([]), [24.0, 0.0]),
        (json!([bend]), [16.97, 16.97]),
        (json!([bend, lift]), [24.0, 10.0]),
        (json!([bend, with(&lift, json!({"additive": true}))]), [16.97, 26.97]),
        (json!([with(&lift, json!({"blend": 0.5}))]), [24.0, 5.0]),
        (json!([with(&lift, json!({"rate": 0.5}))]), [24.0, 5.0]),
        (json!([with(&lift, json!({"rate": 0.5, "blendin": true}))]), [24.0, 2.5]),
        (json!([lift, with(&bend, json!({"visible": false})), {"animation": 99}]), [24.0, 10.0]),
    ] {
        assert_near(hand(play(&mut load(&arm(), json!({"animationlayers": layers}), &[]), 10)), expected);
    }
}

#[test]
fn a_child_follows_an_attachment_unless_that_is_unknown() {
    let child = |id, attachment| {
        solid(json!({"id": id, "parent": 1, "attachment": attachment, "origin": "0 0 0", "size": "2 2"}))
    };
    let fields = json!({"scale": "2 2 1", "animationlayers": [{"animation": 2}]});
    let mut state = load(&arm(), fields, &[child(2, "hand"), child(3, "foot")]);
    let items = draw_items(play(&mut state, 10));
    let center = |item: usize| items[item].geometry.footprint().transform_point2(Vec2::splat(0.5));
    assert_near(center(1), [128.0, 25.0]);
    assert_near(center(2), [80.0, 45.0]);
}

#[test]
fn a_puppet_rests_unless_a_clip_moves_it_where_it_can_be_seen() {
    let mut model = arm();
    model.clips[2].mode = "single";
    model.clips[3].opacities.clear();
    let can_change_after = |ticks, fields| play(&mut load(&model, fields, &[]), ticks).can_change();
    let playing = |layer: Value| json!({"animationlayers": [layer]});
    assert!(can_change_after(30, playing(json!({"animation": 2}))));
    assert!(can_change_after(10, playing(json!({"animation": 3}))));
    assert!(!can_change_after(30, playing(json!({"animation": 3}))), "the clip has ended");
    assert!(!can_change_after(1, playing(json!({"animation": 4}))), "the clip holds still");
    assert!(!can_change_after(1, playing(json!({"animation": 2, "rate": 0}))));
    assert!(!can_change_after(1, playing(json!({"animation": 2, "blend": 0}))));
    assert!(!can_change_after(1, merged(playing(json!({"animation": 2})), json!({"visible": false}))));
    assert!(!can_change_after(1, json!({})));
}

#[test]
fn a_simulated_bone_lags_behind_a_move_springs_back_and_comes_to_rest() {
    for settings in [json!({"r": true, "se": true, "tp": "24 0 0"}), json!({"t": true, "se": true})] {
        let mut model = arm();
        model.bones[1].settings = settings.clone();
        let mut origin = animated(json!("80 0 0"), &[(0, 0.0), (2, 40.0)], json!({"mode": "single"}));
        origin["animation"]["c1"] = origin["animation"]["c0"].take();
        let mut state = load(&model, json!({"origin": origin}), &[]);
        assert!(hand(play(&mut state, 4)).y < -1.0, "{settings}: {}", hand(&state));
        assert!(state.can_change());

        assert!(!play(&mut state, 400).can_change(), "{settings}");
        assert!(hand(&state).abs_diff_eq(Vec2::X * 24.0, 0.1), "{settings}: {}", hand(&state));
    }
}

#[test]
fn a_simulated_bone_starts_at_rest_wherever_its_layer_is() {
    let mut model = arm();
    model.bones[1].settings = json!({"r": true, "t": true, "se": true});
    assert_near(hand(play(&mut load(&model, json!({}), &[]), 2)), [24.0, 0.0]);
}
