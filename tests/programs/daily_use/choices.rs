//! Choices outlast a config that is away or mistyped, and files that come to share a name.

use super::{add_scripted_scene, mentions, run_walld, write_home};
use crate::desktop::{Desktop, FIRST, SECOND, succeeded};
use crate::{BLUE, GREEN, RED, flat_png};

#[test]
fn a_config_that_is_moved_away_or_mistyped_loses_no_choice() {
    let mut desktop = Desktop::with_two_outputs();
    write_home(&desktop, &[("a.png", &flat_png(RED)), ("b.png", &flat_png(BLUE))]);
    desktop.ctl(&format!("set a.png -o {FIRST}"));
    desktop.ctl(&format!("set b.png -o {SECOND}"));
    let (config, away) = (desktop.path("config/walld/config.toml"), desktop.path("away"));
    std::fs::rename(&config, &away).unwrap();
    desktop.wait_for_status(|status| mentions(&status["hints"], "is gone"));
    for (slip, reported) in [("scnee = '#101010'", "scnee"), ("scene = 'aurorra'", "aurorra")] {
        desktop.configure(&format!("[default]\n{slip}"));
        desktop.wait_for_status(|status| mentions(&status["errors"], reported));
        desktop.stop_daemon();
        desktop.start_daemon();
        desktop.wait_for_color(FIRST, RED);
    }
    std::fs::rename(&away, &config).unwrap();
    desktop.wait_for_status(|status| status["errors"][0].is_null());
    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, RED);
    desktop.wait_for_color(SECOND, BLUE);
}

#[test]
fn a_file_name_means_the_file_in_the_current_folder() {
    let desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/2.png", &flat_png(GREEN))]);
    write_home(&desktop, &[("2.png", &flat_png(RED))]);
    for (name, color) in [("2.png", RED), ("2", GREEN)] {
        desktop.ctl(&format!("set {name}"));
        desktop.wait_for_color(FIRST, color);
    }
}

#[test]
fn a_new_scene_that_hides_another_says_how_to_reach_that() {
    let desktop = Desktop::with_daemon();
    assert!(succeeded(&run_walld(&desktop, &["new", "aurora"])).contains("bundled:aurora"));
    desktop.ctl("set bundled:aurora");
    assert!(desktop.output(0)["path"].is_null());
    assert!(desktop.ctl("list").contains("bundled:aurora"));
}

#[test]
fn what_a_script_stored_under_the_first_release_stays_with_its_scene() {
    let mut desktop = Desktop::new();
    add_scripted_scene(&desktop, "function init() return Vec3(0, localStorage:get('green') or 0, 0) end");
    let stored = br#"{"version": 1, "screen": {"green": 1}, "global": {}}"#;
    write_home(&desktop, &[("state/walld/storage/mine-da4e15a2a78ede96.json", stored)]);
    desktop.configure("default.scene = 'mine'");
    for _ in 0..2 {
        desktop.start_daemon();
        desktop.wait_for_color(FIRST, GREEN);
        desktop.stop_daemon();
    }
}
