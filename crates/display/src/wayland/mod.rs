//! The back end for Wayland compositors that have wlr-layer-shell.
//!
//! Mesa 22.3 leaves several `wl_registry` objects behind with each swapchain. Only the end of their connection frees
//! them, and until then each receives every hotplug, so a compositor would in time drop walld for overflowing its
//! socket. A connection therefore serves a limited number of swapchains. Once the main one has reached that limit, each
//! new surface gets a connection of its own, which ends with it.

mod client;
mod dmabuf_feedback;
mod idle;
mod layer;
mod lock;
mod outputs;
mod pointer;
mod shm;
mod state;
mod surface;
mod toplevels;

use std::sync::Arc;

use anyhow::{Result, anyhow};
use calloop::LoopHandle;
use client::Client;
use state::State;
use surface::WallpaperSurface;
use walld_base::options::StackingLayer;

use crate::backend::{Backend, Capabilities, Reconnection, Subscription};
use crate::event::{Event, SurfaceEvent};
use crate::output::OutputId;
use crate::surface::{Surface, SurfaceId};

pub struct LayerShellBackend {
    /// All events but those of surfaces come from this connection.
    main: Client,
    /// The connections that serve one surface each.
    dedicated: Vec<Client>,
    last_surface_id: u64,
}

impl LayerShellBackend {
    pub fn connect() -> Result<Self> {
        Ok(Self { main: connect_main()?, dedicated: Vec::new(), last_surface_id: 0 })
    }
}

impl Backend for LayerShellBackend {
    fn sync_event_sources(&mut self, event_loop: &LoopHandle<()>) -> Result<()> {
        for unused in self.dedicated.extract_if(.., |client| client.state.lock().surface_records.is_empty()) {
            unused.unregister(event_loop);
        }
        self.dedicated.iter_mut().chain([&mut self.main]).try_for_each(|client| client.register(event_loop))
    }

    fn take_events(&mut self) -> Vec<Event> {
        let mut events = std::mem::take(&mut self.main.state.lock().events);
        for client in &self.dedicated {
            events.extend(client.state.lock().events.drain(..).filter(|event| matches!(event, Event::Surface(..))));
        }
        events
    }

    fn subscribe(&mut self, subscription: &Subscription) {
        let State { events, queue, registry, outputs, seats, idle, toplevels, .. } = &mut *self.main.state.lock();
        toplevels.set_enabled(subscription.covering_windows, registry, queue);
        events.extend(toplevels.take_change(outputs, subscription.hidden_outputs).map(Event::CoveringWindows));
        let was_idle = idle.is_idle();
        idle.set_timeout(subscription.idle_after, seats, queue);
        if idle.is_idle() != was_idle {
            events.push(Event::Idle(idle.is_idle()));
        }
    }

    fn capabilities(&self) -> Capabilities {
        let state = self.main.state.lock();
        let offers = |interface| state.registry.globals_by_interface(interface).next().is_some();
        Capabilities {
            tells_of_windows: offers("zwlr_foreign_toplevel_manager_v1"),
            tells_of_lock: offers("hyprland_lock_notifier_v1"),
        }
    }

    fn create_surface(&mut self, output: OutputId, layer: StackingLayer) -> Result<Arc<dyn Surface>> {
        self.last_surface_id += 1;
        let id = SurfaceId(self.last_surface_id);
        let is_main_used_up = self.main.state.lock().swapchains_left == 0;
        // Without a second connection the surface still works, through shared memory.
        if is_main_used_up && let Ok(client) = Client::connect(|_, _| {}) {
            let surface = WallpaperSurface::new(&client, id, output, layer)?;
            self.dedicated.push(client);
            return Ok(Arc::new(surface));
        }
        Ok(Arc::new(WallpaperSurface::new(&self.main, id, output, layer)?))
    }

    fn reconnect(&mut self, event_loop: &LoopHandle<()>) -> Reconnection {
        let Ok(new) = connect_main() else { return Reconnection::Gone };
        let old_main = std::mem::replace(&mut self.main, new);
        let mut state = self.main.state.lock();

        // The new connection reports only what is true, so whatever the old one reported is withdrawn first.
        let mut events = vec![Event::Idle(false), Event::Locked(false), Event::CoveringWindows(Vec::new())];
        let old_outputs = Vec::from_iter(old_main.state.lock().output_records.keys().copied());
        let unplugged = old_outputs.into_iter().filter(|id| !state.output_records.contains_key(id));
        events.splice(..0, std::mem::take(&mut old_main.state.lock().events));
        events.extend(unplugged.map(Event::OutputRemoved));

        let mut protocol_error = None;
        for old in self.dedicated.drain(..).chain([old_main]) {
            protocol_error = protocol_error.or(old.connection.protocol_error());
            events.extend(old.state.lock().surface_records.keys().map(|&id| Event::Surface(id, SurfaceEvent::Closed)));
            old.unregister(event_loop);
        }
        state.events.splice(..0, events);
        Reconnection::Connected(match protocol_error {
            Some(error) => anyhow::Error::new(error).context("the compositor hung up on walld"),
            None => anyhow!("the compositor dropped walld's connection"),
        })
    }
}

fn connect_main() -> Result<Client> {
    Client::connect(|globals, state| {
        dmabuf_feedback::subscribe(state);
        lock::subscribe(globals, &state.queue);
    })
}
