use serde_json::json;
use walld_fixtures::folder;

use super::*;
use crate::state::State;

fn read(text: &str) -> Result<Config, String> {
    let files = folder(&[("config.toml", text.as_bytes())]);
    let without_folder = |message: String| message.replace(&format!("{}/", files.path().display()), "");
    let mut config =
        Config::read(&files.path().join("config.toml")).0.map_err(|error| without_folder(error.to_string()))?;
    config.warnings = config.warnings.into_iter().map(without_folder).collect();
    Ok(config)
}

fn monitors() -> [Monitor; 2] {
    [Monitor::new("DP-1", "Acme Wide 123 (DP-1)"), Monitor::new("HDMI-A-1", "Acme Tall 456")]
}

fn chosen(state: &State) -> [Option<&str>; 2] {
    monitors().map(|monitor| state.scene.get(&monitor, &monitors()).map(String::as_str))
}

#[test]
fn the_example_holds_the_defaults_and_its_comments_are_valid() {
    let example = include_str!("../../config/config.toml");
    assert_eq!(read(example).unwrap(), Config::default());
    let is_setting = |line: &str| line.starts_with('[') || line.split(' ').nth(1) == Some("=");
    let uncommented: Vec<_> =
        example.lines().map(|line| line.strip_prefix("# ").filter(|rest| is_setting(rest)).unwrap_or(line)).collect();
    let config = read(&uncommented.join("\n")).unwrap();
    assert_eq!((config.warnings.len(), config.outputs.len(), config.scenes.len()), (0, 1, 1));
    assert_eq!(config.playlists.len(), 2);
}

#[test]
fn an_output_changes_single_keys_of_the_theme() {
    let config = read("theme = { ink = '#FF000033', opacity = 1 }\noutput.DP-1.theme.ink = '#0000ff'").unwrap();
    let [wide, tall] = monitors().map(|monitor| config.theme_for(Some(&monitor)));
    assert_eq!(wide, Theme { ink: Vec4::new(0.0, 0.0, 1.0, 1.0), opacity: 1.0, ..Theme::default() });
    assert_eq!(tall, Theme { ink: Vec4::new(1.0, 0.0, 0.0, 0.2), ..wide });
    assert!(read("theme.ink = '#123456é'").unwrap_err().contains("ink must be a colour"));
}

#[test]
fn a_config_saved_on_windows_is_the_same_config() {
    assert_eq!(
        read("\u{feff}FPS = 60.0\r\n[Default]\r\nFit = \"Contain\"\r\n"),
        read("fps = 60\n[default]\nfit = \"contain\"")
    );
}

#[test]
fn a_fault_is_told_with_its_file_line_and_cause() {
    assert_eq!(
        read("\nfps = \"fast\"").unwrap_err(),
        "config.toml:2:7: fps must be a number from 1 to 1000, not \"fast\""
    );
    assert!(read("[default]\nfit = \"zoom\"").unwrap_err().ends_with("\"stretch\" or \"center\", not \"zoom\""));
    assert!(read("fps = 30\n\n[default\n").unwrap_err().starts_with("config.toml:3:"));
    assert_eq!(
        read("[default]\nsceen = \"a\"").unwrap().warnings,
        ["config.toml:2:9: unknown key \"sceen\"; did you mean \"scene\"?"]
    );
}

#[test]
fn a_rule_is_a_word_or_a_cap() {
    use crate::power::Action;
    let rules = read("reduced_motion = true\n[rules]\nlocked = 'Stop'\nfullscreen.FPS = 2").unwrap().rules;
    assert_eq!((rules.locked, rules.fullscreen, rules.reduced_motion), (Action::Stop, Action::Cap(2.0), Some(true)));
    assert!(read("rules.battery = 15").unwrap_err().ends_with("a cap such as { fps = 15 }, not 15"));
    assert!(read("reduced_motion = 'on'").unwrap_err().contains("true, false or \"auto\""));
}

