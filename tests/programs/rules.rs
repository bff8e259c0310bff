//! What windows, the battery, the lock screen and the desktop's settings do to playback.

use serde_json::json;

use crate::desktop::{Desktop, FIRST, Process, SECOND, wait_until};
use crate::hyprland::{Hyprland, WindowMode};
use crate::services::Service;
use crate::{moving_desktop, moving_scene};

/// Waits until an output has this state, for exactly these reasons.
#[track_caller]
fn wait_for_state(desktop: &Desktop, index: usize, state: &str, reasons: &[&str]) {
    desktop.wait_for_status(|status| {
        status["outputs"][index]["state"] == state && status["outputs"][index]["reasons"] == json!(reasons)
    });
}

fn moving_scene_without_daemon(config: &str) -> Desktop {
    let desktop = Desktop::new();
    desktop.write(&[("scenes/bar/scene.json", &moving_scene())]);
    desktop.configure(&format!("default.scene = 'bar'\n{config}"));
    desktop
}

#[test]
fn a_fullscreen_window_pauses_its_own_output_while_its_workspace_is_in_view() {
    let desktop = moving_desktop("");
    desktop.sway("create_output");
    let _window = desktop.open_fullscreen_window();
    wait_for_state(&desktop, 0, "paused", &["fullscreen"]);
    desktop.sway(&format!("focus output {SECOND}"));
    wait_for_state(&desktop, 1, "playing", &[]);
    desktop.wait_for_motion(SECOND);

    desktop.sway(&format!("focus output {FIRST}; workspace 7"));
    wait_for_state(&desktop, 0, "playing", &[]);
    desktop.wait_for_motion(FIRST);
    desktop.sway("workspace 1");
    wait_for_state(&desktop, 0, "paused", &["fullscreen"]);

    desktop.configure("default.scene = 'bar'\nrules.ignore_apps = ['FOO*']");
    wait_for_state(&desktop, 0, "hidden", &[]);
}

#[test]
fn plugging_in_lifts_the_battery_rule_and_not_the_users_pause() {
    let desktop = moving_desktop("rules.battery = 'pause'");
    let upower = Service::upower(&desktop, true);
    wait_for_state(&desktop, 0, "paused", &["battery"]);
    desktop.ctl("pause");
    wait_for_state(&desktop, 0, "paused", &["battery", "user"]);
    upower.set_on_battery(false);
    wait_for_state(&desktop, 0, "paused", &["user"]);
    upower.set_on_battery(true);
    desktop.ctl("resume");
    wait_for_state(&desktop, 0, "paused", &["battery"]);
    drop(upower);
    wait_for_state(&desktop, 0, "playing", &[]);
}

#[test]
fn the_power_saver_profile_is_followed_under_either_name() {
    let desktop = moving_desktop("rules.power_saver = 'pause'");
    for name in ["org.freedesktop.UPower.PowerProfiles", "net.hadess.PowerProfiles"] {
        let profiles = Service::power_profiles(&desktop, name, "power-saver");
        wait_for_state(&desktop, 0, "paused", &["power_saver"]);
        profiles.set_power_profile(name, "balanced");
        wait_for_state(&desktop, 0, "playing", &[]);
    }
    desktop.wait_for_status(|status| status["hints"].to_string().contains("power-profiles-daemon is not running"));
}

#[test]
fn a_cap_lowers_the_frame_rate_and_not_the_speed() {
    let desktop = moving_desktop("rules.battery = { fps = 2 }");
    let _upower = Service::upower(&desktop, true);
    wait_for_state(&desktop, 0, "playing", &["battery"]);
    let time_and_frames = || ["time", "frames"].map(|key| desktop.output(0)[key].as_f64().unwrap());
    let [start, first] = time_and_frames();
    desktop.wait_for_status(|status| status["outputs"][0]["time"].as_f64() > Some(start + 2.0));
    let [end, last] = time_and_frames();
    assert!(last > first && last - first <= 2.0 * (end - start) + 3.0, "{first} to {last} in {start} to {end}");
}

#[test]
fn logind_reports_the_lock_screen_and_a_suspend() {
    let desktop = moving_desktop("rules.locked = 'stop'");
    let logind = Service::logind(&desktop, true);
    wait_for_state(&desktop, 0, "stopped", &["locked"]);
    desktop.wait_for_status(|status| status["gpu"].is_null());
    logind.set_locked(false);
    wait_for_state(&desktop, 0, "playing", &[]);
    logind.prepare_for_sleep(true);
    wait_for_state(&desktop, 0, "paused", &["suspend"]);
    logind.prepare_for_sleep(false);
    desktop.wait_for_motion(FIRST);
}

#[test]
fn the_portal_asks_for_reduced_motion_by_either_key() {
    let desktop = moving_desktop("");
    let portal = Service::portal(&desktop, 1);
    wait_for_state(&desktop, 0, "still", &["reduced-motion"]);
    portal.change_setting("org.freedesktop.appearance", "reduced-motion", 0_u32.into());
    wait_for_state(&desktop, 0, "playing", &[]);
    desktop.wait_for_motion(FIRST);
    portal.change_setting("org.gnome.desktop.interface", "enable-animations", false.into());
    wait_for_state(&desktop, 0, "still", &["reduced-motion"]);
}

