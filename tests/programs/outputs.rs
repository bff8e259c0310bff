//! What outputs show at any size, scale and transform, and as they are plugged in and out.

use image::{RgbImage, Rgba, RgbaImage};
use serde_json::json;
use walld_fixtures::{MATERIAL, MODEL, gif, pkg, png, scene, sprite_sheet};

use crate::desktop::{Desktop, FIRST, SECOND, footprint, wait_until};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene, moving_scene};

#[test]
fn colours_and_stills_are_exact_and_load_no_driver() {
    let desktop = Desktop::with_daemon();
    desktop.sway("output * mode 1366x768");
    desktop.ctl("set #808080");
    desktop.wait_for_color(FIRST, [128; 3]);
    desktop.write(&[("scenes/still.png", &flat_png([10, 128, 250]))]);
    desktop.ctl("set still --transition fade");
    desktop.wait_for_color(FIRST, [10, 128, 250]);

    assert_eq!(desktop.wait_for_last_frame(0)["state"], "still");
    assert!(desktop.json("status")["gpu"].is_null());
    let libraries = std::fs::read_to_string(desktop.proc_path("maps")).unwrap();
    assert!(!libraries.contains("vulkan") && !libraries.contains("libEGL"));
}

#[test]
fn a_still_keeps_no_buffer_and_is_drawn_again_for_a_transition() {
    let desktop = Desktop::with_daemon();
    desktop.configure("transition.duration = 8\ntransition.kind = 'none'");
    desktop.sway("output * mode 3840x2160");
    desktop.write(&[("scenes/red.png", &flat_png(RED)), ("scenes/blue.png", &flat_png(BLUE))]);
    desktop.ctl("set red");
    desktop.wait_for_color(FIRST, RED);
    // The buffer alone would take 32 MiB.
    wait_until("the buffer is given up", || footprint(&desktop.proc_path(""))[0] < 16 * 1024);

    desktop.sway("output * mode 320x180");
    desktop.wait_for_color(FIRST, RED);
    desktop.ctl("set blue --transition fade");
    desktop.wait_for_image(FIRST, |image| matches!(image[(160, 90)].0, [30..=225, 0, 30..=225]));
}

#[test]
fn a_new_package_plays_its_sprites_on_both_outputs() {
    assert_new_package_plays(&Desktop::with_two_outputs());
}

