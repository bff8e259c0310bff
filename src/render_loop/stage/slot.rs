//! One output's surface, and which scene has it.
//!
//! A surface passes from scene to scene, so that a transition can start from its picture. Where that is not possible,
//! the output gets a new surface, and the old one stays until the new one has a picture.

use std::sync::Arc;

use walld_base::backoff::Backoff;
use walld_base::options::StackingLayer;
use walld_display::{Backend, Event as DisplayEvent, Output, PointerEvent, SurfaceEvent, SurfaceId};

use super::scenes::Scenes;
use crate::render_loop::clock::Deadline;
use crate::render_loop::mailbox::Shared;
use crate::render_loop::output::OutputState;
use crate::render_loop::plan::{Plan, SceneId};
use crate::render_loop::shared_surface::SharedSurface;

/// A scene that has not handed back an output after this many seconds has stalled.
const HAND_BACK_SECONDS: f64 = 1.0;
/// Some compositors fade a new surface in, and the old one must fill the screen meanwhile.
const OVERLAP_SECONDS: f64 = 0.5;

pub struct OutputSlot {
    pub output: Output,
    current: Option<CurrentSurface>,
    /// The surface whose picture stays on screen until the current one has its own.
    replaced: Option<Arc<SharedSurface>>,
    close_replaced_at: Option<f64>,
    /// Delays the next surface after one was closed or could not be created.
    retries: Backoff,
    /// Whether the back end cannot make a surface yet. It wakes the stage once it can.
    awaits_backend: bool,
    error: Option<String>,
}

struct CurrentSurface {
    shared: Arc<SharedSurface>,
    layer: StackingLayer,
    holder: Holder,
}

enum Holder {
    Stage(Box<OutputState>),
    Scene {
        id: SceneId,
        /// This is set while the plan gives the output to another scene.
        hand_back_by: Option<f64>,
    },
}

