use glam::{Vec2, vec2};
use walld_fixtures::animated;
use walld_scene::properties::PropertyValue;

use super::*;
use crate::player::{PlaybackSettings, Player};
use crate::script::PointerEvent;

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
    let mut run = Run::new(
        json!([solid(json!({"alpha": alpha})), {"visible": {"lua": "b.lua"}}]),
        &[("a.lua", source), ("b.lua", "note('other')")],
    );
    assert_eq!(run.notes(), "body;other;init;properties 1 0 0 true;");

    run.instance.set_properties(&[PropertyValue::Color([1.0, 0.0, 0.0]), PropertyValue::Bool(false)], 0.0);
    run.instance.point(moved(9.0, 9.0));
    run.instance.resize(Vec2::splat(500.0));
    assert!(
        run.ticks(1)
            .notes()
            .ends_with("true;resizeScreen;cursorEnter;properties nil false;animationEvent;timer;update;")
    );
}

#[test]
fn destroy_is_called_last() {
    let (_, files) =
        load(json!([{"alpha": scripted(json!(1))}]), &[("a.lua", "function destroy() note('bye') end")], false);
    let wallpaper = Wallpaper::open(files.path()).unwrap();
    let (scene, editor) = walld_scene::import(wallpaper, &Default::default(), None).unwrap();
    let properties = scene.properties.values(&Default::default()).0;
    let mut state = walld_scene::SceneState::new(scene.into(), properties);
    let mut scripts = crate::script::Scripts::load(&mut state, editor.unwrap(), ScriptEnvironment::default());
    scripts.destroy(&mut state);
    assert_eq!(state.slots().text(state.scene.find_slot(state.scene.layers[1].owner, "text").unwrap()), "bye;");
}

#[test]
fn a_return_accumulates_and_one_of_the_wrong_type_is_ignored() {
    let source = "local returns = {0.5, 'text', true, {}}
        function init(value) return value + 1 end
        function update(value) local given = table.remove(returns, 1) return given == 0.5 and value + given or given end";
    assert_eq!(Run::of(source).ticks(6).alpha(), 2.5);
}

#[test]
fn a_script_beats_the_timeline_for_its_tick_only() {
    let mut alpha =
        animated(json!(1), &[(0, 0.0), (8, 8.0)], json!({"fps": 8, "events": [{"name": "peak", "frame": 2}]}));
    alpha["lua"] = json!("a.lua");
    let source = "function animationEvent(event, value) note(event.name, event.frame) return -value end";
    let mut run = Run::new(json!([solid(json!({"alpha": alpha}))]), &[("a.lua", source)]);
    assert_eq!([(); 4].map(|()| run.ticks(1).alpha().round()), [1.0, 2.0, -3.0, 4.0]);
    assert_eq!(run.notes(), "peak 2.0;");
}

#[test]
fn a_callback_that_throws_is_dropped_and_the_others_go_on() {
    let source = "engine.setInterval(function() note('timer') end, 200)\nfunction update() note('update')\nthisLayer.origin = 'far' end";
    let mut run = Run::of(source);
    run.ticks(4);
    assert_eq!(notes(&run.instance), "update;timer;timer;");
    assert_eq!(run.instance.problems(), ["a.lua:3: origin takes 3 numbers (update is not called again)"]);
}

#[test]
fn a_script_that_cannot_load_leaves_the_authored_value() {
    for (source, problem) in
        [("\nfunction init( return 0 end", "a.lua:2: "), ("function init() return 0 end\nerror('no')", "a.lua:2: no")]
    {
        let run = Run::of(source);
        assert!(run.alpha() == 1.0 && run.instance.problems()[0].starts_with(problem), "{:?}", run.instance.problems());
    }
    assert!(
        Run::new(json!([{"alpha": scripted(json!(1))}]), &[]).instance.problems()[0]
            .starts_with("a.lua: the file is missing")
    );
}

