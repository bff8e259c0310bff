//! walld on Plasma's shell, whose KWin shows each of its outputs in a window on Xvfb.

use std::fs::File;

use image::RgbaImage;
use rustix::process::Signal;
use walld_fixtures::{png, write_files};
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, MapState};

use crate::desktop::{Desktop, Process, succeeded, wait_for, wait_until};
use crate::scenarios::{
    self, SERVICE_FOLDERS, WALLPAPER, WINDOW, open_window, save_picture, share, wait_for_wallpaper,
};
use crate::x_server::XClient;

const OUTPUTS: [&str; 2] = ["X11-0", "X11-1"];
const WIDTH: i16 = 1024;
const HEIGHT: i16 = 576;
const ICON: [u8; 3] = [0, 255, 255];
/// The colour of the picture that the user had before.
const OWN: [u8; 3] = [0x80, 0x60, 0];

/// The fields are dropped in order.
struct Plasma {
    _shell: Process,
    _kwin: Process,
    desktop: Desktop,
}

/// Starts with only the first output, so that Plasma has never seen the second.
fn log_in_without_setup() -> Plasma {
    let mut desktop = Desktop::on_xvfb(&format!("{}x{HEIGHT}", 2 * WIDTH), &SERVICE_FOLDERS);
    let variables = [
        ("XDG_CURRENT_DESKTOP", "KDE"),
        ("KDE_SESSION_VERSION", "6"),
        ("XDG_SESSION_TYPE", "wayland"),
        ("XDG_MENU_PREFIX", "plasma-"),
        ("QT_QPA_PLATFORM", "wayland"),
        ("QT_FORCE_STDERR_LOGGING", "1"),
        ("LANG", "C.UTF-8"),
    ];
    desktop.variables.extend(variables.map(|(name, value)| (name, value.into())));
    desktop.camera = |desktop, output| {
        let client = XClient::new(desktop);
        client.image(client.root, [if output == OUTPUTS[0] { 0 } else { WIDTH }, 0, WIDTH, HEIGHT])
    };
    let flat = |[red, green, blue]: [u8; 3]| png(&RgbaImage::from_pixel(64, 64, [red, green, blue, 255].into()));
    let link = format!(
        "[Desktop Entry]\nType=Link\nName=Mark\nURL=file:///tmp\nIcon={}\n",
        desktop.path("icon.png").display()
    );
    let files: [(_, &[u8]); 4] = [
        ("icon.png", &flat(ICON)),
        ("own.png", &flat(OWN)),
        ("Desktop/mark.desktop", link.as_bytes()),
        ("config/kwinrc", b"[Desktops]\nNumber=2\n"),
    ];
    write_files(&desktop.path(""), &files);
    desktop.run("dbus-update-activation-environment --all");

    let kwin = start_kwin(&desktop);
    desktop.run(&format!("kscreen-doctor output.{}.disable", OUTPUTS[1]));
    let log = File::create(desktop.path("shell.log")).unwrap();
    let shell = Process::start(desktop.command("plasmashell").arg("--no-respawn").stderr(log));
    desktop.wait_for_image(OUTPUTS[0], |image| share(image, ICON) > 0.002);
    let own = desktop.path("own.png");
    let choose = "currentConfigGroup = ['Wallpaper', 'org.kde.image', 'General']";
    evaluate(&desktop, &format!("let d = desktops()[0]; d.{choose}; d.writeConfig('Image', {own:?})"));
    wait_for_own_picture(&desktop);
    Plasma { _shell: shell, _kwin: kwin, desktop }
}

fn start_kwin(desktop: &Desktop) -> Process {
    let (_, display) = &desktop.variables[0];
    let options = format!(
        "--x11-display {display} --width {WIDTH} --height {HEIGHT} --output-count 2 --no-lockscreen --socket wayland-1"
    );
    let mut kwin = desktop.command("kwin_wayland");
    kwin.args(options.split(' ')).env_remove("WAYLAND_DISPLAY").stderr(File::create(desktop.path("kwin.log")).unwrap());
    let kwin = Process::start(&mut kwin);
    desktop.run("gdbus wait --session --timeout 60 org.kde.KWin");

    // Without a window manager, both outputs open in the same corner.
    let XClient { connection, root } = XClient::new(desktop);
    let second = wait_for("KWin's windows", || {
        let is_shown = |window: &u32| {
            connection
                .get_window_attributes(*window)
                .unwrap()
                .reply()
                .is_ok_and(|it| it.map_state == MapState::VIEWABLE)
        };
        connection.query_tree(root).unwrap().reply().unwrap().children.into_iter().filter(is_shown).nth(1)
    });
    connection.configure_window(second, &ConfigureWindowAux::new().x(i32::from(WIDTH))).unwrap().check().unwrap();
    kwin
}

/// Sets walld up, starts it, and then plugs in the second output.
fn log_in() -> Plasma {
    let mut plasma = log_in_without_setup();
    let desktop = &mut plasma.desktop;
    desktop.ctl("setup");
    desktop.start_daemon();
    desktop.ctl("set #2040e0");
    wait_for_wallpaper(desktop, OUTPUTS[0]);
    let [first, second] = OUTPUTS.map(|name| format!("output.{name}"));
    desktop.run(&format!(
        "kscreen-doctor {second}.enable {second}.position.{WIDTH},0 {first}.priority.1 {second}.priority.2"
    ));
    // The wallpaper would also fill an output that has no desktop window yet.
    wait_until("a second desktop", || plugins(desktop).matches("org.walld.wallpaper").count() == 2);
    wait_for_wallpaper(desktop, OUTPUTS[1]);
    plasma
}

