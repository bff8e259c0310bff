//! A surface, as the stage and the scene that draws on it both see it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use walld_display::{PointerEvent, Surface, SurfaceEvent};

/// A scene that has stalled must not make its input pile up.
const MAX_QUEUED_EVENTS: usize = 256;

pub struct SharedSurface {
    pub surface: Arc<dyn Surface>,
    /// The events and their times. They wait here and not in a mailbox, so that none is lost when the surface passes
    /// from one scene to the next.
    events: Mutex<Vec<(SurfaceEvent, f64)>>,
    has_picture: AtomicBool,
    is_withdrawn: AtomicBool,
}

impl SharedSurface {
    pub fn new(surface: Arc<dyn Surface>) -> Self {
        Self { surface, events: Mutex::default(), has_picture: false.into(), is_withdrawn: false.into() }
    }

    /// Of several movements of the pointer in a row, only the last is kept.
    pub fn push_event(&self, event: SurfaceEvent, now: f64) {
        let is_movement = |event: &SurfaceEvent| matches!(event, SurfaceEvent::Pointer(PointerEvent::Moved(_)));
        let mut events = self.events.lock();
        events.pop_if(|(last, _)| is_movement(last) && is_movement(&event));
        if events.len() < MAX_QUEUED_EVENTS || matches!(event, SurfaceEvent::FrameDone) {
            events.push((event, now));
        }
    }

    pub fn take_events(&self) -> Vec<(SurfaceEvent, f64)> {
        std::mem::take(&mut self.events.lock())
    }

    /// Returns whether anything has ever been presented on the surface.
    pub fn has_picture(&self) -> bool {
        self.has_picture.load(Relaxed)
    }

    pub fn mark_has_picture(&self) {
        self.has_picture.store(true, Relaxed);
    }

    /// Returns whether the surface has ceased to stand for its output, so that its scene must not report on it.
    pub fn is_withdrawn(&self) -> bool {
        self.is_withdrawn.load(Relaxed)
    }

    pub fn withdraw(&self) {
        self.is_withdrawn.store(true, Relaxed);
    }
}
