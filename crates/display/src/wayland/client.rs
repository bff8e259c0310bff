//! One connection to the compositor, and its place in the event loop.

use std::sync::Arc;

use anyhow::{Context, Result};
use calloop::{LoopHandle, RegistrationToken};
use parking_lot::Mutex;
use smithay_client_toolkit::reexports::calloop_wayland_source::WaylandSource;
use wayland_client::globals::{GlobalList, registry_queue_init};
use wayland_client::{Connection, EventQueue};

use super::state::State;
use crate::event::{Event, SurfaceEvent};

pub struct Client {
    /// The event source and the surfaces share the state. Nobody waits for anything else while holding the lock.
    pub state: Arc<Mutex<State>>,
    pub connection: Connection,
    /// The queue, until `register` moves it into the event loop.
    event_queue: Option<EventQueue<State>>,
    registration: Option<RegistrationToken>,
}

impl Client {
    /// Waits for the outputs, and for the answers to whatever `subscribe` asks.
    pub fn new(connection: Connection, subscribe: impl FnOnce(&GlobalList, &State)) -> Result<Self> {
        let (globals, mut event_queue) = registry_queue_init(&connection).context("the compositor did not answer")?;
        let mut state = State::bind(&globals, event_queue.handle())?;
        subscribe(&globals, &state);
        event_queue.roundtrip(&mut state).context("the compositor did not answer")?;
        Ok(Self { state: Arc::new(Mutex::new(state)), connection, event_queue: Some(event_queue), registration: None })
    }

    /// Returns the events that close each of its surfaces.
    pub fn close_events(&self) -> Vec<Event> {
        self.state.lock().surface_records.keys().map(|&id| Event::Surface(id, SurfaceEvent::Closed)).collect()
    }

    pub fn is_used_up(&self) -> bool {
        self.state.lock().swapchains_left == 0
    }

    /// Inserts the event source, unless that has been done.
    pub fn register(&mut self, event_loop: &LoopHandle<()>) -> Result<()> {
        let Some(event_queue) = self.event_queue.take() else { return Ok(()) };
        let source = WaylandSource::new(self.connection.clone(), event_queue);
        let state = self.state.clone();
        let registration = event_loop
            .insert_source(source, move |(), event_queue, ()| event_queue.dispatch_pending(&mut state.lock()))
            .map_err(|error| error.error)?;
        self.registration = Some(registration);
        Ok(())
    }

    /// Removes the event source. The connection ends once its last surface is dropped too.
    pub fn unregister(self, event_loop: &LoopHandle<()>) {
        if let Some(registration) = self.registration {
            event_loop.remove(registration);
        }
    }
}
