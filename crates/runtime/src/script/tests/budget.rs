//! What all of a scene's scripts may take together, and the end of a load that is cancelled.

use serde_json::{Value, json};
use walld_base::limits::MIB;
use walld_fixtures::solid;
use walld_format::wallpaper::Wallpaper;
use walld_scene::ImportOptions;

use super::support::{TestScene, js, lua, notes, write_scene};
use crate::player::SceneInstance;
use crate::script::ScriptEnvironment;

/// Plays a script that counts the ticks, after `count` others. Returns the problems.
fn problems_beside(count: usize, source: &str) -> Vec<String> {
    let mut objects = vec![solid(json!({"alpha": {"value": 0, "lua": "good.lua"}}))];
    objects.extend(vec![json!({"alpha": lua(json!(1))}); count]);
    let mut test =
        TestScene::new(objects.into(), &[("a.lua", source), ("good.lua", "function update(n) return n + 1 end")]);
    assert_eq!(test.ticks(3).alpha(), 3.0);
    test.instance.problems()
}

#[test]
fn callbacks_that_each_keep_their_limit_cannot_add_up_past_that_of_a_tick() {
    let work = "local function work() for _ = 1, 1e5 do end end ";
    let expected = ["a.lua: with it the scripts ran past the limit of 250 ms for a tick (the script is stopped)"];
    assert_eq!(problems_beside(1, &format!("{work} for _ = 1, 9000 do engine.setTimeout(work, 1) end")), expected);
    assert_eq!(problems_beside(1, &format!("{work} update = work")), [""; 0]);
}

fn load_within(budget_mib: u64, objects: Value) -> SceneInstance {
    let folder = write_scene(objects, &[]);
    let options = ImportOptions { memory_budget: budget_mib * MIB, ..ImportOptions::default() };
    SceneInstance::load(Wallpaper::open(folder.path()).unwrap(), &options, None, ScriptEnvironment::default()).unwrap()
}

#[test]
fn the_heap_of_the_scripts_is_part_of_the_scenes_budget() {
    let objects = json!([{"alpha": js(json!(1), "shared.kept = new ArrayBuffer(40 << 20);")}]);
    assert!(load_within(32, objects.clone()).problems()[0].contains("its memory is over the limit of 31 MiB"));
    let roomy = load_within(200, objects);
    assert!(roomy.problems().is_empty() && roomy.scene().memory.used() > 40 * MIB);
}

#[test]
fn the_layers_that_scripts_create_are_part_of_the_scenes_budget() {
    let source = "export function init() {
        let count = 0;
        while (count < 200 && thisScene.createLayer({name: 'a'.repeat(200000)})) count++;
        note(count < 60);
    }";
    let instance = load_within(32, json!([{"alpha": js(json!(1), source)}]));
    assert_eq!(notes(&instance), "true;");
    assert!(instance.scene().gaps.iter().any(|gap| gap.contains("memory_budget")), "{:?}", instance.scene().gaps);
}

#[test]
fn creating_and_destroying_layers_for_ever_grows_nothing() {
    let source = "let layer; let id = 1000;
        export function update() {
            if (layer) thisScene.destroyLayer(layer);
            layer = thisScene.createLayer({id: id++, text: `${id}`, pointsize: id % 7 + 5});
        }";
    let mut test = TestScene::js(source);
    let layers = test.ticks(10).instance.scene().layers.len();
    assert_eq!((test.ticks(200).instance.scene().layers.len(), test.notes()), (layers, ""));
}

#[test]
fn a_cancelled_load_imports_nothing_and_runs_no_script() {
    let folder = write_scene(json!([{"alpha": js(json!(1), "note('ran')")}]), &[]);
    let import = |environment: &ScriptEnvironment| {
        walld_scene::import(
            Wallpaper::open(folder.path()).unwrap(),
            &Default::default(),
            None,
            environment.screen_size,
            environment.cancel.clone(),
        )
    };
    let environment = ScriptEnvironment::default();
    let (scene, importer) = import(&environment).unwrap();
    environment.cancel.cancel();
    assert!(import(&environment).is_err_and(|error| error.to_string().contains("no longer wanted")));
    let (properties, _) = scene.properties.values(&Default::default());
    assert_eq!(notes(&SceneInstance::new(scene, importer, properties, environment)), "");
}
