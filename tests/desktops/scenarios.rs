//! What must hold on either shell, and the scenes that show it.

use std::fs::File;

use image::RgbImage;

use crate::desktop::{Desktop, Process};

pub const SERVICE_FOLDERS: [&str; 1] = ["/usr/share/dbus-1/services"];
pub const WALLPAPER: [u8; 3] = [0x20, 0x40, 0xe0];
pub const WINDOW: [u8; 3] = [255, 0, 255];

const MOVING: &[u8] = b"fn background(pos: vec2f) -> vec4f { return vec4f(0.6 * cycle(7.0), 1.0, 0.0, 1.0); }";
const POINTER: &[u8] =
    b"fn background(pos: vec2f) -> vec4f { return vec4f(floor(u.pointer / 4.0), 0.0, 255.0) / 255.0; }";

/// Returns the share of the pixels that have this colour. KWin may round what lies on Plasma's desktop by a level.
pub fn share(image: &RgbImage, color: [u8; 3]) -> f64 {
    let is_near = |pixel: [u8; 3]| pixel.iter().zip(color).all(|(level, wanted)| level.abs_diff(wanted) <= 1);
    image.pixels().filter(|pixel| is_near(pixel.0)).count() as f64 / f64::from(image.width() * image.height())
}

#[track_caller]
pub fn wait_for_wallpaper(desktop: &Desktop, output: &str) {
    desktop.wait_for_image(output, |image| share(image, WALLPAPER) > 0.75);
}

/// Saves the outputs side by side, for a person to look at.
pub fn save_picture(desktop: &Desktop, outputs: [&str; 2], name: &str) {
    let [left, right] = outputs.map(|output| desktop.screenshot(output));
    let mut both = RgbImage::new(left.width() + right.width(), left.height().max(right.height()));
    image::imageops::replace(&mut both, &left, 0, 0);
    image::imageops::replace(&mut both, &right, left.width().into(), 0);
    both.save(format!("{}/desktops/{name}.png", env!("CARGO_TARGET_TMPDIR"))).unwrap();
}

/// `size` is an option of foot, such as `--maximized`.
pub fn open_window(desktop: &Desktop, size: &str) -> Process {
    // Later versions of foot have the second section.
    let colors = ["colors", "colors-dark"].map(|section| format!("--override={section}.background=ff00ff"));
    let version = desktop.run("foot --version");
    let color = &colors[usize::from(version.as_str() >= "foot version: 1.26")];
    Process::start(
        desktop
            .command("foot")
            .args([size, color, "sleep", "600"])
            .stderr(File::create(desktop.path("window.log")).unwrap()),
    )
}

pub fn play(desktop: &Desktop) {
    desktop.write(&[("scenes/moving.wgsl", MOVING)]);
    desktop.ctl("set moving");
    desktop.wait_for_states(&["playing", "playing"]);
}

/// Windows must open on the first output. `show_workspace` takes 1 or 2.
pub fn windows_stop_only_their_own_output(desktop: &Desktop, outputs: [&str; 2], show_workspace: impl Fn(u32)) {
    play(desktop);
    for (size, state) in [("--fullscreen", "paused"), ("--maximized", "hidden")] {
        let window = open_window(desktop, size);
        desktop.wait_for_states(&[state, "playing"]);
        desktop.wait_for_last_frame(0);
        desktop.wait_for_motion(outputs[1]);
        show_workspace(2);
        desktop.wait_for_states(&["playing", "playing"]);
        desktop.wait_for_motion(outputs[0]);
        show_workspace(1);
        desktop.wait_for_states(&[state, "playing"]);
        drop(window);
        desktop.wait_for_states(&["playing", "playing"]);
    }
}

/// `move_pointer` takes a position on the second output.
pub fn the_pointer_reaches_a_scene(desktop: &Desktop, second_output: &str, move_pointer: impl Fn(u32, u32)) {
    desktop.write(&[("scenes/pointer.wgsl", POINTER)]);
    desktop.ctl("set pointer");
    for [x, y] in [[50, 30], [100, 60]] {
        move_pointer(4 * x + 2, 4 * y + 2);
        desktop.wait_for_image(second_output, |image| share(image, [x as u8, y as u8, 0]) > 0.75);
    }
}

pub fn a_still_needs_no_gpu_and_no_wake_up(desktop: &Desktop, outputs: [&str; 2]) {
    desktop.ctl("set #2040e0");
    outputs.iter().for_each(|output| wait_for_wallpaper(desktop, output));
    desktop.assert_fully_idle();
    let status = desktop.json("status");
    assert!(status["gpu"].is_null() && status["errors"] == serde_json::json!([]), "{status}");
}
