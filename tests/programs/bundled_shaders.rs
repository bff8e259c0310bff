//! Tests that every bundled shader scene must pass. They find the scenes in `scenes/` themselves.

use image::{Rgb, RgbImage};
use serde_json::Value;
use walld_fixtures::folder;

use crate::desktop::{WALLD, command_in, succeeded};

const BACKDROP: [u8; 3] = [0x1a, 0x1b, 0x26];
/// The shader clock wraps after five days.
const CLOCK_WRAP_SECONDS: f64 = 432_000.0;

/// Returns the name and the `project.json` of each bundled shader scene.
fn shaders() -> Vec<(String, Value)> {
    let mut shaders = Vec::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes")).unwrap() {
        let entry = entry.unwrap();
        let project: Value =
            serde_json::from_slice(&std::fs::read(entry.path().join("project.json")).unwrap()).unwrap();
        if project["file"].as_str().is_some_and(|file| file.ends_with(".wgsl")) {
            shaders.push((entry.file_name().into_string().unwrap(), project));
        }
    }
    assert!(!shaders.is_empty());
    shaders
}

fn render_themed(scene: &str, options: &str, theme: &str) -> RgbImage {
    let home = folder(&[("config/walld/config.toml", format!("theme = {{ {theme} }}").as_bytes())]);
    let line = format!("render {scene} -o out.png --size 640x360 {options}");
    succeeded(&command_in(&home, WALLD).args(line.split_whitespace()).output().unwrap());
    image::open(home.path().join("out.png")).unwrap().into_rgb8()
}

fn render(scene: &str, options: &str) -> RgbImage {
    render_themed(scene, options, "")
}

/// Sums the absolute differences of all channels of all pixels.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum()
}

#[test]
fn each_shader_draws_sparsely_on_the_backdrop_and_fades_into_it() {
    for (name, project) in shaders() {
        assert_eq!(project["walld"]["idle"], "fade", "{name}");
        let frame = render(&name, "--start 123");
        let is_drawn =
            |pixel: &&Rgb<u8>| pixel.0.iter().zip(BACKDROP).any(|(level, backdrop)| level.abs_diff(backdrop) > 4);
        let fraction = frame.pixels().filter(is_drawn).count() as f64 / frame.pixels().len() as f64;
        assert!((0.003..0.5).contains(&fraction), "{name} draws on {fraction} of its pixels");
        assert!((60..180).contains(frame.iter().max().unwrap()), "{name} is too dim or too bright");
        assert!(render(&name, "--start 123 --fade 0").pixels().all(|pixel| pixel.0 == BACKDROP), "{name}");
    }
}

#[test]
fn each_shader_uses_the_theme() {
    for (name, _) in shaders() {
        let green = render_themed(&name, "", "ink = '#00ff00', backdrop = '#000000'");
        assert!(
            green.pixels().all(|pixel| pixel[0] == 0 && pixel[2] == 0) && green.pixels().any(|pixel| pixel[1] > 50),
            "{name}"
        );
        let transparent = render_themed(&name, "", "backdrop = '#405060', opacity = 0");
        assert!(transparent.pixels().all(|pixel| pixel.0 == [0x40, 0x50, 0x60]), "{name}");
    }
}

#[test]
fn each_shader_moves_unless_its_speed_is_zero() {
    for (name, _) in shaders() {
        let first = render(&name, "--start 10");
        assert!(difference(&first, &render(&name, "--start 10 --time 1")) > 10_000.0, "{name}");
        assert!(first == render(&name, "--start 10 --time 1 --speed 0"), "{name}");
    }
}

#[test]
fn each_shader_moves_smoothly_on_the_fifth_day_and_when_the_clock_wraps() {
    for (name, _) in shaders() {
        // A 32-bit time would stand still for every other one of these steps by the fifth day.
        let steps_from = |start: f64| {
            let frames: Vec<_> = (0..4)
                .map(|tick| {
                    render(&name, &format!("--start {}", (start + f64::from(tick) / 60.0) % CLOCK_WRAP_SECONDS))
                })
                .collect();
            frames.windows(2).map(|pair| difference(&pair[0], &pair[1])).collect::<Vec<_>>()
        };
        let early = steps_from(10.0)[0];
        for steps in [steps_from(431_000.0), steps_from(431_999.975)] {
            let is_smooth =
                |step: &f64| (0.7..1.4).contains(&(step / steps[0])) && (0.3..3.0).contains(&(step / early));
            assert!(steps.iter().all(is_smooth), "{name} steps by {steps:?}, and by {early} at first");
        }
    }
}