#[test]
fn on_labwc_a_package_plays_a_fullscreen_window_pauses_it_and_an_image_spans() {
    let mut desktop = Desktop::with_compositor("labwc", &[], &[], 2);
    desktop.start_daemon();
    assert_new_package_plays(&desktop);
    let window = desktop.open_fullscreen_window();
    desktop.wait_for_status(|status| status["outputs"].to_string().contains(r#""reasons":["fullscreen"]"#));
    drop(window);
    let halves = RgbaImage::from_fn(64, 18, |x, _| Rgba([255 * u8::from(x < 32), 0, 0, 255]));
    desktop.write(&[("scenes/halves.png", &png(&halves))]);
    desktop.ctl("set halves --span");
    wait_until("a half on each output", || {
        let middles = [FIRST, SECOND].map(|output| desktop.screenshot(output)[(640, 360)].0);
        middles.contains(&RED) && middles.contains(&[0; 3])
    });
    desktop.compositor.terminate();
    assert_eq!(desktop.daemon.as_mut().unwrap().exit_code(), Some(0));
}

/// Copies a package with a sprite sheet into the library, and waits for each of its frames on both outputs.
fn assert_new_package_plays(desktop: &Desktop) {
    let objects = scene(json!([{"image": "models/a.json", "origin": "80 45 0", "size": "160 90"}]));
    let sprites = sprite_sheet(&[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]], 0.3).bytes();
    let package = pkg(&[("scene.json", &objects), MODEL, MATERIAL, ("materials/a.tex", &sprites)]);
    desktop.write(&[("scenes/123/scene.pkg", &package)]);
    desktop.ctl("set 123");
    for output in [FIRST, SECOND] {
        for color in [RED, GREEN, BLUE] {
            desktop.wait_for_color(output, color);
        }
    }
    let status = desktop.json("status");
    assert_eq!((&status["outputs"][0]["state"], &status["outputs"][1]["scene"]), (&json!("playing"), &json!("123")));
}

#[test]
fn the_bundled_scenes_move_on_both_outputs() {
    let desktop = Desktop::with_two_outputs();
    for name in ["lighthouse", "lanterns", "pond", "jellyfish"] {
        desktop.ctl(&format!("set {name}"));
        desktop.wait_for_motion(FIRST);
        desktop.wait_for_motion(SECOND);
    }
}

#[test]
fn outputs_show_scenes_of_their_own_until_one_is_set_for_all() {
    let desktop = Desktop::with_two_outputs();
    let frames = [RED, GREEN].map(|[red, green, blue]| RgbaImage::from_pixel(8, 8, Rgba([red, green, blue, 255])));
    desktop.write(&[("scenes/blink.gif", &gif(&frames, 300)), ("scenes/blue/scene.json", &flat_scene("0 0 1"))]);
    desktop.ctl(&format!("set blink --output {FIRST}"));
    desktop.ctl(&format!("set blue --output {SECOND}"));
    for (output, color) in [(FIRST, GREEN), (FIRST, RED), (SECOND, BLUE)] {
        desktop.wait_for_color(output, color);
    }
    desktop.ctl("set #ff0000");
    desktop.wait_for_color(FIRST, RED);
    desktop.wait_for_color(SECOND, RED);
    desktop.wait_for_status(|status| status["gpu"].is_null());
}

#[test]
fn the_right_wallpaper_returns_after_unplug_disable_and_power_off() {
    let desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/bar/scene.json", &moving_scene()), ("scenes/blue/scene.json", &flat_scene("0 0 1"))]);
    for (remove, restore, output) in [
        ("power off", "output * power on", FIRST),
        ("disable", "output * enable", FIRST),
        ("unplug", "create_output", SECOND),
    ] {
        desktop.ctl("set bar");
        desktop.wait_for_motion(FIRST);
        desktop.sway(&format!("output {FIRST} {remove}"));
        desktop.wait_for_status(|status| status["outputs"][0]["state"] != "playing");
        desktop.ctl("set blue");
        desktop.sway(restore);
        desktop.wait_for_color(output, BLUE);
    }
}

/// Writes an image as `cpu`, which walld draws without a GPU, and as `gpu`, a scene with that image as its one layer.
fn write_for_cpu_and_gpu(desktop: &Desktop, image: &RgbaImage) {
    let scene =
        br#"{"general": {"orthogonalprojection": {"auto": true}, "bloom": false}, "objects": [{"image": "a.png"}]}"#;
    let file = png(image);
    desktop.write(&[("scenes/cpu.png", &file), ("scenes/gpu/a.png", &file), ("scenes/gpu/scene.json", scene)]);
}

/// Returns a white disc on blue, with a red mark above it.
fn disc() -> RgbaImage {
    RgbaImage::from_fn(200, 200, |x, y| match (x.abs_diff(100), y.abs_diff(100)) {
        (dx, dy) if dx * dx + dy * dy < 900 => Rgba([255; 4]),
        (..10, ..50) if y < 100 => Rgba([255, 0, 0, 255]),
        _ => Rgba([0, 0, 255, 255]),
    })
}

fn shows_round_upright_disc(image: &RgbImage) -> bool {
    let center_x = image.width() / 2;
    let center_y = image.height() / 2;
    let width = (0..image.width()).filter(|&x| image[(x, center_y)][1] > 127).count();
    let height = (0..image.height()).filter(|&y| image[(center_x, y)][1] > 127).count();
    width.abs_diff(height) <= 2 && width.abs_diff(95) <= 3 && image[(center_x, center_y - 62)].0 == RED
}

#[test]
fn a_circle_stays_round_and_upright_under_every_transform() {
    let desktop = Desktop::with_daemon();
    write_for_cpu_and_gpu(&desktop, &disc());
    for name in ["cpu", "gpu"] {
        desktop.ctl(&format!("set {name}"));
        for transform in ["90", "180", "270", "flipped", "flipped-90", "flipped-180", "flipped-270", "normal"] {
            desktop.sway(&format!("output * transform {transform}"));
            let is_portrait = transform.ends_with("90") || transform.ends_with("270");
            desktop.wait_for_image(FIRST, |image| {
                (image.height() == 320) == is_portrait && shows_round_upright_disc(image)
            });
        }
    }
}

#[test]
fn at_any_scale_each_pixel_of_the_buffer_is_one_of_the_output() {
    let desktop = Desktop::with_daemon();
    let checkerboard = RgbaImage::from_fn(600, 360, |x, y| Rgba([255 * ((x + y) % 2) as u8, 99, 99, 255]));
    write_for_cpu_and_gpu(&desktop, &checkerboard);
    let expected = image::DynamicImage::from(checkerboard).into_rgb8();
    for name in ["cpu", "gpu"] {
        desktop.ctl(&format!("set {name} --fit center"));
        for scale in ["1.25", "2", "1.5"] {
            desktop.sway(&format!("output * mode 600x360 scale {scale}"));
            desktop.wait_for_image(FIRST, |image| *image == expected);
        }
    }
}

/// grim itself resamples an output whose logical size is rounded, so this reads the requests.
#[test]
fn where_the_logical_size_is_rounded_down_the_buffer_is_cut_and_not_squeezed() {
    let desktop = crate::moving_desktop("");
    desktop.sway("output * mode 1024x576 scale 1.5");
    crate::desktop::wait_until("the source rectangle", || {
        desktop.log().replace(".00000000", "").replace(".000000", "").contains("set_source(0, 0, 1023, 576)")
    });
}

#[test]
fn an_output_with_a_lower_cap_draws_fewer_frames_of_the_same_instance() {
    let desktop = Desktop::with_two_outputs();
    let config = format!("default.scene = 'bar'\noutput.{SECOND}.fps = 2");
    desktop.write(&[("scenes/bar/scene.json", &moving_scene()), ("config.toml", config.as_bytes())]);
    let status = desktop.wait_for_status(|status| status["outputs"][0]["frames"].as_u64() > Some(60));
    let time = status["outputs"][1]["time"].as_f64().unwrap();
    let capped_frames = status["outputs"][1]["frames"].as_f64().unwrap();
    assert!(capped_frames < 2.0 * time + 8.0, "{status}");
    assert!((status["outputs"][0]["time"].as_f64().unwrap() - time).abs() < 0.01);
}

#[test]
fn an_ultrawide_output_at_a_fractional_scale_is_filled() {
    let desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/blue/scene.json", &flat_scene("0 0 1"))]);
    desktop.sway("output * mode 5120x2160 scale 1.25");
    desktop.ctl("set blue");
    desktop.wait_for_image(FIRST, |image| image.width() == 5120 && image.pixels().all(|pixel| pixel.0 == BLUE));
}

#[test]
fn a_photo_stands_upright_by_its_exif_data() {
    let mut jpeg = std::io::Cursor::new(Vec::new());
    let left_white = RgbImage::from_fn(180, 320, |x, _| [255 * u8::from(x < 90); 3].into());
    left_white.write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    // This EXIF segment has the orientation 6, which turns the image clockwise. It follows the start marker.
    let exif = b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let (start, rest) = jpeg.get_ref().split_at(2);
    let desktop = Desktop::with_daemon();
    desktop.write(&[("scenes/photo.jpg", &[start, exif, rest].concat())]);
    desktop.ctl("set photo");
    desktop.wait_for_image(FIRST, |image| image[(300, 20)][0] > 250 && image[(20, 160)][0] < 5);
}

#[test]
fn a_powered_off_output_blocks_neither_the_other_nor_wallctl() {
    let desktop = Desktop::with_two_outputs();
    desktop.write(&[("scenes/bar/scene.json", &moving_scene()), ("scenes/blue/scene.json", &flat_scene("0 0 1"))]);
    desktop.ctl("set bar");
    desktop.sway(&format!("output {FIRST} power off"));
    desktop.wait_for_status(|status| status["outputs"][0]["state"] == "hidden");
    desktop.wait_for_motion(SECOND);
    desktop.ctl("set blue");
    desktop.wait_for_color(SECOND, BLUE);
}

#[test]
fn the_surface_is_click_through_and_never_inhibits_idle() {
    for (layer, layer_code) in [("background", 0), ("bottom", 1)] {
        let mut desktop = Desktop::new();
        desktop.configure(&format!("layer = '{layer}'"));
        desktop.start_daemon_with(&[("WAYLAND_DEBUG", "client")]);
        desktop.wait_for_motion(FIRST);
        let log = desktop.log();
        assert!(log.contains(&format!(", {layer_code}, \"walld\")")) && log.contains(".set_exclusive_zone(-1)"));
        assert!(log.contains(".set_input_region(wl_region") && !log.contains(".set_input_region(nil)"));
        assert!(!log.contains("create_inhibitor"));
    }
}
