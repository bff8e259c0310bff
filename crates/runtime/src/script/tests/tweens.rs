use walld_base::anim::Ramp;

use super::*;
use crate::player::{PlaybackSettings, Player};

/// The tween `t` takes alpha from 1 to 0 in four ticks. `at` holds what to do in each tick, counting from 1.
fn alphas(options: &str, at: &str) -> (Vec<f32>, String) {
    let source = format!(
        "local tick, t = 0
        local function start() t = thisLayer:tween('alpha', {{to = 0, duration = 0.5, onComplete = function() note('done') end, {options}}}) end
        local at = {{{at}}}
        function update() tick = tick + 1 if tick == 1 then start() end if at[tick] then at[tick]() end end"
    );
    let mut run = Run::of(&source);
    ((0..8).map(|_| run.ticks(1).alpha()).collect(), run.notes().into())
}

#[test]
fn a_tween_eases_to_its_end_and_completes_once() {
    assert_eq!(alphas("", ""), (vec![1.0, 0.75, 0.5, 0.25, 0.0, 0.0, 0.0, 0.0], "done;".into()));
    assert_eq!(alphas("easing = 'in-quad', from = 2", "").0[1..3], [1.875, 1.5]);
    assert_eq!(alphas("reverse = true", "").0[1..5], [0.25, 0.5, 0.75, 1.0]);
    assert_eq!(alphas("duration = 0", "").0[..2], [1.0, 0.0]);
    assert_eq!(alphas("onUpdate = function(value) note(value) end", "").1, "0.75;0.5;0.25;0.0;done;");
}

#[test]
fn cancel_stops_short_and_finish_jumps_once() {
    let cancelled =
        alphas("", "[2] = function() assert(t:isRunning()) t:cancel():finish() assert(not t:isRunning()) end");
    assert_eq!((cancelled.0[7], cancelled.1.as_str()), (0.75, ""));
    let finished = alphas("", "[2] = function() t:finish():finish() end");
    assert_eq!((finished.0[1], finished.1.as_str()), (0.0, "done;"));
}

#[test]
fn restart_begins_again_and_reverse_goes_back_without_a_jump() {
    assert_eq!(alphas("", "[3] = function() t:restart() end").0, [1.0, 0.75, 0.5, 0.75, 0.5, 0.25, 0.0, 0.0]);
    assert_eq!(alphas("", "[4] = function() t:reverse() end").0, [1.0, 0.75, 0.5, 0.25, 0.5, 0.75, 1.0, 1.0]);
    assert_eq!(alphas("", "[6] = function() t:reverse() end").0[5..], [0.0, 0.25, 0.5]);
    let eased = alphas("easing = 'in-quad'", "[2] = function() t:reverse() end").0;
    assert!(eased[1] == 0.9375 && eased[2] == 1.0, "{eased:?}");
}

#[test]
fn a_later_tween_replaces_the_earlier_and_starts_from_where_it_stood() {
    let (values, notes) = alphas(
        "",
        "[3] = function() thisLayer:tween('alpha', {to = 1, duration = 0.25}) assert(not t:isRunning()) end",
    );
    assert_eq!((&values[2..6], notes.as_str()), (&[0.5, 0.75, 1.0, 1.0][..], ""));
}

#[test]
fn a_chained_tween_ticks_in_the_frame_after_the_first_completes() {
    let chain = "function() t:chain({to = 1, duration = 0.25}):chain('brightness', {to = 3, duration = 0, onUpdate = note}) end";
    assert_eq!(alphas("", chain), (vec![1.0, 0.75, 0.5, 0.25, 0.0, 0.5, 1.0, 1.0], "done;3.0;".into()));
}

#[test]
fn vectors_mix_and_discrete_values_switch_halfway() {
    let source = "engine.tween({from = Vec2(0, 4), to = Vec2(4, 0), duration = 0.25, onUpdate = function(v) note(tostring(v)) end})
        thisLayer:tween('visible', {to = false, duration = 0.5, onUpdate = function(v) note(tostring(v)) end})";
    assert_eq!(Run::of(source).ticks(3).notes(), "0 4;true;2 2;true;4 0;false;");
}

#[test]
fn a_tween_that_makes_no_sense_is_an_error_with_its_line() {
    for (options, problem) in [
        ("'alpha', {to = 0, duration = -1}", "cannot be negative"),
        ("'alpha', {to = 'x', duration = 1}", "`to` must be a number"),
        ("'alpha', {to = 0, duration = 1, easing = 'wild'}", "unknown easing"),
        ("'glow', {to = 0, duration = 1}", "no property glow"),
    ] {
        let problems = Run::of(&format!("\nthisLayer:tween({options})")).instance.problems();
        assert!(problems[0].starts_with("a.lua:2: ") && problems[0].contains(problem), "{problems:?}");
    }
}

#[test]
fn a_scene_that_stands_still_lets_its_tween_end_and_holds_the_next() {
    let source = "thisLayer:tween('alpha', {to = 0, duration = 1}):chain({to = 0.5, duration = 1})";
    let mut player =
        Player::new(load(json!([solid(json!({"alpha": scripted(json!(1))}))]), &[("a.lua", source)], true).0, 0.0);
    let mut play = |pace, from, to| {
        player.set_drive(PlaybackSettings { pace, ..PlaybackSettings::default() }, from);
        while let Some(now) = player.deadline().filter(|&now| now < to) {
            player.run(now);
        }
        (player.instance().draw_list().items.first().map_or(0.0, |item| item.tint.w), player.deadline().is_some())
    };
    assert!(play(Ramp::UP, 0.0, 0.3).1);
    assert_eq!(play(Ramp::DOWN, 0.3, 50.0), (0.0, false));
    assert_eq!(play(Ramp::UP, 50.0, 99.0), (0.5, false));
}
