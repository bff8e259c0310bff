//! What the daemon does and says while the config has a mistake.

use super::harness::{LEFT, RIGHT, TestDaemon, set};
use crate::daemon::policy::Event;
use crate::dbus::Request;
use crate::desktop::DesktopEvent;
use crate::power::DesktopFlag;
use crate::render_loop::testing::{flat_png, pulsing_scene};

/// Returns the errors that belong to no output, without the temporary folder.
fn errors(daemon: &mut TestDaemon) -> Vec<String> {
    daemon.run(0.1);
    let folder = daemon.path("").to_string_lossy().into_owned();
    daemon.status().errors.iter().map(|error| error.replace(&folder, "")).collect()
}

#[test]
fn one_bad_value_at_login_costs_only_itself_and_a_choice_made_then_stays() {
    let files = [("colours.toml", &b"[theme]\nink = '#ff00'"[..])];
    let mut daemon = TestDaemon::start_with(
        "include = 'colours.toml'\nfps = fast\ndefault.scene = 'green'",
        Default::default(),
        &files,
    );
    assert_eq!(daemon.scenes(), ["green"; 2]);
    let found = errors(&mut daemon);
    assert!(
        found[0].starts_with("config.toml:2:7: ") && found[1].starts_with("colours.toml:2:7: ink must be a colour"),
        "{found:?}"
    );

    daemon.call(&[], set("cyan")).unwrap();
    daemon.edit("colours.toml", b"[theme]\nink = '#ff0000'");
    daemon.edit_config("include = 'colours.toml'\nfps = 20\ndefault.scene = 'green'");
    assert_eq!((errors(&mut daemon), daemon.scenes()), (vec![], vec!["cyan".into(); 2]));
}

#[test]
fn a_broken_edit_keeps_the_picture_and_the_other_edits_apply() {
    let mut daemon = TestDaemon::start("[default]\nscene = 'green'");
    for (fps, broken) in [(11, "scnee = 'green'"), (12, "scene = 5"), (13, "scene = green"), (14, "scene = 'grene'")] {
        daemon.edit_config(&format!("fps = {fps}\n[default]\n{broken}"));
        for _ in 0..2 {
            assert!(errors(&mut daemon)[0].starts_with("config.toml:3:"), "{broken}");
            assert_eq!(
                (daemon.scenes(), daemon.effects.plan.outputs[LEFT].fps),
                (vec!["green".into(); 2], fps.into()),
                "{broken}"
            );
            daemon = daemon.restart(&[]);
        }
    }
}

#[test]
fn a_config_that_is_taken_away_holds_until_a_reload() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    let stored = daemon.effects.saved_state.clone();
    daemon.remove("config.toml");
    daemon.run(1.0);
    assert!(daemon.scenes() == ["green"; 2] && daemon.status().hints[0].contains("is gone"));
    daemon.call(&[], Request::Reload).unwrap();
    assert_eq!((daemon.scenes(), daemon.effects.saved_state), (vec!["starfield".into(); 2], stored));
}

#[test]
fn a_section_takes_every_name_that_a_scene_has() {
    let project = br#"{"title": "Date Countdown", "workshopid": 77}"#;
    let files = [
        ("scenes/2078/scene.json", &pulsing_scene()[..]),
        ("scenes/2078/project.json", project),
        ("far/a.png", &flat_png([1; 3])),
    ];
    let mut daemon = TestDaemon::start_with("", Default::default(), &files);
    for (scene, sections) in [
        ("Date Countdown", ["date countdown", "2078", "77", "./scenes/2078"]),
        ("far/a.png", ["a", "a.png", "A.PNG", "far/a.png"]),
    ] {
        for section in sections {
            daemon.edit_config(&format!("default.scene = '{scene}'\n[scene.'{section}']\nspeed = 0.5"));
            assert_eq!((errors(&mut daemon), daemon.output(LEFT).speed), (vec![], 0.5), "{section}");
        }
    }
}

#[test]
fn whatever_the_config_names_in_vain_is_reported_with_its_line_until_it_is_there() {
    let mut daemon = TestDaemon::start("default.scene = 'green'");
    for (line, message) in [
        ("scene.Lighthuose.speed = 2", "applies to nothing, since there is no scene \"Lighthuose\""),
        ("scene.lighthouse.properties.ligth = '#ff0000'", "no property \"ligth\"; did you mean \"light\"?"),
        ("scene.lighthouse.properties.light = 'red'", "\"light\" takes #rrggbb"),
        ("output.'PD-1'.fps = 5", "there is no output \"PD-1\"; did you mean \"DP-1\"?"),
        ("library = ['$HOME/Pictures']", "variables are not expanded"),
        ("output.DP-7.scene = './scenes'", "scenes is a folder, and one scene is needed"),
        ("playlist.mix.items = ['green', 'cyna']", "there is no scene \"cyna\""),
        ("output.DP-7.playlist = 'mxi'", "there is no playlist \"mxi\""),
        ("on_change = ['no such tool']", "give each word as an item"),
        ("library = ['scens']", "there is no folder scens; did you mean \"scenes\"?"),
    ] {
        daemon.edit_config(&format!("default.scene = 'green'\n{line}\noutput.DP-3.fps = 5\noutput.eDP-1.fps = 5"));
        let found = errors(&mut daemon);
        assert!(found.len() == 1 && found[0].starts_with("config.toml:2:") && found[0].contains(message), "{found:?}");
    }
    daemon.edit("scens/.keep", b"");
    assert_eq!(errors(&mut daemon), [""; 0]);
}

#[test]
fn on_change_follows_another_output_while_its_own_is_unplugged() {
    let mut daemon = TestDaemon::start("on_change = ['true']\non_change_output = 'DP-2'\ndefault.scene = 'green'");
    daemon.handle(Event::OnChangeFinished(Ok(())));
    daemon.simulation.display.unplug(RIGHT);
    daemon.run(1.0);
    daemon.call(&[], set("cyan")).unwrap();
    let runs = daemon.effects.on_change_runs.iter().map(|run| (&*run.scene, &*run.output));
    assert_eq!(Vec::from_iter(runs), [("green", RIGHT), ("cyan", LEFT)]);
    assert_eq!(daemon.status().hints, ["on_change follows DP-1, since \"DP-2\" is not plugged in"]);
}

#[test]
fn a_rule_without_a_source_says_so_until_it_has_one() {
    let mut daemon = TestDaemon::start("default.scene = 'green'\nrules.battery = 'pause'");
    daemon.handle(Event::Desktop(DesktopEvent::NoSource(DesktopFlag::OnBattery)));
    assert_eq!(daemon.status().hints, ["the rule \"battery\" is off, since UPower is not running"]);
    daemon.handle(Event::Desktop(DesktopEvent::Flag(DesktopFlag::OnBattery, false)));
    assert_eq!(daemon.status().hints, [""; 0]);
}
