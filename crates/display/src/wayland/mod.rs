//! The back end for Wayland compositors: those that have wlr-layer-shell, and GNOME's.
//!
//! Mesa 22.3 leaves several `wl_registry` objects behind with each swapchain. Only the end of their connection frees
//! them, and until then each receives every hotplug, so a compositor would in time drop walld for overflowing its
//! socket. A connection therefore serves a limited number of swapchains. Once the main one has reached that limit, each
//! new surface gets a connection of its own, which ends with it. On GNOME no surface is on the main connection, and
//! the shell hands over another whenever the last is used up.

mod client;
mod dmabuf_feedback;
mod idle;
mod lock;
mod outputs;
mod pointer;
mod record;
mod role;
mod shm;
mod state;
mod surface;
mod toplevels;
mod window;

use std::os::fd::OwnedFd;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use calloop::LoopHandle;
use client::Client;
use state::State;
use surface::WallpaperSurface;
use walld_base::options::StackingLayer;
use wayland_client::Connection;

use crate::backend::{Backend, Capabilities, Reconnection, Subscription, WindowSystem};
use crate::event::Event;
use crate::output::OutputId;
use crate::surface::{Surface, SurfaceId};

pub struct WaylandBackend {
    /// All events but those of surfaces come from this connection.
    main: Client,
    /// The connection for new surfaces on GNOME.
    trusted: Option<Client>,
    needs_trusted_connection: bool,
    /// The connections that get no new surface, and end with the last one that they have.
    dedicated: Vec<Client>,
    last_surface_id: u64,
}

impl WaylandBackend {
    pub fn new(connection: Connection) -> Result<Self> {
        let main = new_main_client(connection)?;
        Ok(Self { main, trusted: None, needs_trusted_connection: false, dedicated: Vec::new(), last_surface_id: 0 })
    }
}

impl Backend for WaylandBackend {
    fn sync_event_sources(&mut self, event_loop: &LoopHandle<()>) -> Result<()> {
        for unused in self.dedicated.extract_if(.., |client| client.state.lock().surface_records.is_empty()) {
            unused.unregister(event_loop);
        }
        let mut clients = self.dedicated.iter_mut().chain(&mut self.trusted).chain([&mut self.main]);
        clients.try_for_each(|client| client.register(event_loop))
    }

    fn take_events(&mut self) -> Vec<Event> {
        let mut events = std::mem::take(&mut self.main.state.lock().events);
        for client in self.dedicated.iter().chain(&self.trusted) {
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
        let if_offered = |interface, name| state.registry.globals_by_interface(interface).next().map(|_| name);
        Capabilities {
            window_system: state.window_system,
            windows_source: if_offered("zwlr_foreign_toplevel_manager_v1", "wlr-foreign-toplevel")
                .or(if_offered("zcosmic_toplevel_info_v1", "COSMIC's toplevel info")),
            lock_source: if_offered("hyprland_lock_notifier_v1", "Hyprland's lock notifier"),
            idle_source: if_offered("ext_idle_notifier_v1", "ext-idle-notify"),
        }
    }

    fn create_surface(&mut self, output: OutputId, layer: StackingLayer) -> Result<Option<Arc<dyn Surface>>> {
        self.last_surface_id += 1;
        let id = SurfaceId(self.last_surface_id);
        let create = |client| Ok(Some(Arc::new(WallpaperSurface::new(client, id, output, layer)?) as _));
        if self.main.state.lock().window_system == WindowSystem::Mutter {
            self.dedicated.extend(self.trusted.take_if(|client| client.is_used_up()));
            self.needs_trusted_connection = self.trusted.is_none();
            // A new output may reach this connection a moment after the main one.
            let client =
                self.trusted.as_ref().filter(|client| client.state.lock().output_records.contains_key(&output));
            return client.map_or(Ok(None), create);
        }
        // Without a second connection the surface still works, through shared memory.
        if self.main.is_used_up()
            && let Ok(connection) = Connection::connect_to_env()
            && let Ok(client) = Client::new(connection, |_, _| {})
        {
            self.dedicated.push(client);
            return create(&self.dedicated[self.dedicated.len() - 1]);
        }
        create(&self.main)
    }

    fn needs_trusted_connection(&self) -> bool {
        self.needs_trusted_connection
    }

    fn set_trusted_connection(&mut self, socket: Option<OwnedFd>) -> Result<()> {
        self.needs_trusted_connection = false;
        self.dedicated.extend(self.trusted.take());
        match socket {
            Some(socket) => self.trusted = Some(Client::new(Connection::from_socket(socket.into())?, |_, _| {})?),
            None => self.main.state.lock().events.extend(self.dedicated.iter().flat_map(Client::close_events)),
        }
        Ok(())
    }

    fn reconnect(&mut self, event_loop: &LoopHandle<()>) -> Reconnection {
        let Some(new) = Connection::connect_to_env().ok().and_then(|connection| new_main_client(connection).ok())
        else {
            return Reconnection::Gone;
        };
        let old_main = std::mem::replace(&mut self.main, new);
        let mut state = self.main.state.lock();

        // The new connection reports only what is true, so whatever the old one reported is withdrawn first.
        let mut events = vec![Event::Idle(false), Event::Locked(false), Event::CoveringWindows(Vec::new())];
        let old_outputs = Vec::from_iter(old_main.state.lock().output_records.keys().copied());
        let unplugged = old_outputs.into_iter().filter(|id| !state.output_records.contains_key(id));
        events.splice(..0, std::mem::take(&mut old_main.state.lock().events));
        events.extend(unplugged.map(Event::OutputRemoved));

        let mut protocol_error = None;
        for old in self.dedicated.drain(..).chain(self.trusted.take()).chain([old_main]) {
            protocol_error = protocol_error.or(old.connection.protocol_error());
            events.extend(old.close_events());
            old.unregister(event_loop);
        }
        state.events.splice(..0, events);
        Reconnection::Connected(match protocol_error {
            Some(error) => anyhow::Error::new(error).context("the compositor hung up on walld"),
            None => anyhow!("the compositor dropped walld's connection"),
        })
    }
}

fn new_main_client(connection: Connection) -> Result<Client> {
    Client::new(connection, |globals, state| {
        dmabuf_feedback::subscribe(state);
        lock::subscribe(globals, &state.queue);
    })
}
