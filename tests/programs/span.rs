//! One scene across several outputs.

use image::{RgbImage, Rgba, RgbaImage};
use serde_json::json;
use walld_fixtures::{gif, png};

use crate::desktop::{Desktop, FIRST, SECOND};
use crate::{BLUE, RED, flat_png, flat_scene};

/// Returns a desktop whose first output is 320×180. The second has the same logical size at a scale of 2, and lies to
/// the left and 60 lower.
fn staggered_desktop() -> Desktop {
    let desktop = Desktop::with_two_outputs();
    desktop.sway(&format!("output {FIRST} position 220 0; output {SECOND} mode 640x360 scale 2 position -100 60"));
    desktop
}

/// Returns an image as large as both outputs together, in which red rises to the right and green downwards.
fn gradient() -> RgbaImage {
    RgbaImage::from_fn(640, 240, |x, y| Rgba([(x * 256 / 640) as u8, (y * 256 / 240) as u8, 0, 255]))
}

/// Returns whether an output shows the part of the gradient that starts at this corner.
fn shows_part(image: &RgbImage, [left, top]: [u32; 2], tolerance: u8) -> bool {
    let gradient = gradient();
    let scale = image.width() / 320;
    image.enumerate_pixels().all(|(x, y, pixel)| {
        let expected = gradient[(left + x / scale, top + y / scale)];
        (0..3).all(|channel| pixel[channel].abs_diff(expected[channel]) <= tolerance)
    })
}

#[test]
fn images_gifs_scenes_and_shaders_line_up_across_mixed_scales() {
    let desktop = staggered_desktop();
    let scene =
        br#"{"general": {"orthogonalprojection": {"auto": true}, "bloom": false}, "objects": [{"image": "a.png"}]}"#;
    desktop.write(&[
        ("scenes/picture.png", &png(&gradient())),
        ("scenes/movie.gif", &gif(&[gradient(), gradient()], 500)),
        ("scenes/scene/a.png", &png(&gradient())),
        ("scenes/scene/scene.json", scene),
        ("scenes/shader.wgsl", b"fn background(pos: vec2f) -> vec4f { return vec4f(pos / vec2f(1280, 480), 0, 1); }"),
        (
            "scenes/toy.glsl",
            b"void mainImage(out vec4 c, vec2 p) { p /= iResolution.xy; c = vec4(p.x, 1. - p.y, 0, 1); }",
        ),
    ]);
    for (name, tolerance) in [("picture", 2), ("movie", 40), ("scene", 2), ("shader", 2), ("toy", 2)] {
        desktop.ctl("set #0000ff");
        desktop.wait_for_color(SECOND, BLUE);
        desktop.ctl(&format!("set {name} --span"));
        desktop.wait_for_image(FIRST, |image| shows_part(image, [320, 0], tolerance));
        desktop.wait_for_image(SECOND, |image| shows_part(image, [0, 60], tolerance));
    }
}

#[test]
fn a_span_survives_a_restart_adapts_to_the_layout_and_ends_with_a_plain_set() {
    let mut desktop = staggered_desktop();
    desktop.write(&[("scenes/picture.png", &png(&gradient()))]);
    desktop.ctl("set picture --span");
    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.sway(&format!("output {FIRST} position 0 60; output {SECOND} position 320 0"));
    desktop.wait_for_image(FIRST, |image| shows_part(image, [0, 60], 2));

    let span_after = |line| {
        desktop.ctl(line);
        desktop.output(0)["span"].clone()
    };
    assert_eq!(["status", "set picture"].map(span_after), [json!(true), json!(false)]);
    desktop.configure("default.span = true");
    assert_eq!(["reload", "set picture --no-span"].map(span_after), [json!(true), json!(false)]);
}

#[test]
fn an_output_that_the_scene_does_not_reach_is_black() {
    let desktop = Desktop::with_two_outputs();
    desktop.sway("create_output");
    let frames = [0, 1].map(|_| RgbaImage::from_pixel(16, 18, Rgba([255, 0, 0, 255])));
    desktop.write(&[
        ("scenes/picture.png", &flat_png(RED)),
        ("scenes/movie.gif", &gif(&frames, 100)),
        ("scenes/scene/scene.json", &flat_scene("1 0 0")),
    ]);
    desktop.wait_for_status(|status| status["outputs"][2]["scene"].is_string());
    for name in ["picture", "movie", "scene"] {
        desktop.ctl("set #0000ff");
        desktop.wait_for_color(FIRST, BLUE);
        desktop.ctl(&format!("set {name} --span --fit contain"));
        desktop.wait_for_image(SECOND, |image| image[(160, 90)].0 == RED);
        desktop.wait_for_color(FIRST, [0; 3]);
        desktop.wait_for_color("HEADLESS-3", [0; 3]);
    }
}
