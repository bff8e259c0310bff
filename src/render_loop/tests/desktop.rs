//! Parking, and what the loop passes on about the desktop.

use walld_display::{CoveringWindow, Window, WindowMode};

use super::*;
use crate::desktop::DesktopEvent;
use crate::power::{DesktopFlag, IdleTimes, PauseMode};

const QUICK_PARKING: IdleTimes = IdleTimes { after: 1.0, slow_down: 1.0, speed_up: 0.5, release_gpu: 2.0 };

fn set_idle(rig: &mut Rig, is_idle: bool) {
    rig.plan.idle = QUICK_PARKING;
    rig.simulation.display.set_idle(is_idle);
    rig.simulation.wake();
}

fn take_desktop_events(rig: &mut Rig) -> Vec<DesktopEvent> {
    let desktop_event = |event| if let Event::Desktop(event) = event { Some(event) } else { None };
    rig.events.drain(..).filter_map(desktop_event).collect()
}

#[test]
fn a_scene_coasts_to_a_stop_while_the_user_is_away() {
    let mut rig = Rig::pulsing(&[LEFT]);
    let left_at = rig.scene_time(LEFT);
    set_idle(&mut rig, true);
    assert!(!rig.run(0.9).is_empty() && !rig.health(LEFT).is_parked);
    rig.run(2.5);
    assert_eq!((rig.health(LEFT).is_parked, rig.holds_gpu(), rig.waits_for()), (true, false, None));
    assert!((rig.scene_time(LEFT) - left_at - 0.5).abs() < 0.05);

    set_idle(&mut rig, false);
    assert!(rig.run(1.0).len() > 15 && !rig.health(LEFT).is_parked);
}

#[test]
fn a_fading_scene_parks_on_the_backdrop_unless_its_output_is_paused() {
    let mut rig = Rig::new(&[LEFT, RIGHT]);
    rig.show_color(RED, &[LEFT, RIGHT]);
    rig.plan.scenes.get_mut(&1).unwrap().idle = IdleBehavior::Fade;
    rig.output_plan(RIGHT).pause = Some(PauseMode::Pause);
    rig.run(1.0);
    set_idle(&mut rig, true);
    rig.run(1.5);
    assert_eq!([rig.color(LEFT), rig.color(RIGHT)], [Some(Theme::default().backdrop_rgb8()), Some(RED)]);
    assert_eq!(rig.waits_for(), None);

    rig.output_plan(LEFT).pause = Some(PauseMode::Pause);
    set_idle(&mut rig, false);
    rig.run(1.0);
    assert_eq!(rig.color(LEFT), Some(RED));
}

#[test]
fn reduced_motion_holds_a_scene_still() {
    let mut rig = Rig::pulsing(&[LEFT]);
    rig.plan.reduced_motion = true;
    rig.run(0.2);
    assert!(rig.run(5.0).is_empty());
}

#[test]
fn covering_windows_are_reported_only_while_the_plan_asks() {
    let mut rig = Rig::new(&[LEFT]);
    let windows = vec![CoveringWindow { output: LEFT.into(), app_id: "mpv".into(), is_fullscreen: true }];
    rig.simulation.display.set_covering_windows(windows.clone());
    rig.simulation.wake();
    rig.run(0.1);
    assert!(take_desktop_events(&mut rig).is_empty());

    for (watches_windows, expected) in [(true, windows), (false, Vec::new())] {
        rig.plan.watches_windows = watches_windows;
        rig.run(0.1);
        let events = take_desktop_events(&mut rig);
        assert!(matches!(&events[..], [DesktopEvent::CoveringWindows(found)] if *found == expected), "{events:?}");
    }
}

#[test]
fn an_output_under_windows_takes_a_new_scene_and_otherwise_stands_still() {
    let mut rig = Rig::pulsing(&[LEFT]);
    let area = walld_display::LogicalArea::new(0, 0, 9999, 9999);
    let window = Window { app_id: "foot".into(), area, mode: WindowMode::Normal, is_opaque: true, output: None };
    rig.simulation.display.set_windows(vec![window]);
    rig.plan.hides_covered = true;
    rig.run(0.2);
    let covered_at = rig.scene_time(LEFT);
    assert!(rig.run(60.0).is_empty() && rig.health(LEFT).is_hidden);
    assert_eq!((rig.scene_time(LEFT), rig.waits_for()), (covered_at, None));

    rig.plan.ignored_apps = vec!["foot".into()];
    assert!(rig.run(1.0).len() > 15);
    rig.plan.ignored_apps.clear();
    rig.run(0.2);
    rig.show_color(RED, &[LEFT]);
    rig.run(0.2);
    assert_eq!((rig.color(LEFT), rig.waits_for()), (Some(RED), None));
}

#[test]
fn the_copy_for_other_programs_is_renewed_seldom_and_ends_on_the_last_frame() {
    let mut rig = Rig::pulsing(&[LEFT]);
    rig.simulation.display.take_copies();
    rig.run(25.0);
    assert_eq!(rig.simulation.display.take_copies().len(), 3);
    rig.output_plan(LEFT).pause = Some(PauseMode::Pause);
    rig.run(60.0);
    let copies = rig.simulation.display.take_copies();
    assert_eq!(copies, [(*rig.simulation.display.surface(LEFT).unwrap().image.unwrap()).clone()]);
    assert_eq!(rig.waits_for(), None);
}

#[test]
fn the_lock_screen_is_reported() {
    let mut rig = Rig::new(&[LEFT]);
    rig.simulation.display.set_locked(true);
    rig.run(0.1);
    assert!(matches!(take_desktop_events(&mut rig)[..], [DesktopEvent::Flag(DesktopFlag::CompositorLocked, true)]));
}

#[test]
fn frames_alone_do_not_wake_the_daemon() {
    let mut rig = Rig::pulsing(&[LEFT]);
    assert!(rig.events.drain(..).any(|event| matches!(event, Event::ReportChanged)));
    assert!(!rig.run(1.0).is_empty() && rig.events.is_empty());
}