#[test]
fn timers_follow_the_scene_clock_and_can_be_cancelled() {
    let source = "engine.setTimeout(function() note('once', engine.runtime) end, 1000)
        engine.setTimeout(function() note('never') end, 100)()
        local stop stop = engine:setInterval(function() note(engine.runtime) if engine.runtime > 1 then stop() end end, 400)";
    let mut run = Run::of(source);
    run.instance.start_at(0.0, 2.0);
    assert_eq!(run.ticks(20).notes(), "0.5;once 1.0;1.0;1.5;");
}

#[test]
fn the_pointer_enters_drags_and_clicks_from_the_top_layer_down() {
    let source = "for _, name in ipairs({'Enter', 'Leave', 'Move', 'Down', 'Up', 'Click'}) do
          _G['cursor' .. name] = function() note(thisLayer.name .. name) end
        end";
    let layer = |name, fields: Value| {
        solid(
            json!({"name": name, "alpha": scripted(json!(1)), "size": fields[0], "disablepropagation": fields[1], "solid": fields[2]}),
        )
    };
    let objects = json!([
        layer("under", json!([null])),
        layer("back", json!([null, true])),
        layer("ghost", json!([null, true, false])),
        layer("top", json!(["20 20"]))
    ]);
    let mut run = Run::new(objects, &[("a.lua", source)]);
    let mut heard = 0;
    for (event, expected) in [
        (moved(80.0, 45.0), "topEnter;backEnter;topMove;backMove;"),
        (PointerEvent::Pressed, "topDown;backDown;"),
        (moved(9.0, 9.0), "topMove;backMove;"),
        (PointerEvent::Released, "topUp;backUp;backClick;"),
        (moved(8.0, 9.0), "topLeave;backMove;"),
        (PointerEvent::Left, "backLeave;"),
    ] {
        run.instance.point(event);
        assert_eq!(&run.ticks(1).notes()[heard..], expected);
        heard += expected.len();
    }
}

#[test]
fn a_cursor_event_and_input_tell_where_the_pointer_is() {
    let source = "function cursorDown(event) note(tostring(event.worldPosition), tostring(event.localPosition), event.button)
        note(tostring(input.cursorWorldPosition), tostring(input.cursorScreenPosition), tostring(input.cursorLeftDown)) end";
    let mut run = Run::new(json!([solid(json!({"size": "32 16", "alpha": scripted(json!(1))}))]), &[("a.lua", source)]);
    [moved(72.0, 41.0), PointerEvent::Pressed].into_iter().for_each(|event| run.instance.point(event));
    assert_eq!(run.ticks(1).notes(), "72 49 0 8 4 0 0;72 49 0 144 82 true;");
}

#[test]
fn only_a_scene_that_asks_gets_the_pointer() {
    let uses = |source| Run::of(source).ticks(1).instance.uses_pointer();
    assert_eq!(
        ["function update() end", "function cursorUp() end", "function update() return input.cursorLeftDown end"]
            .map(uses),
        [false, true, true]
    );
}

/// Plays live at 30 frames a second. Returns the player, and its wake-ups between the two times.
fn live(source: &str, from: f64, to: f64) -> (Player, usize) {
    let mut player =
        Player::new(load(json!([solid(json!({"alpha": scripted(json!(1))}))]), &[("a.lua", source)], true).0, 0.0);
    player.set_drive(PlaybackSettings::default(), 0.0);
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
        live("engine.setInterval(function() note(math.floor(engine.runtime + 0.5)) end, 60000)", 1.0, 190.0);
    assert_eq!((notes(player.instance()), wake_ups), ("60;120;180;", 3));
    assert_eq!(live("function update() update = nil end", 0.1, 1e6).1, 0);
}

#[test]
fn a_quiet_update_runs_ten_times_a_second_and_loses_no_time() {
    let source = "local total = 0
        function update(value) total = total + engine.frametime near(total, engine.runtime) return total > 12 and total or value end";
    assert_eq!(live(source, 2.01, 7.01).1, 50);
    let (player, wake_ups) = live(source, 13.01, 15.01);
    assert_eq!((wake_ups, player.instance().problems().len()), (60, 0));
}
