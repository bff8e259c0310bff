//! The `on_change` command, which theming tools use to follow the wallpaper.

use crate::desktop::{Desktop, FIRST, SECOND, wait_until};
use crate::{BLUE, GREEN, RED, flat_png};

/// Copies the frame and logs its second argument. Then it waits while `hold` exists, and writes a new backdrop colour.
const SCRIPT: &[u8] = br##"
    cp "$1" "last.png"
    mkdir running || echo overlap >> runs
    echo "$2" >> runs
    while [ -e hold ]; do sleep 0.05; done
    printf 'theme.backdrop = "#%06d"' "$(wc -l < runs)" > config/walld/colours.toml
    rmdir running
"##;

fn desktop_with_on_change(config: &str) -> Desktop {
    let mut desktop = Desktop::new();
    let command = "on_change = ['bash', '~/config/walld/theme.sh', '{frame}', '{scene} on {output}']";
    let config = format!("{command}\ninclude = 'colours.toml'\ndefault.scene = '#ff0000'\n{config}");
    desktop.write(&[("theme.sh", SCRIPT), ("config.toml", config.as_bytes())]);
    desktop.start_daemon();
    desktop
}

/// Returns the line that each run of the script has logged.
fn runs(desktop: &Desktop) -> Vec<String> {
    std::fs::read_to_string(desktop.path("runs")).unwrap_or_default().lines().map(String::from).collect()
}

/// Waits until the script has run `count` times, and returns the colour of the last frame that it got.
fn wait_for_run(desktop: &Desktop, count: usize) -> [u8; 3] {
    wait_until("on_change", || runs(desktop).len() >= count);
    image::open(desktop.path("last.png")).unwrap().into_rgb8()[(319, 179)].0
}

#[test]
fn on_change_runs_one_at_a_time_for_the_latest_change_and_never_expands_a_name() {
    let desktop = desktop_with_on_change("transition.kind = 'none'");
    assert_eq!(wait_for_run(&desktop, 1), RED);
    wait_until("the script to end", || !desktop.path("running").exists());
    desktop.write(&[("scenes/$(date);{frame}.png", &flat_png(BLUE)), ("../../hold", b"")]);
    desktop.ctl("set #00ff00");
    assert_eq!(wait_for_run(&desktop, 2), GREEN);
    for scene in ["#111111", "#222222", "$(date);{frame}"] {
        desktop.ctl(&format!("set {scene}"));
    }
    std::fs::remove_file(desktop.path("hold")).unwrap();
    assert_eq!(wait_for_run(&desktop, 3), BLUE);
    desktop.write(&[("scenes/$(date);{frame}.png", &flat_png(RED))]);
    assert_eq!(wait_for_run(&desktop, 4), RED);
    desktop.assert_fully_idle();
    let scenes = ["#ff0000", "#00ff00", "$(date);{frame}", "$(date);{frame}"];
    assert_eq!(runs(&desktop), scenes.map(|scene| format!("{scene} on {FIRST}")));
    assert_eq!(desktop.path(".cache/walld/frames").read_dir().unwrap().count(), 1);
}

#[test]
fn on_change_waits_for_the_transition_and_its_colours_apply_without_a_loop() {
    let desktop = desktop_with_on_change("transition.duration = 2");
    wait_for_run(&desktop, 1);
    desktop.write(&[("scenes/clear.wgsl", b"fn background(pos: vec2f) -> vec4f { return vec4f(0); }")]);
    desktop.ctl("set clear");
    wait_for_run(&desktop, 2);
    assert_eq!(desktop.screenshot(FIRST)[(9, 9)][0], 0);
    desktop.wait_for_color(FIRST, [0, 0, 2]);
    desktop.assert_fully_idle();
    assert_eq!(runs(&desktop).len(), 2);
}

#[test]
fn neither_another_output_nor_a_hotplug_nor_a_restart_runs_on_change() {
    let mut desktop = desktop_with_on_change("transition.kind = 'none'");
    wait_for_run(&desktop, 1);
    desktop.sway("create_output");
    desktop.wait_for_color(SECOND, RED);
    desktop.ctl(&format!("set #00ff00 --output {SECOND}"));
    for (change, outputs) in [("disable", 1), ("enable", 2)] {
        desktop.sway(&format!("output {FIRST} {change}"));
        desktop.wait_for_status(|status| status["outputs"].as_array().unwrap().len() == outputs);
        desktop.wait_for_last_frame(0);
    }
    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.assert_fully_idle();
    assert_eq!(runs(&desktop).len(), 1);

    desktop.write(&[("colours.toml", format!("on_change_output = '{SECOND}'").as_bytes())]);
    assert_eq!(wait_for_run(&desktop, 2), GREEN);
}

#[test]
fn a_command_that_fails_is_named_and_gets_no_blocked_signals() {
    let desktop = Desktop::with_daemon();
    desktop.configure("on_change = ['no-such-tool']");
    desktop.wait_for_status(|status| {
        status["errors"].to_string().contains("on_change: no-such-tool: it is in no folder of /")
    });
    desktop.configure("on_change = ['grep', '-v', '-q', '-z', 'SigBlk:.0000000000000000', '/proc/self/status']");
    desktop.wait_for_status(|status| status["errors"].to_string().contains("grep failed (exit status: 1)"));
    desktop.configure("on_change = 'wal -i {frame}'");
    desktop.wait_for_status(|status| status["errors"].to_string().contains("must be a list of words"));
}

#[test]
fn a_command_is_found_in_the_users_folders_and_gets_the_usual_limit_on_open_files() {
    let mut desktop = Desktop::new();
    walld_fixtures::write_files(&desktop.path(".local/bin"), &[("own-tool", b"#!/bin/sh\nulimit -Sn > limit")]);
    desktop.run("chmod +x .local/bin/own-tool");
    desktop.configure("on_change = ['own-tool']\ndefault.scene = '#ff0000'");
    desktop.start_daemon_by(desktop.command("sh").args(["-c", "ulimit -Sn 500; exec \"$0\"", crate::desktop::WALLD]));
    wait_until("the limit", || std::fs::read(desktop.path("limit")).is_ok_and(|limit| limit == b"500\n"));
    assert_eq!(desktop.json("status")["errors"], serde_json::json!([]));
}
