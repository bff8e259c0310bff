//! The pictures that walld takes of a scene, and those that it leaves on screen.

use image::RgbImage;
use serde_json::json;
use walld_fixtures::{animated, png, scene, solid};

use super::{add_scripted_scene, run_walld, write_home};
use crate::desktop::{Desktop, FIRST, SECOND, succeeded, wait_for};
use crate::{BLUE, GREEN, RED};

/// A red layer that takes ten seconds to fade in.
fn add_scene_with_intro(desktop: &Desktop) {
    let alpha = animated(json!(0), &[(0, 0.0), (100, 1.0)], json!({"mode": "single"}));
    desktop.write(&[("scenes/intro/scene.json", &scene(json!([solid(json!({"color": "1 0 0", "alpha": alpha}))])))]);
}

fn take_picture(desktop: &Desktop, name: &str) -> RgbImage {
    let picture = wait_for(name, || image::open(desktop.path(name)).ok()).into_rgb8();
    std::fs::remove_file(desktop.path(name)).unwrap();
    picture
}

fn is_all(picture: &RgbImage, color: [u8; 3]) -> bool {
    picture.pixels().all(|pixel| pixel.0 == color)
}

#[test]
fn the_frame_for_on_change_is_settled_and_has_no_bars() {
    let mut desktop = Desktop::new();
    add_scene_with_intro(&desktop);
    write_home(&desktop, &[("square.png", &png(&image::RgbaImage::from_pixel(9, 9, [0, 0, 255, 255].into())))]);
    desktop.configure("on_change = ['cp', '{frame}', '~/frame.png']\ndefault.scene = 'intro'");
    desktop.start_daemon();
    assert!(is_all(&take_picture(&desktop, "frame.png"), RED));
    desktop.ctl("set square.png --fit contain");
    let frame = take_picture(&desktop, "frame.png");
    assert!(frame.dimensions() == (180, 180) && is_all(&frame, BLUE));
}

#[test]
fn render_and_the_gallery_show_a_scene_that_has_settled() {
    let desktop = Desktop::new();
    add_scene_with_intro(&desktop);
    add_scripted_scene(&desktop, "function update() return Vec3(0, 1, 0) end");
    for (arguments, color) in [("intro", RED), ("mine", GREEN), ("mine --time 0", GREEN), ("intro --time 0", [0; 3])] {
        let line = format!("render {arguments} --size 32x18 -o out.png");
        succeeded(&run_walld(&desktop, &Vec::from_iter(line.split(' '))));
        assert!(is_all(&take_picture(&desktop, "out.png"), color), "{arguments}");
    }
    desktop.ctl("gallery --no-open --folder gallery");
    let files = walkdir::WalkDir::new(desktop.path("gallery")).into_iter().flatten();
    let mut colors = files.filter_map(|file| Some(image::open(file.path()).ok()?.into_rgb8()[(9, 9)].0));
    assert!(colors.any(|[red, green, blue]| red > 250 && green.max(blue) < 5));
}

#[test]
fn reduced_motion_shows_a_scene_past_its_intro_and_then_rests() {
    let mut desktop = Desktop::new();
    add_scene_with_intro(&desktop);
    desktop.configure("reduced_motion = true\ndefault.scene = 'intro'");
    desktop.start_traced_daemon();
    desktop.wait_for_color(FIRST, RED);
    desktop.assert_fully_idle();
}

#[test]
fn each_monitor_gets_the_layout_for_its_own_size_and_a_replug_changes_nothing() {
    let desktop = Desktop::with_two_outputs();
    desktop.sway(&format!("output {SECOND} transform 90"));
    add_scripted_scene(&desktop, "function init() return engine.isPortrait() and Vec3(0, 0, 1) or Vec3(1, 0, 0) end");
    desktop.ctl("set mine");
    for _ in 0..2 {
        desktop.wait_for_color(FIRST, RED);
        desktop.wait_for_color(SECOND, BLUE);
        desktop.ctl("screenshot shot.png");
        assert!(is_all(&take_picture(&desktop, "shot.png"), RED));
        for (change, outputs) in [("disable", 1), ("enable", 2)] {
            desktop.sway(&format!("output {FIRST} {change}"));
            desktop.wait_for_status(|status| status["outputs"].as_array().unwrap().len() == outputs);
        }
    }
}
