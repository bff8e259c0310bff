//! Controls the daemon with `wallctl` and over the bus.

mod wire_format;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;
use walld_fixtures::{scene, solid};

use crate::desktop::{Desktop, FIRST, Process, SECOND, WALLCTL, failed, succeeded};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene, moving_scene};

/// Sets the moving scene, and waits until it plays.
fn playing(desktop: Desktop) -> Desktop {
    desktop.write(&[("scenes/bar/scene.json", &moving_scene())]);
    desktop.ctl("set bar");
    desktop.wait_for_motion(FIRST);
    desktop
}

#[test]
fn a_pause_holds_the_frame_until_each_reason_is_lifted() {
    let desktop = playing(Desktop::with_daemon());
    desktop.ctl("pause");
    desktop.ctl("pause --reason game");
    let paused = desktop.wait_for_last_frame(0);
    let frame = desktop.screenshot(FIRST);
    assert_eq!((&paused["state"], &paused["reasons"]), (&json!("paused"), &json!(["game", "user"])));

    desktop.ctl("resume --reason game");
    assert_eq!(desktop.wait_for_last_frame(0)["frames"], paused["frames"]);
    assert!(desktop.screenshot(FIRST) == frame);
    desktop.ctl("toggle");
    desktop.wait_for_motion(FIRST);
}

#[test]
fn one_paused_output_freezes_and_then_rejoins_the_other() {
    let desktop = playing(Desktop::with_two_outputs());
    desktop.ctl(&format!("pause --output {SECOND}"));
    let frozen = desktop.wait_for_last_frame(1);
    let frame = desktop.screenshot(SECOND);
    desktop.wait_for_motion(FIRST);
    assert!(desktop.screenshot(SECOND) == frame && desktop.output(1)["time"] == frozen["time"]);

    desktop.ctl("resume");
    desktop.wait_for_motion(SECOND);
    desktop.ctl("pause");
    desktop.wait_for_last_frame(0);
    assert!(desktop.screenshot(FIRST) == desktop.screenshot(SECOND));
}

#[test]
fn stop_keeps_the_frame_and_gives_the_gpu_back() {
    let desktop = playing(Desktop::with_daemon());
    desktop.ctl("stop");
    desktop.wait_for_status(|status| status["gpu"].is_null() && status["outputs"][0]["state"] == "stopped");
    desktop.ctl("screenshot screenshot.png");
    let screenshot = image::open(desktop.path("screenshot.png")).unwrap().into_rgb8();
    assert!(screenshot.pixels().any(|pixel| pixel.0 == [255; 3]));
    desktop.wait_for_image(FIRST, |frame| *frame == screenshot);
    desktop.ctl("resume");
    desktop.wait_for_motion(FIRST);
}

#[test]
fn timelines_are_controlled_from_outside_and_signal_their_events() {
    let desktop = playing(Desktop::with_daemon());
    let event = desktop.ctl_stream("watch").find(|line| line["signal"] == "TimelineEvent");
    assert_eq!(
        [&event["scene"], &event["name"], &event["frame"], &event["object"]],
        [&json!("bar"), &json!("halfway"), &json!(20.0), &json!(1)]
    );

    desktop.ctl("anim pause cross");
    desktop.ctl("anim seek cross 10.25");
    desktop.wait_for_image(FIRST, |frame| frame[(80, 9)].0 == [255; 3] && frame[(96, 9)].0 == [0; 3]);
    assert_eq!(desktop.wait_for_last_frame(0)["state"], "still");
    let listed = &desktop.json("anim list")[0];
    assert_eq!(
        [&listed["name"], &listed["frame"], &listed["playing"]],
        [&json!("cross"), &json!(10.25), &json!(false)]
    );
    assert!(desktop.ctl_error("anim play crass").contains("did you mean \"cross\"?"));
    desktop.ctl("anim rate cross -1");
    desktop.ctl("anim play cross");
    desktop.wait_for_motion(FIRST);
}

#[test]
fn choices_survive_a_restart_and_reset_drops_them() {
    let mut desktop = Desktop::with_two_outputs();
    desktop.write(&[("scenes/green/scene.json", &flat_scene("0 1 0"))]);
    std::fs::write(desktop.path("loose.png"), flat_png(BLUE)).unwrap();
    let follower = desktop.ctl_stream("status --json --follow");
    for line in ["set green", "speed 2", "speed -0.5", &format!("set loose.png --output {SECOND} --fit stretch")] {
        desktop.ctl(line);
    }
    follower.find(|status| status["outputs"][1]["scene"] == "loose");
    desktop.stop_daemon();
    follower.find(|status| status["outputs"] == json!([]));

    desktop.start_daemon();
    desktop.wait_for_color(FIRST, GREEN);
    desktop.wait_for_color(SECOND, BLUE);
    follower.find(|status| status["outputs"][0]["speed"] == 1.5 && status["outputs"][1]["fit"] == "stretch");
    assert_eq!(desktop.output(0)["source"], "wallctl");
    desktop.ctl("reset");
    for output in [FIRST, SECOND] {
        desktop.wait_for_color(output, [16; 3]);
    }
    assert_eq!(desktop.output(1)["source"], "config");
}

