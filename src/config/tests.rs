//! Tests of reading the config, and of which section applies. The tests of `state` share the helpers.

use walld_fixtures::folder;

use super::*;
use crate::power::RuleAction;

/// Reads `text` as a config. Errors and warnings lose the name of the temporary folder.
pub fn read(text: &str) -> Result<Config, String> {
    let files = folder(&[("config.toml", text.as_bytes())]);
    let without_folder = |message: String| message.replace(&format!("{}/", files.path().display()), "");
    let mut config =
        Config::read(&files.path().join("config.toml")).map_err(|error| without_folder(error.to_string()))?;
    config.warnings = config.warnings.into_iter().map(without_folder).collect();
    Ok(config)
}

pub fn monitors() -> [Monitor; 2] {
    [Monitor::new("DP-1", "Acme Wide 123 (DP-1)"), Monitor::new("HDMI-A-1", "Acme Tall 456")]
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
fn an_error_names_its_file_line_and_cause() {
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
    let rules = read("reduced_motion = true\n[rules]\nlocked = 'Stop'\nfullscreen.FPS = 2").unwrap().rules;
    assert_eq!(
        (rules.locked, rules.fullscreen, rules.reduced_motion),
        (RuleAction::Stop, RuleAction::Cap(2.0), Some(true))
    );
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
    let mut watched = Vec::new();
    let config = Config::read_watching(&files.path().join("config.toml"), &mut |file| watched.push(file.to_owned()));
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
