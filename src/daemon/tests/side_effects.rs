//! The crash marker and quarantine, the saved state, and `on_change`.

use std::collections::BTreeSet;

use anyhow::anyhow;

use super::harness::{LEFT, RIGHT, TestDaemon, set};
use crate::daemon::policy::{CrashMarker, Event};

fn specs<const N: usize>(specs: [&str; N]) -> BTreeSet<String> {
    specs.map(String::from).into()
}

fn take_on_change_scenes(daemon: &mut TestDaemon) -> Vec<String> {
    daemon.effects.on_change_runs.drain(..).map(|command| command.scene).collect()
}

#[test]
fn a_scene_counts_as_starting_until_it_has_been_presented() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    let marker = |starting, assigned| CrashMarker { starting, assigned };
    daemon.send(&[], set("cyan"));
    assert_eq!(daemon.effects.crash_marker, marker(specs(["cyan.png"]), specs(["green.png"])));
    daemon.run(0.1);
    assert_eq!(daemon.effects.crash_marker, marker(specs(["cyan.png"]), specs(["cyan.png"])));
    daemon.run(1.0);
    assert_eq!(daemon.effects.crash_marker, marker(specs([]), specs(["cyan.png"])));
}

#[test]
fn a_kill_blames_fewer_scenes_than_a_crash() {
    let stored = r#"{"starting": ["a.png", "heavy"], "on_show": ["calm"]}"#;
    let starting: CrashMarker = serde_json::from_str(stored).unwrap();
    let settled = CrashMarker { starting: specs([]), ..starting.clone() };
    assert_eq!(starting.clone().blamed_for_crash(), specs(["a.png", "heavy"]));
    assert_eq!(starting.blamed_for_kill(), specs(["heavy"]));
    assert_eq!(settled.clone().blamed_for_crash(), specs(["calm"]));
    assert_eq!(settled.blamed_for_kill(), specs([]));
}

#[test]
fn a_quarantined_scene_stays_off_until_it_is_set_again() {
    let config = "default.scene = 'green'";
    let mut daemon = TestDaemon::start(config);
    daemon.call(&[], set("cyan")).unwrap();
    let mut daemon = TestDaemon::restart(config, daemon.effects.saved_state, specs(["cyan.png"]));
    assert_eq!(daemon.scenes(), ["green"; 2]);
    assert!(daemon.output(LEFT).errors[0].contains("is set aside"));
    assert_eq!(daemon.effects.saved_state.quarantined, specs(["cyan.png"]));

    daemon.call(&[LEFT], set("cyan")).unwrap();
    assert_eq!(daemon.scenes(), ["cyan"; 2]);
    assert!(daemon.effects.saved_state.quarantined.is_empty());
}

#[test]
fn a_failed_save_is_reported_and_tried_again_at_exit() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    assert!(!daemon.has_unsaved_state_at_exit());
    daemon.save_result = Err("the disk is full".into());
    daemon.call(&[], set("cyan")).unwrap();
    assert_eq!(daemon.status().errors, ["the disk is full"]);
    assert!(daemon.has_unsaved_state_at_exit());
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
    let mut daemon = TestDaemon::start("on_change = ['theme']\ndefault.scene = 'green'");
    daemon.call(&[], set("cyan")).unwrap();
    daemon.call(&[], set("white")).unwrap();
    assert_eq!(take_on_change_scenes(&mut daemon), ["green"]);
    daemon.handle(Event::OnChangeFinished(Err(anyhow!("theme failed"))));
    assert_eq!(take_on_change_scenes(&mut daemon), ["white"]);
    assert_eq!(daemon.status().errors, ["on_change: theme failed"]);
}
