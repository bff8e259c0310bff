//! How the daemon starts and ends, under systemd, D-Bus activation or a compositor.

use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Command;
use std::time::Duration;

use walld_fixtures::folder;
use wayland_backend::server::Backend;

use crate::GREEN;
use crate::desktop::{Desktop, FIRST, Process, WALLCTL, WALLD, command_in, failed, succeeded, wait_for, wait_until};

/// Makes `sh` become the daemon, with the variable by which systemd marks the process that it has started.
fn as_service(mut sh: Command) -> Command {
    sh.args(["-c", "SYSTEMD_EXEC_PID=$$ exec \"$0\"", WALLD]);
    sh
}

#[test]
fn the_socket_of_another_service_gets_no_notice() {
    let mut desktop = Desktop::new();
    let socket = UnixDatagram::bind(desktop.path("notify")).unwrap();
    socket.set_nonblocking(true).unwrap();
    let path = desktop.path("notify");
    desktop.start_daemon_with(&[("NOTIFY_SOCKET", path.to_str().unwrap()), ("SYSTEMD_EXEC_PID", "1")]);
    desktop.stop_daemon();
    assert_eq!(socket.recv(&mut [0; 64]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn systemd_is_notified_when_the_daemon_is_ready_and_when_it_stops() {
    let mut desktop = Desktop::new();
    let socket = UnixDatagram::bind(desktop.path("notify")).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    let receive = || {
        let mut message = [0; 64];
        let len = socket.recv(&mut message).unwrap();
        String::from_utf8_lossy(&message[..len]).trim().to_owned()
    };
    desktop.daemon =
        Some(Process::start(as_service(desktop.command("sh")).env("NOTIFY_SOCKET", desktop.path("notify"))));
    assert_eq!(receive(), "READY=1");
    desktop.ctl("set lighthouse");
    desktop.wait_for_motion(FIRST);
    desktop.stop_daemon();
    assert_eq!(receive(), "STOPPING=1");
}

#[test]
fn the_installed_files_let_set_and_nothing_else_start_the_daemon() {
    let desktop = Desktop::new();
    let binaries = std::path::Path::new(WALLD).parent().unwrap();
    let mut install = desktop.command(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/install"));
    succeeded(&install.arg("--from").arg(binaries).output().unwrap());
    let mut verify = desktop.command("systemd-analyze");
    verify.args(["--user", "verify", "data/systemd/user/walld.service"]);
    let verified = verify.output().expect("scripts/test installs it");
    assert_eq!(succeeded(&verified) + &String::from_utf8_lossy(&verified.stderr), "");
    for file in [
        "gnome-shell/extensions/walld@walld.org/extension.js",
        "plasma/wallpapers/org.walld.wallpaper/contents/ui/main.qml",
    ] {
        assert!(desktop.path("data").join(file).exists(), "{file}");
    }

    let error = desktop.ctl_error("status");
    assert!(error.contains("walld is not running"), "{error}");
    desktop.ctl("set #00ff00");
    desktop.wait_for_color(FIRST, GREEN);
    desktop.ctl("quit");
    wait_until("walld to exit", || !desktop.is_daemon_running());
}

#[test]
fn each_compositors_own_file_can_start_the_daemon() {
    for (compositor, arguments, file, text) in [
        ("sway", &["-c", "start"][..], "start", format!("xwayland disable\nswaybg_command -\nexec {WALLD}")),
        ("labwc", &[], "config/labwc/autostart", format!("{WALLD} &")),
    ] {
        let desktop = Desktop::with_compositor(compositor, arguments, &[(file, text.as_bytes())], 1);
        wait_until("walld", || desktop.is_daemon_running());
        desktop.wait_for_color(FIRST, [16; 3]);
        desktop.compositor.terminate();
        wait_until("walld to exit", || !desktop.is_daemon_running());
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
fn the_daemon_exits_cleanly_when_the_compositor_ends_and_fails_when_the_bus_does() {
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
    let empty_home = folder(&[]);
    assert!(failed(&command_in(&empty_home, WALLD).output().unwrap()).contains("cannot reach a Wayland compositor"));
    assert!(failed(&command_in(&empty_home, WALLCTL).arg("status").output().unwrap()).contains("D-Bus session bus"));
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
    let mut command = as_service(command_in(&home, "sh"));
    let mut daemon = Process::start(command.env("NOTIFY_SOCKET", "unused").stderr(std::process::Stdio::piped()));
    // This compositor offers no globals at all.
    let mut compositor = Backend::<()>::new().unwrap();
    compositor.handle().insert_client(listener.accept().unwrap().0, std::sync::Arc::new(())).unwrap();
    let status = wait_for("walld to give up", || {
        compositor.dispatch_all_clients(&mut ()).and_then(|_| compositor.flush(None)).ok();
        daemon.0.try_wait().unwrap()
    });
    let unit = include_str!("../../systemd/walld.service");
    assert!(unit.contains(&format!("RestartPreventExitStatus={}", status.code().unwrap())));
    let log = std::io::read_to_string(daemon.0.stderr.take().unwrap()).unwrap();
    assert!(log.contains("does not offer wlr-layer-shell"));
}
