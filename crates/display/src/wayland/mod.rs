//! The back end for Wayland compositors that have wlr-layer-shell.

mod dmabuf_feedback;
mod idle;
mod lock;
mod outputs;
mod pointer;
mod shm;
mod state;
mod surface;
mod toplevels;

use std::io;
use std::sync::Arc;

use anyhow::{Context, Result};
use calloop::LoopHandle;
use glam::UVec2;
use parking_lot::Mutex;
use smithay_client_toolkit::reexports::calloop_wayland_source::WaylandSource;
use state::State;
use surface::WallpaperSurface;
use walld_base::options::StackingLayer;
use wayland_client::globals::registry_queue_init;
use wayland_client::{Connection, EventQueue};

use crate::backend::{Backend, ConnectionDropped, SharedDisplayHandle, Subscription};
use crate::buffer::PixelBuffer;
use crate::event::Event;
use crate::output::OutputId;
use crate::surface::Surface;

pub struct LayerShellBackend {
    /// The event source and the surfaces share the state. All are on one thread, so the lock is never contended.
    state: Arc<Mutex<State>>,
    /// The queue, until `register` moves it into the event loop.
    event_queue: Option<EventQueue<State>>,
    connection: Connection,
}

impl LayerShellBackend {
    pub fn connect() -> Result<Self> {
        let connection = Connection::connect_to_env().context(
            "cannot reach a Wayland compositor. Start walld inside one; for the service, run \
             `systemctl --user import-environment WAYLAND_DISPLAY` there first",
        )?;
        let (globals, mut event_queue) = registry_queue_init(&connection).context("the compositor did not answer")?;
        let mut state = State::bind(&globals, event_queue.handle())?;
        dmabuf_feedback::subscribe(&state);
        lock::subscribe(&globals, &state.queue);
        event_queue.roundtrip(&mut state).context("the compositor did not answer")?;
        Ok(Self { state: Arc::new(Mutex::new(state)), event_queue: Some(event_queue), connection })
    }
}

impl Backend for LayerShellBackend {
    fn register(&mut self, event_loop: &LoopHandle<()>) -> Result<()> {
        let event_queue = self.event_queue.take().context("the back end is registered already")?;
        let source = WaylandSource::new(self.connection.clone(), event_queue);
        let state = self.state.clone();
        event_loop
            .insert_source(source, move |(), event_queue, ()| event_queue.dispatch_pending(&mut state.lock()))
            .map_err(|error| error.error)?;
        Ok(())
    }

    fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.state.lock().events)
    }

    fn subscribe(&mut self, subscription: &Subscription) {
        let State { events, queue, registry, outputs, seats, idle, toplevels, .. } = &mut *self.state.lock();
        toplevels.set_enabled(subscription.covering_windows, registry, queue);
        events.extend(toplevels.take_change(outputs, subscription.hidden_outputs).map(Event::CoveringWindows));
        let was_idle = idle.is_idle();
        idle.set_timeout(subscription.idle_after, seats, queue);
        if idle.is_idle() != was_idle {
            events.push(Event::Idle(idle.is_idle()));
        }
    }

    fn create_surface(&mut self, output: OutputId, layer: StackingLayer) -> Result<Box<dyn Surface>> {
        Ok(Box::new(WallpaperSurface::new(&self.state, &self.connection, output, layer)?))
    }

    fn create_buffer(&mut self, size: UVec2) -> io::Result<PixelBuffer> {
        shm::create_buffer(&self.state.lock(), size)
    }

    fn display_handle(&self) -> Option<SharedDisplayHandle> {
        Some(Arc::new(self.connection.backend()))
    }

    fn connection_error(&self) -> Option<anyhow::Error> {
        match self.connection.protocol_error() {
            Some(error) => Some(anyhow::Error::new(error).context("the compositor hung up on walld")),
            None if is_compositor_running() => Some(ConnectionDropped.into()),
            None => None,
        }
    }
}

/// Tries a new connection, since the old one is dead.
fn is_compositor_running() -> bool {
    Connection::connect_to_env().is_ok_and(|connection| connection.roundtrip().is_ok())
}
