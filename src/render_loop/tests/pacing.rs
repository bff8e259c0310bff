//! When frames are drawn, and when they are not.
//!
//! The in-memory back end panics if two frame callbacks are ever pending, so every test here checks that too.

use super::*;
use crate::power::PauseMode;
use crate::render_loop::testing::flat_png;

#[test]
fn a_still_is_drawn_once_without_a_gpu_and_leaves_no_deadline() {
    let mut rig = Rig::new(&[LEFT]);
    rig.show_file("a.png", &flat_png(GREEN), &[LEFT]);
    assert_eq!(colors_on(LEFT, &rig.run(1.0)), [GREEN]);
    assert_eq!((rig.waits_for(), rig.holds_gpu()), (None, false));
    assert!(rig.health(LEFT).is_still && rig.health(LEFT).is_presented);
    assert!(rig.simulation.step_before(100.0).is_none());
}

#[test]
fn each_output_keeps_to_its_own_cap_and_to_its_refresh_rate() {
    let mut rig = Rig::pulsing(&[LEFT, RIGHT]);
    for (caps, expected) in [([30.0, 10.0], [30, 10]), ([5.0, 1000.0], [5, 60])] {
        rig.output_plan(LEFT).fps = caps[0];
        rig.output_plan(RIGHT).fps = caps[1];
        rig.run(0.5);
        let presents = rig.run(1.0);
        let counts = [LEFT, RIGHT].map(|output| colors_on(output, &presents).len());
        assert!(counts[0].abs_diff(expected[0]) <= 1 && counts[1].abs_diff(expected[1]) <= 1, "{counts:?}");
        assert!(presents.iter().all(|present| present.requests_callback));
    }
}

#[test]
fn a_withheld_callback_hides_the_output_and_stops_its_scene() {
    let mut rig = Rig::pulsing(&[LEFT]);
    rig.simulation.hidden.insert(LEFT.into());
    assert!(rig.run(0.08).len() <= 1 && !rig.health(LEFT).is_hidden);
    assert!(rig.run(0.1).is_empty() && rig.health(LEFT).is_hidden);

    let stopped_at = rig.scene_time(LEFT);
    assert!(rig.run(10.0).is_empty());
    assert_eq!((rig.scene_time(LEFT), rig.waits_for()), (stopped_at, Some("time to give the GPU back")));

    rig.simulation.hidden.clear();
    assert!(rig.run(0.5).len() > 10 && !rig.health(LEFT).is_hidden);
    assert!((rig.scene_time(LEFT) - stopped_at - 0.5).abs() < 0.1);
}

#[test]
fn a_scene_plays_on_while_one_of_its_outputs_is_visible() {
    let mut rig = Rig::pulsing(&[LEFT, RIGHT]);
    rig.simulation.hidden.insert(LEFT.into());
    rig.run(0.5);
    let presents = rig.run(0.5);
    assert!(colors_on(LEFT, &presents).is_empty() && colors_on(RIGHT, &presents).len() >= 14);
}

#[test]
fn the_wait_for_a_callback_starts_after_a_slow_frame() {
    let mut rig = Rig::new(&[LEFT]);
    rig.show_color(RED, &[LEFT]);
    rig.run(0.001);
    rig.simulation.draw_seconds = 0.5;
    assert_eq!(rig.run(0.1).len(), 1);

    rig.simulation.draw_seconds = 0.0;
    rig.simulation.hidden.insert(LEFT.into());
    rig.run(0.09);
    assert!(!rig.health(LEFT).is_hidden);
    rig.run(0.02);
    assert!(rig.health(LEFT).is_hidden);
}

#[test]
fn a_pause_of_every_output_eases_to_a_stop() {
    let mut rig = Rig::pulsing(&[LEFT]);
    rig.output_plan(LEFT).pause = Some(PauseMode::Pause);
    assert!(rig.run(2.0).len() > 2);
    let paused_at = rig.scene_time(LEFT);
    assert!(rig.run(5.0).is_empty());
    assert_eq!(rig.scene_time(LEFT), paused_at);

    rig.output_plan(LEFT).pause = None;
    assert!(rig.run(0.5).len() >= 14);
}

#[test]
fn an_output_that_is_paused_alone_freezes_at_once() {
    let mut rig = Rig::pulsing(&[LEFT, RIGHT]);
    rig.output_plan(LEFT).pause = Some(PauseMode::Pause);
    let presents = rig.run(1.0);
    assert!(colors_on(LEFT, &presents).is_empty() && colors_on(RIGHT, &presents).len() >= 29);
    assert!((rig.scene_time(RIGHT) - rig.scene_time(LEFT) - 1.0).abs() < 0.05);
}

#[test]
fn a_stop_keeps_the_frame_and_releases_the_gpu_at_once() {
    let mut rig = Rig::pulsing(&[LEFT]);
    let last_color = rig.color(LEFT);
    rig.output_plan(LEFT).pause = Some(PauseMode::Stop);
    rig.run(0.2);
    assert_eq!((rig.color(LEFT), rig.holds_gpu(), rig.waits_for()), (last_color, false, None));

    rig.output_plan(LEFT).pause = None;
    assert!(rig.run(0.5).len() >= 14 && rig.holds_gpu());
}
