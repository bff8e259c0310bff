//! walld on a headless GNOME Shell.

use std::fs::File;

use image::{GenericImageView, RgbImage};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::desktop::{Desktop, Process, command_in, wait_until};
use crate::scenarios::{
    self, SERVICE_FOLDERS, WALLPAPER, WINDOW, open_window, save_picture, share, wait_for_wallpaper,
};

const OUTPUTS: [&str; 2] = ["Meta-0", "Meta-1"];
/// The colour of GNOME's own background.
const OWN: [u8; 3] = [0x80, 0x60, 0];
const SETTINGS: [&str; 7] = [
    "org.gnome.shell welcome-dialog-last-shown-version 999",
    "org.gnome.desktop.notifications show-banners false",
    "org.gnome.desktop.background picture-uri ''",
    "org.gnome.desktop.background picture-options none",
    "org.gnome.desktop.background primary-color '#806000'",
    "org.gnome.desktop.interface enable-hot-corners false",
    "org.gnome.mutter dynamic-workspaces false",
];

fn log_in_without_setup() -> Desktop {
    // The shell starts once the settings are made.
    let mut desktop = Desktop::with_server(&SERVICE_FOLDERS, |home| Process::start(&mut command_in(home, "true")));
    let variables = [("XDG_CURRENT_DESKTOP", "GNOME"), ("GSETTINGS_BACKEND", "keyfile"), ("LANG", "C.UTF-8")];
    desktop.variables.extend(variables.map(|(name, value)| (name, value.into())));
    desktop.camera = screenshot;
    for setting in SETTINGS {
        desktop.run(&format!("gsettings set {setting}"));
    }
    // Fractional scaling needs this up to GNOME 49, and GNOME 51 has no such key.
    let experiment = "set org.gnome.mutter experimental-features ['scale-monitor-framebuffer']";
    desktop.command("gsettings").args(experiment.split(' ')).output().unwrap();
    log_in_again(&mut desktop);
    desktop
}

fn log_in_again(desktop: &mut Desktop) {
    desktop.compositor.0.kill().ok();
    desktop.compositor.0.wait().unwrap();
    // The shell takes this file for a sign that an extension has crashed it.
    std::fs::remove_file(desktop.path("gnome-shell-disable-extensions")).ok();
    let log = desktop.path("shell.log");
    let mut shell = desktop.command("gnome-shell");
    shell.args(["--headless", "--unsafe-mode", "--no-x11", "--wayland-display=wayland-1"]);
    shell.args(["--virtual-monitor=1280x720", "--virtual-monitor=1000x600"]).env_remove("WAYLAND_DISPLAY");
    desktop.compositor = Process::start(shell.stdout(std::process::Stdio::null()).stderr(File::create(&log).unwrap()));
    wait_until("GNOME Shell", || std::fs::read_to_string(&log).unwrap().contains("GNOME Shell started"));
    show_overview(desktop, false);
}

fn log_in() -> Desktop {
    let mut desktop = log_in_without_setup();
    assert!(desktop.ctl("setup").contains("Log out and in again"));
    log_in_again(&mut desktop);
    desktop.start_daemon();
    desktop.ctl("set #2040e0");
    OUTPUTS.iter().for_each(|output| wait_for_wallpaper(&desktop, output));
    desktop
}

fn call<R: serde::de::DeserializeOwned + zbus::Type>(
    desktop: &Desktop,
    (interface, method): (&str, &str),
    arguments: &(impl serde::Serialize + zbus::DynamicType),
) -> R {
    zbus::block_on(async {
        let address = format!("unix:path={}", desktop.path("bus").display());
        let connection = zbus::connection::Builder::address(address.as_str()).build().await.unwrap();
        let path = format!("/{}", interface.replace('.', "/"));
        let reply = connection.call_method(Some("org.gnome.Shell"), path, Some(interface), method, arguments).await;
        reply.unwrap().body().deserialize().unwrap()
    })
}

