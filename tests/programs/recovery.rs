//! How the daemon recovers from lost devices and connections, crashes, kills and full disks.

use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use rustix::process::Signal;
use serde_json::{Value, json};
use walld_fixtures::{scene, solid};

use crate::desktop::{Desktop, FIRST, Process, WALLCTL, WALLD, wait_until};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene, moving_desktop};

/// Reads a file in the state folder. One that is missing or damaged reads as null.
fn read_state(desktop: &Desktop, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(desktop.path("state/walld").join(name)).unwrap_or_default())
        .unwrap_or_default()
}

#[test]
fn a_device_that_is_dropped_during_playback_is_recreated_with_its_surface() {
    let desktop = moving_desktop("");
    let before = desktop.output(0)["time"].as_f64();
    desktop.configure("default.scene = 'bar'\ngpu = 'another'");
    wait_until("a new device", || desktop.log().contains("no GPU has \"another\""));
    desktop.wait_for_motion(FIRST);
    assert!(desktop.output(0)["time"].as_f64() > before && desktop.output(0)["errors"][0].is_null());
}

#[test]
fn a_scene_that_was_playing_in_a_crash_is_set_aside_until_it_is_chosen_again() {
    let mut desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/green/scene.json", &flat_scene("0 1 0"))]);
    desktop.ctl("set green");
    wait_until("the scene to finish loading", || read_state(&desktop, "running.json")["starting"][0].is_null());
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
    let endless = json!({"alpha": {"value": 1, "script": "for (;;);"}});
    let layers = vec![solid(endless); 9];
    desktop.write(&[("scenes/slow/scene.json", &scene(layers.into()))]);
    desktop.configure("default.playlist = 'p'\nplaylist.p.items = ['slow', '#0000ff']");
    wait_until("the scene to start loading", || read_state(&desktop, "running.json")["starting"][0] == "slow");
    desktop.kill_daemon(Signal::KILL);
    desktop.start_daemon();
    desktop.wait_for_color(FIRST, BLUE);
    assert!(desktop.ctl("status").contains("\"slow\" is set aside"));
}

#[test]
fn a_kill_during_a_burst_of_commands_leaves_the_state_file_intact() {
    let mut desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/red.png", &flat_png(RED))]);
    desktop.ctl("set red");
    for round in 0..15 {
        let burst = format!("while {WALLCTL} volume +1 && {WALLCTL} volume -1; do :; done 2>/dev/null");
        let mut bursts = [0; 3].map(|_| Process::start(desktop.command("sh").args(["-c", &burst])));
        std::thread::sleep(std::time::Duration::from_millis(40 + 7 * round));
        desktop.kill_daemon(Signal::KILL);
        for burst in &mut bursts {
            assert!(burst.exit_code().is_some());
        }
        assert_eq!(read_state(&desktop, "state.json")["scene"]["all"]["choice"]["value"], "red.png");
        desktop.start_daemon();
        assert_eq!(desktop.output(0)["scene"], "red");
    }
}

#[test]
fn a_damaged_state_file_is_moved_aside() {
    let mut desktop = Desktop::new();
    desktop.write(&[("../../state/walld/state.json", b"{\"version\": 1, \"sce")]);
    desktop.start_daemon();
    desktop.ctl("set #ff0000");
    assert!(desktop.log().contains("state.json.bad-1"));
    assert_eq!(std::fs::read(desktop.path("state/walld/state.json.bad-1")).unwrap(), b"{\"version\": 1, \"sce");
}

#[test]
fn a_full_or_read_only_disk_only_stops_the_state_from_being_saved() {
    let fill_disk =
        "cp -r state/walld . && mount -t tmpfs -o size=8k none state && cp -r walld state; cat /dev/zero > state/rest";
    for (set_up, cause) in [(fill_disk, "No space left"), ("mount --bind -o ro state state", "Read-only")] {
        let mut desktop = Desktop::with_daemon();
        desktop.ctl("set #ff0000");
        desktop.stop_daemon();
        let saved = std::fs::read(desktop.path("state/walld/state.json")).unwrap();
        // The daemon gets a mount namespace of its own, so that only it sees the unwritable disk.
        let mut unshare = desktop.command("unshare");
        unshare.args(["--map-current-user", "--keep-caps", "--mount"]);
        desktop.start_daemon_by(unshare.args(["sh", "-c", &format!("{set_up}; exec {WALLD}")]));
        desktop.wait_for_color(FIRST, RED);
        desktop.ctl("set #00ff00");
        desktop.wait_for_color(FIRST, GREEN);
        assert!(desktop.json("status")["errors"][0].as_str().unwrap().contains(cause));
        let path_in_namespace =
            desktop.proc_path("root").join(desktop.path("state/walld/state.json").strip_prefix("/").unwrap());
        assert_eq!(std::fs::read(path_in_namespace).unwrap(), saved);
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
    desktop.wait_for_image(FIRST, |image| image[(0, 0)].0 == RED);

    connection.shutdown(Shutdown::Both).unwrap();
    wait_until("the restart", || desktop.log().contains("starting again"));
    wait_until("walld", || desktop.is_daemon_running());
    desktop.wait_for_image(FIRST, |image| image[(0, 0)].0 == RED);
    desktop.ctl("set green");
    desktop.wait_for_image(FIRST, |image| image[(0, 0)].0 == GREEN);
    desktop.stop_daemon();
}
