//! Tests of how choices and the config combine, and of the stored file.

use serde_json::json;
use walld_fixtures::folder;

use super::*;
use crate::config::tests::{monitors, read};
use crate::config::{Config, SceneConfig};

/// Returns the scene that is chosen for each of the two monitors.
fn chosen<'a>(state: &'a State, config: &str) -> [Option<&'a str>; 2] {
    monitors().map(|monitor| state.scene.get(&monitor, &monitors(), &read(config).unwrap()).map(String::as_str))
}

#[test]
fn a_choice_gives_way_while_the_config_under_it_differs() {
    let config = read("[default]\nscene = 'a'").unwrap();
    let mut state = State::default();
    state.scene.choose_for_all("all".into(), &config);
    state.scene.choose("own".into(), &monitors()[0], &config);
    assert_eq!(chosen(&state, "fps = 5 # unrelated\n[default]\nscene = \"a\""), [Some("own"), Some("all")]);
    assert_eq!(chosen(&state, "[default]\nscene = 'a'\n[output.'HDMI*']\nscene = 'b'"), [Some("own"), None]);
    assert_eq!(chosen(&state, "[default]\nscene = 'c'"), [None, None]);
    assert_eq!(chosen(&state, ""), [Some("own"), Some("all")]);
}

#[test]
fn a_choice_follows_its_monitor_but_not_to_an_identical_one() {
    let mut state = State::default();
    let config = Config::default();
    state.scene.choose("own".into(), &monitors()[0], &config);
    let moved = Monitor::new("DP-2", "Acme Wide 123 (DP-2)");
    assert!(state.scene.get(&moved, std::slice::from_ref(&moved), &config).is_some());
    assert!(state.scene.get(&moved, &[monitors()[0].clone(), moved.clone()], &config).is_none());
}

#[test]
fn a_choice_that_the_first_release_stored_on_niri_follows_its_monitor() {
    let stored = br#"{"version": 1, "scene": {"all": null, "outputs": [
        [{"connector": "DP-1", "description": "Acme - Wide - DP-1"}, {"value": "own", "over": null}]]}}"#;
    let state = State::load(&folder(&[("state.json", stored)]).path().join("state.json"));
    let present = [Monitor::new("DP-1", "Other - Small - DP-1"), Monitor::new("DP-2", "Acme - Wide - DP-2")];
    let chosen = present.each_ref().map(|monitor| state.scene.get(monitor, &present, &Config::default()).is_some());
    assert_eq!(chosen, [false, true]);
}

fn properties(choices: &SceneChoices, section: &SceneConfig) -> serde_json::Value {
    let mut settings = section.properties.clone();
    choices.apply_properties(&mut settings, section);
    json!(settings)
}

#[test]
fn speeds_and_properties_are_chosen_over_the_config() {
    let section = |keys: &str| read(&format!("[scene.rain]\n{keys}")).unwrap().scenes["rain"].clone();
    let configured = section("speed = 2\nproperties = { drops = 5, wind = true }");
    let mut choices = SceneChoices::default();
    choices.choose_speed(0.5, &configured);
    choices.choose_property("drops", json!(9), &configured);
    assert_eq!(properties(&choices, &configured), json!({"drops": 9, "wind": true}));

    let edited = section("speed = 2.0\nproperties = { drops = 6 }");
    assert_eq!((choices.speed(&edited), properties(&choices, &edited)), (Some(0.5), json!({"drops": 6.0})));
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
    let mut state = State::load(&path);
    state.migrate_fit(&config);
    assert_eq!(chosen(&state, ""), [Some("/a/b.png"), Some("rain.pkg")]);
    let rain = &state.scenes["rain.pkg"];
    assert_eq!(
        (rain.speed(&SceneConfig::default()), properties(rain, &SceneConfig::default())),
        (Some(2.0), json!({"drops": 9.0}))
    );
    assert_eq!(state.scenes["/a/b.png"].fit.get(&monitors()[0], &[], &config), Some(&Fit::Contain));
    assert_eq!(
        (state.span.get(&monitors()[0], &[], &config), state.playlists["day"].item.as_str()),
        (Some(&true), "b.png")
    );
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

#[test]
fn only_the_latest_piped_pictures_keep_their_choices() {
    let mut state = State::default();
    for spec in (100..200).map(|number| format!("/piped/{number}")).chain(["/pipedream".into()]) {
        state.scene_choices(&spec);
    }
    state.forget_old_pictures_in("/piped".as_ref());
    assert_eq!((state.scenes.len(), state.scenes.keys().next().unwrap().as_str()), (33, "/piped/168"));
}
