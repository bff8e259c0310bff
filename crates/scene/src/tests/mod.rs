use glam::{Vec2, vec2};
use serde_json::{Value, json};
use walld_fixtures::{MATERIAL, MODEL, TexFile, animated, folder, pkg, scene, sheet, solid};
use walld_format::wallpaper::Wallpaper;

use super::*;

pub(super) fn import_with(files: &[(&str, &[u8])], options: &ImportOptions) -> Result<Scene, String> {
    let folder = folder(files);
    Wallpaper::open(folder.path())
        .and_then(|wallpaper| import(wallpaper, options, None))
        .map(|(scene, _)| scene)
        .map_err(|error| error.to_string())
}

pub(super) fn world_of(files: &[(&str, &[u8])]) -> SceneState {
    let scene = import_with(files, &ImportOptions::default()).unwrap();
    let properties = scene.properties.values(&Default::default()).0;
    SceneState::new(scene.into(), properties)
}

pub(super) fn world(objects: Value) -> SceneState {
    world_of(&[("scene.json", &scene(objects))])
}

pub(super) fn items(world: &mut SceneState) -> Vec<DrawItem> {
    let mut list = DrawList::default();
    world.compose(&mut list);
    list.items
}

/// Of the last layer, rounded.
fn corners(objects: Value) -> [Vec2; 4] {
    geometry::corners_of(items(&mut world(objects)).last().unwrap().geometry.footprint()).map(Vec2::round)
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
fn a_child_turns_counter_clockwise_and_scales_with_a_parent_that_comes_later() {
    let child = solid(json!({"parent": 2, "origin": "10 0 0", "size": "4 2"}));
    let parent = json!({"id": 2, "origin": "80 45 0", "scale": "2 2 1", "angles": "0 0 1.5707964"});
    assert_eq!(
        corners(json!([child, parent])),
        [vec2(78.0, 29.0), vec2(78.0, 21.0), vec2(82.0, 29.0), vec2(82.0, 21.0)]
    );
}

#[test]
fn hidden_clear_and_off_screen_layers_are_left_out() {
    let objects = json!([
        {"id": 9, "visible": false},
        solid(json!({"parent": 9})),
        solid(json!({"alpha": 0})),
        solid(json!({"origin": "400 0 0"})),
        solid(json!({"color": "1 0.5 0", "brightness": 0.5})),
    ]);
    let tints: Vec<_> = items(&mut world(objects)).iter().map(|item| item.tint.to_array()).collect();
    assert_eq!(tints, [[0.5, 0.25, 0.0, 1.0]]);
}

#[test]
fn a_timeline_runs_on_every_kind_of_site() {
    let ramp = animated(json!(0), &[(0, 0.0), (10, 10.0)], json!({}));
    let effect = json!({"file": "effects/shake/effect.json", "strength": ramp, "passes": [{}, {"constantshadervalues": {"speed": ramp}}]});
    let file = json!({
        "general": {"orthogonalprojection": {"width": 160, "height": 90}, "bloomstrength": ramp},
        "objects": [
            solid(json!({"alpha": ramp, "effects": [effect]})),
            {"id": 2, "particle": "particles/rain.json", "instanceoverride": {"rate": ramp}},
        ],
    });
    let mut world = world_of(&[("scene.json", file.to_string().as_bytes())]);
    world.tick(0.25, 1.0);
    let sites: Vec<_> = world.scene.tracks.iter().map(|track| world.scene.site_name(track.slot)).collect();
    let expected = [
        "objects/1/alpha",
        "objects/1/effects/0/strength",
        "objects/1/effects/0/passes/1/speed",
        "objects/2/instanceoverride/rate",
        "general/bloomstrength",
    ];
    assert_eq!(sites, expected);
    assert!(world.scene.tracks.iter().all(|track| (world.slots().numbers(track.slot)[0] - 2.5).abs() < 0.01));
    assert_eq!(world.scene.gaps, ["missing file: effects/shake/effect.json", "missing file: particles/rain.json"]);
}

#[test]
fn the_five_day_wrap_leaves_timelines_alone() {
    let mut world = world(json!([solid(json!({"alpha": animated(json!(0), &[(0, 0.0), (100, 10.0)], json!({}))}))]));
    world.clock.set_time(431_999.6);
    let times = [(); 3].map(|()| (world.tick(0.25, 1.0), world.clock.time()).1);
    assert_eq!(times[1..], [0.0, 0.25]);
    assert_eq!(world.playhead(0).time, 0.75);
}

#[test]
fn a_timeline_beats_the_user_and_is_never_applied_to_a_boolean() {
    let mut alpha = animated(json!(1), &[(0, 0.25), (10, 0.25)], json!({}));
    alpha["user"] = json!("level");
    let visible = animated(json!(true), &[(0, 0.0), (10, 0.0)], json!({}));
    let layer = solid(json!({"alpha": alpha, "visible": visible, "brightness": {"user": "level", "value": 1}}));
    let project = br#"{"general": {"properties": {"level": {"type": "slider", "value": 0.5}}}}"#;
    let mut world = world_of(&[("scene.json", &scene(json!([layer]))), ("project.json", project)]);
    world.tick(0.1, 1.0);
    assert!(items(&mut world)[0].tint.abs_diff_eq([0.5, 0.5, 0.5, 0.25].into(), 1e-6));
}

#[test]
fn a_value_that_is_not_finite_draws_as_authored() {
    let mut world = world(json!([solid(json!({"alpha": 0.5}))]));
    let slot = world.scene.layers[0].slot(Field::Alpha);
    world.set(slot, SlotValue::Numbers([f32::NAN; 4]));
    assert_eq!((items(&mut world)[0].tint.w, world.not_finite), (0.5, Some(slot)));
}

#[test]
fn layers_share_a_texture_clock_that_runs_only_while_one_is_visible() {
    let layer = |id, visible| json!({"id": id, "image": "models/a.json", "visible": visible});
    let frames_after_a_step = |objects| {
        let packed = pkg(&[
            ("scene.json", &scene(objects)),
            MODEL,
            MATERIAL,
            ("materials/a.tex", &sheet(&[[255; 4]; 3], 0.1).bytes()),
        ]);
        let mut world = world_of(&[("scene.pkg", &packed)]);
        world.tick(0.25, 1.0);
        [world.frame(0), world.frame(1)]
    };
    assert_eq!(frames_after_a_step(json!([layer(1, true), layer(2, false)])), [Some(1); 2]);
    assert_eq!(frames_after_a_step(json!([layer(1, false), layer(2, false)])), [Some(0); 2]);
}

#[test]
fn what_is_not_understood_is_a_gap_and_the_rest_is_drawn() {
    let objects = json!([
        solid(json!({"alpha": "most", "wobble": 2, "locktransforms": true, "config": {"passthrough": true}})),
        {"id": 2, "image": "models/gone.json"},
        {"id": 3, "image": "../secret.png", "parent": 4},
        {"id": 4, "light": "point", "parent": 3},
    ]);
    let mut world = world(objects);
    assert_eq!(items(&mut world).len(), 1);
    let expected = [
        "objects/1/alpha should be a number, not \"most\"",
        "object key: wobble",
        "missing file: models/gone.json",
        "../secret.png: a file outside the scene's own folder is not supported",
        "lights",
        "objects/4 is its own ancestor",
    ];
    assert_eq!(world.scene.gaps, expected);
}

#[test]
fn a_keyframe_in_quotes_is_a_gap() {
    let mut alpha = animated(json!(1), &[(0, 0.0), (30, 1.0)], json!({}));
    alpha["animation"]["c0"][1]["frame"] = "30".into();
    let world = world(json!([solid(json!({"id": 7, "alpha": alpha}))]));
    assert_eq!(world.scene.gaps, ["a keyframe on objects/7/alpha whose frame or value is not a number"]);
}

#[test]
fn a_scene_saved_on_windows_is_the_same_scene() {
    let clean = scene(json!([solid(json!({"size": "20 10"}))]));
    let text =
        String::from_utf8(clean.clone()).unwrap().replace("\"size\"", "\r\n// note\r\n\"alpha\": null, \"Size\"");
    let saved = ["\u{feff}".as_bytes(), text.replace("solidlayer", "SolidLayer").as_bytes()].concat();
    assert_eq!(items(&mut world_of(&[("Scene.JSON", &saved)])), items(&mut world_of(&[("scene.json", &clean)])));
}

#[test]
fn a_broken_texture_or_one_over_the_budget_fails_by_name() {
    let objects = scene(json!([{"image": "models/a.json"}]));
    let whole = TexFile::new([1024, 512], &vec![0; 2 << 20]).bytes();
    let error = |tex: &[u8], memory_budget| {
        let files = [("scene.json", &objects[..]), MODEL, MATERIAL, ("materials/a.tex", tex)];
        import_with(&files, &ImportOptions { memory_budget, ..ImportOptions::default() }).unwrap_err()
    };
    assert!(error(&whole[..900], 1 << 30).contains("a.tex: the file is cut short"));
    assert!(error(&whole, 1 << 20).contains("over the limit of 1 MiB (memory_budget in the config)"));
}

#[test]
fn the_longest_chain_of_parents_loads_and_one_object_more_is_refused() {
    let chain = |count: i64| scene((0..count).map(|id| json!({"id": id, "parent": (id + 1) % count})).collect());
    assert_eq!(world_of(&[("scene.json", &chain(20_000))]).scene.parents_first.len(), 20_000);
    let refusal = import_with(&[("scene.json", &chain(20_001))], &ImportOptions::default()).unwrap_err();
    assert!(refusal.contains("over the limit of 20000 objects"));
}

fn world_with(general: Value, objects: Value) -> SceneState {
    let mut file = json!({"general": {"orthogonalprojection": {"width": 1920, "height": 1080}, "bloom": false}, "objects": objects});
    file["general"].as_object_mut().unwrap().extend(general.as_object().unwrap().clone());
    world_of(&[("scene.json", file.to_string().as_bytes())])
}

fn centre(world: &mut SceneState, index: usize) -> Vec2 {
    items(world)[index].geometry.footprint().transform_point2(Vec2::splat(0.5))
}

#[test]
fn parallax_moves_a_family_by_the_depth_of_its_root_and_comes_to_rest() {
    let layer = |id, more: Value| {
        solid(json!({"id": id, "origin": "960 540 0", "size": "9 9", "parallaxDepth": more[0], "parent": more[1]}))
    };
    let objects = json!([
        layer(1, json!([])),
        layer(2, json!(["0 0"])),
        solid(json!({"id": 3, "parent": 1, "parallaxDepth": "0 0"}))
    ]);
    let mut world = world_with(json!({"cameraparallax": true, "cameraparallaxmouseinfluence": 0.17}), objects);
    assert!(world.follows_pointer() && !world.can_change());
    let mut settle_at = |x| {
        world.move_pointer(|pointer, _| pointer.at = Some(vec2(x, 540.0)));
        assert!(world.can_change());
        for _ in 0..100 {
            world.tick(1.0 / 30.0, 1.0);
        }
        assert!(!world.can_change());
        [0, 1, 2].map(|index| centre(&mut world, index).x)
    };
    let (left, right) = (settle_at(0.0), settle_at(1920.0));
    assert_eq!([0, 1, 2].map(|index| (right[index] - left[index]).round()), [-163.0, 0.0, -163.0]);
}

#[test]
fn the_shake_follows_the_scene_clock() {
    let mut world =
        world_with(json!({"camerashake": true, "camerashakespeed": 2}), json!([solid(json!({"origin": "960 540 0"}))]));
    world.tick(0.25, 1.0);
    let shake = vec2(1_f32.cos(), 1.333_f32.sin()) * 0.5 * 10.8;
    assert!(centre(&mut world, 0).abs_diff_eq(vec2(960.0 - shake.x, 540.0 + shake.y), 0.01) && world.can_change());
}

#[test]
fn stock_textures_come_from_the_assets_folder_before_a_look_alike() {
    let material = String::from_utf8_lossy(MATERIAL.1).replace("\"a\"", "\"particle/halo\"");
    let files =
        [("scene.json", &scene(json!([{"image": "models/a.json"}]))[..]), MODEL, (MATERIAL.0, material.as_bytes())];
    let assets = folder(&[("materials/particle/halo.tex", &TexFile::new([1, 1], &[255; 4]).bytes())]);
    let size = |assets| import_with(&files, &ImportOptions { assets, ..Default::default() }).unwrap().textures[0].size;
    assert_eq!([size(None), size(Some(assets.path().into()))], [Vec2::splat(128.0), Vec2::ONE]);
}
