//! Lua's tweens.

use walld_base::anim::Ramp;

use super::support::{TestScene, live_player};
use crate::player::PlaybackSettings;

struct Recording {
    /// The layer's alpha after each tick.
    alphas: Vec<f32>,
    notes: String,
}

/// Plays eight ticks of a tween `t` that takes alpha from 1 to 0 in four.
/// `actions` are the entries of a Lua table of functions, keyed by the tick that calls them, counting from 1.
fn record(options: &str, actions: &str) -> Recording {
    let source = format!(
        "local tick, t = 0
        local function start() t = thisLayer:tween('alpha', {{to = 0, duration = 0.5, onComplete = function() note('done') end, {options}}}) end
        local at = {{{actions}}}
        function update() tick = tick + 1 if tick == 1 then start() end if at[tick] then at[tick]() end end"
    );
    let mut test = TestScene::lua(&source);
    let alphas = (0..8).map(|_| test.ticks(1).alpha()).collect();
    Recording { alphas, notes: test.notes().into() }
}

#[test]
fn a_tween_eases_to_its_end_and_completes_once() {
    let plain = record("", "");
    assert_eq!(plain.alphas, [1.0, 0.75, 0.5, 0.25, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(plain.notes, "done;");
    assert_eq!(record("easing = 'in-quad', from = 2", "").alphas[1..3], [1.875, 1.5]);
    assert_eq!(record("reverse = true", "").alphas[1..5], [0.25, 0.5, 0.75, 1.0]);
    assert_eq!(record("duration = 0", "").alphas[..2], [1.0, 0.0]);
    assert_eq!(record("onUpdate = function(value) note(value) end", "").notes, "0.75;0.5;0.25;0.0;done;");
}

#[test]
fn cancel_stops_short_and_finish_jumps_once() {
    let cancelled =
        record("", "[2] = function() assert(t:isRunning()) t:cancel():finish() assert(not t:isRunning()) end");
    assert_eq!((cancelled.alphas[7], cancelled.notes.as_str()), (0.75, ""));
    let finished = record("", "[2] = function() t:finish():finish() end");
    assert_eq!((finished.alphas[1], finished.notes.as_str()), (0.0, "done;"));
}

#[test]
fn restart_begins_again_and_reverse_goes_back_without_a_jump() {
    assert_eq!(record("", "[3] = function() t:restart() end").alphas, [1.0, 0.75, 0.5, 0.75, 0.5, 0.25, 0.0, 0.0]);
    assert_eq!(record("", "[4] = function() t:reverse() end").alphas, [1.0, 0.75, 0.5, 0.25, 0.5, 0.75, 1.0, 1.0]);
    assert_eq!(record("", "[6] = function() t:reverse() end").alphas[5..], [0.0, 0.25, 0.5]);
    let eased = record("easing = 'in-quad'", "[2] = function() t:reverse() end").alphas;
    assert!(eased[1] == 0.9375 && eased[2] == 1.0, "{eased:?}");
}

#[test]
fn a_later_tween_replaces_the_earlier_and_starts_from_where_it_stood() {
    let Recording { alphas, notes } = record(
        "",
        "[3] = function() thisLayer:tween('alpha', {to = 1, duration = 0.25}) assert(not t:isRunning()) end",
    );
    assert_eq!((&alphas[2..6], notes.as_str()), (&[0.5, 0.75, 1.0, 1.0][..], ""));
}

#[test]
fn a_chained_tween_ticks_in_the_frame_after_the_first_completes() {
    let chain = "function() t:chain({to = 1, duration = 0.25}):chain('brightness', {to = 3, duration = 0, onUpdate = note}) end";
    let chained = record("", chain);
    assert_eq!(chained.alphas, [1.0, 0.75, 0.5, 0.25, 0.0, 0.5, 1.0, 1.0]);
    assert_eq!(chained.notes, "done;3.0;");
}

#[test]
fn vectors_mix_and_discrete_values_switch_halfway() {
    let source = "engine.tween({from = Vec2(0, 4), to = Vec2(4, 0), duration = 0.25, onUpdate = function(v) note(tostring(v)) end})
        thisLayer:tween('visible', {to = false, duration = 0.5, onUpdate = function(v) note(tostring(v)) end})";
    assert_eq!(TestScene::lua(source).ticks(3).notes(), "0 4;true;2 2;true;4 0;false;");
}

#[test]
fn an_invalid_tween_is_an_error_with_its_line() {
    for (options, problem) in [
        ("'alpha', {to = 0, duration = -1}", "cannot be negative"),
        ("'alpha', {to = 'x', duration = 1}", "`to` must be a number"),
        ("'alpha', {to = 0, duration = 1, easing = 'wild'}", "unknown easing"),
        ("'glow', {to = 0, duration = 1}", "no property glow"),
    ] {
        let problems = TestScene::lua(&format!("\nthisLayer:tween({options})")).instance.problems();
        assert!(problems[0].starts_with("a.lua:2: ") && problems[0].contains(problem), "{problems:?}");
    }
}

#[test]
fn a_stopped_scene_lets_its_tween_end_and_defers_the_next() {
    let source = "thisLayer:tween('alpha', {to = 0, duration = 1}):chain({to = 0.5, duration = 1})";
    let mut player = live_player(source);
    // Returns the alpha at the end, and whether the player will wake again.
    let mut play = |time_scale, from, to| {
        player.set_settings(PlaybackSettings { time_scale, ..PlaybackSettings::default() }, from);
        while let Some(now) = player.deadline().filter(|&now| now < to) {
            player.run(now);
        }
        (player.instance().draw_list().items.first().map_or(0.0, |item| item.tint.w), player.deadline().is_some())
    };
    assert!(play(Ramp::ONE, 0.0, 0.3).1);
    assert_eq!(play(Ramp::ZERO, 0.3, 50.0), (0.0, false));
    assert_eq!(play(Ramp::ONE, 50.0, 99.0), (0.5, false));
}
