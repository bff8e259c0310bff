//! SceneScript: how it differs from Lua, and its sandbox.

use serde_json::json;
use walld_fixtures::{animated, borrowed, effect, solid};
use walld_scene::LayerField;
use walld_scene::properties::PropertyValue;

use super::support::{TestScene, js, lua};

/// Runs the lines as the body of `init`, and asserts that none throws.
#[track_caller]
fn assert_lines_pass(lines: &[&str]) {
    let imports =
        "import * as WEMath from 'WEMath'; import * as WEVector from 'WEVector'; import * as WEColor from 'WEColor';";
    let test = TestScene::js(&format!("{imports} export function init() {{\n{}\nnote('done'); }}", lines.join("\n")));
    assert_eq!(test.notes(), "done;");
}

#[test]
fn bodies_run_first_and_each_binding_is_its_own_module() {
    let source = "let calls = 0; shared.bodies = (shared.bodies ?? 0) + 1;
        export function init() { note('init', shared.bodies, ++calls); }
        export function mediaPlaybackChanged({state}) { note(state === MediaPlaybackEvent.PLAYBACK_STOPPED); }
        export function applyUserProperties({tint, lit}) { note(tint, lit); }
        export function applyGeneralSettings({language}) { note(/^[a-z]+-/.test(language)); }";
    let test = TestScene::new(json!([{"alpha": js(json!(1), source), "visible": js(json!(true), source)}]), &[]);
    assert_eq!(test.notes(), "init 2 1;true;init 2 1;true;1 0 0 true;1 0 0 true;true;true;");
}

#[test]
fn a_value_of_the_wrong_type_changes_nothing_and_text_takes_anything() {
    assert_lines_pass(&[
        "thisLayer.alpha = '0.5'; thisLayer.visible = 0; thisLayer.origin = '1 2 3'; thisLayer.id = 5;",
        "assert(thisLayer.alpha === 1 && thisLayer.visible === true && thisLayer.origin.x === 80 && thisLayer.id === 1);",
        "thisLayer.origin.x = 0; assert(thisLayer.origin.x === 80);",
        "thisLayer.scale = 2; near(thisLayer.scale, new Vec3(2)); thisLayer.scale = {x: 1, y: 2, z: 3}; near(thisLayer.scale.z, 3);",
        "const log = thisScene.getLayer('log'); log.text = [1, 2]; log.text = null; assert(log.text === '1,2'); log.text = '';",
        "log.mine = {a: 1}; assert(thisScene.getLayerByID(99) === log && log.mine.a === 1 && log.other === undefined);",
    ]);
    let mut test =
        TestScene::js("let n = 0; export function update(value) { return [value + 1, 'x', undefined, true][n++]; }");
    assert_eq!(test.ticks(4).alpha(), 2.0);
}

#[test]
fn angles_are_degrees_on_layers_and_on_marked_constants() {
    let code = "uniform float g_Turn; // {\"material\": \"turn\", \"conversion\": \"rad2deg\"}
        void main() { gl_FragColor = vec4(g_Turn); }";
    let files = effect("turn", code);
    let files: Vec<_> =
        borrowed(&files).into_iter().map(|(name, text)| (name, str::from_utf8(text).unwrap())).collect();
    let turn = js(json!(0.5), "export function init(value) { note(value.toFixed(1)); return 180; }");
    let effects = json!([{"file": "effects/turn.json", "passes": [{"constantshadervalues": {"turn": turn}}]}]);
    let angles =
        js(json!("0 0 1"), "export function init(value) { note(value.z.toFixed(1)); return new Vec3(0, 0, 90); }");
    let test = TestScene::new(json!([solid(json!({"angles": angles, "effects": effects}))]), &files);
    let scene = test.instance.scene();
    let slots = test.instance.state().slots();
    assert_eq!(test.notes(), "57.3;28.6;");
    assert_eq!(slots.numbers(scene.layers[0].slot(LayerField::Angles))[2], std::f32::consts::FRAC_PI_2);
    assert_eq!(slots.numbers(scene.scripts[1].slot)[0], std::f32::consts::PI);
}

