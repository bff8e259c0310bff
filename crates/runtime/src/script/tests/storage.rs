//! `localStorage` and its file.

use std::path::Path;

use serde_json::{Value, json};
use walld_fixtures::folder;

use super::support::{TestScene, js, lua};
use crate::script::ScriptEnvironment;

fn load_with_storage(file: &Path, alpha: Value, lua_source: &str) -> TestScene {
    let environment = ScriptEnvironment { storage_path: Some(file.into()), ..ScriptEnvironment::default() };
    TestScene::with_environment(json!([{"alpha": alpha}]), &[("a.lua", lua_source)], environment)
}

fn load_js(file: &Path, body: &str) -> TestScene {
    load_with_storage(file, js(json!(1), &format!("export function init() {{ {body} }}")), "")
}

#[test]
fn what_one_language_stores_the_other_finds_after_a_restart() {
    let home = folder(&[]);
    let file = home.path().join("storage/a.json");
    let store =
        "localStorage.set('a', {at: new Vec2(1, 2), list: [true, 'é'], x: 1, y: 2}); localStorage.set('gone', 1);
        localStorage.set('a', 5, localStorage.LOCATION_GLOBAL); localStorage.set('gone', undefined);
        note(localStorage.get('a').at.add(1), localStorage.get('gone'), localStorage.delete('gone'));";
    assert_eq!(load_js(&file, store).notes(), "2 3  false;");
    let read = "a = localStorage:get('a') near(a.at, Vec2(1, 2)) localStorage:clear()
        note(a.list[2], tostring(localStorage.get('a')), localStorage:get('a', 'global') // 1)";
    assert_eq!(load_with_storage(&file, lua(json!(1)), read).notes(), "é nil 5.0;");
}

#[test]
fn a_file_of_version_1_opens_whole() {
    let stored = br#"{"version": 1, "screen": {"at": {"$vector": [1.0, 2.0, 3.0]}}, "global": {"a": [1, {"b": "c"}]}}"#;
    let home = folder(&[("a.json", stored)]);
    let test = load_js(
        &home.path().join("a.json"),
        "note(localStorage.get('at'), JSON.stringify(localStorage.get('a', 'global')))",
    );
    assert_eq!(test.notes(), r#"1 2 3 [1,{"b":"c"}];"#);
}

#[test]
fn storage_is_bounded_and_a_refused_write_or_a_damaged_file_loses_nothing() {
    let home = folder(&[("a.json", b"{\"version\": 1, \"scr")]);
    let file = home.path().join("a.json");
    let fill = "for (const letter of 'abc') localStorage.set('a', letter.repeat(90000));
        try { localStorage.set('b', 'b'.repeat(20000)); } catch (error) { note(error.message); }";
    let first = load_js(&file, fill);
    assert_eq!(first.notes(), "localStorage would be over the limit of 100 KiB;");
    // The second instance starts before the first has saved, as it does after an edit of the scene.
    assert_eq!(load_js(&file, "note(localStorage.get('a')[0], localStorage.get('b'))").notes(), "c ;");
    assert!(home.path().join("a.json.bad-1").exists());
}