#[test]
fn a_set_that_fails_says_why_and_changes_nothing() {
    let desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/cut.png", &flat_png(GREEN)[..50])]);
    desktop.ctl("set #ff0000");
    let saved = std::fs::read(desktop.path("state/walld/state.json")).unwrap();
    assert!(desktop.ctl_error("set cut").contains("cut.png: the file is cut short"));
    assert!(desktop.ctl_error("set lighthose").contains("did you mean \"lighthouse\"?"));
    assert!(desktop.ctl_error("set #00ff00 --output DP-9").contains("there are: HEADLESS-1"));
    assert_eq!(desktop.try_ctl(&["set", "cut", "--fit", "zoom"]).status.code(), Some(2));
    desktop.wait_for_color(FIRST, RED);
    assert_eq!(std::fs::read(desktop.path("state/walld/state.json")).unwrap(), saved);
}

#[test]
fn properties_are_checked_applied_live_and_remembered() {
    let mut desktop = Desktop::with_daemon();
    let project = br#"{"general": {"properties": {
        "tint": {"type": "color", "value": "1 0 0", "order": 0},
        "level": {"type": "slider", "value": 1, "min": 0, "max": 1, "order": 1, "condition": "!tint.value"}}}}"#;
    let objects = scene(json!([solid(json!({"color": {"user": "tint", "value": "1 1 1"}}))]));
    desktop.write(&[("scenes/wall/project.json", project), ("scenes/wall/scene.json", &objects)]);
    let listed = desktop.json("prop --scene wall");
    assert_eq!(
        [&listed[0]["key"], &listed[1]["max"], &listed[1]["shown"]],
        [&json!("tint"), &json!(1.0), &json!(false)]
    );

    desktop.ctl("set wall");
    desktop.wait_for_color(FIRST, RED);
    let before = desktop.output(0)["time"].as_f64();
    desktop.ctl("prop tint #0000ff");
    desktop.wait_for_color(FIRST, BLUE);
    assert!(desktop.output(0)["time"].as_f64() > before);
    assert!(desktop.ctl_error("prop level 7").contains("takes a number from 0 to 1"));
    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, BLUE);
    assert_eq!(desktop.ctl("prop tint"), "#0000ff\n");
}

#[test]
fn a_transition_goes_on_from_what_is_on_screen_and_then_draws_no_more() {
    let desktop = Desktop::with_daemon();
    desktop.write(&[
        ("scenes/green/scene.json", &flat_scene("0 1 0")),
        ("config.toml", b"default.scene = '#ff0000'\ntransition.duration = 3"),
    ]);
    desktop.wait_for_color(FIRST, RED);
    desktop.ctl("set green");
    desktop.wait_for_image(FIRST, |frame| frame[(9, 9)][0] > 30 && frame[(9, 9)][1] > 30);
    desktop.ctl("set #0000ff --transition wipe");
    let midway = desktop.wait_for_image(FIRST, |frame| frame[(2, 9)].0 == BLUE);
    assert!(matches!(midway[(318, 9)].0, [1..=255, 1..=255, 0]), "{:?}", midway[(318, 9)]);
    desktop.wait_for_color(FIRST, BLUE);
    assert_eq!(desktop.wait_for_last_frame(0)["state"], "still");
}

#[test]
fn text_from_a_package_stays_text() {
    let desktop = Desktop::with_daemon();
    let project = br#"{"title": "a\u001b[2J\u009b\u0000b"}"#;
    desktop
        .write(&[("scenes/odd/project.json", project), ("scenes/odd/scene.json", &scene(json!([{"\u{1b}[2J\0": 1}])))]);
    desktop.ctl("set odd");
    let printed =
        ["list", "list --json", "status", "status --json"].map(|line| desktop.ctl(line)).concat() + &desktop.log();
    assert!(printed.contains("[2J") && !printed.contains(['\u{1b}', '\u{9b}', '\0']), "{printed:?}");
}

#[test]
fn busctl_can_control_the_daemon_and_gets_named_errors() {
    let desktop = Desktop::with_daemon();
    let busctl = |line: &str| {
        desktop.command("busctl").arg("--user").args(line.split(' ')).output().expect("scripts/test installs busctl")
    };
    let object = "org.walld.Daemon1 /org/walld/Daemon1 org.walld.Daemon1";
    succeeded(&busctl(&format!("call {object} Set sasa{{sv}} #00ff00 0 1 fit s contain")));
    desktop.wait_for_color(FIRST, GREEN);
    assert!(succeeded(&busctl(&format!("get-property {object} Status"))).contains("\"fit\" s \"contain\""));

    let mut call = desktop.command("dbus-send");
    call.args([
        "--print-reply",
        "--dest=org.walld.Daemon1",
        "/org/walld/Daemon1",
        "org.walld.Daemon1.Pause",
        "array:string:DP-9",
        "string:",
    ]);
    assert!(failed(&call.output().unwrap()).contains("org.walld.Daemon1.Error.UnknownOutput"));
}

#[test]
fn following_the_status_ends_as_a_failure_with_the_bus() {
    let desktop = Desktop::new();
    let mut command = desktop.command(WALLCTL);
    let mut follower =
        Process::start(command.args(["status", "--follow"]).stdout(Stdio::piped()).stderr(Stdio::piped()));
    let mut first_line = String::new();
    BufReader::new(follower.0.stdout.as_mut().unwrap()).read_line(&mut first_line).unwrap();
    assert_eq!(first_line, "no wallpaper\n");
    desktop.bus.terminate();
    assert_eq!(follower.exit_code(), Some(1));
    let message = std::io::read_to_string(follower.0.stderr.take().unwrap()).unwrap();
    assert_eq!(message, "wallctl: the session bus is gone\n");
}