/// Runs JavaScript in the shell, and returns its last value.
#[track_caller]
fn evaluate(desktop: &Desktop, code: &str) -> Value {
    let code = format!("var {{Clutter}} = imports.gi; {code}");
    let (has_worked, result): (bool, String) = call(desktop, ("org.gnome.Shell", "Eval"), &code);
    assert!(has_worked, "{result}");
    serde_json::from_str(&result).unwrap_or_default()
}

fn screenshot(desktop: &Desktop, output: &str) -> RgbImage {
    let path = desktop.path("screen.png");
    wait_until("a screenshot", || {
        call::<(bool, String)>(
            desktop,
            ("org.gnome.Shell.Screenshot", "Screenshot"),
            &(false, false, path.to_str().unwrap()),
        )
        .0
    });
    let stage = image::open(path).unwrap().into_rgb8();
    // The picture has the scale of the densest monitor.
    let code = format!(
        "let m = Main.layoutManager.monitors[global.backend.get_monitor_manager().get_monitor_for_connector('{output}')];
         [m.x, m.y, m.width, m.height].map(n => Math.floor(n * {} / global.stage.width))",
        stage.width()
    );
    let [x, y, width, height] = serde_json::from_value(evaluate(desktop, &code)).unwrap();
    stage.view(x, y, width, height).to_image()
}

fn show_overview(desktop: &Desktop, is_shown: bool) {
    let verb = if is_shown { "show" } else { "hide" };
    let code =
        format!("Main.overview.{verb}(); Main.overview.visible == {is_shown} && !Main.overview.animationInProgress");
    wait_until("the overview", || evaluate(desktop, &code) == true);
}

fn use_mouse(desktop: &Desktop, call: &str) {
    let seat =
        "global.stage.context?.get_backend().get_default_seat() ?? Clutter.get_default_backend().get_default_seat()";
    let mouse =
        format!("(global.testMouse ??= ({seat}).create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE))");
    evaluate(desktop, &format!("{mouse}.{call}; 0"));
}

fn move_pointer(desktop: &Desktop, x: u32, y: u32) {
    wait_until("the pointer", || {
        use_mouse(desktop, &format!("notify_absolute_motion(0, {x}, {y})"));
        evaluate(desktop, "global.get_pointer().slice(0, 2)") == json!([x, y])
    });
}

#[track_caller]
fn assert_shell_has_logged_no_error(desktop: &Desktop) {
    let log = std::fs::read_to_string(desktop.path("shell.log")).unwrap();
    assert!(!log.contains("walld") && !log.contains("meta_wayland_client"), "{log}");
}

#[test]
fn the_wallpaper_is_behind_everything_and_in_no_list() {
    let desktop = log_in();
    scenarios::a_still_needs_no_gpu_and_no_wake_up(&desktop, OUTPUTS);
    let lists =
        "[global.display.get_tab_list(0, null).length, imports.gi.Shell.AppSystem.get_default().get_running().length]";
    assert_eq!(evaluate(&desktop, lists), json!([0, 0]));

    let _window = open_window(&desktop, "--window-size-pixels=300x200");
    desktop.wait_for_image(OUTPUTS[0], |image| share(image, WINDOW) > 0.05 && share(image, WALLPAPER) > 0.7);
    show_overview(&desktop, true);
    for output in OUTPUTS {
        desktop.wait_for_image(output, |image| share(image, WALLPAPER) > 0.2 && share(image, OWN) < 0.005);
    }
    desktop.ctl("set lighthouse --span");
    desktop.wait_for_motion(OUTPUTS[1]);
    save_picture(&desktop, OUTPUTS, "gnome-overview");
    show_overview(&desktop, false);

    move_pointer(&desktop, 900, 400);
    use_mouse(&desktop, "notify_button(0, Clutter.BUTTON_SECONDARY, Clutter.ButtonState.PRESSED)");
    use_mouse(&desktop, "notify_button(0, Clutter.BUTTON_SECONDARY, Clutter.ButtonState.RELEASED)");
    wait_until("the desktop's menu", || evaluate(&desktop, "Main.modalCount") == 1);
    desktop.wait_for_motion(OUTPUTS[1]);
    save_picture(&desktop, OUTPUTS, "gnome");
    assert_shell_has_logged_no_error(&desktop);
}

