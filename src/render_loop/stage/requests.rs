//! Passes each request to the scene that can answer it, and fails it if that scene has stalled.

use std::collections::BTreeMap;

use anyhow::anyhow;
use walld_display::OutputId;

use super::scenes::Scenes;
use super::slot::OutputSlot;
use crate::render_loop::clock::Deadline;
use crate::render_loop::plan::{Plan, SceneId};
use crate::render_loop::request::{Request, SceneCallback, ScreenshotCallback, SharedCallback};

/// How long a scene may take to get to a request. It may be taking the GPU again, or drawing a slow frame.
const TIMEOUT_SECONDS: f64 = 15.0;

#[derive(Default)]
pub struct Requests(Vec<OpenRequest>);

struct OpenRequest {
    request: Request,
    /// A screenshot is sent again if its output passes to another scene first.
    sent_to: Option<SceneId>,
    gives_up_at: f64,
}

impl Requests {
    pub fn add_call(&mut self, scene: SceneId, callback: SceneCallback, now: f64) {
        self.add(Request::WithScene(scene, SharedCallback::new(callback)), now);
    }

    pub fn add_screenshot(&mut self, output: String, callback: ScreenshotCallback, now: f64) {
        self.add(Request::Screenshot(output, SharedCallback::new(callback)), now);
    }

    pub fn deadline(&self) -> Option<Deadline> {
        Deadline::maybe(self.0.first().map(|oldest| oldest.gives_up_at), "a scene has stalled")
    }

    pub fn forward(&mut self, plan: &Plan, slots: &BTreeMap<OutputId, OutputSlot>, scenes: &Scenes, now: f64) {
        for open in &mut self.0 {
            let recipient = match &open.request {
                Request::WithScene(scene, _) if scenes.contains(*scene) => Some(*scene),
                Request::WithScene(_, callback) => {
                    drop(callback.take());
                    None
                }
                Request::Screenshot(name, _) => {
                    match (plan.outputs.get(name), slots.values().find(|slot| slot.output.name == *name)) {
                        (Some(plan), Some(slot)) => slot.is_drawn_by(plan.scene).then_some(plan.scene),
                        _ => {
                            open.request.fail(anyhow!("nothing is on show on {name} yet"));
                            None
                        }
                    }
                }
            };
            if open.gives_up_at <= now {
                open.request.fail(anyhow!("the scene has not answered for {TIMEOUT_SECONDS} s"));
            } else if let Some(scene) = recipient
                && open.sent_to != recipient
            {
                scenes.post(scene, "a command", |inbox| {
                    inbox.requests.retain(|request| !request.is_answered());
                    inbox.requests.push(open.request.clone());
                });
            }
            open.sent_to = recipient;
        }
        self.0.retain(|open| !open.request.is_answered());
    }

    fn add(&mut self, request: Request, now: f64) {
        self.0.push(OpenRequest { request, sent_to: None, gives_up_at: now + TIMEOUT_SECONDS });
    }
}
