//! Runs the render loop on the in-memory back end, in simulated time.

use std::collections::BTreeSet;

use glam::UVec2;
use image::RgbaImage;
use serde_json::json;
use walld_display::memory::MemoryDisplay;
use walld_fixtures::{animated, png, scene, solid};

use super::messages::{Command, Event};
use super::step::{Inbox, RenderLoop};

pub const OUTPUT_SIZE: UVec2 = UVec2::new(16, 9);
const REFRESH_SECONDS: f64 = 1.0 / 60.0;
/// Each step takes a little time, as a real one does.
const STEP_SECONDS: f64 = 1e-6;
/// A loop that steps this often without sleeping is spinning.
const MAX_STEPS_WITHOUT_SLEEP: u32 = 1000;

pub type Color = [u8; 3];

/// Plays the parts of the render thread and of a compositor that answers at each refresh.
pub struct Simulation {
    pub display: MemoryDisplay,
    pub render_loop: RenderLoop,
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
        let (media_events, _) = calloop::channel::channel();
        Self {
            render_loop: RenderLoop::new(display.connect(), media_events, 0.0),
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

    /// Sleeps until the loop has work, steps once, and returns the events. Returns `None` if `end` comes first.
    pub fn step_before(&mut self, end: f64) -> Option<Vec<Event>> {
        let deadline = self.render_loop.next_deadline().map_or(f64::INFINITY, |deadline| deadline.at);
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
        assert!(
            self.steps_without_sleep < MAX_STEPS_WITHOUT_SLEEP,
            "spinning on {:?}",
            self.render_loop.next_deadline()
        );
        self.must_step = false;
        let inbox = Inbox {
            commands: std::mem::take(&mut self.commands),
            media_events: Vec::new(),
            display_events: self.render_loop.backend_mut().take_events(),
        };
        let after_drawing = self.now + self.draw_seconds;
        let events = self.render_loop.step(inbox, self.now, &|| after_drawing);
        self.now = after_drawing + STEP_SECONDS;
        Some(events)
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
