//! When callbacks are called, what they receive, and what their results and errors do.

use glam::{Vec2, vec2};
use serde_json::{Value, json};
use walld_fixtures::{animated, solid};
use walld_format::wallpaper::Wallpaper;
use walld_scene::SceneState;
use walld_scene::properties::PropertyValue;

use super::support::{TestScene, live_player, lua, notes, write_scene};
use crate::player::{PlaybackSettings, Player};
use crate::script::{PointerEvent, ScriptEnvironment, ScriptRunner};

fn moved(x: f32, y: f32) -> PointerEvent {
    PointerEvent::Moved { point: vec2(x, y), pixel: vec2(x, y) * 2.0 }
}

#[test]
fn callbacks_come_in_order_at_load_and_in_a_tick() {
    let source = "note('body')
        for _, name in ipairs({'init', 'update', 'animationEvent', 'resizeScreen', 'cursorEnter'}) do
          _G[name] = function() note(name) end
        end
        function applyUserProperties(p) note('properties', tostring(p.tint), tostring(p.lit)) end
        engine:setTimeout(function() note('timer') end, 1)";
    let mut alpha = animated(json!(1), &[(0, 1.0), (10, 1.0)], json!({"events": [{"name": "cue", "frame": 0}]}));
    alpha["lua"] = json!("a.lua");
    let mut test = TestScene::new(
        json!([solid(json!({"alpha": alpha})), {"visible": {"lua": "b.lua"}}]),
        &[("a.lua", source), ("b.lua", "note('other')")],
    );
    assert_eq!(test.notes(), "body;other;init;properties 1 0 0 true;");

    test.instance.set_properties(&[PropertyValue::Color([1.0, 0.0, 0.0]), PropertyValue::Bool(false)], 0.0);
    test.instance.handle_pointer(moved(9.0, 9.0));
    test.instance.resize(Vec2::splat(500.0));
    assert!(
        test.ticks(1)
            .notes()
            .ends_with("true;resizeScreen;cursorEnter;properties nil false;animationEvent;timer;update;")
    );
}

#[test]
fn destroy_is_called_last() {
    let folder = write_scene(json!([{"alpha": lua(json!(1))}]), &[("a.lua", "function destroy() note('bye') end")]);
    let wallpaper = Wallpaper::open(folder.path()).unwrap();
    let (scene, importer) =
        walld_scene::import(wallpaper, &Default::default(), None, Vec2::ONE, Default::default()).unwrap();
    let (properties, _) = scene.properties.values(&Default::default());
    let mut state = SceneState::new(scene.into(), properties);
    let mut scripts = ScriptRunner::load(&mut state, importer.unwrap(), ScriptEnvironment::default());
    scripts.destroy(&mut state);
    assert_eq!(state.slots().text(state.scene.find_slot(state.scene.layers[1].node, "text").unwrap()), "bye;");
}

#[test]
fn a_return_accumulates_and_one_of_the_wrong_type_is_ignored() {
    let source = "local returns = {0.5, 'text', true, {}}
        function init(value) return value + 1 end
        function update(value) local given = table.remove(returns, 1) return given == 0.5 and value + given or given end";
    assert_eq!(TestScene::lua(source).ticks(6).alpha(), 2.5);
}

#[test]
fn a_script_overrides_the_timeline_for_one_tick_only() {
    let mut alpha =
        animated(json!(1), &[(0, 0.0), (8, 8.0)], json!({"fps": 8, "events": [{"name": "peak", "frame": 2}]}));
    alpha["lua"] = json!("a.lua");
    let source = "function animationEvent(event, value) note(event.name, event.frame) return -value end";
    let mut test = TestScene::new(json!([solid(json!({"alpha": alpha}))]), &[("a.lua", source)]);
    assert_eq!([(); 4].map(|()| test.ticks(1).alpha().round()), [1.0, 2.0, -3.0, 4.0]);
    assert_eq!(test.notes(), "peak 2.0;");
}

#[test]
fn a_callback_that_throws_is_dropped_and_the_others_go_on() {
    let source = "engine.setInterval(function() note('timer') end, 200)\nfunction update() note('update')\nthisLayer.origin = 'far' end";
    let mut test = TestScene::lua(source);
    test.ticks(4);
    assert_eq!(notes(&test.instance), "update;timer;timer;");
    assert_eq!(test.instance.problems(), ["a.lua:3: origin takes 3 numbers (update is not called again)"]);
}

#[test]
fn a_script_that_cannot_load_leaves_the_authored_value() {
    for (source, problem) in
        [("\nfunction init( return 0 end", "a.lua:2: "), ("function init() return 0 end\nerror('no')", "a.lua:2: no")]
    {
        let test = TestScene::lua(source);
        assert!(
            test.alpha() == 1.0 && test.instance.problems()[0].starts_with(problem),
            "{:?}",
            test.instance.problems()
        );
    }
    assert!(
        TestScene::new(json!([{"alpha": lua(json!(1))}]), &[]).instance.problems()[0]
            .starts_with("a.lua: the file is missing")
    );
}

#[test]
fn timers_follow_the_scene_clock_and_can_be_cancelled() {
    let source = "engine.setTimeout(function() note('once', engine.runtime) end, 1000)
        engine.setTimeout(function() note('never') end, 100)()
        local stop stop = engine:setInterval(function() note(engine.runtime) if engine.runtime > 1 then stop() end end, 400)";
    let mut test = TestScene::lua(source);
    test.instance.start_at(0.0, 2.0);
    assert_eq!(test.ticks(20).notes(), "0.5;once 1.0;1.0;1.5;");
}

