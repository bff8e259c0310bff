//! The daemon neither draws nor wakes up unless a visible pixel changes. These tests count both from outside.

use std::ops::Range;
use std::time::Instant;

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use walld_fixtures::{MATERIAL, MODEL, animated, gif, pkg, scene, solid, sprite_sheet};

use crate::desktop::{Desktop, FIRST, wait_until};
use crate::mouse::Mouse;
use crate::{BLUE, GREEN, RED, flat_png, flat_scene, moving_desktop};

const PARKS_SOON: &str = "idle = { after = 1, slow_down = 0.5, speed_up = 0.5 }";

/// Waits for the first output to reach a state, asserts that nothing runs, and returns the status of that output.
#[track_caller]
fn assert_idle_in_state(desktop: &Desktop, state: &str) -> Value {
    desktop.wait_for_status(|status| status["outputs"][0]["state"] == state);
    desktop.assert_fully_idle();
    desktop.output(0)
}

fn scene_time(output: &Value) -> f64 {
    output["time"].as_f64().unwrap()
}

#[test]
fn a_still_image_a_still_scene_and_a_finished_one_cost_nothing() {
    let desktop = moving_desktop("");
    let alpha = animated(json!(0), &[(0, 0.0), (5, 1.0)], json!({"mode": "single"}));
    desktop.write(&[
        ("scenes/picture.png", &flat_png(RED)),
        ("scenes/flat/scene.json", &flat_scene("0 1 0")),
        ("scenes/once/scene.json", &scene(json!([solid(json!({"color": "0 0 1", "alpha": alpha}))]))),
    ]);
    for (name, color) in [("picture", RED), ("flat", GREEN), ("once", BLUE)] {
        desktop.ctl(&format!("set {name}"));
        desktop.wait_for_color(FIRST, color);
        assert_idle_in_state(&desktop, "still");
    }
}

#[test]
fn a_paused_covered_or_powered_off_output_costs_nothing_and_resumes_where_it_stopped() {
    let desktop = moving_desktop("rules.fullscreen = 'run'");
    let assert_resumes = |state, resume: &mut dyn FnMut()| {
        let stopped_at = scene_time(&assert_idle_in_state(&desktop, state));
        desktop.assert_fully_idle();
        assert_eq!(scene_time(&desktop.output(0)), stopped_at);
        let start = Instant::now();
        resume();
        desktop.wait_for_motion(FIRST);
        let played = scene_time(&desktop.output(0)) - stopped_at;
        assert!(played > 0.0 && played <= start.elapsed().as_secs_f64());
    };
    desktop.ctl("pause");
    assert_resumes("paused", &mut || drop(desktop.ctl("resume")));
    let mut window = Some(desktop.open_fullscreen_window());
    assert_resumes("hidden", &mut || drop(window.take()));
    desktop.sway("output * power off");
    assert_resumes("hidden", &mut || desktop.sway("output * power on"));
}

#[test]
fn a_freeze_scene_parks_on_its_last_frame_until_there_is_input() {
    let desktop = moving_desktop(PARKS_SOON);
    let parked_at = scene_time(&assert_idle_in_state(&desktop, "parked"));
    assert!(desktop.screenshot(FIRST).pixels().any(|pixel| pixel.0 == [255; 3]));
    Mouse::plug_into(&desktop).click(50, 50);
    desktop.wait_for_status(|status| scene_time(&status["outputs"][0]) > parked_at);
}

#[test]
fn a_fade_scene_parks_on_the_backdrop_until_there_is_input() {
    let desktop = moving_desktop(&format!("{PARKS_SOON}\ntheme.backdrop = '#0000ff'\nscene.bar.idle = 'fade'"));
    assert_idle_in_state(&desktop, "parked");
    desktop.wait_for_color(FIRST, BLUE);
    let mouse = Mouse::plug_into(&desktop);
    wait_until("the scene to come back", || {
        mouse.click(50, 50);
        desktop.screenshot(FIRST)[(300, 20)].0 == [0; 3]
    });
}

#[test]
fn reduced_motion_is_one_frame_with_no_fade_and_no_transition() {
    let desktop = moving_desktop("");
    let config = "default.scene = 'bar'\nreduced_motion = true\nscene.bar.idle = 'fade'\ntransition.kind = 'fade'";
    desktop.write(&[("config.toml", format!("{config}\n{PARKS_SOON}").as_bytes())]);
    let before = assert_idle_in_state(&desktop, "still");
    assert!(desktop.screenshot(FIRST).pixels().any(|pixel| pixel.0 == [255; 3]));
    desktop.ctl("set lanterns");
    let after = assert_idle_in_state(&desktop, "still");
    assert_eq!(after["frames"].as_u64(), before["frames"].as_u64().map(|frames| frames + 1));
}