#[test]
fn init_sees_the_authored_value_and_can_start_a_paused_timeline() {
    let mut alpha = animated(json!(7), &[(0, 0.0), (8, 1.0)], json!({"fps": 8, "mode": "single", "startpaused": true}));
    alpha["script"] =
        js(json!(0), "export function init(value) { note(value); thisObject.getAnimation().play(); }")["script"].take();
    let mut test = TestScene::new(json!([solid(json!({"alpha": alpha}))]), &[]);
    assert_eq!((test.alpha(), (10.0 * test.ticks(4).alpha()).round(), test.notes()), (0.0, 5.0, "7;"));
}

#[test]
fn script_properties_take_the_values_of_the_binding_and_of_user_properties() {
    let mut alpha = js(json!(1), "export let scriptProperties = createScriptProperties()
        .addSlider({name: 'a', value: 1}).addText({name: 'b', value: 'own'}).addCheckbox({name: 'on', value: false})
        .addColor({name: 'c', value: new Vec3(1)}).addCombo({name: 'd', value: 2, options: [{value: 'x'}, {value: 2}]}).finish();
        export function applyUserProperties() { note(Object.values(scriptProperties), scriptProperties.c.y); }");
    alpha["scriptproperties"] = json!({"a": 5, "c": "0 0.5 0", "on": {"user": "lit", "value": false}, "undeclared": 1});
    let mut test = TestScene::new(json!([{"alpha": alpha}]), &[]);
    test.instance.set_properties(&[PropertyValue::Color([1.0, 0.0, 0.0]), PropertyValue::Bool(false)], 0.0);
    assert_eq!(test.ticks(1).notes(), "5,own,true,0 0.5 0,x 0.5;5,own,false,0 0.5 0,x 0.5;");
}

#[test]
fn timers_run_on_the_scene_clock_and_return_what_cancels_them() {
    let mut test = TestScene::js(
        "export function init() {
        const stop = engine.setInterval(() => note('tick', engine.runtime), 250);
        engine.setTimeout(stop, 600);
        engine.setTimeout(() => note('never'), 100)();
        Promise.resolve('promise').then(note);
    }",
    );
    assert_eq!(test.ticks(10).notes(), "promise;tick 0.25;tick 0.5;");
    assert!(!test.instance.is_animated());
}

#[test]
fn a_stub_is_a_gap_and_neither_it_nor_a_puppets_method_on_a_plain_layer_is_an_error() {
    let test = TestScene::js("export function init() {
        thisLayer.getAnimationLayer('walk').play();
        thisLayer.perspective = true;
        note(thisLayer.getBoneCount(), thisLayer.getBoneTransform(0).translation(), engine.openUserShortcut('a'), engine.doMore());
    }");
    assert_eq!(test.notes(), "0 0 0 0 false ;");
    let lacks = ["perspective", "openUserShortcut", "doMore"];
    assert_eq!(test.instance.scene().gaps, lacks.map(|name| format!("script member: {name}")));
}

#[test]
fn an_error_names_the_script_and_line_and_disables_the_callback_or_the_script() {
    let problem = |source| TestScene::js(source).ticks(2).instance.problems().concat();
    assert_eq!(
        problem("export function update() {\nnew Vec3().dot();\n}").replace("'x' of undefined", "…"),
        "objects/1/alpha:2: TypeError: cannot read property … (update is not called again)"
    );
    assert!(problem("\n\nlet a = ;").starts_with("objects/1/alpha:3: SyntaxError"), "{}", problem("\n\nlet a = ;"));
    for source in [
        "throw 1",
        "import 'os'",
        "import './scene.json'",
        "engine.registerAudioBuffers(8)",
        "await new Promise(() => {})",
    ] {
        assert!(problem(source).ends_with("(the script is stopped)"), "{source}: {}", problem(source));
    }
    assert!(problem("export function update() { update(); }").contains("stack"));
}

