//! Playlists in the running daemon. Unit tests cover their order and their timetables.

use jiff::SignedDuration;

use crate::desktop::{Desktop, FIRST, SECOND};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene};

/// Starts a daemon beside the folder `album`, which holds the scenes a, b (which is broken), C and d.
fn desktop_with_album(config: &str) -> Desktop {
    let mut desktop = Desktop::new();
    desktop.write(&[
        ("album/a.png", &flat_png(RED)),
        ("album/b.png", &flat_png(RED)[..50]),
        ("album/C.png", &flat_png(GREEN)),
        ("album/d/scene.json", &flat_scene("0 0 1")),
        ("album/notes.txt", b""),
    ]);
    desktop.configure(&format!("default.scene = '#101010'\n{config}"));
    desktop.start_daemon();
    desktop
}

/// Runs a `wallctl` command, and returns the name of the scene on the first output.
fn scene_after(desktop: &Desktop, line: &str) -> String {
    desktop.ctl(line);
    desktop.output(0)["scene"].as_str().unwrap().into()
}

#[test]
fn a_folder_steps_both_ways_past_a_broken_item_keeps_its_position_and_idles() {
    let mut desktop = desktop_with_album("");
    assert!(desktop.ctl_error("next").contains("no playlist"));
    let lines = ["set --playlist config/walld/album", "next", "next", "next", "prev", "prev", "prev", "next"];
    assert_eq!(lines.map(|line| scene_after(&desktop, line)).concat(), "aCdadCaC");
    assert!(desktop.json("status")["errors"][0].as_str().unwrap().contains("b.png: the file is cut short"));

    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, GREEN);
    assert!(desktop.output(0)["playlist"].as_str().unwrap().ends_with("/album"));
    desktop.assert_fully_idle();
    desktop.write(&[("album/ca.png", &flat_png(RED))]);
    assert_eq!(scene_after(&desktop, "next"), "ca");
    desktop.ctl("set #00ff00");
    assert!(desktop.output(0)["playlist"].is_null());
}

#[test]
fn an_interval_steps_on_one_output_during_a_pause_but_not_behind_a_fullscreen_window() {
    let desktop = desktop_with_album("[playlist.quick]\nitems = ['./album', 'nowhere']\nevery = '1s'");
    desktop.sway("create_output");
    desktop.ctl(&format!("set --playlist Quick --output {FIRST}"));
    desktop.ctl("pause");
    for color in [GREEN, BLUE, RED] {
        desktop.wait_for_color(FIRST, color);
    }
    assert_eq!(desktop.output(0)["state"], "paused");
    desktop.wait_for_color(SECOND, [16; 3]);

    desktop.ctl(&format!("set lighthouse --output {SECOND}"));
    let window = desktop.open_fullscreen_window();
    desktop.wait_for_status(|status| status["outputs"][0]["reasons"][0] == "fullscreen");
    desktop.assert_fully_idle();
    drop(window);
    for color in [GREEN, RED] {
        desktop.wait_for_color(FIRST, color);
    }
}

#[test]
fn a_timetable_of_the_config_shows_the_scene_of_the_hour() {
    let desktop = desktop_with_album("");
    let from_now = |seconds| {
        (jiff::Timestamp::now() + SignedDuration::from_secs(seconds)).to_zoned_datetime(jiff::tz::TimeZone::system())
    };
    let before = from_now(-3600).strftime("%H:%M").to_string();
    let soon = from_now(4).strftime("%H:%M:%S").to_string();
    desktop.configure(&format!(
        "default.playlist = 'day'\n[playlist.day.at]\n'{soon}' = '#00ff00'\n'{before}' = '#ff0000'"
    ));
    desktop.wait_for_color(FIRST, GREEN);
    desktop.ctl("next");
    desktop.wait_for_color(FIRST, RED);
}

#[test]
fn a_timetable_follows_a_change_of_the_time_zone() {
    let desktop = desktop_with_album("");
    let now = jiff::Timestamp::now();
    let own_zone = jiff::tz::TimeZone::system();
    let other = if own_zone.to_offset(now).seconds().abs() < 4 * 3600 { "Asia/Tokyo" } else { "UTC" };
    let [here, there] = [own_zone, jiff::tz::TimeZone::get(other).unwrap()]
        .map(|zone| (now - SignedDuration::from_hours(1)).to_zoned_datetime(zone).strftime("%H:%M").to_string());
    desktop.configure(&format!(
        "default.playlist = 'day'\n[playlist.day.at]\n'{here}' = '#ff0000'\n'{there}' = '#00ff00'"
    ));
    desktop.wait_for_color(FIRST, RED);
    let _timedated = crate::services::Service::set_time_zone(&desktop, other);
    desktop.wait_for_color(FIRST, GREEN);
}

#[test]
fn a_playlist_that_cannot_play_says_why_and_an_empty_one_starts_once_it_is_filled() {
    let desktop =
        desktop_with_album("playlist.bad.items = ['./album/b.png', 'nowhere']\nplaylist.later.items = './later'");
    for (name, cause) in
        [("bad", "cut short"), ("later", "later"), ("bda", "there is no playlist"), ("./data", "is empty")]
    {
        let error = desktop.ctl_error(&format!("set --playlist {name}"));
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(desktop.output(0)["source"], "config");
    desktop.wait_for_color(FIRST, [16; 3]);

    std::fs::create_dir(desktop.path("config/walld/later")).unwrap();
    desktop.configure("default.playlist = './later'");
    desktop.wait_for_status(|status| status["outputs"][0]["errors"].to_string().contains("is empty"));
    desktop.write(&[("later/a.png", &flat_png(GREEN))]);
    desktop.wait_for_color(FIRST, GREEN);
}
