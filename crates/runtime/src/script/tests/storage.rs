use std::path::Path;

use super::*;

fn run_with(file: &Path, alpha: Value, lua: &str) -> Run {
    let surroundings = ScriptEnvironment { storage: Some(file.into()), ..ScriptEnvironment::default() };
    Run::with(load_in(json!([{"alpha": alpha}]), &[("a.lua", lua)], surroundings))
}

fn run_js(file: &Path, body: &str) -> Run {
    run_with(file, js(json!(1), &format!("export function init() {{ {body} }}")), "")
}

#[test]
fn what_one_language_stores_the_other_finds_after_a_restart() {
    let home = folder(&[]);
    let file = home.path().join("storage/a.json");
    let store =
        "localStorage.set('a', {at: new Vec2(1, 2), list: [true, 'é'], x: 1, y: 2}); localStorage.set('gone', 1);
        localStorage.set('a', 5, localStorage.LOCATION_GLOBAL); localStorage.set('gone', undefined);
        note(localStorage.get('a').at.add(1), localStorage.get('gone'), localStorage.delete('gone'));";
    assert_eq!(run_js(&file, store).notes(), "2 3  false;");
    let read = "a = localStorage:get('a') near(a.at, Vec2(1, 2)) localStorage:clear()
        note(a.list[2], tostring(localStorage.get('a')), localStorage:get('a', 'global') // 1)";
    assert_eq!(run_with(&file, scripted(json!(1)), read).notes(), "é nil 5.0;");
}

#[test]
fn a_file_of_version_1_opens_whole() {
    let stored = br#"{"version": 1, "screen": {"at": {"$vector": [1.0, 2.0, 3.0]}}, "global": {"a": [1, {"b": "c"}]}}"#;
    let home = folder(&[("a.json", stored)]);
    let run = run_js(
        &home.path().join("a.json"),
        "note(localStorage.get('at'), JSON.stringify(localStorage.get('a', 'global')))",
    );
    assert_eq!(run.notes(), r#"1 2 3 [1,{"b":"c"}];"#);
}

#[test]
fn it_is_bounded_and_a_refusal_or_a_damaged_file_loses_nothing() {
    let home = folder(&[("a.json", b"{\"version\": 1, \"scr")]);
    let file = home.path().join("a.json");
    let fill = "for (const letter of 'abc') localStorage.set('a', letter.repeat(90000));
        try { localStorage.set('b', 'b'.repeat(20000)); } catch (error) { note(error.message); }";
    let first = run_js(&file, fill);
    assert_eq!(first.notes(), "localStorage would be over the limit of 100 KiB;");
    // Before the first has saved, as after an edit of the scene.
    assert_eq!(run_js(&file, "note(localStorage.get('a')[0], localStorage.get('b'))").notes(), "c ;");
    assert!(home.path().join("a.json.bad-1").exists());
}