#[test]
fn every_kind_of_overrun_stops_only_its_script() {
    let time = "limit of 100 ms";
    let memory = "limit of 128 MiB";
    for (body, limit) in [
        ("for (;;) {}", time),
        ("for (;;) try { for (;;) {} } catch {} finally { continue; }", time),
        ("(function again() { Promise.resolve().then(again); })()", time),
        ("(async () => { for (;;) await 0; })()", time),
        ("/(a*)*b/.test('a'.repeat(100))", time),
        ("const big = new Float64Array(1e6); for (;;) try { big.fill(1); } catch {}", time),
        ("const text = 'a'.repeat(1e6); for (;;) try { text.indexOf('b'); } catch {}", time),
        ("for (;;) try { 'a'.repeat(1e6); } catch {}", time),
        ("new Array(2 ** 32 - 1).join('')", time),
        ("new Array(2 ** 32 - 1).sort()", time),
        ("new Array(2 ** 32 - 1).slice()", time),
        ("[].concat(new Array(2 ** 32 - 1))", time),
        ("[new Array(2 ** 32 - 1)].flat()", time),
        ("[0].flatMap(() => new Array(2 ** 32 - 1))", time),
        ("[].reverse.call({length: 2 ** 50})", time),
        ("let asked = 0; [].shift.call({get length() { return asked++ ? 2 ** 50 : 2 ** 40; }})", time),
        ("[].keys.call({length: 2 ** 32 - 1}).drop(2 ** 50).next()", time),
        ("Math.sumPrecise([].keys.call({length: 2 ** 32 - 1}))", time),
        ("throw {toString() { for (;;) {} }}", time),
        ("return {get x() { for (;;) {} }}", time),
        ("try { new ArrayBuffer(2e8); } catch {}", memory),
        ("(shared.kept ??= []).push(new ArrayBuffer(5e6))", memory),
        ("kept.push(new ArrayBuffer(5e6))", memory),
    ] {
        let good = js(json!(0), "export function update(n) { return [{}, {}].length / 2 + n; }");
        let bad = js(json!(1), &format!("const kept = []; export function update() {{ {body} }}"));
        let mut test = TestScene::new(json!([solid(json!({"alpha": good})), {"id": 2, "alpha": bad}]), &[]);
        assert_eq!(test.ticks(40).alpha(), 40.0, "{body}");
        let problems = test.instance.problems();
        let is_expected = |one: &String| {
            one.starts_with("objects/2/alpha") && one.ends_with(&format!("{limit} (the script is stopped)"))
        };
        assert!(matches!(&problems[..], [one] if is_expected(one)), "{body}: {problems:?}");
    }
}

#[test]
fn the_array_methods_that_the_sandbox_replaces_still_work() {
    let source = "const like = {0: 'b', 1: 'a', length: 2}; assert([].sort.call(like) === like);
        note([].join.call(like, '-'), [].slice.call('xyz', 1), [1].concat([2], 3, [[4]]).length);
        note(JSON.stringify([[1, , [2, [3]]].flat(), [[[[4]]]].flat(Infinity), [5].flatMap((n) => [n, [n]])]));";
    assert_eq!(TestScene::js(source).notes(), "a-b y,z 4;[[1,2,[3]],[4],[5,[5]]];");
}

#[test]
fn tampering_with_the_built_ins_cannot_harm_the_host() {
    let mut test = TestScene::js(
        "export function update() {
        const layer = thisLayer, scene = thisScene;
        Object.defineProperty(Array.prototype, '1', {set() { scene.getLayerCount(); }});
        for (const forged of [2 ** 53, -1, NaN, 8e6 + 4, 8e6 + 5, 8e6 + 6, 7]) {
            WeakMap.prototype.get = () => forged;
            scene.destroyLayer({}); layer.setParent({});
        }
        const cycle = {}; cycle.self = cycle;
        try { scene.createLayer(cycle); } catch { return 5; }
    }",
    );
    assert_eq!(test.ticks(1).alpha(), 5.0, "{:?}", test.instance.problems());
}

#[test]
fn random_numbers_are_reproducible_unless_the_scene_is_live() {
    let random_alpha = || {
        TestScene::js("export function init() { assert(Math.random() !== Math.random()); return Math.random(); }")
            .alpha()
    };
    assert!(random_alpha() == random_alpha() && random_alpha() < 1.0);
}

#[test]
fn lua_and_scene_script_work_on_one_scene() {
    let double = js(json!(true), "export function update() { thisLayer.alpha *= 2; }");
    let layer = solid(json!({"alpha": lua(json!(1)), "visible": double}));
    assert_eq!(
        TestScene::new(json!([layer]), &[("a.lua", "function update(n) return n + 1 end")]).ticks(2).alpha(),
        10.0
    );
}

