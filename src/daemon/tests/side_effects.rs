//! The crash marker and quarantine, the saved state, and `on_change`.

use anyhow::anyhow;

use super::harness::{LEFT, RIGHT, TestDaemon, set};
use crate::daemon::policy::{CrashMarker, Event};
use crate::dbus::Request;

fn take_on_change_scenes(daemon: &mut TestDaemon) -> Vec<String> {
    daemon.effects.on_change_runs.drain(..).map(|command| command.scene).collect()
}

#[test]
fn a_crash_is_blamed_on_what_is_starting_or_else_on_what_uses_the_gpu() {
    let mut daemon = TestDaemon::start("default.scene = 'green'\noutput.DP-2.scene = 'pulse'");
    let blamed = |daemon: &TestDaemon| daemon.effects.suspects.otherwise.clone().blamed();
    daemon.send(&[LEFT], set("cyan"));
    assert_eq!(blamed(&daemon), [daemon.spec("cyan.png")]);
    daemon.run(0.1);
    assert_eq!(blamed(&daemon), [daemon.spec("cyan.png")]);
    daemon.run(1.0);
    assert_eq!(blamed(&daemon), [daemon.spec("pulse")]);
}

#[test]
fn the_crash_marker_of_the_first_release_is_read() {
    let marker: CrashMarker = serde_json::from_str(r#"{"starting": [], "on_show": ["calm"]}"#).unwrap();
    assert_eq!(marker.blamed(), ["calm"]);
}

#[test]
fn a_scene_is_quarantined_by_its_second_crash_until_it_is_set_again() {
    let config = "default.scene = 'green'";
    let mut daemon = TestDaemon::start(config);
    daemon.call(&[], set("cyan")).unwrap();
    // The first marker is one of the first release, which gave a file name.
    for (blamed, expected) in [("cyan.png".into(), "cyan"), (daemon.spec("cyan.png"), "green")] {
        daemon = daemon.restart(&[blamed]);
        assert_eq!(daemon.scenes(), [expected; 2]);
    }
    assert!(daemon.output(LEFT).errors[0].contains("is set aside"));
    assert!(daemon.effects.saved_state.crashes.is_quarantined(&daemon.spec("cyan.png")));

    daemon.call(&[LEFT], set("cyan")).unwrap();
    assert_eq!(daemon.scenes(), ["cyan"; 2]);
    assert!(!daemon.effects.saved_state.crashes.is_quarantined(&daemon.spec("cyan.png")));
}

#[test]
fn a_failed_save_is_reported_and_retried_less_and_less_often() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.save_result = Some(Err("the disk is full".into()));
    daemon.call(&[], set("cyan")).unwrap();
    daemon.run(600.0);
    assert_eq!(daemon.status().errors, ["the disk is full"]);
    assert!((20..30).contains(&daemon.effects.save_count), "{}", daemon.effects.save_count);

    daemon.save_result = Some(Ok(()));
    daemon.run(30.0);
    assert!(daemon.status().errors.is_empty() && daemon.next_deadline().is_none());
    assert_eq!(daemon.effects.saved_state.scene.values().collect::<Vec<_>>(), [&daemon.spec("cyan.png")]);
    assert!(!daemon.has_unsaved_state_at_exit());
}

#[test]
fn an_answer_waits_for_its_save_but_not_for_a_disk_that_hangs() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    daemon.save_result = None;
    let call = daemon.send(&[], set("cyan"));
    daemon.run(0.9);
    assert!(daemon.take_answer(call).is_none() && daemon.scenes() == ["cyan"; 2]);
    daemon.run(0.2);
    assert!(daemon.take_answer(call).is_some());
    let call = daemon.send(&[], Request::Mute(true));
    assert!(daemon.take_answer(call).is_some() && daemon.has_unsaved_state_at_exit());
}

#[test]
fn on_change_runs_after_the_transition_and_only_for_its_output() {
    let mut daemon = TestDaemon::start("on_change = ['theme']\ndefault.scene = 'green'");
    assert_eq!(take_on_change_scenes(&mut daemon), ["green"]);
    daemon.handle(Event::OnChangeFinished(Ok(())));
    daemon.call(&[RIGHT], set("white")).unwrap();
    daemon.send(&[LEFT], set("cyan"));
    daemon.run(0.2);
    assert!(daemon.effects.on_change_runs.is_empty());
    daemon.run(1.0);
    assert_eq!(take_on_change_scenes(&mut daemon), ["cyan"]);
}

#[test]
fn on_change_runs_one_at_a_time_and_skips_to_the_latest_scene() {
    let mut daemon = TestDaemon::start("on_change = ['false']\ndefault.scene = 'green'");
    daemon.call(&[], set("cyan")).unwrap();
    daemon.call(&[], set("white")).unwrap();
    assert_eq!(take_on_change_scenes(&mut daemon), ["green"]);
    daemon.handle(Event::OnChangeFinished(Err(anyhow!("theme failed"))));
    assert_eq!(take_on_change_scenes(&mut daemon), ["white"]);
    assert_eq!(daemon.status().errors, ["on_change: theme failed"]);
}