#[test]
fn on_hyprland_its_own_events_report_windows_and_the_lock_screen() {
    let mut desktop = moving_scene_without_daemon("rules.maximized = 'stop'");
    let hyprland = Hyprland::start(&mut desktop);
    desktop.wait_for_motion(FIRST);
    hyprland.set_window(1, WindowMode::Fullscreen);
    wait_for_state(&desktop, 0, "paused", &["fullscreen"]);
    // sway goes on answering frame callbacks here, as Hyprland does under a window.
    desktop.assert_fully_idle();
    hyprland.switch_to_workspace(2);
    wait_for_state(&desktop, 0, "playing", &[]);
    hyprland.set_window(2, WindowMode::Maximized);
    wait_for_state(&desktop, 0, "stopped", &["maximized"]);
    hyprland.set_window(2, WindowMode::Normal);
    hyprland.set_locked(true);
    wait_for_state(&desktop, 0, "paused", &["locked"]);
    hyprland.set_locked(false);
    desktop.wait_for_motion(FIRST);
}

#[test]
fn on_hyprland_tiled_windows_hide_the_wallpaper_and_one_that_is_scrolled_away_pauses_nothing() {
    let mut desktop = moving_scene_without_daemon("");
    let hyprland = Hyprland::start(&mut desktop);
    desktop.wait_for_motion(FIRST);
    hyprland.lay_out(WindowMode::Normal, &[[0, 0, 160, 180], [160, 0, 160, 180]], "changefloatingmode>>a,0");
    wait_for_state(&desktop, 0, "hidden", &[]);
    desktop.assert_fully_idle();
    for (rule, state) in
        [("covered = 'run'", "playing"), ("covered = 'hide'", "hidden"), ("ignore_apps = 'mpv'", "playing")]
    {
        desktop.configure(&format!("default.scene = 'bar'\nrules.{rule}"));
        wait_for_state(&desktop, 0, state, &[]);
    }
    desktop.configure("default.scene = 'bar'");

    hyprland.lay_out(WindowMode::Fullscreen, &[[0, 0, 320, 180]], "activewindowv2>>a");
    wait_for_state(&desktop, 0, "paused", &["fullscreen"]);
    hyprland.lay_out(WindowMode::Fullscreen, &[[-320, 0, 320, 180]], "activewindowv2>>b");
    wait_for_state(&desktop, 0, "playing", &[]);
    desktop.wait_for_motion(FIRST);

    hyprland.drop_subscribers();
    hyprland.set_window(1, WindowMode::Fullscreen);
    wait_for_state(&desktop, 0, "paused", &["fullscreen"]);
}

#[test]
fn cosmics_toplevel_info_reports_a_fullscreen_window() {
    let mut desktop = moving_scene_without_daemon("");
    desktop.start_daemon_as_on_cosmic();
    // A still ends the subscription, and the next scene makes another.
    for _ in 0..2 {
        desktop.ctl("set bar");
        let window = desktop.open_fullscreen_window();
        wait_for_state(&desktop, 0, "paused", &["fullscreen"]);
        drop(window);
        wait_for_state(&desktop, 0, "playing", &[]);
        desktop.ctl("set #000000");
    }
    assert!(!desktop.log().contains("connected again") && !desktop.ctl("status").contains("\"fullscreen\" is off"));
}

#[test]
fn on_niri_a_fullscreen_window_counts_only_while_it_hides_the_wallpaper() {
    let mut desktop = moving_scene_without_daemon("");
    desktop.start_daemon_as_on_niri();
    desktop.sway("gaps outer all set 40");
    let _window = Process::start(desktop.command("foot").args(["sleep", "600"]).stderr(std::process::Stdio::null()));
    wait_until("the window", || desktop.run("swaymsg -t get_tree").contains("\"foot\""));
    desktop.sway("fullscreen enable");
    wait_for_state(&desktop, 0, "paused", &["fullscreen"]);
    desktop.sway("fullscreen disable");
    wait_for_state(&desktop, 0, "playing", &[]);
    desktop.wait_for_motion(FIRST);
}

#[test]
fn the_lock_rule_is_called_off_until_a_locker_is_seen_to_tell_logind() {
    let mut desktop = Desktop::new();
    let _upower = Service::upower(&desktop, false);
    let logind = Service::logind(&desktop, false);
    desktop.start_daemon();
    desktop.wait_for_status(|status| status["hints"].to_string().contains(r#"\"locked\" is off"#));
    assert!(desktop.ctl("doctor").contains("wallctl pause --reason lock"));
    logind.set_locked(true);
    logind.set_locked(false);
    desktop.wait_for_status(|status| status["hints"] == json!([]) && status["outputs"][0]["reasons"] == json!([]));
}

#[test]
fn the_portal_is_never_started() {
    let mut desktop = Desktop::new();
    let service = format!(
        "[D-BUS Service]\nName=org.freedesktop.portal.Desktop\nExec=/usr/bin/touch {:?}\n",
        desktop.path("started")
    );
    std::fs::write(desktop.path("data/dbus-1/services/org.freedesktop.portal.Desktop.service"), service).unwrap();
    desktop.run("busctl --user call org.freedesktop.DBus / org.freedesktop.DBus ReloadConfig");
    desktop.start_daemon();
    desktop.ctl("doctor");
    desktop.assert_fully_idle();
    assert!(!desktop.path("started").exists());
}