fn evaluate(desktop: &Desktop, script: &str) -> String {
    let call = "call --session -d org.kde.plasmashell -o /PlasmaShell -m org.kde.PlasmaShell.evaluateScript";
    succeeded(&desktop.command("gdbus").args(call.split(' ')).arg(format!("{script:?}")).output().unwrap())
}

fn plugins(desktop: &Desktop) -> String {
    evaluate(desktop, "print(desktops().map(d => d.wallpaperPlugin).join())")
}

fn call_kwin(desktop: &Desktop, method_and_arguments: &str) {
    desktop.run(&format!("gdbus call --session -d org.kde.KWin -o /KWin -m org.kde.KWin.{method_and_arguments}"));
}

#[track_caller]
fn wait_for_own_picture(desktop: &Desktop) {
    desktop.wait_for_image(OUTPUTS[0], |image| share(image, OWN) > 0.75 && share(image, ICON) > 0.002);
}

#[track_caller]
fn assert_plasma_has_logged_no_error(desktop: &Desktop) {
    for name in ["shell.log", "kwin.log"] {
        let log = std::fs::read_to_string(desktop.path(name)).unwrap();
        assert_eq!(log.lines().find(|line| line.contains("walld")), None);
    }
}

#[test]
fn the_wallpaper_is_behind_icons_menus_and_windows_and_stays_in_peek_at_desktop() {
    let Plasma { desktop, .. } = &log_in();
    scenarios::a_still_needs_no_gpu_and_no_wake_up(desktop, OUTPUTS);
    let _window = open_window(desktop, "--window-size-pixels=300x200");
    let wait_for_window = |is_shown| {
        desktop.wait_for_image(OUTPUTS[0], |image| {
            (share(image, WINDOW) > 0.05) == is_shown && share(image, WALLPAPER) > 0.7 && share(image, ICON) > 0.002
        })
    };
    desktop.run("xdotool mousemove 900 100");
    wait_for_window(true);
    // This is the button for Peek at Desktop.
    for is_shown in [false, true] {
        desktop.run("xdotool mousemove 992 548 sleep 0.5 click 1");
        wait_for_window(is_shown);
    }
    desktop.run("xdotool mousemove 1300 100 sleep 0.5 click 3");
    desktop.wait_for_image(OUTPUTS[1], |image| image[(320, 130)].0 != WALLPAPER && share(image, WALLPAPER) > 0.7);
    desktop.ctl("set lighthouse --span");
    desktop.wait_for_motion(OUTPUTS[1]);
    save_picture(desktop, OUTPUTS, "plasma");
    assert_plasma_has_logged_no_error(desktop);
}

#[test]
fn windows_and_the_pointer_reach_the_daemon() {
    let Plasma { desktop, .. } = &log_in();
    desktop.run("xdotool mousemove 500 300 sleep 0.5 click 1");
    scenarios::windows_stop_only_their_own_output(desktop, OUTPUTS, |number| {
        call_kwin(desktop, &format!("setCurrentDesktop {number}"));
    });
    let window = open_window(desktop, "--maximized");
    desktop.wait_for_states(&["hidden", "playing"]);
    desktop.run("xdotool mousemove 1000 555 sleep 0.5 click 1");
    desktop.wait_for_states(&["playing", "playing"]);
    drop(window);

    scenarios::the_pointer_reaches_a_scene(desktop, OUTPUTS[1], |x, y| {
        desktop.run(&format!("xdotool mousemove {} {y}", 1024 + x));
    });
    assert_plasma_has_logged_no_error(desktop);
}

#[test]
fn the_earlier_picture_shows_without_setup_without_the_daemon_and_after_undo() {
    let Plasma { desktop, .. } = &mut log_in_without_setup();
    desktop.start_daemon();
    let said = String::from_utf8(desktop.try_ctl(&["set", "wave"]).stderr).unwrap();
    assert!(said.contains("wallctl setup"), "{said}");
    desktop.wait_for_states(&["hidden"]);
    wait_for_own_picture(desktop);
    assert!(desktop.ctl("setup --dry-run").contains("Would switch") && !plugins(desktop).contains("walld"));

    desktop.ctl("setup");
    desktop.wait_for_status(|status| status["outputs"][0]["state"] == "playing" && status["errors"][0].is_null());
    desktop.ctl("set #2040e0");
    wait_for_wallpaper(desktop, OUTPUTS[0]);
    assert!(desktop.ctl("setup").starts_with("No file or setting"));

    desktop.kill_daemon(Signal::KILL);
    wait_for_own_picture(desktop);
    desktop.start_daemon();
    desktop.wait_for_image(OUTPUTS[0], |image| share(image, WALLPAPER) > 0.75 && share(image, ICON) > 0.002);

    desktop.ctl("setup --undo");
    wait_for_own_picture(desktop);
    assert!(
        plugins(desktop).contains("org.kde.image")
            && !desktop.path("data/plasma/wallpapers/org.walld.wallpaper").exists()
    );
    assert_plasma_has_logged_no_error(desktop);
}
