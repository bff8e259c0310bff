//! Starting and ending.

use std::os::unix::net::{UnixDatagram, UnixListener};
use std::time::Duration;

use walld_fixtures::folder;
use wayland_backend::server::Backend;

use crate::GREEN;
use crate::desktop::{Desktop, FIRST, Process, WALLCTL, WALLD, command_in, failed, succeeded, wait_for};

#[test]
fn systemd_hears_that_it_is_ready_and_that_it_stops() {
    let mut desktop = Desktop::new();
    let socket = UnixDatagram::bind(desktop.path("notify")).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    let hear = || {
        let mut message = [0; 64];
        let len = socket.recv(&mut message).unwrap();
        String::from_utf8_lossy(&message[..len]).trim().to_owned()
    };
    desktop.daemon = Some(Process::start(desktop.command(WALLD).env("NOTIFY_SOCKET", desktop.path("notify"))));
    assert_eq!(hear(), "READY=1");
    desktop.ctl("set lighthouse");
    desktop.wait_for_motion(FIRST);
    desktop.stop_daemon();
    assert_eq!(hear(), "STOPPING=1");
}

#[test]
fn the_installed_files_let_set_and_nothing_else_start_the_daemon() {
    let desktop = Desktop::new();
    let binaries = std::path::Path::new(WALLD).parent().unwrap();
    succeeded(
        &desktop
            .command(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/install"))
            .arg("--from")
            .arg(binaries)
            .output()
            .unwrap(),
    );
    let mut verify = desktop.command("systemd-analyze");
    let verified = verify
        .args(["--user", "verify", "data/systemd/user/walld.service"])
        .output()
        .expect("scripts/test installs it");
    assert_eq!(succeeded(&verified) + &String::from_utf8_lossy(&verified.stderr), "");

    let refusal = desktop.ctl_error("status");
    assert!(refusal.contains("walld is not running"), "{refusal}");
    desktop.ctl("set #00ff00");
    desktop.wait_for_color(FIRST, GREEN);
    desktop.ctl("quit");
    wait_for("walld to go", || (!desktop.try_ctl(&["status"]).status.success()).then_some(()));
}

#[test]
fn each_compositors_own_file_can_start_it() {
    for (compositor, arguments, file) in [
        ("sway", &["-c", "start"][..], ("start", format!("xwayland disable\nswaybg_command -\nexec {WALLD}"))),
        ("labwc", &[], ("config/labwc/autostart", format!("{WALLD} &"))),
    ] {
        let desktop = Desktop::on(compositor, arguments, &[(file.0, file.1.as_bytes())], 1);
        wait_for("walld", || desktop.try_ctl(&["status"]).status.success().then_some(()));
        desktop.wait_for_color(FIRST, [16; 3]);
        desktop.compositor.terminate();
        wait_for("walld to go", || (!desktop.try_ctl(&["status"]).status.success()).then_some(()));
    }
}

#[test]
fn a_second_daemon_leaves_the_first_alone() {
    let desktop = Desktop::with_daemon();
    assert!(failed(&desktop.command(WALLD).output().unwrap()).contains("already running"));
    desktop.ctl("set #00ff00");
    desktop.wait_for_color(FIRST, GREEN);
}

#[test]
fn it_ends_cleanly_with_the_compositor_and_as_a_failure_with_the_bus() {
    let mut desktop = Desktop::with_daemon();
    desktop.ctl("set lighthouse");
    desktop.wait_for_motion(FIRST);
    desktop.compositor.terminate();
    assert_eq!(desktop.daemon.as_mut().unwrap().exit_code(), Some(0));

    let mut desktop = Desktop::with_daemon();
    desktop.bus.terminate();
    assert_eq!(desktop.daemon.as_mut().unwrap().exit_code(), Some(1));
}

#[test]
fn a_missing_compositor_or_bus_is_named() {
    let nowhere = folder(&[]);
    assert!(failed(&command_in(&nowhere, WALLD).output().unwrap()).contains("cannot reach a Wayland compositor"));
    assert!(failed(&command_in(&nowhere, WALLCTL).arg("status").output().unwrap()).contains("D-Bus session bus"));
    let desktop = Desktop::new();
    let without_bus = desktop
        .command(WALLD)
        .env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", desktop.path("none").display()))
        .output();
    assert!(failed(&without_bus.unwrap()).contains("D-Bus session bus"));
}

#[test]
fn a_compositor_without_layer_shell_is_named_and_not_retried() {
    let home = folder(&[]);
    let listener = UnixListener::bind(home.path().join("wayland-1")).unwrap();
    let mut daemon = command_in(&home, WALLD);
    let mut daemon = Process::start(daemon.env("NOTIFY_SOCKET", "unused").stderr(std::process::Stdio::piped()));
    let mut bare = Backend::<()>::new().unwrap();
    bare.handle().insert_client(listener.accept().unwrap().0, std::sync::Arc::new(())).unwrap();
    let status = wait_for("walld to give up", || {
        bare.dispatch_all_clients(&mut ()).and_then(|_| bare.flush(None)).ok();
        daemon.0.try_wait().unwrap()
    });
    assert!(
        include_str!("../../systemd/walld.service")
            .contains(&format!("RestartPreventExitStatus={}", status.code().unwrap()))
    );
    assert!(
        std::io::read_to_string(daemon.0.stderr.take().unwrap()).unwrap().contains("does not offer wlr-layer-shell")
    );
}
