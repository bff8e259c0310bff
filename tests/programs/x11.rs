//! The wallpaper on Xvfb: bare, under a window manager that knows desktop windows and one that does not, and under a
//! compositor.

use std::process::Stdio;

use image::{RgbImage, RgbaImage};
use serde_json::json;
use walld_fixtures::{gif, png, scene, solid};
use x11rb::protocol::xproto::ConnectionExt;

use crate::desktop::{Desktop, Process, wait_until};
use crate::x_server::XClient;
use crate::{BLUE, GREEN, RED, flat_png, moving_scene};

const LEFT: &str = "A";
const RIGHT: &str = "B";
const FULLSCREEN: (&str, &str) = ("_NET_WM_STATE", "_NET_WM_STATE_FULLSCREEN");
const DESKTOP: (&str, &str) = ("_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_DESKTOP");
const DIALOG: (&str, &str) = ("_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_DIALOG");
const OPAQUE_BLUE: u32 = 0xff0000ff;

/// Has two monitors of 320 by 180, and the moving scene as `bar`.
fn two_monitors() -> Desktop {
    let desktop = Desktop::on_xvfb("640x180", &[]);
    desktop.run(&format!("xrandr --setmonitor {LEFT} 320/80x180/45+0+0 screen"));
    desktop.run(&format!("xrandr --setmonitor {RIGHT} 320/80x180/45+320+0 none"));
    desktop.write(&[
        ("scenes/bar/scene.json", &moving_scene()),
        ("../../i3.conf", b"# i3 config file (v4)\nfont pango:Sans 8\n"),
    ]);
    desktop
}

fn start(desktop: &Desktop, line: &str) -> Process {
    let mut words = line.split(' ');
    Process::start(desktop.command(words.next().unwrap()).args(words).stdout(Stdio::null()).stderr(Stdio::null()))
}

/// Returns once the window manager takes windows, which is a while after it has set its first properties.
fn start_window_manager(desktop: &Desktop, line: &str) -> Process {
    let manager = start(desktop, line);
    wait_until("the window manager", || {
        let client = XClient::new(desktop);
        let window = client.open_window([0, 0, 9, 9], OPAQUE_BLUE, &[DIALOG]);
        std::thread::sleep(std::time::Duration::from_millis(200));
        client.root_property("_NET_CLIENT_LIST").contains(&window)
    });
    manager
}

fn start_compositor(desktop: &Desktop) -> Process {
    let picom = start(desktop, "picom --backend xrender --config /dev/null");
    let client = XClient::new(desktop);
    let selection = client.atom("_NET_WM_CM_S0");
    wait_until("picom", || client.connection.get_selection_owner(selection).unwrap().reply().unwrap().owner != 0);
    picom
}

#[track_caller]
fn wait_for_root_pixmap(desktop: &Desktop, left: [u8; 3], right: [u8; 3]) {
    let client = XClient::new(desktop);
    let expected = RgbImage::from_fn(640, 180, |x, _| if x < 320 { left } else { right }.into());
    wait_until("the root pixmap", || {
        client.root_property("_XROOTPMAP_ID").first().is_some_and(|&id| client.image(id, [0, 0, 640, 180]) == expected)
    });
}

#[test]
fn stills_are_exact_need_no_gpu_and_fill_the_root_pixmap() {
    let mut desktop = two_monitors();
    let noise = RgbaImage::from_fn(640, 180, |x, y| [x as u8, (x * y) as u8, y as u8, 255].into());
    desktop.write(&[("scenes/noise.png", &png(&noise)), ("scenes/red.png", &flat_png(RED))]);
    desktop.start_daemon();
    desktop.ctl("set noise --span");
    for (output, left) in [(LEFT, 0), (RIGHT, 320)] {
        desktop.wait_for_image(output, |image| {
            image.enumerate_pixels().all(|(x, y, it)| it.0 == noise[(left + x, y)].0[..3])
        });
    }
    desktop.ctl("set #00ff00 --no-span");
    desktop.ctl(&format!("set red --output {RIGHT} --transition fade"));
    desktop.wait_for_color(LEFT, GREEN);
    desktop.wait_for_color(RIGHT, RED);
    wait_for_root_pixmap(&desktop, GREEN, RED);
    desktop.assert_fully_idle();
    let maps = std::fs::read_to_string(desktop.proc_path("maps")).unwrap();
    assert!(!maps.contains("libvulkan") && !maps.contains("libxcb"));

    // Another setter frees the pixmap by killing the client that made it.
    desktop.run("xwallpaper --clear");
    desktop.ctl("set #0000ff");
    wait_for_root_pixmap(&desktop, BLUE, BLUE);
    desktop.stop_daemon();
    wait_for_root_pixmap(&desktop, BLUE, BLUE);
}

