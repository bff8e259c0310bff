//! Control goes on while a file is slow to open, as on a network share, and `wallctl` gives up on a daemon that hangs.

use std::process::Stdio;

use rustix::process::Signal;

use crate::desktop::{Desktop, FIRST, Process, WALLCTL, failed, wait_until};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene};

/// Takes a lease on a file, which makes every other open of it wait. It tells of the lease and of the first such open.
const HOLD: &str = "import fcntl, signal, sys, time
signal.signal(signal.SIGIO, lambda *_: open('opened', 'w').close())
file = open(sys.argv[1], 'r+')
fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
open('held', 'w').close()
time.sleep(600)";

fn hold(desktop: &Desktop, file: &str) -> Process {
    let holder = Process::start(desktop.command("python3").args(["-c", HOLD, file]));
    wait_until("the lease", || std::fs::remove_file(desktop.path("held")).is_ok());
    holder
}

fn start_ctl(desktop: &Desktop, line: &str) -> Process {
    Process::start(desktop.command(WALLCTL).args(line.split(' ')).stdout(Stdio::null()))
}

#[test]
fn a_file_that_does_not_open_holds_up_only_the_call_that_needs_it() {
    let desktop = Desktop::with_daemon();
    desktop.write(&[
        ("scenes/red.png", &flat_png(RED)),
        ("scenes/blue.png", &flat_png(BLUE)),
        ("../../far/scene.json", &flat_scene("0 1 0")),
        ("../../far/project.json", b"{}"),
    ]);
    for (file, line) in [("config/walld/config.toml", "reload"), ("far/project.json", "prop --scene ./far")] {
        let holder = hold(&desktop, file);
        let mut call = start_ctl(&desktop, line);
        wait_until("walld to open the file", || std::fs::remove_file(desktop.path("opened")).is_ok());
        for (name, color) in [("red", RED), ("blue", BLUE)] {
            desktop.ctl(&format!("set {name}"));
            desktop.wait_for_color(FIRST, color);
        }
        assert!(desktop.ctl("list").contains("red") && call.0.try_wait().unwrap().is_none());
        drop(holder);
        assert_eq!(call.exit_code(), Some(0), "{line}");
    }

    let _holder = hold(&desktop, "far/project.json");
    std::fs::rename(desktop.path("far"), desktop.path("config/walld/scenes/far")).unwrap();
    wait_until("walld to open the file", || desktop.path("opened").exists());
    desktop.ctl("set red");
    assert!(desktop.ctl("list").contains("red"));
}

#[test]
fn wallctl_outwaits_a_long_load_but_not_a_daemon_that_hangs() {
    let loading = Desktop::with_daemon();
    loading.write(&[("../../far/scene.json", &flat_scene("0 1 0"))]);
    let holder = hold(&loading, "far/scene.json");
    let mut long_load = start_ctl(&loading, "set ./far");
    wait_until("walld to open the file", || loading.path("opened").exists());

    let hung = Desktop::with_daemon();
    hung.daemon.as_ref().unwrap().signal(Signal::STOP);
    assert!(failed(&hung.try_ctl(&["pause"])).contains("has not answered for 10 s. End it"));

    assert!(long_load.0.try_wait().unwrap().is_none());
    drop(holder);
    assert_eq!(long_load.exit_code(), Some(0));
    loading.wait_for_color(FIRST, GREEN);
}
