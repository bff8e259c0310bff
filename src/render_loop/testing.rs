//! Runs the render loop on the in-memory back end, in simulated time.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use calloop::channel::Channel;
use glam::UVec2;
use image::RgbaImage;
use serde_json::json;
use walld_display::memory::MemoryDisplay;
use walld_fixtures::{animated, png, scene, solid};

use super::clock::{Clock, Deadline};
use super::mailbox::{Mailbox, Notice};
use super::messages::{Command, Event};
use super::plan::SceneId;
use super::scene::{SceneLoop, SceneStart};
use super::stage::{Inbox, Stage};

pub const OUTPUT_SIZE: UVec2 = UVec2::new(16, 9);
const REFRESH_SECONDS: f64 = 1.0 / 60.0;
/// Each step takes a little time, as a real one does.
const STEP_SECONDS: f64 = 1e-6;
/// A loop that steps this often without sleeping is spinning.
const MAX_STEPS_WITHOUT_SLEEP: u32 = 1000;

pub type Color = [u8; 3];

/// Plays the parts of the render loop's threads and of a compositor that answers at each refresh.
pub struct Simulation {
    pub display: MemoryDisplay,
    pub stage: Stage,
    scenes: BTreeMap<SceneId, (SceneLoop, Mailbox)>,
    notices: Channel<Notice>,
    /// The scenes that do not step, as if their threads were stuck.
    pub stalled: BTreeSet<SceneId>,
    pub now: f64,
    /// The outputs whose frame callbacks are withheld.
    pub hidden: BTreeSet<String>,
    /// How long drawing seems to take, on the clock that a step reads after slow work.
    pub draw_seconds: f64,
    next_refresh_at: f64,
    commands: Vec<Command>,
    must_step: bool,
    steps_without_sleep: u32,
}

impl Simulation {
    /// Starts at time 0, with these outputs plugged in.
    pub fn new(outputs: &[&str]) -> Self {
        let display = MemoryDisplay::default();
        for name in outputs {
            display.plug(name, OUTPUT_SIZE);
        }
        let (sender, notices) = calloop::channel::channel();
        Self {
            stage: Stage::new(display.connect(), sender, 0.0),
            scenes: BTreeMap::new(),
            notices,
            stalled: BTreeSet::new(),
            display,
            now: 0.0,
            hidden: BTreeSet::new(),
            draw_seconds: 0.0,
            next_refresh_at: REFRESH_SECONDS,
            commands: Vec::new(),
            must_step: false,
            steps_without_sleep: 0,
        }
    }

    pub fn send(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// Causes a step without any event, as a change of the windows or of idleness does on a real back end.
    pub fn wake(&mut self) {
        self.must_step = true;
    }

    /// Returns the next deadline of the stage or of any scene.
    pub fn next_deadline(&self) -> Option<Deadline> {
        let running = self.scenes.iter().filter(|(id, _)| !self.stalled.contains(id));
        Deadline::earliest(running.map(|(_, (scene, _))| scene.next_deadline()).chain([self.stage.next_deadline()]))
    }

    pub fn holds_gpu(&self) -> bool {
        self.stage.devices().in_use().is_some()
    }

    /// Sleeps until the loop has work, steps once, and returns the events. Returns `None` if `end` comes first.
    pub fn step_before(&mut self, end: f64) -> Option<Vec<Event>> {
        let deadline = self.next_deadline().map_or(f64::INFINITY, |deadline| deadline.at);
        while !self.must_step && self.commands.is_empty() && !self.display.has_events() && self.now < deadline {
            self.steps_without_sleep = 0;
            let next = deadline.min(self.next_refresh_at);
            self.now = self.now.max(next.min(end));
            if next > end {
                return None;
            }
            if self.next_refresh_at <= self.now {
                self.next_refresh_at = self.now + REFRESH_SECONDS;
                self.display.configure_surfaces();
                self.display.answer_frame_callbacks(|output| !self.hidden.contains(output));
            }
        }
        self.steps_without_sleep += 1;
        assert!(self.steps_without_sleep < MAX_STEPS_WITHOUT_SLEEP, "spinning on {:?}", self.next_deadline());
        self.must_step = false;
        // A scene reads the clock as it begins to draw, and again afterwards.
        let (began_at, draw_seconds, reads) = (self.now, self.draw_seconds, Cell::new(0));
        let clock = || if reads.replace(reads.get() + 1) == 0 { began_at } else { began_at + draw_seconds };
        let mut events = self.step_stage(Vec::new());
        self.step_scenes(&clock, true);
        // The threads answer each other at once, until none has anything left to say.
        loop {
            let notices: Vec<_> = std::iter::from_fn(|| self.notices.try_recv().ok()).collect();
            let has_notices = !notices.is_empty();
            if has_notices {
                events.extend(self.step_stage(notices));
            }
            if !self.step_scenes(&clock, false) && !has_notices {
                break;
            }
        }
        self.now = clock() + STEP_SECONDS;
        Some(events)
    }

    fn step_stage(&mut self, notices: Vec<Notice>) -> Vec<Event> {
        let display_events = self.stage.backend_mut().take_events();
        let events =
            self.stage.step(Inbox { commands: std::mem::take(&mut self.commands), notices, display_events }, self.now);
        for SceneStart { scene, mailbox, shared } in self.stage.take_new_scenes() {
            self.scenes.insert(scene.id, (SceneLoop::new(scene, shared, self.now), mailbox));
        }
        events
    }

    /// Steps the scenes that have mail or, with `heeds_deadlines`, are due. Returns whether any has stepped.
    fn step_scenes(&mut self, clock: Clock, heeds_deadlines: bool) -> bool {
        let mut has_stepped = false;
        let ended = self.scenes.extract_if(.., |id, (scene, mailbox)| {
            if self.stalled.contains(id) {
                return false;
            }
            let inbox = mailbox.receive(Some(Duration::ZERO));
            let is_due = heeds_deadlines && scene.next_deadline().is_some_and(|deadline| deadline.at <= self.now);
            let steps = is_due || !inbox.causes.is_empty();
            has_stepped |= steps;
            steps && scene.step(inbox, self.now, clock).is_break()
        });
        for (_, (scene, _)) in ended {
            scene.finish();
        }
        has_stepped
    }

    /// Returns the colour in the middle of an output, or `None` if nothing is on screen.
    pub fn color(&self, output: &str) -> Option<Color> {
        Some(center_color(&*self.display.surface(output)?.image?))
    }
}

pub fn center_color(image: &RgbaImage) -> Color {
    let [red, green, blue, _] = image[(image.width() / 2, image.height() / 2)].0;
    [red, green, blue]
}

pub fn flat_image([red, green, blue]: Color) -> RgbaImage {
    RgbaImage::from_pixel(OUTPUT_SIZE.x, OUTPUT_SIZE.y, [red, green, blue, 255].into())
}

pub fn flat_png(color: Color) -> Vec<u8> {
    png(&flat_image(color))
}

/// Returns the `scene.json` of a GPU scene whose every frame differs. It is pure red, and brightens for two seconds
/// before it starts again.
pub fn pulsing_scene() -> Vec<u8> {
    let alpha = animated(json!(1), &[(0, 0.2), (20, 1.0)], json!({}));
    scene(json!([solid(json!({"color": "1 0 0", "alpha": alpha}))]))
}
