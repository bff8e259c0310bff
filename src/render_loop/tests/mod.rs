//! Tests of the render loop on the in-memory back end, and the rig that they share.

mod desktop;
mod drawing;
mod isolation;
mod pacing;
mod surfaces;

use std::sync::mpsc;

use anyhow::Result;
use image::RgbaImage;
use tempfile::TempDir;
use walld_base::options::{Fit, IdleBehavior, TransitionKind};
use walld_base::theme::Theme;
use walld_display::memory::Present;
use walld_fixtures::folder;
use walld_scene::ImportOptions;

use super::report::OutputHealth;
use super::testing::{Color, Simulation, center_color, pulsing_scene};
use super::{Command, Event, LoadedScene, OutputPlan, Plan, SceneId, ScenePlan};
use crate::library::Location;
use crate::load;

const LEFT: &str = "DP-1";
const RIGHT: &str = "DP-2";
const RED: Color = [255, 0, 0];
const GREEN: Color = [0, 255, 0];
const BLUE: Color = [0, 0, 255];

/// Stands in for the daemon. A test edits `plan`, and the next run sends it.
struct Rig {
    simulation: Simulation,
    plan: Plan,
    sent_plan: Plan,
    new_scenes: Vec<LoadedScene>,
    events: Vec<Event>,
    folders: Vec<TempDir>,
    last_id: SceneId,
}

impl Rig {
    fn new(outputs: &[&str]) -> Self {
        Self {
            simulation: Simulation::new(outputs),
            plan: Plan::default(),
            sent_plan: Plan::default(),
            new_scenes: Vec::new(),
            events: Vec::new(),
            folders: Vec::new(),
            last_id: 0,
        }
    }

    /// Returns a rig whose outputs have played one pulsing scene for half a second.
    fn pulsing(outputs: &[&str]) -> Self {
        let mut rig = Self::new(outputs);
        rig.show_file("scene.json", &pulsing_scene(), outputs);
        rig.run(0.5);
        rig
    }

    fn show_color(&mut self, color: Color, outputs: &[&str]) {
        self.show(&Location::Color(color), outputs);
    }

    fn show_file(&mut self, name: &str, bytes: &[u8], outputs: &[&str]) {
        let files = folder(&[(name, bytes)]);
        self.show(&Location::Path(files.path().join(name)), outputs);
        self.folders.push(files);
    }

    /// Loads a scene, and plans it on these outputs at 30 frames a second and without a transition.
    fn show(&mut self, location: &Location, outputs: &[&str]) {
        let devices = self.simulation.stage.devices();
        let (instance, resources) =
            load::instance_with_resources(location, &ImportOptions::default(), Default::default(), devices).unwrap();
        self.last_id += 1;
        let id = self.last_id;
        self.new_scenes.push(LoadedScene { id, instance, resources, replaces: None });
        let plan = OutputPlan {
            scene: id,
            framing: Fit::Cover.into(),
            span: None,
            fps: 30.0,
            fps_cap: None,
            resolution_scale: 1.0,
            theme: Theme::default(),
            pause: None,
            transition: TransitionKind::None.into(),
        };
        self.plan.outputs.extend(outputs.iter().map(|&name| (name.into(), plan)));
        self.plan.scenes.insert(
            id,
            ScenePlan {
                speed: 1.0,
                properties: Vec::new(),
                idle: IdleBehavior::Freeze,
                page_properties: None,
                is_silent: false,
            },
        );
        self.plan.scenes.retain(|id, _| self.plan.outputs.values().any(|output| output.scene == *id));
    }

    fn output_plan(&mut self, output: &str) -> &mut OutputPlan {
        self.plan.outputs.get_mut(output).unwrap()
    }

    /// Sends the plan if it has changed, lets time pass, and returns what was presented meanwhile.
    fn run(&mut self, seconds: f64) -> Vec<Present> {
        if self.plan != self.sent_plan {
            self.sent_plan = self.plan.clone();
            let new_scenes = std::mem::take(&mut self.new_scenes);
            self.simulation.send(Command::ApplyPlan { plan: self.plan.clone(), new_scenes });
        }
        let end = self.simulation.now + seconds;
        while self.simulation.now < end
            && let Some(events) = self.simulation.step_before(end)
        {
            self.events.extend(events);
        }
        self.simulation.display.take_presents()
    }

    fn screenshot(&mut self, output: &str) -> Result<RgbaImage> {
        let (sender, receiver) = mpsc::channel();
        let callback = Box::new(move |image| sender.send(image).unwrap());
        self.simulation.send(Command::Screenshot { output: output.into(), callback });
        self.run(0.001);
        receiver.try_recv().unwrap()
    }

    fn color(&self, output: &str) -> Option<Color> {
        self.simulation.color(output)
    }

    fn health(&self, output: &str) -> OutputHealth {
        self.simulation.stage.report().lock().outputs[output].health.clone()
    }

    fn scene_time(&self, output: &str) -> f64 {
        self.simulation.stage.report().lock().outputs[output].timebase.at(self.simulation.now)
    }

    fn holds_gpu(&self) -> bool {
        self.simulation.holds_gpu()
    }

    /// Returns the purpose of the next deadline.
    fn waits_for(&self) -> Option<&'static str> {
        Some(self.simulation.next_deadline()?.purpose)
    }
}

/// Returns the colour in the middle of each present on one output.
fn colors_on(output: &str, presents: &[Present]) -> Vec<Color> {
    presents.iter().filter(|present| present.output == output).map(|present| center_color(&present.image)).collect()
}