#[test]
fn the_pointer_enters_drags_and_clicks_from_the_top_layer_down() {
    let source = "for _, name in ipairs({'Enter', 'Leave', 'Move', 'Down', 'Up', 'Click'}) do
          _G['cursor' .. name] = function() note(thisLayer.name .. name) end
        end";
    let layer = |name: &str, mut fields: Value| {
        fields["name"] = name.into();
        fields["alpha"] = lua(json!(1));
        solid(fields)
    };
    let objects = json!([
        layer("under", json!({"size": null})),
        layer("back", json!({"size": null, "disablepropagation": true})),
        layer("ghost", json!({"size": null, "disablepropagation": true, "solid": false})),
        layer("top", json!({"size": "20 20"}))
    ]);
    let mut test = TestScene::new(objects, &[("a.lua", source)]);
    let mut checked_len = 0;
    for (event, expected) in [
        (moved(80.0, 45.0), "topEnter;backEnter;topMove;backMove;"),
        (PointerEvent::Pressed, "topDown;backDown;"),
        (moved(9.0, 9.0), "topMove;backMove;"),
        (PointerEvent::Released, "topUp;backUp;backClick;"),
        (moved(8.0, 9.0), "topLeave;backMove;"),
        (PointerEvent::Left, "backLeave;"),
    ] {
        test.instance.handle_pointer(event);
        assert_eq!(&test.ticks(1).notes()[checked_len..], expected);
        checked_len += expected.len();
    }
}

#[test]
fn a_cursor_event_and_input_give_the_pointer_position() {
    let source = "function cursorDown(event) note(tostring(event.worldPosition), tostring(event.localPosition), event.button)
        note(tostring(input.cursorWorldPosition), tostring(input.cursorScreenPosition), tostring(input.cursorLeftDown)) end";
    let mut test =
        TestScene::new(json!([solid(json!({"size": "32 16", "alpha": lua(json!(1))}))]), &[("a.lua", source)]);
    test.instance.handle_pointer(moved(72.0, 41.0));
    test.instance.handle_pointer(PointerEvent::Pressed);
    assert_eq!(test.ticks(1).notes(), "72 49 0 8 4 0 0;72 49 0 144 82 true;");
}

#[test]
fn only_a_scene_that_asks_gets_the_pointer() {
    let uses_pointer = |source| TestScene::lua(source).ticks(1).instance.uses_pointer();
    assert_eq!(
        ["function update() end", "function cursorUp() end", "function update() return input.cursorLeftDown end"]
            .map(uses_pointer),
        [false, true, true]
    );
}

/// Plays at 30 frames a second, as on a desktop. Returns the player, and how often it woke between the two times.
fn play_live(source: &str, from: f64, to: f64) -> (Player, usize) {
    let mut player = live_player(source);
    player.set_settings(PlaybackSettings::default(), 0.0);
    let mut wake_ups = 0;
    while let Some(now) = player.deadline().filter(|&now| now < to) {
        wake_ups += usize::from(now > from);
        player.run(now);
    }
    (player, wake_ups)
}

#[test]
fn a_script_without_update_wakes_only_for_its_timers() {
    let (player, wake_ups) =
        play_live("engine.setInterval(function() note(math.floor(engine.runtime + 0.5)) end, 60000)", 1.0, 190.0);
    assert_eq!((notes(player.instance()), wake_ups), ("60;120;180;", 3));
    assert_eq!(play_live("function update() update = nil end", 0.1, 1e6).1, 0);
}

#[test]
fn a_clock_wakes_once_a_second_and_is_never_late() {
    let source = "function update() return os.time() // 60 % 10 end";
    assert!((120..=122).contains(&play_live(source, 10.0, 130.0).1));
    let minute_at = |time| {
        let (player, _) = play_live(source, 0.0, time);
        player.instance().state().slots().numbers(player.instance().scene().scripts[0].slot)[0]
    };
    assert_eq!([59.7, 59.8, 119.7, 119.8].map(minute_at), [0.0, 1.0, 1.0, 2.0]);
}

#[test]
fn a_script_that_follows_more_than_whole_seconds_keeps_its_wake_ups() {
    for (body, at_least) in [
        ("calls = calls + 1", 50),
        ("os.time() local _ = engine.frametime", 50),
        ("calls = calls + 1 if calls % 7 == 0 then os.time() end", 50),
        ("calls = calls + 1 os.time() return calls // 50", 50),
        ("return math.floor(engine.timeOfDay * 86400 * 2) % 2", 150),
    ] {
        let (_, wake_ups) = play_live(&format!("local calls = 0 function update() {body} end"), 12.01, 17.01);
        assert!(wake_ups >= at_least, "{body}: {wake_ups}");
    }
}

#[test]
fn an_idle_update_runs_ten_times_a_second_and_loses_no_time() {
    let source = "local total = 0
        function update(value) total = total + engine.frametime near(total, engine.runtime) return total > 12 and total or value end";
    assert_eq!(play_live(source, 2.01, 7.01).1, 50);
    let (player, wake_ups) = play_live(source, 13.01, 15.01);
    assert_eq!((wake_ups, player.instance().problems().len()), (60, 0));
}