#[test]
fn a_monitor_may_come_change_and_go_and_the_daemon_ends_with_the_server() {
    let mut desktop = two_monitors();
    desktop.run(&format!("xrandr --delmonitor {RIGHT}"));
    desktop.write(&[(
        "scenes/size.wgsl",
        b"fn background(pos: vec2f) -> vec4f { return vec4f(u.resolution / 2.0, 0.0, 255.0) / 255.0; }",
    )]);
    desktop.start_daemon();
    desktop.ctl("set size");
    for (geometry, color) in [("320/80x180/45+320+0", [160, 90, 0]), ("200/50x100/25+400+50", [100, 50, 0])] {
        desktop.command("xrandr").args(["--delmonitor", RIGHT]).output().unwrap();
        desktop.run(&format!("xrandr --setmonitor {RIGHT} {geometry} none"));
        desktop.wait_for_color(RIGHT, color);
        desktop.wait_for_color(LEFT, [160, 90, 0]);
    }
    desktop.run(&format!("xrandr --delmonitor {RIGHT}"));
    desktop.wait_for_states(&["still"]);
    desktop.compositor.terminate();
    assert_eq!(desktop.daemon.as_mut().unwrap().exit_code(), Some(0));
}

#[test]
fn an_animation_is_scaled_by_the_server_and_leaves_no_trail() {
    let mut desktop = two_monitors();
    let frame = |at: u32| {
        RgbaImage::from_fn(32, 18, |x, y| if (x / 4, y / 6) == (at, 1) { [255; 4] } else { [255, 0, 0, 255] }.into())
    };
    desktop.write(&[("scenes/dot.gif", &gif(&[1, 3, 5].map(frame), 100))]);
    desktop.start_daemon();
    desktop.ctl("set dot");
    for at in [1, 3, 5, 1] {
        desktop.wait_for_image(LEFT, |image| {
            let is_near_dot = |x: u32, y| x.abs_diff(40 * at + 20) <= 26 && (54..126).contains(&y);
            image[(40 * at + 20, 90)].0 == [255; 3]
                && image.enumerate_pixels().all(|(x, y, it)| it.0 == RED || is_near_dot(x, y))
        });
    }
    assert!(desktop.json("status")["gpu"].is_null());
}

#[test]
fn under_any_window_manager_the_wallpaper_is_behind_windows_and_pauses_under_a_fullscreen_one() {
    for manager in ["openbox", "i3 -c i3.conf"] {
        eprintln!("{manager}");
        let mut desktop = two_monitors();
        desktop.run("xdotool mousemove 10 10");
        // At a login, walld may well be there before the window manager.
        desktop.start_daemon();
        desktop.ctl("set bar");
        let _manager = start_window_manager(&desktop, manager);
        let mut compositor = None;
        for _ in 0..2 {
            let client = XClient::new(&desktop);
            client.open_window([110, 40, 100, 100], OPAQUE_BLUE, &[DIALOG]);
            desktop.wait_for_image(LEFT, |image| image[(160, 90)].0 == BLUE);
            desktop.wait_for_motion(LEFT);
            client.open_window([0, 0, 100, 100], OPAQUE_BLUE, &[FULLSCREEN]);
            desktop.wait_for_states(&["paused", "playing"]);
            desktop.wait_for_last_frame(0);
            desktop.wait_for_motion(RIGHT);
            drop(client);
            desktop.wait_for_states(&["playing", "playing"]);
            compositor.get_or_insert_with(|| start_compositor(&desktop));
        }
    }
}

#[test]
fn under_a_compositor_windows_that_leave_no_gap_hide_the_wallpaper_unless_they_are_translucent() {
    let mut desktop = two_monitors();
    let _programs = [start_window_manager(&desktop, "openbox"), start_compositor(&desktop)];
    desktop.start_daemon();
    desktop.ctl("set bar");
    let client = XClient::new(&desktop);
    client.open_window([0, 0, 160, 180], OPAQUE_BLUE, &[]);
    client.open_window([320, 0, 320, 180], 0x40000040, &[]);
    client.open_window([160, 0, 160, 180], OPAQUE_BLUE, &[]);
    desktop.wait_for_states(&["hidden", "playing"]);
    desktop.wait_for_last_frame(0);
    desktop.wait_for_motion(RIGHT);
    desktop.run("xdotool set_desktop 1");
    desktop.wait_for_states(&["playing", "playing"]);
    desktop.wait_for_motion(LEFT);
}

