//! What windows, the battery, the lock screen and the desktop's settings do to playback.

use serde_json::json;

use crate::desktop::{Desktop, FIRST, SECOND};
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
    let mut desktop = Desktop::new();
    desktop.write(&[("scenes/bar/scene.json", &moving_scene())]);
    desktop.configure("default.scene = 'bar'\nrules.maximized = 'stop'");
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
