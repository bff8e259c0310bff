//! The back end for X11: a window for each RandR monitor, below all others.
//!
//! Only the thread that dispatches waits for replies. A wait on another thread would take events off the socket, and
//! nothing would wake the event loop for them.

mod canvas;
mod clients;
mod idle;
mod monitors;
mod pointer;
mod root_pixmap;
mod server;
mod stacking;
mod state;
mod surface;
mod window;
mod xcb;

use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use anyhow::Result;
use calloop::generic::Generic;
use calloop::timer::{TimeoutAction, Timer};
use calloop::{Interest, LoopHandle, Mode, PostAction};
use server::Server;
use state::State;
use walld_base::options::StackingLayer;

use crate::backend::{Backend, Capabilities, Reconnection, Subscription, WindowSystem};
use crate::event::Event;
use crate::output::OutputId;
use crate::surface::Surface;

pub struct X11Backend {
    state: State,
    /// Once this is set, the event source fails the next dispatch.
    is_lost: Arc<AtomicBool>,
    is_registered: bool,
    timer_set_for: Option<Instant>,
}

impl X11Backend {
    /// Returns `None` if there is no X server, or only one that stands in for a Wayland compositor.
    pub fn connect() -> Result<Option<Self>> {
        let Some(server) = Server::connect()? else { return Ok(None) };
        Ok(Some(Self {
            state: State::new(server)?,
            is_lost: Arc::default(),
            is_registered: false,
            timer_set_for: None,
        }))
    }

    /// An X server keeps its clients through any error of theirs, so only a failure of the socket comes here.
    fn note_result(&self, result: Result<()>) {
        if result.is_err_and(|error| server::is_disconnection(&error)) {
            self.is_lost.store(true, Relaxed);
        }
    }
}

impl Backend for X11Backend {
    fn sync_event_sources(&mut self, event_loop: &LoopHandle<()>) -> Result<()> {
        if !std::mem::replace(&mut self.is_registered, true) {
            let socket = self.state.server.connection.stream().as_fd().try_clone_to_owned()?;
            let is_lost = self.is_lost.clone();
            let check = move |_, _: &mut _, _: &mut ()| match is_lost.load(Relaxed) {
                true => Err(io::Error::other("the X server has hung up")),
                false => Ok(PostAction::Continue),
            };
            let source = Generic::new(socket, Interest::READ, Mode::Level);
            event_loop.insert_source(source, check).map_err(|error| error.error)?;
        }
        // A request since the last dispatch may have read events along with its reply.
        let result = self.state.process();
        self.note_result(result);
        let wake_at = if self.state.events.is_empty() { self.state.next_deadline() } else { Some(Instant::now()) };
        if let Some(time) = wake_at
            && self.timer_set_for.replace(time) != Some(time)
        {
            let timer = Timer::from_deadline(time);
            event_loop.insert_source(timer, |_, (), ()| TimeoutAction::Drop).map_err(|error| error.error)?;
        }
        Ok(())
    }

    fn take_events(&mut self) -> Vec<Event> {
        let result = self.state.process();
        self.note_result(result);
        std::mem::take(&mut self.state.events)
    }

    fn subscribe(&mut self, subscription: &Subscription) {
        let result = self.state.subscribe(subscription);
        self.note_result(result);
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            window_system: WindowSystem::X11,
            windows_source: Some("the window manager, by EWMH"),
            lock_source: None,
            idle_source: self.state.idle.is_available().then_some("X11's idle counter"),
        }
    }

    fn create_surface(&mut self, output: OutputId, layer: StackingLayer) -> Result<Option<Arc<dyn Surface>>> {
        Ok(Some(self.state.create_surface(output, layer)?))
    }

    fn reconnect(&mut self, _: &LoopHandle<()>) -> Reconnection {
        Reconnection::Gone
    }
}
