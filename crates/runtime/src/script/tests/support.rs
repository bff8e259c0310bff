//! Loads scenes with scripts, and reads what those scripts report.
//!
//! Every scene gets a text layer named `log`. A script calls `note(...)` to append words to it, and `near(a, b)` to
//! assert that two numbers or vectors are nearly equal.

use serde_json::{Value, json};
use tempfile::TempDir;
use walld_fixtures::{MATERIAL, MODEL, PARTICLE_MATERIAL, PUPPET_MODEL, arm, folder, scene, solid, sprite_sheet};
use walld_format::wallpaper::Wallpaper;
use walld_scene::{LayerField, WallClock};

use crate::player::{Player, SceneInstance};
use crate::script::ScriptEnvironment;

pub const TICK_SECONDS: f64 = 0.125;
const LOG_LAYER_ID: i64 = 99;
const PROJECT: &[u8] = br#"{"general": {"properties": {
    "tint": {"type": "color", "value": "1 0 0", "order": 0}, "lit": {"type": "bool", "value": true, "order": 1}}}}"#;

// The preludes contain no line break, so that the line numbers in errors are those of the test's own source.
const LUA_PRELUDE: &str = "local function note(...) local log = thisScene:getLayer('log') \
    log.text = log.text .. table.concat({...}, ' ') .. ';' end \
    local function near(a, b) assert(type(a) == 'number' and math.abs(a - b) < 1e-3 or a:distance(b) < 1e-3, tostring(a)) end ";
const JS_PRELUDE: &str = "const note = (...words) => { thisScene.getLayer('log').text += words.join(' ') + ';'; }; \
    const assert = (holds) => { if (!holds) throw new Error('not so'); }; \
    const near = (a, b) => { if (!((a.distance?.(b) ?? Math.abs(a - b)) < 1e-3)) throw new Error(`${a} is not ${b}`); }; ";

/// Binds a value to the script `a.lua`.
pub fn lua(value: Value) -> Value {
    json!({"value": value, "lua": "a.lua"})
}

/// Binds a value to a SceneScript.
pub fn js(value: Value, source: &str) -> Value {
    json!({"value": value, "script": format!("{JS_PRELUDE}{source}")})
}

/// Returns a particle file under `path`, with the material that it needs.
pub fn particle_files<'a>(path: &'a str, file: &'a [u8]) -> [(&'a str, &'a str); 2] {
    [(path, file), PARTICLE_MATERIAL].map(|(path, bytes)| (path, str::from_utf8(bytes).unwrap()))
}

/// Writes a scene with these objects and further files. The Lua files among them get the prelude. The scene's puppet has
/// a spring in its elbow.
pub fn write_scene(mut objects: Value, files: &[(&str, &str)]) -> TempDir {
    objects.as_array_mut().unwrap().push(json!({"id": LOG_LAYER_ID, "name": "log", "text": ""}));
    let scene = scene(objects);
    let sprites = sprite_sheet(&[[255; 4]; 4], 0.25).bytes();
    let mut puppet = arm();
    puppet.bones[1].settings = json!({"t": true, "se": true});
    let puppet = puppet.bytes();
    let prelude = |path: &str| if path.ends_with(".lua") { LUA_PRELUDE } else { "" };
    let sources: Vec<_> = files.iter().map(|(path, source)| (*path, format!("{}{source}", prelude(path)))).collect();

    let mut all_files =
        vec![("scene.json", &scene[..]), ("project.json", PROJECT), MODEL, MATERIAL, ("materials/a.tex", &sprites)];
    all_files.extend([PUPPET_MODEL, ("models/a.mdl", &puppet)]);
    all_files.extend(sources.iter().map(|(path, source)| (*path, source.as_bytes())));
    folder(&all_files)
}

/// Returns a player of one solid layer with a Lua script on its alpha, which runs as it would on a desktop.
/// Its wall clock starts a quarter of a second after a whole minute.
pub fn live_player(source: &str) -> Player {
    let objects = json!([solid(json!({"alpha": lua(json!(1))}))]);
    let wall_clock = WallClock::Simulated("2030-01-01T00:00:00.25Z".parse().unwrap());
    let environment = ScriptEnvironment { is_live: true, wall_clock, ..ScriptEnvironment::default() };
    Player::new(TestScene::with_environment(objects, &[("a.lua", source)], environment).instance, 0.0)
}

/// Returns what the scripts have noted.
pub fn notes(instance: &SceneInstance) -> &str {
    let scene = instance.scene();
    let log = scene.layers.iter().find(|layer| layer.id == LOG_LAYER_ID).unwrap();
    instance.state().slots().text(scene.find_slot(log.node, "text").unwrap())
}

pub struct TestScene {
    pub instance: SceneInstance,
    pub now: f64,
    /// The folder must stay, since a new layer reads its files when it is created.
    _folder: TempDir,
}

impl TestScene {
    pub fn new(objects: Value, files: &[(&str, &str)]) -> Self {
        Self::with_environment(objects, files, ScriptEnvironment::default())
    }

    pub fn with_environment(objects: Value, files: &[(&str, &str)], environment: ScriptEnvironment) -> Self {
        let folder = write_scene(objects, files);
        let wallpaper = Wallpaper::open(folder.path()).unwrap();
        let instance = SceneInstance::load(wallpaper, &Default::default(), None, environment).unwrap();
        Self { instance, now: 0.0, _folder: folder }
    }

    /// Loads one solid layer with a Lua script on its alpha.
    pub fn lua(source: &str) -> Self {
        Self::new(json!([solid(json!({"alpha": lua(json!(1))}))]), &[("a.lua", source)])
    }

    /// Loads one solid layer with a SceneScript on its alpha.
    pub fn js(source: &str) -> Self {
        Self::new(json!([solid(json!({"id": 1, "alpha": js(json!(1), source)}))]), &[])
    }

    pub fn ticks(&mut self, count: usize) -> &mut Self {
        for _ in 0..count {
            self.now += TICK_SECONDS;
            self.instance.tick(TICK_SECONDS, self.now);
        }
        self
    }

    /// Returns the alpha of the first layer.
    pub fn alpha(&self) -> f32 {
        self.instance.state().slots().numbers(self.instance.scene().layers[0].slot(LayerField::Alpha))[0]
    }

    /// Asserts that no script has failed, and returns what the scripts have noted.
    #[track_caller]
    pub fn notes(&self) -> &str {
        assert_eq!(self.instance.problems(), [""; 0]);
        notes(&self.instance)
    }
}