#[test]
fn a_playlist_takes_intervals_and_times_as_people_write_them() {
    let playlist = |keys: &str| read(&format!("[playlist.a]\n{keys}")).map(|config| config.playlist("A").unwrap());
    let seconds = |every| playlist(&format!("every = {every}")).unwrap().every.unwrap().as_secs();
    assert_eq!(["90", "'15m'", "'1h 30min'", "'2 days'", "0"].map(seconds), [90, 900, 5400, 172_800, 0]);
    assert_eq!(
        playlist("at = ['7:30', 19:00:00]").unwrap().steps_at.iter().map(|time| time.hour()).collect::<Vec<_>>(),
        [7, 19]
    );
    for (keys, cause) in [
        ("every = '15'", "such as 90, \"15m\""),
        ("every = -1", "a second or more"),
        ("at = ['7pm']", "not a time of day"),
        ("items = ['a']\nat.'07:00' = 'b'", "leave out items"),
        ("[default]\nscene = 'a'\nplaylist = 'a'", "not both"),
    ] {
        assert!(playlist(keys).unwrap_err().contains(cause), "{keys}");
    }
}

#[test]
fn includes_win_may_be_missing_and_may_form_a_cycle() {
    let files = folder(&[
        ("config.toml", b"include = ['more/a.toml', 'gone.toml']\nfps = 10\n[default]\nfit = 'center'"),
        ("more/a.toml", b"include = ['../config.toml']\nfps = 20\n[default]\nscene = './sky.png'"),
    ]);
    let (config, watched) = Config::read(&files.path().join("config.toml"));
    let config = config.unwrap();
    assert_eq!((config.fps, config.default.fit), (20.0, Some(Fit::Center)));
    assert_eq!(config.default.scene.as_deref(), files.path().join("more/sky.png").to_str());
    assert!(watched.contains(&files.path().join("gone.toml")));
}

#[test]
fn each_key_comes_from_the_description_then_the_connector_then_a_glob() {
    let text = "[output.'Acme Wide 123']\nscene = 'a'\n[output.DP-1]\nscene = 'b'\nfps = 5\n[output.'Acme*']\nscene = 'c'\nfps = 6";
    let config = read(text).unwrap();
    let keys = |monitor| {
        (
            config.for_monitor(&monitor, |keys| keys.scene.clone()).unwrap(),
            config.for_monitor(&monitor, |keys| keys.fps),
        )
    };
    assert_eq!(monitors().map(keys), [("a".into(), Some(5.0)), ("c".into(), Some(6.0))]);
}

#[test]
fn a_choice_lasts_until_the_config_under_it_changes() {
    let config = read("[default]\nscene = 'a'").unwrap();
    let mut state = State::default();
    state.scene.choose_for_all("all".into(), &config);
    state.scene.choose("own".into(), &monitors()[0], &config);
    state.follow(&read("fps = 5 # unrelated\n[default]\nscene = \"a\"").unwrap());
    assert_eq!(chosen(&state), [Some("own"), Some("all")]);
    state.follow(&read("[default]\nscene = 'a'\n[output.'HDMI*']\nscene = 'b'").unwrap());
    assert_eq!(chosen(&state), [Some("own"), None]);
    state.follow(&read("[default]\nscene = 'c'").unwrap());
    assert_eq!(chosen(&state), [None, None]);
}

#[test]
fn a_choice_follows_its_monitor_but_not_to_a_twin() {
    let (mut state, config) = (State::default(), Config::default());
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
    state.follow(&edited);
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
    let (path, config) = (files.path().join("state.json"), Config::default());
    let state = State::load(&path);
    assert_eq!(chosen(&state), [Some("/a/b.png"), Some("rain.pkg")]);
    assert_eq!(
        (state.fit.get(&monitors()[0], &[]), state.speed("rain.pkg", "rain", &config)),
        (Some(&Fit::Contain), 2.0)
    );
    assert_eq!(state.settings("rain.pkg", "rain", &config)["drops"], 9.0);
    assert_eq!((state.span.get(&monitors()[0], &[]), state.playlists["day"].item.as_str()), (Some(&true), "b.png"));
    assert!(state.set_aside.contains("heavy") && state.themed.is_some());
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
