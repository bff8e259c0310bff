//! Shader scenes on the desktop.

use crate::desktop::{Desktop, FIRST, SECOND, WALLD, succeeded};
use crate::mouse::Mouse;
use crate::{BLUE, GREEN, RED};

/// Writes a WGSL scene that returns the expression `color`, which is on its second line.
fn write_shader(desktop: &Desktop, name: &str, color: &str) {
    let text = format!("fn background(pos: vec2f) -> vec4f {{\n    return {color};\n}}");
    desktop.write(&[(&format!("scenes/{name}"), text.as_bytes())]);
}

#[test]
fn an_edited_shader_keeps_its_clock_and_a_broken_edit_keeps_the_old_shader() {
    let desktop = Desktop::with_daemon();
    write_shader(&desktop, "a.wgsl", "vec4f(cycle(2.0), 0.0, 0.0, 1.0)");
    desktop.ctl("set a");
    desktop.wait_for_motion(FIRST);
    desktop.wait_for_status(|status| status["outputs"][0]["time"].as_f64() > Some(1.5));
    desktop.ctl("pause");

    write_shader(&desktop, "a.wgsl", "vec4f(0.0, step(1.5, u.time), 0.0, 1.0)");
    desktop.wait_for_color(FIRST, GREEN);
    write_shader(&desktop, "a.wgsl", "purple");
    let status = desktop.wait_for_status(|status| status["outputs"][0]["errors"][0].is_string());
    assert!(status["outputs"][0]["errors"][0].as_str().unwrap().contains("a.wgsl:2:12: no definition"), "{status}");
    desktop.wait_for_color(FIRST, GREEN);
}

#[test]
fn a_scene_that_cannot_start_leaves_the_backdrop_and_a_warning() {
    let mut desktop = Desktop::new();
    write_shader(&desktop, "broken.wgsl", "purple");
    for (scene, warning) in [("broken", "broken.wgsl:2:"), ("nowhere", "there is no scene \"nowhere\"")] {
        desktop.write(&[("config.toml", format!("default.scene = '{scene}'\ntheme.backdrop = '#0000ff'").as_bytes())]);
        desktop.start_daemon();
        desktop.wait_for_color(FIRST, BLUE);
        assert!(desktop.log().contains(warning), "{}", desktop.log());
        desktop.stop_daemon();
    }
}

#[test]
fn a_still_shader_is_drawn_once_and_again_only_to_ease_its_own_theme() {
    let desktop = Desktop::with_two_outputs();
    let frames = || [0, 1].map(|index| desktop.wait_for_last_frame(index)["frames"].as_u64().unwrap());
    write_shader(&desktop, "ink.wgsl", "u.ink");
    let before = frames();
    desktop.ctl("set ink");
    desktop.wait_for_color(SECOND, [0xc0, 0xca, 0xf5]);
    assert_eq!((frames(), &desktop.output(0)["state"]), (before.map(|count| count + 1), &"still".into()));

    let config = format!("default.scene = '#101010'\n[output.{SECOND}.theme]\nink = '#ff0000'");
    desktop.write(&[("config.toml", config.as_bytes())]);
    desktop.wait_for_color(SECOND, RED);
    let after = frames();
    assert!(after[0] == before[0] + 1 && after[1] > before[1] + 2, "{before:?} became {after:?}");
}

#[test]
fn a_reduced_buffer_fills_the_output_and_gets_the_pointer_in_its_own_pixels() {
    let mut desktop = Desktop::new();
    let mouse = Mouse::plug_into(&desktop);
    desktop.write(&[("config.toml", b"default.scene = 'small'\nscene.small.resolution_scale = 0.25")]);
    write_shader(&desktop, "small.wgsl", "vec4f(u.resolution, u.pointer.x, 255.0) / 255.0");
    desktop.start_daemon();
    // The compositor draws its cursor over the middle.
    let wait_for_corners = |color| {
        desktop.wait_for_image(FIRST, |image| [(0, 0), (319, 179)].iter().all(|&corner| image[corner].0 == color))
    };
    wait_for_corners([80, 45, 40]);
    mouse.click(25, 50);
    wait_for_corners([80, 45, 20]);
    desktop.ctl("screenshot shot.png");
    assert_eq!(image::image_dimensions(desktop.path("shot.png")).unwrap(), (320, 180));
}

#[test]
fn the_default_scene_the_starter_and_the_shaders_in_the_docs_play() {
    let mut desktop = Desktop::new();
    desktop.write(&[("config.toml", b"transition.kind = 'none'")]);
    desktop.start_daemon();
    desktop.wait_for_motion(FIRST);
    assert_eq!(desktop.output(0)["scene"], "starfield");

    succeeded(&desktop.command(WALLD).args(["new", "rings", "--shader"]).output().unwrap());
    let example =
        |language| include_str!("../../docs/shaders.md").split(language).nth(1).unwrap().split("```").next().unwrap();
    desktop.write(&[
        ("scenes/one.wgsl", example("```wgsl").as_bytes()),
        ("scenes/two.glsl", example("```glsl").as_bytes()),
    ]);
    for name in ["rings", "one", "two"] {
        desktop.ctl(&format!("set {name}"));
        desktop.wait_for_motion(FIRST);
    }
}
