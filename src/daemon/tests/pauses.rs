//! Pauses from calls, and the rules.

use super::harness::{LEFT, RIGHT, TestDaemon, pause, set};
use crate::daemon::policy::Event;
use crate::dbus::{Activity, Request};
use crate::desktop::DesktopEvent;
use crate::power::{DesktopFlag, PauseMode};
use crate::render_loop::testing::OUTPUT_SIZE;

fn states(daemon: &mut TestDaemon) -> Vec<Activity> {
    daemon.status().outputs.iter().map(|output| output.state).collect()
}

fn set_flag(daemon: &mut TestDaemon, flag: DesktopFlag, is_set: bool) {
    daemon.handle(Event::Desktop(DesktopEvent::Flag(flag, is_set)));
}

#[test]
fn each_reason_lifts_only_its_own_pause() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.call(&[], pause("user", Some(PauseMode::Pause))).unwrap();
    daemon.call(&[LEFT], pause("game", Some(PauseMode::Stop))).unwrap();
    assert_eq!(states(&mut daemon), [Activity::Stopped, Activity::Paused]);
    assert_eq!(daemon.output(LEFT).reasons, ["game", "user"]);
    daemon.call(&[], pause("game", None)).unwrap();
    assert_eq!(states(&mut daemon), [Activity::Paused; 2]);
}

#[test]
fn a_pause_outlasts_a_replug_and_toggle_pauses_unless_all_are_paused() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.call(&[RIGHT], pause("user", Some(PauseMode::Pause))).unwrap();
    daemon.simulation.display.unplug(RIGHT);
    daemon.run(1.0);
    daemon.simulation.display.plug(RIGHT, OUTPUT_SIZE);
    daemon.run(1.0);
    assert_eq!(states(&mut daemon), [Activity::Still, Activity::Paused]);
    for expected in [Activity::Paused, Activity::Still] {
        daemon.call(&[], Request::Toggle { reason: "user".into() }).unwrap();
        assert_eq!(states(&mut daemon), [expected; 2]);
    }
}

#[test]
fn a_set_lifts_the_users_stop_but_not_their_pause() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.call(&[LEFT], pause("user", Some(PauseMode::Stop))).unwrap();
    daemon.call(&[RIGHT], pause("user", Some(PauseMode::Pause))).unwrap();
    daemon.call(&[], set("cyan")).unwrap();
    assert_eq!(states(&mut daemon), [Activity::Still, Activity::Paused]);
}

#[test]
fn windows_and_idleness_are_watched_only_while_a_scene_can_move() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.cover([LEFT]);
    daemon.run(1.0);
    assert_eq!((daemon.effects.plan.watches_windows, daemon.effects.plan.idle.after), (false, 0.0));
    assert_eq!(states(&mut daemon), [Activity::Still; 2]);

    daemon.call(&[], set("pulse")).unwrap();
    assert_eq!((daemon.effects.plan.watches_windows, daemon.effects.plan.idle.after), (true, 300.0));
    assert_eq!(states(&mut daemon), [Activity::Paused, Activity::Playing]);
    assert_eq!(daemon.output(LEFT).reasons, ["fullscreen"]);
}

#[test]
fn rules_cap_and_mute_and_never_undo_the_users_pause() {
    let mut daemon = TestDaemon::start("default.scene = 'green'\nrules.locked = 'mute'");
    daemon.call(&[], Request::Volume { value: 100, relative: false }).unwrap();
    daemon.call(&[LEFT], pause("user", Some(PauseMode::Pause))).unwrap();
    for (is_set, fps, gain) in [(true, Some(15.0), 0.0), (false, None, 1.0)] {
        set_flag(&mut daemon, DesktopFlag::OnBattery, is_set);
        set_flag(&mut daemon, DesktopFlag::SessionLocked, is_set);
        let plan = &daemon.effects.plan;
        assert_eq!((plan.outputs[RIGHT].fps_cap, plan.gain), (fps, gain));
        assert_eq!([plan.outputs[LEFT].pause, plan.outputs[RIGHT].pause], [Some(PauseMode::Pause), None]);
    }
}
