//! What every bundled shader scene must do. A new one is covered by being in `scenes/`.

use image::RgbImage;
use serde_json::Value;
use walld_fixtures::folder;

use crate::desktop::{WALLD, command_in, succeeded};

const BACKDROP: [u8; 3] = [0x1a, 0x1b, 0x26];

/// Each one's name and project.
fn shaders() -> Vec<(String, Value)> {
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry.unwrap();
        let project: Value =
            serde_json::from_slice(&std::fs::read(entry.path().join("project.json")).unwrap()).unwrap();
        project["file"].as_str()?.ends_with(".wgsl").then(|| (entry.file_name().into_string().unwrap(), project))
    };
    let found: Vec<_> =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes")).unwrap().filter_map(read).collect();
    assert!(!found.is_empty());
    found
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

fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum()
}

#[test]
fn each_draws_quietly_on_the_backdrop_and_fades_into_it() {
    for (name, project) in shaders() {
        assert_eq!(project["walld"]["idle"], "fade", "{name}");
        let frame = render(&name, "--start 123");
        let inked =
            frame.pixels().filter(|pixel| pixel.0.iter().zip(BACKDROP).any(|(level, bare)| level.abs_diff(bare) > 4));
        let share = inked.count() as f64 / frame.pixels().len() as f64;
        assert!((0.003..0.5).contains(&share), "{name} inks {share} of its pixels");
        assert!((60..180).contains(frame.iter().max().unwrap()), "{name} is too dim or too bright");
        assert!(render(&name, "--start 123 --fade 0").pixels().all(|pixel| pixel.0 == BACKDROP), "{name}");
    }
}

#[test]
fn each_follows_the_theme() {
    for (name, _) in shaders() {
        let green = render_themed(&name, "", "ink = '#00ff00', backdrop = '#000000'");
        assert!(
            green.pixels().all(|pixel| pixel[0] == 0 && pixel[2] == 0) && green.pixels().any(|pixel| pixel[1] > 50),
            "{name}"
        );
        let bare = render_themed(&name, "", "backdrop = '#405060', opacity = 0");
        assert!(bare.pixels().all(|pixel| pixel.0 == [0x40, 0x50, 0x60]), "{name}");
    }
}

#[test]
fn each_moves_unless_its_speed_is_zero() {
    for (name, _) in shaders() {
        let first = render(&name, "--start 10");
        assert!(difference(&first, &render(&name, "--start 10 --time 1")) > 10_000.0, "{name}");
        assert!(first == render(&name, "--start 10 --time 1 --speed 0"), "{name}");
    }
}

#[test]
fn each_moves_as_smoothly_on_the_fifth_day_and_across_the_wrap() {
    for (name, _) in shaders() {
        // A 32-bit time would stand still for every other one of these steps by the fifth day.
        let steps = |start: f64| {
            let frames: Vec<_> = (0..4)
                .map(|tick| render(&name, &format!("--start {}", (start + f64::from(tick) / 60.0) % 432_000.0)))
                .collect();
            frames.windows(2).map(|pair| difference(&pair[0], &pair[1])).collect::<Vec<_>>()
        };
        let early = steps(10.0)[0];
        for steps in [steps(431_000.0), steps(431_999.975)] {
            let is_smooth =
                |step: &f64| (0.7..1.4).contains(&(step / steps[0])) && (0.3..3.0).contains(&(step / early));
            assert!(steps.iter().all(is_smooth), "{name} steps by {steps:?}, and by {early} at first");
        }
    }
}
