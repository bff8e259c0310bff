//! How the daemon recovers from lost devices and connections, crashes, kills and full disks.

use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use rustix::process::Signal;
use serde_json::{Value, json};
use walld_fixtures::{scene, solid};

use crate::desktop::{Desktop, FIRST, Process, WALLCTL, WALLD, wait_until};
use crate::{GREEN, RED, flat_png, flat_scene, moving_desktop};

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
fn a_kill_or_a_signal_from_outside_counts_against_no_scene() {
    let mut desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/green/scene.json", &flat_scene("0 1 0"))]);
    desktop.ctl("set green");
    for signal in [Signal::KILL, Signal::KILL, Signal::SEGV, Signal::ABORT] {
        desktop.kill_daemon(signal);
        desktop.start_daemon();
        desktop.wait_for_color(FIRST, GREEN);
    }
}

#[test]
fn the_state_and_a_scenes_storage_are_saved_once_the_disk_works_again() {
    let desktop = Desktop::with_daemon();
    let layer = solid(json!({"alpha": {"value": 1, "script": "localStorage.set('a', 'kept');"}}));
    desktop.write(&[("scenes/storing/scene.json", &scene(json!([layer])))]);
    let folder = desktop.path("state/walld");
    std::fs::remove_dir_all(&folder).unwrap();
    std::fs::write(&folder, "a file in the folder's place").unwrap();
    desktop.ctl("set storing");
    desktop.ctl("set #ff0000");
    desktop.wait_for_status(|status| status["errors"].as_array().unwrap().len() == 2);

    std::fs::remove_file(&folder).unwrap();
    desktop.wait_for_status(|status| status["errors"][0].is_null());
    assert_eq!(read_state(&desktop, "state.json")["scene"]["all"]["choice"]["value"], "#ff0000");
    let storage = folder.join("storage").read_dir().unwrap().next().unwrap().unwrap().path();
    assert!(std::fs::read_to_string(storage).unwrap().contains("kept"));
}

#[test]
fn a_kill_during_a_burst_of_commands_leaves_the_state_file_intact() {
    let mut desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/red.png", &flat_png(RED))]);
    desktop.ctl("set red");
    let red = desktop.path("config/walld/scenes/red.png");
    for round in 0..15 {
        let burst = format!("while {WALLCTL} volume +1 && {WALLCTL} volume -1; do :; done 2>/dev/null");
        let mut bursts = [0; 3].map(|_| Process::start(desktop.command("sh").args(["-c", &burst])));
        std::thread::sleep(std::time::Duration::from_millis(40 + 7 * round));
        desktop.kill_daemon(Signal::KILL);
        for burst in &mut bursts {
            assert!(burst.exit_code().is_some());
        }
        assert_eq!(read_state(&desktop, "state.json")["scene"]["all"]["choice"]["value"], json!(red));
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

    desktop.ctl("pause");
    connection.shutdown(Shutdown::Both).unwrap();
    wait_until("the new connection", || desktop.log().contains("connected again"));
    assert_eq!(desktop.output(0)["state"], "paused");
    desktop.wait_for_image(FIRST, |image| image[(0, 0)].0 == RED);
    desktop.ctl("set green");
    desktop.wait_for_image(FIRST, |image| image[(0, 0)].0 == GREEN);
    desktop.stop_daemon();
}
