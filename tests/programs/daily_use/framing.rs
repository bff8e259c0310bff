//! Framing and colour, through `set`, `adjust`, `render` and the config.

use image::{RgbImage, Rgba, RgbaImage};
use serde_json::json;
use walld_fixtures::{gif, png, scene, solid};

use crate::desktop::{Desktop, FIRST, SECOND, WALLD, succeeded};
use crate::services::Service;
use crate::{BLUE, RED};

/// Red on the left, and blue on the right.
fn halves() -> RgbaImage {
    RgbaImage::from_fn(32, 18, |x, _| Rgba(if x < 16 { [255, 0, 0, 255] } else { [0, 0, 255, 255] }))
}

fn has_sides(image: &RgbImage, expected: [[u8; 3]; 2]) -> bool {
    let sides = [1, 7].map(|eighths| image[(image.width() * eighths / 8, image.height() / 2)].0);
    sides.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 4)
}

#[track_caller]
fn wait_for_sides(desktop: &Desktop, output: &str, expected: [[u8; 3]; 2]) {
    desktop.wait_for_image(output, |image| has_sides(image, expected));
}

#[test]
fn an_adjustment_stays_with_its_scene_and_output_and_needs_no_gpu() {
    let mut desktop = Desktop::with_two_outputs();
    desktop.write(&[("scenes/a.png", &png(&halves())), ("scenes/b.png", &png(&halves()))]);
    desktop.ctl("set a --flip horizontal --blur 2 --filter nearest");
    desktop.ctl(&format!("adjust --brightness 0.5 -o {SECOND}"));
    let wait_for_both = |desktop: &Desktop| {
        wait_for_sides(desktop, FIRST, [BLUE, RED]);
        wait_for_sides(desktop, SECOND, [[0, 0, 128], [128, 0, 0]]);
    };
    wait_for_both(&desktop);
    assert!(desktop.json("status")["gpu"].is_null());

    for (flag, takes) in [("--zoom 0", "from 0.1 to 32"), ("--position 50", "percentages"), ("--fill red", "or blur")] {
        let message = desktop.ctl_usage_error(&format!("adjust --hue 90 {flag}"));
        assert!(message.contains(flag.split(' ').next().unwrap()) && message.contains(takes), "{message}");
    }
    desktop.ctl("set b");
    wait_for_sides(&desktop, SECOND, [RED, BLUE]);
    desktop.stop_daemon();
    desktop.start_daemon();
    desktop.ctl("set a");
    wait_for_both(&desktop);

    desktop.ctl(&format!("adjust --reset -o {SECOND}"));
    wait_for_sides(&desktop, SECOND, [RED, BLUE]);
    wait_for_sides(&desktop, FIRST, [BLUE, RED]);
}

#[test]
fn every_kind_of_wallpaper_is_framed_without_a_restart_and_as_render_frames_it() {
    let desktop = Desktop::with_daemon();
    let side = |x, color| solid(json!({"size": "80 90", "origin": [x, 45, 0], "color": color}));
    let mut blinking = halves();
    blinking[(16, 0)] = Rgba([255; 4]);
    let shader = "void mainImage(out vec4 c, in vec2 p) { float s = step(0.5, p.x / iResolution.x); c = vec4(1.0 - s, 0, s, 1); }";
    desktop.write(&[
        ("scenes/still.png", &png(&halves())),
        ("scenes/moving.gif", &gif(&[halves(), blinking], 100)),
        ("scenes/layers/scene.json", &scene(json!([side(40, "1 0 0"), side(120, "0 0 1")]))),
        ("scenes/shader.glsl", shader.as_bytes()),
    ]);
    let encode = "-v error -loop 1 -i config/walld/scenes/still.png -t 2 -s 320x180 -pix_fmt yuv420p config/walld/scenes/video.mp4";
    desktop.run(&format!("ffmpeg {encode}"));
    for name in ["still", "moving", "layers", "shader", "video"] {
        desktop.ctl(&format!("set {name}"));
        for (flags, expected) in [
            ("--flip both", [BLUE, RED]),
            ("--position right --zoom 2 --saturation 0", [[18; 3]; 2]),
            ("--position left --zoom 0.5 --fill 00ff00", [RED, [0, 255, 0]]),
        ] {
            let time_before = desktop.output(0)["time"].as_f64();
            desktop.ctl(&format!("adjust --reset {flags}"));
            wait_for_sides(&desktop, FIRST, expected);
            assert!(desktop.output(0)["time"].as_f64() >= time_before);
            let render = format!("render {name} -o frame.png --time 0 --size 320x180 {flags}");
            succeeded(&desktop.command(WALLD).args(render.split(' ')).output().unwrap());
            assert!(has_sides(&image::open(desktop.path("frame.png")).unwrap().into_rgb8(), expected), "{render}");
        }
    }
}

#[test]
fn the_config_frames_an_output_or_a_scene_and_the_later_of_an_edit_and_a_command_wins() {
    let desktop = Desktop::with_two_outputs();
    desktop.write(&[("scenes/a.png", &png(&halves()))]);
    let configure = |brightness| {
        let output = format!("output.{SECOND} = {{ flip = 'horizontal', brightness = 0 }}");
        desktop.configure(&format!("default.scene = 'a'\n{output}\nscene.a.brightness = {brightness}"));
    };
    configure(0.5);
    wait_for_sides(&desktop, FIRST, [[128, 0, 0], [0, 0, 128]]);
    wait_for_sides(&desktop, SECOND, [[0, 0, 128], [128, 0, 0]]);
    desktop.ctl("adjust --brightness 1");
    wait_for_sides(&desktop, SECOND, [BLUE, RED]);
    configure(0.25);
    wait_for_sides(&desktop, SECOND, [[0, 0, 64], [64, 0, 0]]);

    desktop.configure("default = { scene = 'a', zoom = 'big' }");
    desktop.wait_for_status(|status| status["errors"].to_string().contains("a number from 0.1 to 32"));
}

#[test]
fn a_rule_lowers_the_resolution_of_a_picture_and_of_a_shader() {
    let desktop = Desktop::with_daemon();
    let stripes = RgbaImage::from_fn(320, 180, |x, _| Rgba([255 * (x % 2) as u8, 0, 0, 255]));
    let shader = "void mainImage(out vec4 c, in vec2 p) { c = vec4(iResolution.x > 200.0, 0, 0, 1); }";
    desktop.write(&[("scenes/stripes.png", &png(&stripes)), ("scenes/size.glsl", shader.as_bytes())]);
    desktop.configure("rules.battery = { resolution_scale = 0.5 }");
    let upower = Service::upower(&desktop, false);
    for name in ["stripes", "size"] {
        desktop.ctl(&format!("set {name}"));
        for is_on_battery in [false, true] {
            upower.set_on_battery(is_on_battery);
            desktop.wait_for_image(FIRST, |image| (image[(161, 90)][0] < 200) == is_on_battery);
        }
    }
}
