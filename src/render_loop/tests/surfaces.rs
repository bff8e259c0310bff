//! When surfaces come and go.

use walld_base::options::StackingLayer;

use super::*;
use crate::render_loop::testing::OUTPUT_SIZE;

fn last_reported_outputs(rig: &Rig) -> Vec<&str> {
    let outputs = rig.events.iter().rev().find_map(|event| match event {
        Event::Outputs(outputs) => Some(outputs),
        _ => None,
    });
    outputs.unwrap().iter().map(|output| output.name.as_str()).collect()
}

#[test]
fn an_output_gets_a_surface_only_while_the_plan_names_it() {
    let mut rig = Rig::new(&[LEFT, RIGHT]);
    rig.show_color(RED, &[LEFT]);
    rig.run(1.0);
    assert!(rig.simulation.display.surface(RIGHT).is_none());
    assert!(!rig.simulation.display.surface(LEFT).unwrap().accepts_pointer);

    rig.plan = Plan::default();
    rig.run(1.0);
    assert!(rig.simulation.display.surface(LEFT).is_none());
    assert_eq!(rig.waits_for(), None);
}

#[test]
fn a_hotplug_is_reported_and_leaves_the_other_output_alone() {
    let mut rig = Rig::new(&[LEFT]);
    rig.show_color(RED, &[LEFT, RIGHT]);
    rig.run(1.0);

    rig.simulation.display.plug(RIGHT, OUTPUT_SIZE * 2);
    let presents = rig.run(1.0);
    assert_eq!(last_reported_outputs(&rig), [LEFT, RIGHT]);
    assert_eq!((colors_on(LEFT, &presents), colors_on(RIGHT, &presents)), (vec![], vec![RED]));

    rig.simulation.display.unplug(RIGHT);
    assert!(rig.run(1.0).is_empty());
    assert_eq!(last_reported_outputs(&rig), [LEFT]);
    assert!(rig.simulation.display.surface(RIGHT).is_none());
}

#[test]
fn another_layer_takes_a_new_surface() {
    let mut rig = Rig::new(&[LEFT]);
    rig.show_color(RED, &[LEFT]);
    rig.run(1.0);
    rig.plan.layer = StackingLayer::Bottom;
    assert_eq!(colors_on(LEFT, &rig.run(1.0)), [RED]);
    assert_eq!(rig.simulation.display.surface(LEFT).unwrap().layer, StackingLayer::Bottom);
}

#[test]
fn a_closed_surface_is_retried_ever_later_until_a_frame_gets_through() {
    let mut rig = Rig::new(&[LEFT]);
    rig.show_color(RED, &[LEFT]);
    rig.run(0.001);
    let close_and_wait = |rig: &mut Rig, delay: f64| {
        rig.simulation.display.close_surface(LEFT);
        rig.run(delay - 0.001);
        assert!(rig.simulation.display.surface(LEFT).is_none(), "before {delay} s");
        assert_eq!(rig.waits_for(), Some("time to retry the surface"));
        rig.run(0.002);
        assert!(rig.simulation.display.surface(LEFT).is_some(), "after {delay} s");
    };
    for delay in [0.1, 0.2, 0.4, 0.8] {
        close_and_wait(&mut rig, delay);
    }
    rig.run(1.0);
    assert_eq!(rig.color(LEFT), Some(RED));
    close_and_wait(&mut rig, 0.1);
}
