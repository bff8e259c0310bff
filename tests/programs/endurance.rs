//! Random sequences of commands on a real compositor. `scripts/soak` runs more of them.

use walld_base::noise::Random;
use walld_fixtures::gif;

use crate::desktop::{Desktop, FIRST, wait_until};
use crate::{BLUE, GREEN, RED, flat_png, flat_scene, moving_scene};

/// A scene for each way in which pixels reach the screen: the GPU, shared memory, and a bare colour.
const SCENES: [(&str, [u8; 3]); 4] = [("gpu", RED), ("picture", GREEN), ("movie", BLUE), ("#ffffff", [255; 3])];

/// Multiplies a count by `WALLD_SOAK`, if that is set.
pub fn scaled_for_soak(count: u32) -> u32 {
    count * std::env::var("WALLD_SOAK").map_or(1, |factor| factor.parse().unwrap())
}

/// Starts no daemon.
pub fn desktop_with_scenes() -> Desktop {
    let desktop = Desktop::new();
    let frames = [0, 1].map(|_| image::RgbaImage::from_pixel(32, 18, [0, 0, 255, 255].into()));
    desktop.write(&[
        ("scenes/gpu/scene.json", &flat_scene("1 0 0")),
        ("scenes/picture.png", &flat_png(GREEN)),
        ("scenes/movie.gif", &gif(&frames, 100)),
        ("scenes/bar/scene.json", &moving_scene()),
    ]);
    desktop
}

/// What an output should show.
#[derive(Debug, Clone)]
struct ExpectedOutput {
    name: String,
    /// An index into `SCENES`.
    scene: usize,
    is_paused: bool,
}

/// Sends random commands to a desktop, and tracks what its outputs should show.
struct RandomUser<'a> {
    desktop: &'a Desktop,
    random: Random,
    outputs: Vec<ExpectedOutput>,
    /// What was last chosen for all outputs, which a new output gets too.
    default: ExpectedOutput,
    /// sway never uses the number of an output twice.
    last_output_number: u32,
}

impl<'a> RandomUser<'a> {
    fn new(desktop: &'a Desktop, seed: u32) -> Self {
        desktop.ctl("set gpu");
        let default = ExpectedOutput { name: FIRST.into(), scene: 0, is_paused: false };
        Self { desktop, random: Random::new(seed), outputs: vec![default.clone()], default, last_output_number: 1 }
    }

    fn step(&mut self) {
        let action = self.pick(8);
        let scene = self.pick(SCENES.len());
        let is_paused = self.pick(2) == 0;
        // A little under half of the commands are for one output, and the others for all.
        let index = self.pick(2 * self.outputs.len() + 1);
        let target = (index < self.outputs.len()).then_some(index);
        match action {
            0..=2 => {
                let line = format!("set {} --transition {}", SCENES[scene].0, ["none", "fade", "wipe"][action]);
                self.send(&line, target, |output| output.scene = scene);
            }
            3 | 4 => {
                let line = if is_paused { "pause" } else { "resume" };
                self.send(line, target, |output| output.is_paused = is_paused);
            }
            5 => {
                self.desktop.ctl("reload");
            }
            _ => self.hotplug(target),
        }
    }

    fn pick(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    /// Sends a command for one output or for all, and applies `update` to the outputs that it reaches.
    fn send(&mut self, line: &str, target: Option<usize>, update: impl Fn(&mut ExpectedOutput)) {
        if let Some(index) = target {
            self.desktop.ctl(&format!("{line} --output {}", self.outputs[index].name));
            update(&mut self.outputs[index]);
        } else {
            self.desktop.ctl(line);
            for output in self.outputs.iter_mut().chain([&mut self.default]) {
                update(output);
            }
        }
    }

    /// Unplugs the target, or plugs in a new output if there is no target.
    fn hotplug(&mut self, target: Option<usize>) {
        if let Some(index) = target {
            self.desktop.sway(&format!("output {} unplug", self.outputs.remove(index).name));
        } else {
            self.desktop.sway("create_output");
            self.last_output_number += 1;
            let name = format!("HEADLESS-{}", self.last_output_number);
            self.outputs.push(ExpectedOutput { name, ..self.default.clone() });
        }
        self.desktop.wait_for_status(|status| status["outputs"].as_array().unwrap().len() == self.outputs.len());
    }
}

#[test]
fn any_sequence_of_hotplug_pause_set_and_reload_ends_on_the_right_wallpapers() {
    for seed in 0..scaled_for_soak(4) {
        let mut desktop = desktop_with_scenes();
        desktop.start_daemon();
        let mut user = RandomUser::new(&desktop, seed);
        for step in 1..=40 {
            user.step();
            if step % 8 != 0 {
                continue;
            }
            for (index, output) in user.outputs.iter().enumerate() {
                let (_, color) = SCENES[output.scene];
                wait_until(&format!("{output:?} at step {step} of seed {seed}"), || {
                    desktop.screenshot(&output.name).pixels().all(|pixel| pixel.0 == color)
                });
                assert_eq!(desktop.output(index)["state"] == "paused", output.is_paused, "step {step} of seed {seed}");
            }
        }
    }
}
