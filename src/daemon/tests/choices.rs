//! Which scene an output shows: precedence, `Set` calls and fallbacks.

use walld_base::options::TransitionKind;
use walld_base::theme::Theme;

use super::harness::{LEFT, RIGHT, TestDaemon, set};
use crate::dbus::{Error, Request, SetOptions, SetTarget, Signal};
use crate::render_loop::testing::OUTPUT_SIZE;
use crate::state::Origin;

const GREEN_BY_DEFAULT: &str = "default.scene = 'green'";

#[test]
fn a_choice_beats_a_section_which_beats_the_default() {
    let mut daemon = TestDaemon::start("default.scene = 'green'\noutput.DP-2.scene = 'cyan'");
    assert_eq!(daemon.scenes(), ["green", "cyan"]);
    daemon.call(&[RIGHT], set("white")).unwrap();
    assert_eq!(daemon.scenes(), ["green", "white"]);
    assert_eq!([daemon.output(LEFT).source, daemon.output(RIGHT).source], [Origin::Config, Origin::Wallctl]);
    daemon.call(&[], Request::Reset).unwrap();
    assert_eq!(daemon.scenes(), ["green", "cyan"]);
}

#[test]
fn a_choice_for_all_reaches_later_outputs_and_outlasts_a_restart() {
    let mut daemon = TestDaemon::start(GREEN_BY_DEFAULT);
    daemon.call(&[], set("cyan")).unwrap();
    daemon.simulation.display.plug("DP-3", OUTPUT_SIZE);
    daemon.run(1.0);
    assert_eq!(daemon.scenes(), ["cyan"; 3]);
    let mut restarted = daemon.restart(&[]);
    assert_eq!(restarted.scenes(), ["cyan"; 2]);
}

#[test]
fn a_set_that_fails_loses_nothing() {
    let mut daemon = TestDaemon::start(GREEN_BY_DEFAULT);
    daemon.call(&[], set("cyan")).unwrap();
    let state = daemon.effects.saved_state.clone();
    let plan = daemon.effects.plan.clone();
    assert!(matches!(daemon.call(&[], set("broken")), Err(Error::LoadFailed(_))));
    assert!(matches!(daemon.call(&[], set("missing")), Err(Error::UnknownScene(_))));
    assert!(matches!(daemon.call(&["DP-9"], set("white")), Err(Error::UnknownOutput(_))));
    assert_eq!((&daemon.effects.saved_state, &daemon.effects.plan), (&state, &plan));
    assert!(daemon.output(LEFT).errors.is_empty());
}

#[test]
fn no_set_waits_for_another_and_the_later_one_wins() {
    let mut daemon = TestDaemon::start(GREEN_BY_DEFAULT);
    daemon.delays_loads = true;
    let first = daemon.send(&[], set("cyan"));
    let second = daemon.send(&[LEFT], set("white"));
    daemon.finish_load(1);
    assert!(matches!((daemon.take_answer(first), daemon.take_answer(second)), (None, Some(Ok(_)))));
    assert_eq!(daemon.scenes(), ["white", "green"]);

    daemon.finish_load(0);
    assert!(matches!(daemon.take_answer(first), Some(Ok(_))));
    assert_eq!(daemon.scenes(), ["white", "cyan"]);
}

#[test]
fn a_superseded_load_is_cancelled_and_one_that_is_stuck_holds_up_no_other() {
    let mut daemon = TestDaemon::start(GREEN_BY_DEFAULT);
    daemon.delays_loads = true;
    let calls = ["#000001", "#000002", "#000003", "cyan"].map(|scene| daemon.send(&[LEFT], set(scene)));
    let cancelled =
        |daemon: &TestDaemon| Vec::from_iter(daemon.loads.iter().map(|load| load.environment.cancel.is_cancelled()));
    assert_eq!(cancelled(&daemon), [true, true]);
    daemon.run(1.1);
    assert_eq!(cancelled(&daemon), [true, true, false]);
    daemon.finish_load(2);
    let answers = calls.map(|call| daemon.take_answer(call).unwrap());
    assert!(answers[..3].iter().all(|answer| matches!(answer, Err(Error::Superseded(_)))) && answers[3].is_ok());
    assert_eq!(daemon.scenes(), ["cyan", "green"]);
}

