//! Tests of the importer's gaps, errors and limits.

use glam::Vec2;
use serde_json::json;
use walld_fixtures::{MATERIAL, MODEL, TexFile, folder, scene, solid};

use super::{draw_items, import_files, load_files, load_objects, load_with_settings};
use crate::ImportOptions;

#[test]
fn what_is_not_understood_is_a_gap_and_the_rest_is_drawn() {
    let objects = json!([
        solid(json!({"alpha": "most", "wobble": 2, "locktransforms": true, "config": {"passthrough": true}})),
        {"id": 2, "image": "models/gone.json"},
        {"id": 3, "image": "../secret.png", "parent": 4},
        {"id": 4, "light": "point", "parent": 3},
    ]);
    let mut state = load_objects(objects);
    assert_eq!(draw_items(&mut state).len(), 1);
    let expected = [
        "missing file: models/gone.json",
        "../secret.png: a file outside the scene's own folder is not supported",
        "object key: wobble",
    ];
    assert_eq!(state.scene.gaps, expected);
}

#[test]
fn a_scene_saved_on_windows_is_the_same_scene() {
    let clean = scene(json!([solid(json!({"size": "20 10"}))]));
    let text = String::from_utf8(clean.clone()).unwrap();
    let text = text.replace("\"size\"", "\r\n// note\r\n\"alpha\": null, \"Size\"").replace("solidlayer", "SolidLayer");
    let saved = format!("\u{feff}{text}");
    assert_eq!(
        draw_items(&mut load_files(&[("Scene.JSON", saved.as_bytes())])),
        draw_items(&mut load_files(&[("scene.json", &clean)]))
    );
}

#[test]
fn a_broken_texture_or_one_over_the_budget_fails_by_name() {
    let objects = scene(json!([{"image": "models/a.json"}]));
    let valid_tex = TexFile::new([1024, 512], &vec![0; 2 << 20]).bytes();
    let error = |tex: &[u8], memory_budget| {
        let files = [("scene.json", &objects[..]), MODEL, MATERIAL, ("materials/a.tex", tex)];
        import_files(&files, &ImportOptions { memory_budget, ..ImportOptions::default() }).unwrap_err()
    };
    assert!(error(&valid_tex[..900], 1 << 30).contains("a.tex: the file is cut short"));
    assert!(error(&valid_tex, 1 << 20).contains("over the limit of 1 MiB (memory_budget in the config)"));
}

#[test]
fn the_longest_chain_of_parents_loads_and_one_object_more_is_refused() {
    let chain = |count: i64| scene((0..count).map(|id| json!({"id": id, "parent": (id + 1) % count})).collect());
    assert_eq!(load_files(&[("scene.json", &chain(20_000))]).scene.parents_first.len(), 20_000);
    let error = import_files(&[("scene.json", &chain(20_001))], &ImportOptions::default()).unwrap_err();
    assert!(error.contains("over the limit of 20000 objects"));
}

#[test]
fn a_stock_texture_in_the_assets_folder_is_preferred_to_a_fallback() {
    let material = String::from_utf8_lossy(MATERIAL.1).replace("\"a\"", "\"particle/halo\"");
    let files =
        [("scene.json", &scene(json!([{"image": "models/a.json"}]))[..]), MODEL, (MATERIAL.0, material.as_bytes())];
    let assets = folder(&[("materials/particle/halo.tex", &TexFile::new([1, 1], &[255; 4]).bytes())]);
    let size = |assets| import_files(&files, &ImportOptions { assets, ..Default::default() }).unwrap().textures[0].size;
    assert_eq!(size(None), Vec2::splat(128.0));
    assert_eq!(size(Some(assets.path().into())), Vec2::ONE);
}

#[test]
fn a_stand_in_is_approximated_and_no_gap_unless_the_original_is_at_hand() {
    let material = String::from_utf8_lossy(MATERIAL.1).replace("\"a\"", "\"particle/sickle\"");
    let files =
        [("scene.json", &scene(json!([{"image": "models/a.json"}]))[..]), MODEL, (MATERIAL.0, material.as_bytes())];
    let scene = import_files(&files, &ImportOptions::default()).unwrap();
    assert_eq!(scene.gaps, [""; 0]);
    assert!(matches!(&scene.approximated[..], [one] if one.contains("particle/sickle") && one.contains("Steam")));

    let assets = folder(&[("materials/particle/sickle.tex", &TexFile::new([1, 1], &[255; 4]).bytes())]);
    let options = ImportOptions { assets: Some(assets.path().into()), ..Default::default() };
    assert_eq!(import_files(&files, &options).unwrap().approximated, [""; 0]);
}

#[test]
fn a_setting_that_is_not_drawn_is_a_gap_only_where_it_asks_for_something() {
    let gaps = |settings| load_with_settings(settings, json!([]), &[]).scene.gaps.clone();
    assert_eq!(gaps(json!({"windenabled": false, "gravitystrength": 1, "clearenabled": true})), [""; 0]);
    assert_eq!(
        gaps(json!({"windenabled": true, "gravitystrength": 2, "clearenabled": false})),
        ["the scene's own gravity", "wind", "a frame that is never cleared (clearenabled)"]
    );
}
