//! The hints for scripts that do nothing, and which scripts count as clocks.

use serde_json::json;
use walld_fixtures::{animated, solid};

use super::support::{TestScene, lua};

/// Runs a script on a colour, beside a timeline on alpha. The script starts on line 2.
fn hints(source: &str) -> Vec<String> {
    let fields = json!({"color": lua(json!("1 1 1")), "alpha": animated(json!(1), &[(0, 0.0), (9, 1.0)], json!({}))});
    let mut test = TestScene::new(json!([solid(fields)]), &[("a.lua", &format!("\n{source}"))]);
    test.ticks(3).notes();
    test.instance.scene().hints.iter().map(ToString::to_string).collect()
}

#[test]
fn a_name_or_a_value_that_is_ignored_gets_one_hint_with_its_line() {
    for (source, text) in [
        ("function update() thisLayer:getAnimation('alpha').speed = 2 end", "did you mean \"rate\"?"),
        ("thisLayer:getAnimation('alpha').frame = 10", "call setFrame(frame)"),
        ("function update() thisLayer.colour = Vec3(1, 0, 0) end", "did you mean \"color\"?"),
        ("thisLayer.opacity = 0", "did you mean \"alpha\"?"),
        ("function update() thisLayer.color.x = 0 end", "assign a whole vector to color"),
        ("function update() return { 0, 0, 1 } end", "color takes 3 numbers; return a vector"),
        ("function update() return '#ff0000' end", "what update returns is ignored"),
        ("function Update() end", "did you mean \"update\"?"),
        ("function on_click() end", "did you mean \"cursorClick\"?"),
        ("local function update() end", "cannot call a local function"),
        ("return { update = function() end }", "only global functions"),
        ("thisLayer:tween('scale', { to = 2, duration = 1, ease = 'in-quad' })", "did you mean \"easing\"?"),
    ] {
        let found = hints(source);
        assert!(
            found.len() == 1 && found[0].starts_with("a.lua:2: ") && found[0].contains(text),
            "{source}: {found:?}"
        );
    }
}

#[test]
fn a_scene_script_for_a_vector_gets_a_hint_on_a_number_and_other_errors_stay_errors() {
    let mut test = TestScene::js("export function update(place) {\nreturn place.add(1); }");
    assert_eq!(test.ticks(2).notes(), "");
    let hints = &test.instance.scene().hints;
    assert!(matches!(&hints[..], [hint] if hint.to_string().starts_with("objects/1/alpha:2: place is no vector")));

    let mut test = TestScene::js("export function update(place) { ({place: {}}).place.add(1); }");
    assert_eq!((test.ticks(2).instance.problems().len(), test.instance.scene().hints.len()), (1, 0));
}

#[test]
fn what_works_as_it_is_written_gets_no_hint() {
    for source in [
        "thisLayer.glow = 1",
        "local color = thisLayer.color color.x = 0 thisLayer.color = color",
        "local own = { color = Vec3() }\nown.color.x = 1\nif thisLayer.color.x == 0 then print() end",
        "local function update() end engine.setInterval(update, 100)",
        "function updateAll() end function update() return 0.5 end",
        "local x = thisLayer.color -- thisLayer.color.x = 0",
    ] {
        assert_eq!(hints(source), [""; 0], "{source}");
    }
}

#[test]
fn a_script_tells_the_time_once_it_has_read_the_clock_while_playing() {
    let tells_time = |mut test: TestScene| test.ticks(1).instance.tells_time();
    let in_lua = |code| tells_time(TestScene::lua(&format!("function update() local _ = {code} end")));
    let in_js = |code| tells_time(TestScene::js(&format!("export function update() {{ {code}; }}")));
    assert_eq!(
        ["os.time()", "os.date()", "engine.timeOfDay", "os.date('%Y', 0)"].map(in_lua),
        [true, true, true, false]
    );
    assert_eq!(["new Date()", "Date.now()", "Date()", "new Date(0)"].map(in_js), [true, true, true, false]);
    let date = "class Day extends Date {} assert(new Day(0).getTime() === 0 && new Date(1).constructor === Date);";
    assert_eq!(TestScene::js(date).notes(), "");
}
