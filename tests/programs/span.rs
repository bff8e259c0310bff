//! One scene across several outputs.

use image::{RgbImage, Rgba, RgbaImage};
use serde_json::json;
use walld_fixtures::{gif, png};

use crate::desktop::{Desktop, FIRST, SECOND};

/// The first output is 320×180. The second is as large on the desktop, twice as dense, to the left and 60 lower.
fn stepped_desktop() -> Desktop {
    let desktop = Desktop::with_two_outputs();
    desktop.sway(&format!("output {FIRST} position 220 0; output {SECOND} mode 640x360 scale 2 position -100 60"));
    desktop
}

/// Red rises to the right and green downwards, across the whole of a span.
fn ramps() -> RgbaImage {
    RgbaImage::from_fn(640, 240, |x, y| Rgba([(x * 256 / 640) as u8, (y * 256 / 240) as u8, 0, 255]))
}

fn shows_part(picture: &RgbImage, [left, top]: [u32; 2], tolerance: u8) -> bool {
    let (whole, density) = (ramps(), picture.width() / 320);
    picture.enumerate_pixels().all(|(x, y, pixel)| {
        let wanted = whole[(left + x / density, top + y / density)];
        (0..3).all(|channel| pixel[channel].abs_diff(wanted[channel]) <= tolerance)
    })
}

#[test]
fn pictures_movies_scenes_and_shaders_join_up_across_mixed_scales() {
    let desktop = stepped_desktop();
    let scene =
        br#"{"general": {"orthogonalprojection": {"auto": true}, "bloom": false}, "objects": [{"image": "a.png"}]}"#;
    desktop.write(&[
        ("scenes/picture.png", &png(&ramps())),
        ("scenes/movie.gif", &gif(&[ramps(), ramps()], 500)),
        ("scenes/scene/a.png", &png(&ramps())),
        ("scenes/scene/scene.json", scene),
        ("scenes/shader.wgsl", b"fn background(pos: vec2f) -> vec4f { return vec4f(pos / vec2f(1280, 480), 0, 1); }"),
        (
            "scenes/toy.glsl",
            b"void mainImage(out vec4 c, vec2 p) { p /= iResolution.xy; c = vec4(p.x, 1. - p.y, 0, 1); }",
        ),
    ]);
    for (name, tolerance) in [("picture", 2), ("movie", 40), ("scene", 2), ("shader", 2), ("toy", 2)] {
        desktop.ctl("set #0000ff");
        desktop.wait_for_color(SECOND, crate::BLUE);
        desktop.ctl(&format!("set {name} --span"));
        desktop.wait_for_picture(FIRST, |picture| shows_part(picture, [320, 0], tolerance));
        desktop.wait_for_picture(SECOND, |picture| shows_part(picture, [0, 60], tolerance));
    }
}

#[test]
fn a_span_outlasts_a_restart_follows_the_layout_and_ends_with_a_plain_set() {
    let mut desktop = stepped_desktop();
    desktop.write(&[("scenes/picture.png", &png(&ramps()))]);
    desktop.ctl("set picture --span");
    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.sway(&format!("output {FIRST} position 0 60; output {SECOND} position 320 0"));
    desktop.wait_for_picture(FIRST, |picture| shows_part(picture, [0, 60], 2));

    let spans = |line| (desktop.ctl(line), desktop.output(0)["span"].clone()).1;
    assert_eq!(["status", "set picture"].map(spans), [json!(true), json!(false)]);
    desktop.configure("default.span = true");
    assert_eq!(["reload", "set picture --no-span"].map(spans), [json!(true), json!(false)]);
}

#[test]
fn an_output_that_the_scene_does_not_reach_is_black() {
    let desktop = Desktop::with_two_outputs();
    desktop.sway("create_output");
    let frames = [0, 1].map(|_| RgbaImage::from_pixel(16, 18, Rgba([255, 0, 0, 255])));
    desktop.write(&[
        ("scenes/picture.png", &crate::flat_png(crate::RED)),
        ("scenes/movie.gif", &gif(&frames, 100)),
        ("scenes/scene/scene.json", &crate::flat_scene("1 0 0")),
    ]);
    desktop.wait_for_status(|status| status["outputs"][2]["scene"].is_string());
    for name in ["picture", "movie", "scene"] {
        desktop.ctl("set #0000ff");
        desktop.wait_for_color(FIRST, crate::BLUE);
        desktop.ctl(&format!("set {name} --span --fit contain"));
        desktop.wait_for_picture(SECOND, |picture| picture[(160, 90)].0 == crate::RED);
        [FIRST, "HEADLESS-3"].into_iter().for_each(|output| desktop.wait_for_color(output, [0; 3]));
    }
}
