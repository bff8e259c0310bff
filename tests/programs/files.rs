//! How the daemon reacts when files in the config folder change.

use std::fs::{remove_dir_all, rename};
use std::os::unix::fs::symlink;

use walld_fixtures::pkg;

use crate::desktop::{Desktop, FIRST};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene};

/// Returns whether an error of the daemon or of its first output contains `text`.
fn has_error(status: &serde_json::Value, text: &str) -> bool {
    format!("{}{}", status["errors"], status["outputs"][0]["errors"]).contains(text)
}

#[test]
fn a_half_copied_package_is_reported_and_plays_once_it_is_complete() {
    let desktop = Desktop::with_daemon();
    let signals = desktop.ctl_stream("watch");
    desktop.write(&[("config.toml", b"default.scene = 'drop'")]);
    desktop.wait_for_status(|status| has_error(status, "there is no scene"));
    let package = pkg(&[("scene.json", &flat_scene("0 1 0"))]);
    desktop.write(&[("scenes/drop/scene.pkg", &package[..package.len() / 2])]);
    signals.find(|line| line["signal"] == "LibraryChanged");
    signals.find(|line| line["message"].as_str().is_some_and(|message| message.contains("scene.pkg")));
    desktop.wait_for_color(FIRST, [16; 3]);

    desktop.write(&[("scenes/drop/scene.pkg", &package)]);
    desktop.wait_for_color(FIRST, GREEN);
    assert_eq!(desktop.json("list")[0]["supported"], true);
}

#[test]
fn an_edit_reloads_the_scene_and_a_broken_edit_keeps_the_old_one() {
    let desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/wall/scene.json", &flat_scene("1 0 0"))]);
    desktop.ctl("set wall");
    desktop.write(&[("scenes/wall/.saving", &flat_scene("0 1 0"))]);
    rename(desktop.path("config/walld/scenes/wall/.saving"), desktop.path("config/walld/scenes/wall/scene.json"))
        .unwrap();
    desktop.wait_for_color(FIRST, GREEN);

    desktop.write(&[("scenes/wall/scene.json", b"{\n\n\"objects\": oops}")]);
    desktop.wait_for_status(|status| has_error(status, "scene.json:3:"));
    assert!(desktop.log().contains("scene.json:3:") && desktop.ctl_error("reload").contains("scene.json:3:"));
    desktop.wait_for_color(FIRST, GREEN);

    remove_dir_all(desktop.path("config/walld/scenes/wall")).unwrap();
    desktop.write(&[("scenes/wall/scene.json", &flat_scene("0 0 1"))]);
    desktop.wait_for_color(FIRST, BLUE);
    desktop.write(&[("scenes/wall/scene.json", &flat_scene("1 0 0"))]);
    desktop.wait_for_color(FIRST, RED);
    desktop.ctl("reload");
}

#[test]
fn retargeting_a_symlink_or_overwriting_its_target_reloads_the_scene() {
    let desktop = Desktop::with_daemon();
    desktop.write(&[("../../a/sky.png", &flat_png(RED)), ("../../b/sky.png", &flat_png(GREEN))]);
    symlink("a", desktop.path("theme")).unwrap();
    symlink(desktop.path("theme/sky.png"), desktop.path("config/walld/scenes/current.png")).unwrap();
    desktop.ctl("set current");
    desktop.wait_for_color(FIRST, RED);
    symlink("b", desktop.path("next")).unwrap();
    rename(desktop.path("next"), desktop.path("theme")).unwrap();
    desktop.wait_for_color(FIRST, GREEN);
    desktop.write(&[("../../b/sky.png", &flat_png(BLUE))]);
    desktop.wait_for_color(FIRST, BLUE);
}

#[test]
fn a_config_edit_overrides_wallctl_but_a_broken_config_loses_nothing() {
    let mut desktop = Desktop::with_daemon();
    desktop.ctl("set #ff0000");
    desktop.write(&[("config.toml", b"fps = 30\n[default\n")]);
    desktop.wait_for_status(|status| has_error(status, "config.toml:2:"));
    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, RED);

    desktop.write(&[("config.toml", b"layer = 'bottom'\ninclude = ['later/more.toml']\ndefault.scene = '#101010'")]);
    desktop.wait_for_status(|status| !has_error(status, "config.toml"));
    desktop.wait_for_color(FIRST, RED);
    desktop.write(&[("later/more.toml", b"default.scene = '#0000ff'")]);
    desktop.wait_for_color(FIRST, BLUE);
}

#[test]
fn a_chosen_scene_that_is_missing_at_startup_falls_back_to_the_config_until_it_returns() {
    let mut desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/sky.png", &flat_png(RED))]);
    desktop.ctl("set sky");
    desktop.stop_daemon();
    remove_dir_all(desktop.path("config/walld/scenes")).unwrap();
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, [16; 3]);
    desktop.write(&[("scenes/sky.png", &flat_png(GREEN))]);
    desktop.wait_for_color(FIRST, GREEN);
}

#[test]
fn a_disk_that_is_mounted_later_brings_its_wallpaper_and_its_library() {
    let mut desktop = Desktop::new();
    walld_fixtures::write_files(
        &desktop.path("device"),
        &[("a.png", &flat_png(GREEN)), ("scenes/b.png", &flat_png(RED))],
    );
    std::fs::create_dir(desktop.path("my disk")).unwrap();
    desktop.configure("default.scene = '~/my disk/a.png'\nlibrary = ['~/my disk/scenes']");
    let mount_on_cue =
        format!("mkfifo cue; (read _ < cue; mount --bind device 'my disk') & exec {}", crate::desktop::WALLD);
    let mut unshare = desktop.command("unshare");
    desktop.start_daemon_by(unshare.args(["--map-current-user", "--keep-caps", "--mount", "sh", "-c", &mount_on_cue]));
    desktop.assert_fully_idle();
    std::fs::write(desktop.path("cue"), "\n").unwrap();
    desktop.wait_for_color(FIRST, GREEN);
    desktop.ctl("set b");
    desktop.wait_for_color(FIRST, RED);
}
