//! Long runs. `scripts/soak` makes them longer still.

use walld_base::noise::Random;
use walld_fixtures::gif;

use crate::desktop::{Desktop, FIRST, footprint, wait_for};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene, moving_scene};

fn times(usual: u32) -> u32 {
    usual * std::env::var("WALLD_SOAK").map_or(1, |factor| factor.parse().unwrap())
}

/// Each way to the screen: the GPU, shared memory, and a bare colour.
const SCENES: [(&str, [u8; 3]); 4] = [("gpu", RED), ("picture", GREEN), ("movie", BLUE), ("#ffffff", [255; 3])];

fn stocked() -> Desktop {
    let desktop = Desktop::with_daemon();
    let frames = [0, 1].map(|_| image::RgbaImage::from_pixel(32, 18, [0, 0, 255, 255].into()));
    desktop.write(&[
        ("scenes/gpu/scene.json", &flat_scene("1 0 0")),
        ("scenes/picture.png", &flat_png(GREEN)),
        ("scenes/movie.gif", &gif(&frames, 100)),
        ("scenes/bar/scene.json", &moving_scene()),
    ]);
    desktop
}

/// After a fifth of the rounds, caches and allocators have settled.
fn expect_flat(desktop: &Desktop, what: &str, rounds: u32, round: impl Fn(u32)) {
    let after = |rounds: std::ops::Range<u32>| {
        rounds.for_each(&round);
        desktop.ctl("set #ffffff");
        desktop.wait_for_status(|status| status["gpu"].is_null());
        desktop.wait_for_rest(0);
        footprint(&desktop.proc(""))
    };
    let ([memory, files], [later_memory, later_files]) = (after(0..rounds / 5), after(rounds / 5..rounds));
    println!("{rounds} {what}: from {memory} to {later_memory} KiB, and from {files} to {later_files} open files");
    // Mesa loses about 10 KiB each time that it is unloaded, which shows in a soak.
    assert!(later_memory < memory + (4 * u64::from(rounds)).max(4096) && later_files <= files);
}

#[test]
fn switches_leave_memory_and_descriptors_flat() {
    let desktop = stocked();
    expect_flat(&desktop, "switches", times(500), |round| {
        let name = ["bar", "gpu", "picture", "movie", "#123456"][round as usize % 5];
        let before = desktop.output(0)["frames"].as_u64();
        desktop.ctl(&format!("set {name} --transition {}", ["none", "fade"][round as usize % 2]));
        desktop.wait_for_status(|status| status["outputs"][0]["frames"].as_u64() > before);
    });
}

#[test]
fn replugs_leave_memory_and_descriptors_flat() {
    let desktop = stocked();
    // No more in a soak: by about 400, what Mesa leaves behind makes sway drop the connection. See `stage::Dropped`.
    expect_flat(&desktop, "replugs", times(100).min(200), |round| {
        desktop.ctl(if round % 4 < 3 { "set bar" } else { "set picture" });
        desktop.sway("create_output");
        let status = desktop.wait_for_status(|status| status["outputs"][1]["frames"].as_u64() > Some(0));
        desktop.sway(&format!("output {} unplug", status["outputs"][1]["name"]));
        desktop.wait_for_status(|status| status["outputs"][1].is_null());
    });
}

#[test]
fn thousands_of_frames_leave_them_flat() {
    let desktop = stocked();
    desktop.configure("fps = 1000");
    desktop.sway("output * mode 320x180@500Hz");
    desktop.ctl("set bar");
    desktop.ctl("speed 20");
    let [early, late] = [400, times(2000)].map(|frames| {
        for step in (0..=frames).step_by(200) {
            desktop.wait_for_status(|status| status["outputs"][0]["frames"].as_u64() > Some(step.into()));
        }
        footprint(&desktop.proc(""))
    });
    println!("{} frames: from {early:?} to {late:?}", times(2000));
    assert!(late[0] < early[0] + 1024 && late[1] <= early[1] + 2);
}

/// What an output should show.
#[derive(Debug, Clone)]
struct Expected {
    name: String,
    scene: usize,
    is_paused: bool,
}

#[test]
fn any_sequence_of_hotplug_pause_set_and_reload_ends_on_the_right_pictures() {
    for seed in 0..times(4) {
        let (desktop, mut random) = (stocked(), Random::new(seed));
        desktop.ctl("set gpu");
        let mut for_all = Expected { name: FIRST.into(), scene: 0, is_paused: false };
        let (mut outputs, mut plugged) = (vec![for_all.clone()], 1);
        for step in 1..=40 {
            let mut pick = |count: usize| random.bits() as usize % count;
            let (action, scene, is_paused) = (pick(8), pick(SCENES.len()), pick(2) == 0);
            let single = Some(pick(2 * outputs.len() + 1)).filter(|index| *index < outputs.len());
            let option = single.map_or_else(String::new, |index| format!(" --output {}", outputs[index].name));
            let reached = outputs.iter_mut().enumerate().filter(|(index, _)| single.is_none_or(|only| only == *index));
            let reached = reached.map(|(_, output)| output).chain(single.is_none().then_some(&mut for_all));
            match action {
                0..=2 => {
                    desktop.ctl(&format!(
                        "set {}{option} --transition {}",
                        SCENES[scene].0,
                        ["none", "fade", "wipe"][action]
                    ));
                    reached.for_each(|output| output.scene = scene);
                }
                3 | 4 => {
                    desktop.ctl(&format!("{}{option}", if is_paused { "pause" } else { "resume" }));
                    reached.for_each(|output| output.is_paused = is_paused);
                }
                5 => drop(desktop.ctl("reload")),
                _ => {
                    match single {
                        Some(index) => desktop.sway(&format!("output {} unplug", outputs.remove(index).name)),
                        None => {
                            desktop.sway("create_output");
                            plugged += 1;
                            outputs.push(Expected { name: format!("HEADLESS-{plugged}"), ..for_all.clone() });
                        }
                    }
                    desktop.wait_for_status(|status| status["outputs"].as_array().unwrap().len() == outputs.len());
                }
            }
            for (index, output) in outputs.iter().enumerate().filter(|_| step % 8 == 0) {
                let is_right = || desktop.grab(&output.name).pixels().all(|pixel| pixel.0 == SCENES[output.scene].1);
                wait_for(&format!("{output:?} at step {step} of seed {seed}"), || is_right().then_some(()));
                assert_eq!(desktop.output(index)["state"] == "paused", output.is_paused, "step {step} of seed {seed}");
            }
        }
    }
}
