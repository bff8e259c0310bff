//! `walld check` and `wallctl status` name a mistake, its line and the way out.

use serde_json::json;
use walld_fixtures::{scene, solid};

use super::{add_scripted_scene, mentions, run_walld, write_home};
use crate::desktop::{Desktop, FIRST, failed, succeeded};
use crate::{BLUE, RED, flat_png};

#[test]
fn check_finds_in_the_config_what_the_daemon_does() {
    let desktop = Desktop::with_daemon();
    write_home(&desktop, &[("walls/a.png", &flat_png(RED))]);
    for (lines, message, is_error) in [
        ("scene.lighthouse.properties = { ligth = '#ff0000' }", "did you mean \"light\"?", true),
        ("scene.lighthouse.properties = { light = 'red' }", "\"red\"", true),
        ("output.'*'.scene = '~/walls'", "folder", true),
        ("scene.Lighthuose.speed = 0.5", "did you mean", false),
        ("library = ['$HOME/walls']", "$HOME/walls", false),
        ("output.HEADLES-1.fps = 5", FIRST, false),
        ("idle.audio_capture = true", "it belongs at the top", false),
    ] {
        desktop.configure(&format!("default.scene = '#101010'\n{lines}"));
        let status = desktop.wait_for_status(|status| mentions(&status["errors"], message));
        let output = run_walld(&desktop, &["check"]);
        let printed = String::from_utf8_lossy(&output.stdout);
        let error = status["errors"][0].as_str().unwrap();
        assert!(error.contains("config.toml:3:") && printed.contains(error) && printed.contains(lines), "{printed}");
        assert_eq!(output.status.success(), !is_error, "{lines}");
        desktop.configure("default.scene = '#101010'");
        desktop.wait_for_status(|status| status["errors"][0].is_null());
    }
}

#[test]
fn a_slip_in_a_scene_is_a_hint_in_the_status_and_check_shows_its_line() {
    let desktop = Desktop::with_daemon();
    let file = r#"{"general": {"orthogonalprojection": {"width": 160, "height": 90}}, "objects": [
        {"id": 1, "name": "sun", "image": "models/util/solidlayer.json", "szie": "10 10"}]}"#;
    desktop.write(&[("scenes/dusk/scene.json", file.as_bytes())]);
    desktop.ctl("set dusk");
    let hint = "scene.json:2:74: object \"sun\": unknown key \"szie\" in an object; did you mean \"size\"?";
    assert!(desktop.ctl("status").contains(hint) && desktop.output(0)["gaps"] == json!([]));
    let printed = succeeded(&run_walld(&desktop, &["check", "dusk"]));
    assert!(printed.contains(hint) && printed.contains(r#""szie": "10 10""#) && !printed.contains("ok"), "{printed}");
}

#[test]
fn a_script_that_is_saved_broken_leaves_the_picture() {
    let desktop = Desktop::with_daemon();
    add_scripted_scene(&desktop, "function init() return Vec3(0, 0, 1) end");
    desktop.ctl("set mine");
    desktop.write(&[("scenes/mine/a.lua", b"function init() return Vec3(1, 0, 0)")]);
    desktop.wait_for_status(|status| mentions(&status["outputs"][0]["errors"], "a.lua:1:"));
    assert_eq!(desktop.screenshot(FIRST)[(9, 9)].0, BLUE);
}

#[test]
fn what_is_switched_off_says_so() {
    let desktop = Desktop::with_daemon();
    desktop.configure("rules.battery = 'pause'");
    add_scripted_scene(
        &desktop,
        "local a = engine.registerAudioBuffers(16) function update() return Vec3(a.left[1]) end",
    );
    desktop.ctl("set mine");
    desktop.wait_for_status(|status| {
        mentions(&status["hints"], "UPower") && mentions(&status["outputs"][0]["hints"], "audio_capture")
    });
}

#[test]
fn a_scene_of_linked_files_is_told_to_link_its_folder() {
    let desktop = Desktop::with_daemon();
    let file = scene(json!([solid(json!({"color": "1 0 0"}))]));
    write_home(&desktop, &[("dotfiles/mine/scene.json", &file), ("dotfiles/mine/project.json", b"{}")]);
    let (original, library) = (desktop.path("dotfiles/mine"), desktop.path("config/walld/scenes"));
    std::fs::create_dir_all(&library).unwrap();
    succeeded(&desktop.command("cp").arg("-rs").args([&original, &library]).output().unwrap());
    for message in [desktop.ctl_error("set mine"), failed(&run_walld(&desktop, &["check", "mine"]))] {
        assert!(message.contains("project.json: this is a link") && message.contains("whole folder"), "{message}");
    }
    std::os::unix::fs::symlink(original, library.join("linked")).unwrap();
    desktop.ctl("set linked");
    desktop.wait_for_color(FIRST, RED);
}