#[test]
fn a_scene_keeps_its_clock_while_its_only_output_is_away_until_the_choice_changes() {
    let mut daemon = TestDaemon::start("default.scene = 'green'\noutput.DP-1.scene = 'pulse'");
    daemon.run(5.0);
    let before = daemon.output(LEFT).time;
    daemon.simulation.display.unplug(LEFT);
    daemon.run(3600.0);
    assert!(!daemon.simulation.holds_gpu() && daemon.simulation.next_deadline().is_none());
    daemon.simulation.display.plug(LEFT, OUTPUT_SIZE);
    daemon.run(1.0);
    assert!(
        (before + 0.5..before + 1.5).contains(&daemon.output(LEFT).time) && daemon.effects.loaded_scenes.len() == 2
    );

    daemon.simulation.display.unplug(LEFT);
    daemon.run(1.0);
    daemon.call(&[], set("cyan")).unwrap();
    assert_eq!(daemon.effects.plan.scenes.len(), 1);
}

#[test]
fn the_transition_of_a_set_survives_a_later_plan() {
    let mut daemon = TestDaemon::start(GREEN_BY_DEFAULT);
    assert_eq!(daemon.effects.plan.outputs[LEFT].transition.kind, TransitionKind::None);
    let options = SetOptions {
        transition: vec![walld_base::options::TransitionSetting::Kind(TransitionKind::Wipe)],
        ..SetOptions::default()
    };
    daemon.call(&[], Request::Set { target: SetTarget::Scene("cyan".into()), options }).unwrap();
    daemon.call(&[], Request::Volume { value: 50, relative: false }).unwrap();
    assert_eq!(
        (daemon.effects.plan.outputs[LEFT].transition.kind, daemon.effects.plan.gain),
        (TransitionKind::Wipe, 0.5)
    );
    daemon.call(&[], set("white")).unwrap();
    assert_eq!(daemon.effects.plan.outputs[LEFT].transition.kind, TransitionKind::Fade);
}

#[test]
fn a_broken_scene_in_the_config_falls_back_to_the_backdrop_and_is_reported_once() {
    let mut daemon = TestDaemon::start("default.scene = 'broken'");
    assert_eq!(daemon.simulation.color(LEFT), Some(Theme::default().backdrop_rgb8()));
    assert!(daemon.output(LEFT).errors[0].contains("broken.png"));
    assert_eq!(daemon.effects.signals.iter().filter(|signal| matches!(signal, Signal::Problem(_))).count(), 1);
}

#[test]
fn only_outputs_that_show_the_same_scene_span() {
    let mut daemon = TestDaemon::start("default = { scene = 'green', span = true }");
    let span = daemon.effects.plan.outputs[RIGHT].span.unwrap();
    assert_eq!((span.total_size.x, span.corner.x), (2 * OUTPUT_SIZE.x, OUTPUT_SIZE.x as f32));
    daemon.call(&[LEFT], set("cyan")).unwrap();
    assert!(!daemon.output(LEFT).span && !daemon.output(RIGHT).span);
}

#[test]
fn relative_steps_of_speed_return_to_exactly_one() {
    let mut daemon = TestDaemon::start(GREEN_BY_DEFAULT);
    for value in [0.1, 0.1, 0.1, -0.3] {
        daemon.call(&[], Request::Speed { value, relative: true }).unwrap();
    }
    assert_eq!(daemon.output(LEFT).speed, 1.0);
    let too_slow = Request::Speed { value: -1.0, relative: false };
    assert!(matches!(daemon.call(&[], too_slow), Err(Error::InvalidArgument(_))));
}