#[test]
fn the_wallpaper_lies_below_a_transparent_desktop_and_says_so_if_it_must_hide_one() {
    let mut desktop = two_monitors();
    let _programs = [start_window_manager(&desktop, "openbox"), start_compositor(&desktop)];
    let icons = XClient::new(&desktop);
    icons.open_window([0, 0, 320, 180], 0x80000080, &[DESKTOP]);
    desktop.start_daemon();
    desktop.ctl("set #00ff00");
    desktop.wait_for_color(LEFT, [0, 127, 128]);
    drop(icons);

    let icons = XClient::new(&desktop);
    icons.open_window([0, 0, 320, 180], OPAQUE_BLUE, &[DESKTOP]);
    desktop.wait_for_status(|status| status["hints"].to_string().contains("the desktop of Probe is not transparent"));
    desktop.wait_for_color(LEFT, GREEN);
    drop(icons);
    desktop.wait_for_status(|status| !status["hints"].to_string().contains("Probe"));
}

#[test]
fn the_screen_saver_hides_the_wallpaper_and_idleness_parks_it() {
    let mut desktop = two_monitors();
    desktop.start_daemon();
    desktop.ctl("set bar");
    desktop.run("xset s activate");
    desktop.wait_for_states(&["hidden", "hidden"]);
    desktop.run("xset s reset");
    desktop.wait_for_states(&["playing", "playing"]);

    desktop.configure("idle = { after = 2, slow_down = 0.1, speed_up = 0.1 }");
    for x in [10, 20] {
        desktop.wait_for_states(&["parked", "parked"]);
        desktop.run(&format!("xdotool mousemove_relative {x} 0"));
        desktop.wait_for_states(&["playing", "playing"]);
    }
}

#[test]
fn the_pointer_reaches_a_scene_and_a_click_on_a_window_does_not() {
    let mut desktop = two_monitors();
    let _manager = start_window_manager(&desktop, "openbox");
    let script = "local clicks = 0
        function cursorDown() clicks = clicks + 1 end
        function update() return Vec3(input.cursorScreenPosition.x, clicks, 0) / 255 end";
    let objects = json!([solid(json!({"color": {"value": "1 1 1", "lua": "a.lua"}}))]);
    desktop.write(&[("scenes/a/scene.json", &scene(objects)), ("scenes/a/a.lua", script.as_bytes())]);
    let client = XClient::new(&desktop);
    client.open_window([320, 100, 100, 80], OPAQUE_BLUE, &[]);
    desktop.run("xdotool mousemove 330 150");
    desktop.start_daemon();
    desktop.ctl("set a");
    let wait_for = |color| desktop.wait_for_image(RIGHT, |image| image[(300, 10)].0 == color);
    wait_for([10, 0, 0]);
    desktop.run("xdotool click 1 mousemove_relative 190 0");
    wait_for([200, 0, 0]);
    desktop.run("xdotool click 1");
    wait_for([200, 1, 0]);
    let under_pointer = client.connection.query_pointer(client.root).unwrap().reply().unwrap().child;
    assert_eq!(under_pointer, x11rb::NONE, "the desktop's menu must get the click too");
}

#[test]
fn a_swapchain_plays_repaints_what_a_window_has_exposed_and_gives_way_to_a_still() {
    let mut desktop = two_monitors();
    desktop.configure("default.scene = '#000000'\nidle.release_gpu = 600");
    desktop.start_daemon_by(&mut desktop.walld_on_faulty_vulkan());
    desktop.begin_fault("vkQueuePresentKHR", "present");
    desktop.ctl("set bar");
    desktop.wait_for_fault("vkQueuePresentKHR");
    desktop.wait_for_motion(LEFT);
    desktop.ctl("pause");
    desktop.wait_for_last_frame(0);
    let paused = desktop.screenshot(LEFT);
    let client = XClient::new(&desktop);
    client.open_window([10, 10, 200, 100], OPAQUE_BLUE, &[]);
    drop(client);
    desktop.wait_for_image(LEFT, |image| *image == paused);
    desktop.ctl("set #00ff00");
    desktop.wait_for_color(LEFT, GREEN);
}
