//! Tests of reading the config, and of which section applies. The tests of `state` share the helpers.

use walld_fixtures::folder;

use super::*;
use crate::playlist::TimeOfDay;
use crate::power::RuleAction;

const EXAMPLE: &str = include_str!("../../config/config.toml");

/// Reads `text` as a config, and returns it with its problems. Those lose the name of the temporary folder.
pub fn read_with_problems(text: &str) -> (Config, Vec<String>) {
    let folder = folder(&[("config.toml", text.as_bytes())]);
    let files = ConfigFiles::read(&folder.path().join("config.toml"));
    let describe =
        |problem: &Problem| problem.diagnostic.to_string().replace(&format!("{}/", folder.path().display()), "");
    (Config::build(&files.sources), files.problems.iter().map(describe).collect())
}

/// Any problem is an error here.
pub fn read(text: &str) -> Result<Config, String> {
    let (config, problems) = read_with_problems(text);
    problems.into_iter().next().map_or(Ok(config), Err)
}

/// Returns the example config with the settings in its comments switched on.
pub fn uncommented_example() -> String {
    let is_setting = |line: &str| line.starts_with('[') || line.split(' ').nth(1) == Some("=");
    let lines = EXAMPLE.lines().map(|line| line.strip_prefix("# ").filter(|rest| is_setting(rest)).unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}

pub fn monitors() -> [Monitor; 2] {
    [Monitor::new("DP-1", "Acme Wide 123 (DP-1)"), Monitor::new("HDMI-A-1", "Acme Tall 456")]
}

#[test]
fn the_example_holds_the_defaults_and_its_comments_are_valid() {
    assert_eq!(read(EXAMPLE).unwrap(), Config::default());
    let config = read(&uncommented_example()).unwrap();
    assert_eq!((config.outputs.len(), config.scenes.len()), (1, 1));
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
    assert!(read("[default]\nfit = \"zoom\"").unwrap_err().ends_with("\"center\" or \"tile\", not \"zoom\""));
    assert!(read("fps = 30\n\n[default\n").unwrap_err().starts_with("config.toml:3:"));
    assert_eq!(
        read("[default]\nsceen = \"a\"").unwrap_err(),
        "config.toml:2:1: unknown key \"sceen\" in [default]; did you mean \"scene\"?"
    );
}

#[test]
fn a_rule_is_a_word_or_a_cap() {
    let rules = read("reduced_motion = true\n[rules]\nlocked = 'Stop'\nfullscreen.FPS = 2").unwrap().rules;
    assert_eq!(
        (rules.locked, rules.fullscreen, rules.reduced_motion),
        (RuleAction::Stop, RuleAction::Cap(crate::power::Cap::of_fps(2.0)), Some(true))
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
        playlist("at = ['7:30', 19:00:00]").unwrap().steps_at,
        [(7, 30), (19, 0)].map(|(hour, minute)| TimeOfDay::Clock(jiff::civil::time(hour, minute, 0, 0)))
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
fn a_timetable_takes_the_sun_and_other_playlists_but_not_itself() {
    let day = |text: &str| read(text).unwrap().playlist("day");
    let rows = "[playlist.day.at]\n'Sunrise + 1h 30m' = 'day'\n'sunset-30m' = 'Night'\n[playlist.night]\nitems = ['a']";
    for location in ["[52.5, 13.4]", "'52.5, 13.4'", "{ latitude = 52.5, longitude = 13.4 }"] {
        let playlist = day(&format!("location = {location}\n{rows}")).unwrap();
        let [later, earlier] = [90, -30].map(jiff::SignedDuration::from_mins);
        assert!(playlist.timetable.into_keys().eq([TimeOfDay::Sunrise(later), TimeOfDay::Sunset(earlier)]));
        assert!(playlist.inner.into_keys().eq(["Night"]));
    }
    assert!(day(rows).unwrap_err().contains("location"));
    assert!(read("location = [91, 0]").unwrap_err().contains("a latitude and a longitude"));
    let cycle = day("playlist.day.at.'07:00' = 'other'\nplaylist.other.at.'07:00' = 'day'");
    assert!(cycle.unwrap_err().contains("its own timetable"));
}

#[test]
fn includes_win_may_be_missing_and_may_form_a_cycle() {
    let files = folder(&[
        ("config.toml", b"include = ['more/a.toml', 'gone.toml']\nfps = 10\n[default]\nfit = 'center'"),
        ("more/a.toml", b"include = ['../config.toml']\nfps = 20\n[default]\nscene = './sky.png'"),
    ]);
    let mut watched = Vec::new();
    let read =
        ConfigFiles::read_watching(&files.path().join("config.toml"), &[], &mut |file| watched.push(file.to_owned()));
    let config = Config::build(&read.sources);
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
fn a_right_key_in_the_wrong_place_is_told_where_it_belongs() {
    for (text, message) in [
        (
            "[idle]\naudio_capture = true",
            "\"audio_capture\" does nothing in [idle]; it belongs at the top, above the first [section]",
        ),
        ("[idle]\nspeed = 0.5", "\"speed\" does nothing in [idle]; it belongs in a [scene.\"NAME\"] section"),
        ("\nfit = 'contain'", "it belongs in [default] or in an [output.\"NAME\"] section"),
        ("[playlist.day]\n'07:00' = 'pond'", "times belong in [playlist.day.at]"),
        ("\nscene = 'pond'", "scene belongs under [default] or an [output]"),
    ] {
        let problem = read(text).unwrap_err();
        assert!(problem.starts_with("config.toml:2:") && problem.ends_with(message), "{problem}");
    }
}

#[test]
fn a_mistake_costs_only_its_own_value() {
    for broken in
        ["gpu = 5", "gpu = radeon", "gpu = 'radeon", "gpu", "memory_budget = nan", "theme = 1", "rules.battery.fps = 0"]
    {
        let (config, problems) = read_with_problems(&format!("fps = 10\n{broken}\n[default]\nfit = 'center'"));
        assert_eq!(config, read("fps = 10\ndefault.fit = 'center'").unwrap(), "{broken}");
        assert!(problems.len() == 1 && problems[0].starts_with("config.toml:2:"), "{problems:?}");
    }
    let (config, _) =
        read_with_problems("library = ['/a', 5, '/b']\n[default]\nfit = 'center'\n[output.DP-1\nscene = 'a'");
    assert_eq!((config.library.len(), config.default.fit, config.default.scene), (2, Some(Fit::Center), None));
}
