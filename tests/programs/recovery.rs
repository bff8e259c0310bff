//! Lost devices, crashes, kills and full disks.

use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use rustix::process::Signal;
use serde_json::Value;

use crate::desktop::{Desktop, FIRST, Process, WALLCTL, WALLD, wait_for};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene, moving_desktop};

fn read_json(desktop: &Desktop, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(desktop.path("state/walld").join(name)).unwrap_or_default())
        .unwrap_or_default()
}

#[test]
fn a_device_that_is_given_up_in_mid_play_is_made_again_with_its_surface() {
    let desktop = moving_desktop("");
    let before = desktop.output(0)["time"].as_f64();
    desktop.configure("default.scene = 'bar'\ngpu = 'another'");
    wait_for("a new device", || desktop.log().contains("no GPU has \"another\"").then_some(()));
    desktop.wait_for_motion(FIRST);
    assert!(desktop.output(0)["time"].as_f64() > before && desktop.output(0)["errors"][0].is_null());
}

#[test]
fn a_scene_that_was_on_show_in_a_crash_is_set_aside_until_it_is_chosen_again() {
    let mut desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/green/scene.json", &flat_scene("0 1 0"))]);
    desktop.ctl("set green");
    wait_for("it to be on show", || (read_json(&desktop, "running.json")["starting"][0].is_null()).then_some(()));
    desktop.kill_daemon(Signal::KILL);
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, GREEN);

    desktop.kill_daemon(Signal::SEGV);
    for _ in 0..2 {
        desktop.start_daemon();
        desktop.wait_for_color(FIRST, [16; 3]);
        assert!(desktop.ctl("status").contains("\"green\" is set aside") && desktop.log().contains("is set aside"));
        desktop.stop_daemon();
    }
    desktop.start_daemon();
    desktop.ctl("set green");
    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, GREEN);
}

#[test]
fn a_scene_that_is_killed_as_it_loads_is_set_aside_and_its_playlist_goes_on() {
    let mut desktop = Desktop::with_daemon();
    let endless = serde_json::json!({"alpha": {"value": 1, "script": "for (;;);"}});
    let layers = vec![walld_fixtures::solid(endless); 9];
    desktop.write(&[("scenes/slow/scene.json", &walld_fixtures::scene(layers.into()))]);
    desktop.configure("default.playlist = 'p'\nplaylist.p.items = ['slow', '#0000ff']");
    wait_for("its load", || (read_json(&desktop, "running.json")["starting"][0] == "slow").then_some(()));
    desktop.kill_daemon(Signal::KILL);
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, BLUE);
    assert!(desktop.ctl("status").contains("\"slow\" is set aside"));
}

#[test]
fn a_kill_in_a_burst_of_choices_leaves_the_state_whole() {
    let mut desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/red.png", &flat_png(RED))]);
    desktop.ctl("set red");
    for round in 0..15 {
        let burst = format!("while {WALLCTL} volume +1 && {WALLCTL} volume -1; do :; done 2>/dev/null");
        let mut bursts = [0; 3].map(|_| Process::start(desktop.command("sh").args(["-c", &burst])));
        std::thread::sleep(std::time::Duration::from_millis(40 + 7 * round));
        desktop.kill_daemon(Signal::KILL);
        bursts.iter_mut().for_each(|burst| assert!(burst.exit_code().is_some()));
        assert_eq!(read_json(&desktop, "state.json")["scene"]["all"]["choice"]["value"], "red.png");
        desktop.start_daemon();
        assert_eq!(desktop.output(0)["scene"], "red");
    }
}

#[test]
fn a_damaged_state_is_moved_aside() {
    let mut desktop = Desktop::new();
    desktop.write(&[("../../state/walld/state.json", b"{\"version\": 1, \"sce")]);
    desktop.start_daemon();
    desktop.ctl("set #ff0000");
    assert!(desktop.log().contains("state.json.bad-1"));
    assert_eq!(std::fs::read(desktop.path("state/walld/state.json.bad-1")).unwrap(), b"{\"version\": 1, \"sce");
}

#[test]
fn a_full_or_read_only_disk_costs_only_the_remembering() {
    let full =
        "cp -r state/walld . && mount -t tmpfs -o size=8k none state && cp -r walld state; cat /dev/zero > state/rest";
    for (spoil, cause) in [(full, "No space left"), ("mount --bind -o ro state state", "Read-only")] {
        let mut desktop = Desktop::with_daemon();
        desktop.ctl("set #ff0000");
        desktop.stop_daemon();
        let saved = std::fs::read(desktop.path("state/walld/state.json")).unwrap();
        let mut own_mounts = desktop.command("unshare");
        own_mounts.args([
            "--map-current-user",
            "--keep-caps",
            "--mount",
            "sh",
            "-c",
            &format!("{spoil}; exec {WALLD}"),
        ]);
        desktop.start_daemon_by(&mut own_mounts);
        desktop.wait_for_color(FIRST, RED);
        desktop.ctl("set #00ff00");
        desktop.wait_for_color(FIRST, GREEN);
        assert!(desktop.json("status")["errors"][0].as_str().unwrap().contains(cause));
        let as_walld_sees_it =
            desktop.proc("root").join(desktop.path("state/walld/state.json").strip_prefix("/").unwrap());
        assert_eq!(std::fs::read(as_walld_sees_it).unwrap(), saved);
        desktop.stop_daemon();
    }
}

#[test]
fn a_daemon_that_loses_its_connection_to_a_running_compositor_comes_back() {
    let mut desktop = Desktop::new();
    desktop.write(&[("scenes/red/scene.json", &flat_scene("1 0 0")), ("scenes/green.png", &flat_png(GREEN))]);
    let connection = UnixStream::connect(desktop.path("wayland-1")).unwrap();
    let shared = OwnedFd::from(connection.try_clone().unwrap());
    desktop.start_daemon_by(desktop.command(WALLD).stdin(shared).env("WAYLAND_SOCKET", "0"));
    desktop.ctl("set red");
    desktop.wait_for_picture(FIRST, |picture| picture[(0, 0)].0 == RED);

    connection.shutdown(Shutdown::Both).unwrap();
    wait_for("the restart", || desktop.log().contains("starting again").then_some(()));
    wait_for("walld", || desktop.try_ctl(&["status"]).status.success().then_some(()));
    desktop.wait_for_picture(FIRST, |picture| picture[(0, 0)].0 == RED);
    desktop.ctl("set green");
    desktop.wait_for_picture(FIRST, |picture| picture[(0, 0)].0 == GREEN);
    desktop.stop_daemon();
}