#[test]
fn vectors_have_methods_and_the_modules_can_be_imported() {
    assert_lines_pass(&[
        "near(new Vec3('1 2'), new Vec3(new Vec2(1, 2))); near(new Vec3(2), new Vec3(2, 2, 2)); near(new Vec4(1, 2, 3).w, 3);",
        "const v = new Vec2(3, -4); near(v.add(1), new Vec2(4, -3)); near(v.length(), 5); assert(`${v}` === '3 -4');",
        "near(new Vec3(1, 1, 5).multiply(v), new Vec3(3, -4, 5)); near(v.mod(3), new Vec2(0, 2)); near(v.clamp(-1, 1), v.sign());",
        "near(v.mix(new Vec2(5, 0), 0.5), new Vec2(4, -2)); near(v.smoothStep(0, 6), new Vec2(0.5, 0)); near(v.step(0), new Vec2(1, 0));",
        "near(v.reflect(new Vec2(0, 1)), new Vec2(3, 4)); near(v.project(new Vec2(2, 0)), new Vec2(3, 0)); near(v.perpendicular().x, -4);",
        "assert(v.normalize().equals(new Vec2(0.6, -0.8)) && !v.divide(0).isFinite() && JSON.stringify(v) === '{\"x\":3,\"y\":-4}');",
        "near(new Vec2(1, 0).rotate(90), new Vec2(0, 1)); near(new Vec2(0, 1).angleBetween(new Vec2(1, 0)), -90);",
        "const x = new Vec3(1, 0, 0), y = new Vec3(0, 1, 0); near(x.cross(y).z, 1); near(y.angleBetween(x), 90); near(y.negate().refract(y, 0.5).y, -1);",
        "const s = new Vec3(1, 2, 3).toSpherical(); near(Vec3.fromSpherical(s.x, s.y, s.z), new Vec3(1, 2, 3));",
        "near(WEMath.mix(1, 3, 2), 5); near(WEMath.smoothStep(0, 4, 1), 0.15625); near(WEVector.vectorAngle2(WEVector.angleVector2(120)), 120);",
        "near(WEColor.hsv2rgb(new Vec3(4 / 3, 1, 1)), y); const c = new Vec3(0.7, 0.2, 0.5); near(WEColor.hsv2rgb(WEColor.rgb2hsv(c)), c);",
        "assert('a-b'.split('-').length === 2 && 'abc'.replace(/b/, '$&$&') === 'abbc' && [3, 1].sort().indexOf(3) === 1);",
    ]);
}

#[test]
fn matrices_work_in_both_languages() {
    assert_lines_pass(&[
        "const t = new Vec3(1, 2, 3), m = Mat4.compose(t, new Vec3(0, 0, 90), new Vec3(2));",
        "near(m.transformPoint(new Vec3(1, 0, 0)), new Vec3(1, 4, 3)); near(m.transformDirection(new Vec3(1, 0, 0)), m.right());",
        "assert(Mat4.fromTranslation(t).rotate(90, new Vec3(0, 0, 1)).scale(2).equals(m) && m.multiply(m.inverse()).equals(new Mat4()));",
        "near(m.decompose().scale, new Vec3(2)); near(m.extractEuler().z, 90); near(m.determinant(), 8); near(m.m[13], 2);",
        "assert(m.copy().translation(new Vec3(9)).m[12] === 9 && m.translation().equals(t) && m.normalMatrix() instanceof Mat3);",
        "near(Mat4.fromEuler(10, 20, 30).extractEuler(), new Vec3(10, 20, 30));",
        "near(Mat4.lookAt(t, new Vec3(1, 2, 0), new Vec3(0, 1, 0)).transformPoint(new Vec3(1, 2, 0)), new Vec3(0, 0, -3));",
        "const flat = Mat3.compose(new Vec2(1, 2), 90, new Vec2(2)); near(flat.transformPoint(new Vec2(1, 0)), new Vec2(1, 4));",
        "near(flat.angle(), 90); near(flat.m[7], 2); near(flat.inverse().multiply(flat).determinant(), 1);",
    ]);
    let source = "m = Mat4.compose(Vec3(1, 2, 3), Vec3(0, 0, math.pi / 2), Vec3(2)) near(m * Vec3(1, 0, 0), Vec3(1, 4, 3))
        assert((m * m:inverse()):equals(Mat4()) and m:translation(Vec3(9)).m[13] == 9) near(Mat3.fromRotation(1):angle(), 1) note('done')";
    assert_eq!(TestScene::lua(source).notes(), "done;");
}