struct Sample {
    /// The sample was taken at some moment in this range.
    wall_time: Range<Instant>,
    scene_time: f64,
    frames: usize,
}

fn sample_after(desktop: &Desktop, seconds: f64) -> Sample {
    desktop.wait_for_status(|status| scene_time(&status["outputs"][0]) > seconds);
    let start = Instant::now();
    let output = desktop.output(0);
    let frames = desktop.attached_buffers();
    Sample { wall_time: start..Instant::now(), scene_time: scene_time(&output), frames }
}

#[test]
fn a_scene_that_steps_draws_only_its_steps_and_keeps_wall_time() {
    let desktop = moving_desktop("");
    let objects = scene(json!([{"image": "models/a.json", "origin": "80 45 0", "size": "160 90"}]));
    let sprites = sprite_sheet(&[[255; 4], [0, 0, 255, 255]], 2.0).bytes();
    let package = pkg(&[("scene.json", &objects), MODEL, MATERIAL, ("materials/a.tex", &sprites)]);
    desktop.write(&[("scenes/steps/scene.pkg", &package)]);
    desktop.ctl("set steps");
    desktop.wait_for_color(FIRST, [255; 3]);
    let first = sample_after(&desktop, 0.5);
    let last = sample_after(&desktop, 6.5);
    assert_eq!(last.frames - first.frames, (last.scene_time / 2.0) as usize - (first.scene_time / 2.0) as usize);
    let min_elapsed = (last.wall_time.start - first.wall_time.end).as_secs_f64() - 0.05;
    let max_elapsed = (last.wall_time.end - first.wall_time.start).as_secs_f64() + 0.05;
    let played = last.scene_time - first.scene_time;
    assert!((min_elapsed..max_elapsed).contains(&played), "{played} s in {min_elapsed} to {max_elapsed} s");
}

#[test]
fn the_gpu_is_released_when_idle_and_acquired_again_with_no_blank_frame() {
    let desktop = moving_desktop("idle.release_gpu = 1");
    desktop.ctl("pause");
    desktop.wait_for_last_frame(0);
    let image = desktop.screenshot(FIRST);
    desktop.wait_for_status(|status| status["gpu"].is_null());
    desktop.assert_fully_idle();
    assert_eq!(desktop.screenshot(FIRST), image);
    desktop.ctl("resume");
    desktop.wait_for_motion(FIRST);
    assert!(desktop.json("status")["gpu"].is_string() && !desktop.log().contains(".attach(nil"));
}

#[test]
fn a_lone_gif_sends_only_what_changes_and_loads_no_driver() {
    let mut desktop = Desktop::new();
    let is_dot = |x, y| (40..50).contains(&x) && (20..25).contains(&y);
    let frames = [RED, GREEN].map(|[red, green, _]| {
        RgbaImage::from_fn(90, 90, |x, y| Rgba(if is_dot(x, y) { [red, green, 0, 255] } else { [0, 0, 255, 255] }))
    });
    desktop.write(&[("scenes/dot.gif", &gif(&frames, 200))]);
    desktop.start_traced_daemon();
    // Each fit has its own position of the dot's middle, and its own colour at the left edge.
    for (fit, dot, edge) in [("contain", (160, 45), [0; 3]), ("cover", (160, 10), BLUE), ("center", (160, 67), [0; 3])]
    {
        desktop.ctl(&format!("set dot --fit {fit}"));
        for color in [RED, GREEN, RED] {
            desktop.wait_for_image(FIRST, |image| image[dot].0 == color && image[(0, 90)].0 == edge);
        }
    }
    assert!(desktop.log().contains(".damage_buffer(155, 65, 10, 5)"));
    assert!(!std::fs::read_to_string(desktop.proc_path("maps")).unwrap().contains("vulkan"));

    for (command, state) in [("pause", "paused"), ("stop", "stopped")] {
        desktop.ctl(command);
        assert_idle_in_state(&desktop, state);
        desktop.ctl("resume");
        desktop.wait_for_motion(FIRST);
    }
    desktop.ctl("set #00ff00");
    desktop.wait_for_color(FIRST, GREEN);
}

#[test]
fn the_idle_trace_names_the_cause_of_each_wake_up() {
    let log = moving_desktop("").log();
    for cause in ["scene: a tick of the scene", "scene: a frame callback", "stage: a command"] {
        assert!(log.contains(&format!("wake-up: {cause}")), "{cause}");
    }
}