impl OutputSlot {
    pub fn new(output: Output) -> Self {
        Self {
            output,
            current: None,
            replaced: None,
            close_replaced_at: None,
            retries: Backoff::default(),
            awaits_backend: false,
            error: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.current.is_some()
    }

    /// Returns whether this scene has the output, and the compositor has given it a size.
    pub fn is_drawn_by(&self, scene: SceneId) -> bool {
        let current = self.current.as_ref();
        current.is_some_and(|current| current.scene() == Some(scene) && current.shared.surface.size().is_some())
    }

    pub fn problem(&self, plan: &Plan, scenes: &Scenes) -> Option<String> {
        let name = &self.output.name;
        if scenes.has_crashed(plan.outputs.get(name)?.scene) {
            return Some(format!(
                "the scene on {name} has crashed; please report this. `wallctl reload` starts it again"
            ));
        }
        self.error.clone()
    }

    pub fn deadlines(&self, plan: &Plan) -> [Option<Deadline>; 3] {
        let lacks_surface =
            self.current.is_none() && !self.awaits_backend && plan.outputs.contains_key(&self.output.name);
        [
            Deadline::maybe(lacks_surface.then(|| self.retries.retry_at()), "time to retry the surface"),
            Deadline::maybe(self.current.as_ref().and_then(CurrentSurface::hand_back_by), "a scene has stalled"),
            Deadline::maybe(self.close_replaced_at, "time to close the old surface"),
        ]
    }

    /// Ignores the events of any surface but the current one.
    pub fn handle_event(&mut self, surface: SurfaceId, event: SurfaceEvent, scenes: &Scenes, now: f64) {
        let Some(current) = self.current.as_ref().filter(|current| current.shared.surface.id() == surface) else {
            return;
        };
        match event {
            // river closes a surface on an output that is not ready yet, so a later attempt may work.
            SurfaceEvent::Closed => {
                self.close(scenes);
                self.retries.record_failure(now);
                return;
            }
            SurfaceEvent::FrameDone => self.retries = Backoff::default(),
            SurfaceEvent::Configured | SurfaceEvent::Exposed | SurfaceEvent::Pointer(_) => {}
        }
        current.shared.push_event(event, now);
        if let Some(scene) = current.scene() {
            scenes.post(scene, DisplayEvent::Surface(surface, event).trace_label(), |_| {});
        }
    }

    /// Takes an event of the pointer whose position is in the desktop's layout.
    pub fn handle_desktop_pointer(&mut self, event: PointerEvent, scenes: &Scenes, now: f64) {
        let Some(surface) = self.current.as_ref().map(|current| &current.shared.surface) else { return };
        let (Some(size), Some(area)) = (surface.size(), self.output.logical) else { return };
        let event = match event {
            PointerEvent::Moved(position) => {
                PointerEvent::Moved((position - area.corner.as_vec2()) * size.logical.as_vec2() / area.size.as_vec2())
            }
            other => other,
        };
        self.handle_event(surface.id(), SurfaceEvent::Pointer(event), scenes, now);
    }

    /// Drops an output that comes back too late, when its surface has been replaced.
    pub fn take_back(&mut self, output: Box<OutputState>) {
        if let Some(current) = &mut self.current
            && current.shared.surface.id() == output.surface_id()
        {
            current.holder = Holder::Stage(output);
        }
    }

    /// Opens, replaces or closes the surface, and hands it to the scene that the plan names. Every step calls this.
    pub fn apply_plan(&mut self, plan: &Plan, backend: &mut dyn Backend, scenes: &Scenes, shared: &Shared, now: f64) {
        let Some(wanted) = plan.outputs.get(&self.output.name).map(|plan| plan.scene) else {
            return self.close(scenes);
        };
        if let Some(CurrentSurface { holder: Holder::Scene { id, hand_back_by }, .. }) = &mut self.current {
            *hand_back_by = (*id != wanted).then(|| hand_back_by.unwrap_or(now + HAND_BACK_SECONDS));
        }
        let outdated = self.current.take_if(|current| {
            let has_stalled = current.hand_back_by().is_some_and(|at| at <= now);
            has_stalled || current.layer != plan.layer || current.shared.surface.needs_replacing()
        });
        if self.current.is_none() && self.retries.retry_at() <= now {
            self.open(plan.layer, backend, shared, now);
        }
        if let Some(current) = &mut self.current {
            current.hand_to(wanted, scenes);
        }
        // The scene gets the new surface first, so that it can carry a paused picture over from the old one.
        if let Some(outdated) = outdated {
            self.keep_until_replaced(outdated.withdraw(scenes));
        }
        self.close_replaced_when_due(now);
    }

    /// Takes the wallpaper off the output.
    pub fn close(&mut self, scenes: &Scenes) {
        if let Some(current) = self.current.take() {
            current.withdraw(scenes).surface.close();
        }
        self.close_replaced();
    }

    fn open(&mut self, layer: StackingLayer, backend: &mut dyn Backend, shared: &Shared, now: f64) {
        let result = backend.create_surface(self.output.id, layer);
        self.awaits_backend = matches!(result, Ok(None));
        match result {
            Ok(None) => {}
            Ok(Some(surface)) => {
                let frames = shared.report.lock().outputs.get(&self.output.name).map_or(0, |report| report.frames);
                let shared = Arc::new(SharedSurface::new(surface));
                let holder = Holder::Stage(Box::new(OutputState::new(self.output.clone(), shared.clone(), frames)));
                self.current = Some(CurrentSurface { shared, layer, holder });
                self.error = None;
            }
            Err(error) => {
                self.error = Some(format!("cannot draw on {}: {error:#}", self.output.name));
                self.retries.record_failure(now);
            }
        }
    }

    fn keep_until_replaced(&mut self, old: Arc<SharedSurface>) {
        if old.has_picture() {
            self.close_replaced();
            self.replaced = Some(old);
        } else {
            old.surface.close();
        }
    }

    fn close_replaced_when_due(&mut self, now: f64) {
        let has_picture = self.current.as_ref().is_some_and(|current| current.shared.has_picture());
        if self.replaced.is_some() && has_picture && *self.close_replaced_at.get_or_insert(now + OVERLAP_SECONDS) <= now
        {
            self.close_replaced();
        }
    }

    fn close_replaced(&mut self) {
        self.close_replaced_at = None;
        if let Some(replaced) = self.replaced.take() {
            replaced.surface.close();
        }
    }
}

impl CurrentSurface {
    fn scene(&self) -> Option<SceneId> {
        if let Holder::Scene { id, .. } = self.holder { Some(id) } else { None }
    }

    fn hand_back_by(&self) -> Option<f64> {
        if let Holder::Scene { hand_back_by, .. } = self.holder { hand_back_by } else { None }
    }

    /// Does nothing while a scene has the surface.
    fn hand_to(&mut self, id: SceneId, scenes: &Scenes) {
        if self.scene().is_none()
            && let Holder::Stage(output) = std::mem::replace(&mut self.holder, Holder::Scene { id, hand_back_by: None })
        {
            scenes.post(id, "a change of outputs", |inbox| inbox.new_outputs.push(*output));
        }
    }

    /// Tells the scene to let go of the surface, which stays open.
    fn withdraw(self, scenes: &Scenes) -> Arc<SharedSurface> {
        self.shared.withdraw();
        if let Some(scene) = self.scene() {
            scenes.post(scene, "a change of outputs", |inbox| inbox.withdrawn_surfaces.push(self.shared.surface.id()));
        }
        self.shared
    }
}