#[test]
fn windows_the_pointer_the_lock_and_idleness_reach_the_daemon() {
    let desktop = log_in();
    move_pointer(&desktop, 100, 100);
    scenarios::windows_stop_only_their_own_output(&desktop, OUTPUTS, |number| {
        evaluate(&desktop, &format!("global.workspace_manager.get_workspace_by_index({number} - 1).activate(0)"));
    });
    let window = open_window(&desktop, "--maximized");
    desktop.wait_for_states(&["hidden", "playing"]);
    show_overview(&desktop, true);
    desktop.wait_for_states(&["playing", "playing"]);
    show_overview(&desktop, false);
    drop(window);

    // The lock screen itself needs GDM, but this is the mode that it puts the shell in.
    evaluate(&desktop, "Main.sessionMode.pushMode('unlock-dialog')");
    desktop.wait_for_states(&["paused", "paused"]);
    evaluate(&desktop, "Main.sessionMode.popMode('unlock-dialog')");
    desktop.wait_for_states(&["playing", "playing"]);

    desktop.configure("idle = { after = 3, slow_down = 0.1, speed_up = 0.1 }");
    for x in [200, 300] {
        desktop.wait_for_states(&["parked", "parked"]);
        move_pointer(&desktop, x, 100);
        desktop.wait_for_states(&["playing", "playing"]);
    }
    desktop.configure("");
    scenarios::the_pointer_reaches_a_scene(&desktop, OUTPUTS[1], |x, y| move_pointer(&desktop, 1280 + x, y));
    assert_shell_has_logged_no_error(&desktop);
}

#[test]
fn the_wallpaper_follows_a_hotplug_and_a_fractional_scale() {
    let desktop = log_in();
    desktop.run("gdctl set -L -p -M Meta-0");
    desktop.wait_for_states(&["still"]);
    desktop.write(&[(
        "scenes/size.wgsl",
        b"fn background(pos: vec2f) -> vec4f { return vec4f(u.resolution / 8.0, 0.0, 255.0) / 255.0; }",
    )]);
    desktop.ctl("set size");
    desktop.run("gdctl set -L -M Meta-1 -s 1.25 -L -p -M Meta-0 --right-of Meta-1");
    for (output, size) in OUTPUTS.into_iter().zip([[160, 90, 0], [125, 75, 0]]) {
        desktop.wait_for_image(output, |image| share(image, size) > 0.9 && share(image, OWN) == 0.0);
    }
    assert_shell_has_logged_no_error(&desktop);
}

#[test]
fn the_daemon_and_the_extension_each_outlive_the_other_and_undo_leaves_nothing() {
    let mut desktop = log_in();
    let wait_for_own_background =
        |desktop: &Desktop| desktop.wait_for_image(OUTPUTS[0], |image| share(image, OWN) > 0.9);
    desktop.kill_daemon(Signal::KILL);
    wait_for_own_background(&desktop);
    desktop.start_daemon();
    wait_for_wallpaper(&desktop, OUTPUTS[0]);

    desktop.run("gnome-extensions disable walld@walld.org");
    wait_for_own_background(&desktop);
    desktop.wait_for_status(|status| status["errors"].to_string().contains("wallctl setup"));
    assert!(desktop.ctl_error("doctor").contains("no wallpaper can be seen"));
    assert!(desktop.ctl("setup").contains("Enabled"));
    wait_for_wallpaper(&desktop, OUTPUTS[0]);
    desktop.ctl("doctor");

    desktop.ctl("setup --undo");
    wait_for_own_background(&desktop);
    assert!(!desktop.run("gsettings get org.gnome.shell enabled-extensions").contains("walld"));
    assert!(!desktop.path("data/gnome-shell/extensions/walld@walld.org").exists());
}
