//! Scripts run here on a clock that the tests move.

mod callbacks;
mod layers;
mod media;
mod members;
mod sandbox;
mod scene_script;
mod storage;
mod tweens;

use serde_json::{Value, json};
use walld_fixtures::{MATERIAL, MODEL, folder, scene, sheet, solid};
use walld_format::wallpaper::Wallpaper;

use super::ScriptEnvironment;
use crate::player::SceneInstance;

const PROJECT: &[u8] = br#"{"general": {"properties": {
    "tint": {"type": "color", "value": "1 0 0", "order": 0}, "lit": {"type": "bool", "value": true, "order": 1}}}}"#;
const TICK: f64 = 0.125;

/// Each script can `note(...)` words in the text of a layer of their own, for the test to read.
const HELPERS: &str = "local function note(...) local log = thisScene:getLayer('log') \
    log.text = log.text .. table.concat({...}, ' ') .. ';' end \
    local function near(a, b) assert(type(a) == 'number' and math.abs(a - b) < 1e-3 or a:distance(b) < 1e-3, tostring(a)) end ";

struct Run {
    instance: SceneInstance,
    now: f64,
    /// A new layer reads its files when it is made.
    _files: tempfile::TempDir,
}

/// The same for SceneScript. They take no line of their own.
const JS_HELPERS: &str = "const note = (...words) => { thisScene.getLayer('log').text += words.join(' ') + ';'; }; \
    const assert = (holds) => { if (!holds) throw new Error('not so'); }; \
    const near = (a, b) => { if (!((a.distance?.(b) ?? Math.abs(a - b)) < 1e-3)) throw new Error(`${a} is not ${b}`); }; ";

fn load(objects: Value, scripts: &[(&str, &str)], is_live: bool) -> (SceneInstance, tempfile::TempDir) {
    load_in(objects, scripts, ScriptEnvironment { is_live, ..ScriptEnvironment::default() })
}

/// Only the Lua files among `scripts` get the helpers.
fn load_in(
    mut objects: Value,
    scripts: &[(&str, &str)],
    surroundings: ScriptEnvironment,
) -> (SceneInstance, tempfile::TempDir) {
    objects.as_array_mut().unwrap().push(json!({"id": 99, "name": "log", "text": ""}));
    let (objects, sprites) = (scene(objects), sheet(&[[255; 4]; 4], 0.25).bytes());
    let helpers = |name: &str| if name.ends_with(".lua") { HELPERS } else { "" };
    let sources: Vec<_> = scripts.iter().map(|(name, source)| (*name, format!("{}{source}", helpers(name)))).collect();
    let mut files =
        vec![("scene.json", &objects[..]), ("project.json", PROJECT), MODEL, MATERIAL, ("materials/a.tex", &sprites)];
    files.extend(sources.iter().map(|(name, source)| (*name, source.as_bytes())));
    let files = folder(&files);
    (
        crate::player::SceneInstance::load(
            Wallpaper::open(files.path()).unwrap(),
            &Default::default(),
            None,
            surroundings,
        )
        .unwrap(),
        files,
    )
}

fn scripted(value: Value) -> Value {
    json!({"value": value, "lua": "a.lua"})
}

fn js(value: Value, source: &str) -> Value {
    json!({"value": value, "script": format!("{JS_HELPERS}{source}")})
}

impl Run {
    fn new(objects: Value, scripts: &[(&str, &str)]) -> Self {
        Self::with(load(objects, scripts, false))
    }

    fn with((instance, _files): (SceneInstance, tempfile::TempDir)) -> Self {
        Self { instance, now: 0.0, _files }
    }

    /// One script, on the alpha of one layer.
    fn of(source: &str) -> Self {
        Self::new(json!([solid(json!({"alpha": scripted(json!(1))}))]), &[("a.lua", source)])
    }

    fn of_js(source: &str) -> Self {
        Self::new(json!([solid(json!({"id": 1, "alpha": js(json!(1), source)}))]), &[])
    }

    fn ticks(&mut self, count: usize) -> &mut Self {
        for _ in 0..count {
            self.now += TICK;
            self.instance.tick(TICK, self.now);
        }
        self
    }

    fn alpha(&self) -> f32 {
        self.instance.state().slots().numbers(self.instance.scene().layers[0].slot(walld_scene::Field::Alpha))[0]
    }

    /// What was noted, provided that no script has failed.
    #[track_caller]
    fn notes(&self) -> &str {
        assert_eq!(self.instance.problems(), [""; 0]);
        notes(&self.instance)
    }
}

fn notes(instance: &SceneInstance) -> &str {
    let scene = instance.scene();
    let log = scene.layers.iter().find(|layer| layer.id == 99).unwrap();
    instance.state().slots().text(scene.find_slot(log.owner, "text").unwrap())
}
