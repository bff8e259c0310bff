//! A scene that stalls or is slow costs only its own outputs, and one without outputs keeps its state.

use super::*;
use crate::power::PauseMode;
use crate::render_loop::testing::OUTPUT_SIZE;

/// Returns a rig in which scene 1 has stalled on the left output, and scene 2 plays on the right one.
fn stalled_on_the_left() -> Rig {
    let mut rig = Rig::new(&[LEFT, RIGHT]);
    rig.show_file("scene.json", &pulsing_scene(), &[LEFT]);
    rig.show_file("scene.json", &pulsing_scene(), &[RIGHT]);
    rig.run(0.5);
    rig.simulation.stalled.insert(1);
    rig
}

#[test]
fn a_stalled_scene_is_replaced_on_a_new_surface_with_no_gap() {
    let mut rig = stalled_on_the_left();
    let last_color = rig.color(LEFT);
    rig.show_color(BLUE, &[LEFT]);
    let presents = rig.run(0.99);
    assert!(colors_on(RIGHT, &presents).len() >= 29);
    assert_eq!((rig.simulation.display.surfaces(LEFT).len(), rig.color(LEFT)), (1, last_color));
    rig.run(0.2);
    assert_eq!((rig.simulation.display.surfaces(LEFT).len(), rig.color(LEFT)), (2, Some(BLUE)));
    rig.run(1.0);
    assert_eq!((rig.simulation.display.surfaces(LEFT).len(), rig.color(LEFT)), (1, Some(BLUE)));

    rig.simulation.stalled.clear();
    rig.simulation.wake();
    assert!(colors_on(LEFT, &rig.run(1.0)).is_empty());
    assert_eq!(rig.health(LEFT).scene, 3);
}

#[test]
fn a_request_to_a_stalled_scene_fails_and_holds_up_no_other() {
    let mut rig = stalled_on_the_left();
    let (sender, receiver) = mpsc::channel();
    let callback = Box::new(move |image| sender.send(image).unwrap());
    rig.simulation.send(Command::Screenshot { output: LEFT.into(), callback });
    assert!(rig.screenshot(RIGHT).is_ok() && receiver.try_recv().is_err());
    rig.plan.reduced_motion = true;
    rig.run(16.0);
    assert_eq!(receiver.try_recv().unwrap().unwrap_err().to_string(), "the scene has not answered for 15 s");
}

#[test]
fn a_scene_whose_frames_take_seconds_rests_between_them_and_says_so() {
    let mut rig = Rig::pulsing(&[LEFT]);
    rig.simulation.draw_seconds = 4.0;
    let frames = rig.run(400.0).len();
    assert!((5..20).contains(&frames), "{frames}");
    assert!(rig.health(LEFT).problems[0].starts_with("a frame takes over 3 s"));

    rig.simulation.draw_seconds = 0.0;
    rig.run(80.0);
    assert!(rig.run(1.0).len() >= 29 && rig.health(LEFT).problems.is_empty());
}

#[test]
fn a_scene_without_outputs_keeps_its_clock_and_holds_nothing() {
    let mut rig = Rig::pulsing(&[LEFT]);
    let left_at = rig.scene_time(LEFT);
    let outputs = std::mem::take(&mut rig.plan.outputs);
    rig.simulation.display.unplug(LEFT);
    rig.run(100.0);
    assert_eq!((rig.holds_gpu(), rig.waits_for()), (false, None));

    rig.simulation.display.plug(LEFT, OUTPUT_SIZE);
    rig.plan.outputs = outputs;
    assert!(rig.run(0.5).len() >= 14);
    assert!((rig.scene_time(LEFT) - left_at - 0.5).abs() < 0.1);
}

#[test]
fn a_reload_goes_on_from_the_clock_of_the_load_before() {
    let mut rig = Rig::pulsing(&[LEFT]);
    let before = rig.scene_time(LEFT);
    rig.show_file("scene.json", &pulsing_scene(), &[LEFT]);
    rig.new_scenes[0].replaces = Some(1);
    rig.run(0.5);
    assert!((rig.scene_time(LEFT) - before - 0.5).abs() < 0.1 && rig.health(LEFT).scene == 2);
}

#[test]
fn a_surface_that_asks_to_be_replaced_leaves_a_paused_picture_as_it_is() {
    let mut rig = Rig::pulsing(&[LEFT, RIGHT]);
    rig.output_plan(LEFT).pause = Some(PauseMode::Pause);
    rig.run(0.5);
    let paused_color = rig.color(LEFT).unwrap();
    rig.simulation.display.ask_for_new_surfaces();
    let presents = rig.run(1.0);
    assert_eq!(colors_on(LEFT, &presents), [paused_color]);
    assert!(colors_on(RIGHT, &presents).len() >= 28);
    assert_eq!([LEFT, RIGHT].map(|output| rig.simulation.display.surfaces(output).len()), [1, 1]);
}
