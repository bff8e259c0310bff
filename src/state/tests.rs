//! Tests of how choices and the config combine, and of the stored file.

use serde_json::json;
use walld_fixtures::folder;

use super::*;
use crate::config::tests::{monitors, read};

/// Returns the scene that is chosen for each of the two monitors.
fn chosen(state: &State) -> [Option<&str>; 2] {
    monitors().map(|monitor| state.scene.get(&monitor, &monitors()).map(String::as_str))
}

#[test]
fn a_choice_lasts_until_the_config_under_it_changes() {
    let config = read("[default]\nscene = 'a'").unwrap();
    let mut state = State::default();
    state.scene.choose_for_all("all".into(), &config);
    state.scene.choose("own".into(), &monitors()[0], &config);
    state.drop_stale_choices(&read("fps = 5 # unrelated\n[default]\nscene = \"a\"").unwrap());
    assert_eq!(chosen(&state), [Some("own"), Some("all")]);
    state.drop_stale_choices(&read("[default]\nscene = 'a'\n[output.'HDMI*']\nscene = 'b'").unwrap());
    assert_eq!(chosen(&state), [Some("own"), None]);
    state.drop_stale_choices(&read("[default]\nscene = 'c'").unwrap());
    assert_eq!(chosen(&state), [None, None]);
}

#[test]
fn a_choice_follows_its_monitor_but_not_to_an_identical_one() {
    let mut state = State::default();
    let config = Config::default();
    state.scene.choose("own".into(), &monitors()[0], &config);
    let moved = Monitor::new("DP-2", "Acme Wide 123 (DP-2)");
    assert!(state.scene.get(&moved, std::slice::from_ref(&moved)).is_some());
    assert!(state.scene.get(&moved, &[monitors()[0].clone(), moved.clone()]).is_none());
}

#[test]
fn speeds_and_properties_are_chosen_per_scene_over_the_config() {
    let config = read("[scene.rain]\nspeed = 2\nproperties = { drops = 5, wind = true }").unwrap();
    let mut state = State::default();
    state.choose_speed("rain.pkg", "rain", 0.5, &config);
    state.choose_property("rain.pkg", "rain", ("drops", json!(9)), &config);
    assert_eq!(json!(state.settings("rain.pkg", "rain", &config)), json!({"drops": 9, "wind": true}));
    let edited = read("[scene.rain]\nspeed = 2.0\nproperties = { drops = 6 }").unwrap();
    state.drop_stale_choices(&edited);
    assert_eq!(
        (state.speed("rain.pkg", "rain", &edited), json!(state.settings("rain.pkg", "rain", &edited))),
        (0.5, json!({"drops": 6.0}))
    );
}

/// This text is what version 1 stored, and must always load.
#[test]
fn a_state_file_of_version_1_loads_whole() {
    let stored = br#"{"version": 1,
        "scene": {"all": {"choice": {"value": "rain.pkg", "over": null}, "over_sections": {}, "except": []},
            "outputs": [[{"connector": "DP-1", "description": "Acme Wide 123"}, {"value": "/a/b.png", "over": null}]]},
        "fit": {"all": {"choice": {"value": "contain", "over": null}, "over_sections": {}, "except": []}, "outputs": []},
        "scenes": {"rain.pkg": {"name": "rain", "speed": {"value": 2.0, "over": null},
            "properties": {"drops": {"value": 9.0, "over": null}}}},
        "span": {"all": {"choice": {"value": true, "over": null}, "over_sections": {}, "except": []}, "outputs": []},
        "playlists": {"day": {"item": "b.png", "index": 1, "round": 7, "since": 1798286400000, "scheduled": null}},
        "set_aside": ["heavy"],
        "themed": [{"connector": "DP-1", "description": "Acme Wide 123"}, "/a/b.png"]}"#;
    let files = folder(&[("state.json", stored)]);
    let path = files.path().join("state.json");
    let config = Config::default();
    let state = State::load(&path);
    assert_eq!(chosen(&state), [Some("/a/b.png"), Some("rain.pkg")]);
    assert_eq!(
        (state.fit.get(&monitors()[0], &[]), state.speed("rain.pkg", "rain", &config)),
        (Some(&Fit::Contain), 2.0)
    );
    assert_eq!(state.settings("rain.pkg", "rain", &config)["drops"], 9.0);
    assert_eq!((state.span.get(&monitors()[0], &[]), state.playlists["day"].item.as_str()), (Some(&true), "b.png"));
    assert!(state.crashes.is_quarantined("heavy") && state.last_on_change.is_some());
    state.save(&path).unwrap();
    assert_eq!(State::load(&path), state);
}

#[test]
fn a_damaged_or_later_state_file_is_moved_aside() {
    for stored in [&b"{\"version\": 1, \"sce"[..], b"{\"version\": 2}"] {
        let files = folder(&[("state.json", stored), ("state.json.bad-1", b"older")]);
        assert_eq!(State::load(&files.path().join("state.json")), State::default());
        assert_eq!(std::fs::read(files.path().join("state.json.bad-2")).unwrap(), stored);
    }
}
