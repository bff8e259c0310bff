//! Turns the X server's events into the back end's.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use walld_base::options::StackingLayer;
use x11rb::connection::Connection;
use x11rb::protocol::randr::{ConnectionExt as _, NotifyMask};
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt, EventMask, Visibility, Window as WindowId};
use x11rb::protocol::{Event as XEvent, screensaver};

use super::idle::{self, IdleMonitor};
use super::server::Server;
use super::stacking::Stacking;
use super::surface::X11Surface;
use super::{clients, monitors, pointer, window};
use crate::backend::Subscription;
use crate::event::{Event, PointerEvent, SurfaceEvent};
use crate::output::{Output, OutputId};
use crate::surface::{Surface, SurfaceId};

/// One look at the windows serves a whole burst of events, and lets the window manager finish its change.
const WINDOWS_DELAY: Duration = Duration::from_millis(50);

pub struct State {
    pub server: Arc<Server>,
    pub events: Vec<Event>,
    pub idle: IdleMonitor,
    outputs: Vec<Output>,
    surfaces: Vec<Arc<X11Surface>>,
    last_surface_id: u64,
    stacking: Stacking,
    are_windows_managed: bool,
    is_screen_blank: bool,
    watches_windows: bool,
    watches_pointer: bool,
    list_windows_at: Option<Instant>,
    stale: Stale,
}

/// What must be asked again once the events that have arrived are handled.
#[derive(Default, PartialEq)]
struct Stale {
    monitors: bool,
    window_manager: bool,
    stacking: bool,
    pointer: bool,
}

impl State {
    pub fn new(server: Server) -> Result<Self> {
        let changes = NotifyMask::SCREEN_CHANGE | NotifyMask::CRTC_CHANGE | NotifyMask::OUTPUT_CHANGE;
        server.connection.randr_select_input(server.root, changes)?;
        let mut state = Self {
            events: Vec::from_iter(server.gpu().map(Event::Gpu)),
            idle: IdleMonitor::new(&server),
            is_screen_blank: idle::watch_screen_saver(&server),
            outputs: Vec::new(),
            surfaces: Vec::new(),
            last_surface_id: 0,
            stacking: Stacking::default(),
            are_windows_managed: false,
            watches_windows: false,
            watches_pointer: false,
            list_windows_at: None,
            stale: Stale { monitors: true, window_manager: true, ..Stale::default() },
            server: Arc::new(server),
        };
        state.select_root_events()?;
        state.process()?;
        Ok(state)
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.list_windows_at
    }

    pub fn subscribe(&mut self, subscription: &Subscription) -> Result<()> {
        if std::mem::replace(&mut self.watches_windows, subscription.windows) != subscription.windows {
            self.select_root_events()?;
            self.list_windows_at = Some(Instant::now());
        }
        if std::mem::replace(&mut self.watches_pointer, subscription.pointer) != subscription.pointer {
            self.select_root_events()?;
            pointer::set_enabled(&self.server, subscription.pointer);
            self.stale.pointer = subscription.pointer;
        }
        self.update_idle(|idle, server| idle.set_timeout(server, subscription.idle_after))
    }

    pub fn create_surface(&mut self, output: OutputId, layer: StackingLayer) -> Result<Arc<X11Surface>> {
        let area = self.outputs.iter().find(|known| known.id == output).and_then(|output| output.logical);
        self.last_surface_id += 1;
        let id = SurfaceId(self.last_surface_id);
        let surface = Arc::new(X11Surface::new(&self.server, id, output, area.context("the output is gone")?, layer)?);
        self.surfaces.push(surface.clone());
        Ok(surface)
    }

    /// Handles all that has arrived, including what arrives with the replies to its own requests.
    pub fn process(&mut self) -> Result<()> {
        self.surfaces.retain(|surface| !surface.is_closed());
        if self.list_windows_at.take_if(|at| *at <= Instant::now()).is_some() {
            let windows = if self.watches_windows { clients::list(&self.server)? } else { Vec::new() };
            self.events.push(Event::Windows(windows));
        }
        loop {
            while let Some(event) = self.server.connection.poll_for_event()? {
                self.handle(event)?;
            }
            if self.stale == Stale::default() {
                break;
            }
            self.refresh()?;
        }
        for surface in self.surfaces.iter().filter(|surface| !self.is_screen_blank && surface.take_callback()) {
            self.events.push(Event::Surface(surface.id(), SurfaceEvent::FrameDone));
        }
        Ok(self.server.connection.flush()?)
    }

    fn handle(&mut self, event: XEvent) -> Result<()> {
        let atoms = self.server.atoms;
        match event {
            XEvent::ClientMessage(message) if message.type_ == atoms._WALLD_FRAME_DONE => {
                self.surface(message.window).inspect(|surface| surface.finish_commit());
            }
            XEvent::MapNotify(map) if self.surface(map.event).is_some() => {
                window::let_input_through(&self.server, map.window)?
            }
            XEvent::VisibilityNotify(change) => {
                self.surface(change.window).inspect(|it| it.set_obscured(change.state == Visibility::FULLY_OBSCURED));
            }
            XEvent::Expose(exposure) if exposure.count == 0 => {
                if let Some(surface) = self.surface(exposure.window).filter(|it| it.loses_exposed_pixels()) {
                    self.events.push(Event::Surface(surface.id(), SurfaceEvent::Exposed));
                }
            }
            XEvent::ScreensaverNotify(change) => self.is_screen_blank = change.state != screensaver::State::OFF,
            XEvent::SyncAlarmNotify(alarm) => {
                self.update_idle(|idle, server| idle.handle_alarm(server, alarm.alarm))?
            }

            XEvent::RandrScreenChangeNotify(_) | XEvent::RandrNotify(_) => self.stale.monitors = true,
            // This is the only sign of a monitor that `xrandr --setmonitor` has defined.
            XEvent::ConfigureNotify(change) if change.window == self.server.root => self.stale.monitors = true,
            XEvent::ConfigureNotify(_) | XEvent::MapNotify(_) | XEvent::UnmapNotify(_) => self.note_window_change(),
            XEvent::PropertyNotify(change) => {
                self.stale.window_manager |= change.atom == atoms._NET_SUPPORTED;
                self.stale.stacking |= change.atom == atoms._NET_CLIENT_LIST_STACKING;
                // A status bar's text is a property of the root window too, and tells nothing of windows.
                let of_windows = [
                    atoms._NET_ACTIVE_WINDOW,
                    atoms._NET_CLIENT_LIST,
                    atoms._NET_CLIENT_LIST_STACKING,
                    atoms._NET_CURRENT_DESKTOP,
                    atoms._NET_SHOWING_DESKTOP,
                ];
                if of_windows.contains(&change.atom) {
                    self.note_window_change();
                }
            }

            XEvent::XinputRawMotion(_) | XEvent::MotionNotify(_) => self.stale.pointer = true,
            XEvent::XinputRawButtonPress(press) if press.detail == pointer::LEFT_BUTTON => self.handle_press()?,
            XEvent::XinputRawButtonRelease(release) if release.detail == pointer::LEFT_BUTTON => {
                self.events.push(Event::Pointer(PointerEvent::Released));
            }
            _ => {}
        }
        Ok(())
    }

    fn refresh(&mut self) -> Result<()> {
        let stale = std::mem::take(&mut self.stale);
        if stale.monitors {
            self.update_outputs()?;
        }
        if stale.window_manager {
            let are_managed = window::can_be_managed(&self.server)?;
            if std::mem::replace(&mut self.are_windows_managed, are_managed) != are_managed {
                self.surfaces.iter().for_each(|surface| surface.mark_outdated());
            }
        }
        if stale.stacking && self.are_windows_managed {
            self.update_stacking()?;
        }
        if stale.pointer {
            self.events.push(Event::Pointer(PointerEvent::Moved(pointer::position(&self.server)?.as_vec2())));
        }
        Ok(())
    }

    fn update_outputs(&mut self) -> Result<()> {
        let old = std::mem::replace(&mut self.outputs, monitors::list(&self.server)?);
        let is_gone = |old: &&Output| self.outputs.iter().all(|output| output.id != old.id);
        self.events.extend(old.iter().filter(is_gone).map(|old| Event::OutputRemoved(old.id)));
        for output in self.outputs.iter().filter(|output| !old.contains(output)) {
            let has_moved = |it: &&Arc<X11Surface>| it.output == output.id && Some(it.area) != output.logical;
            self.surfaces.iter().filter(has_moved).for_each(|surface| surface.mark_outdated());
            self.events.push(Event::Output(output.clone()));
        }
        Ok(())
    }

    fn update_stacking(&mut self) -> Result<()> {
        let own: Vec<_> = self.surfaces.iter().map(|surface| (surface.window, surface.layer)).collect();
        let before = self.stacking.hidden_desktop.clone();
        self.stacking.update(&self.server, &own)?;
        if self.stacking.hidden_desktop != before {
            self.events.push(Event::Hint(self.stacking.hidden_desktop.as_ref().map(|class| {
                format!("the desktop of {class} is not transparent, so the wallpaper lies over it and hides its icons")
            })));
        }
        Ok(())
    }

    fn update_idle(&mut self, change: impl FnOnce(&mut IdleMonitor, &Server) -> Result<()>) -> Result<()> {
        let was_idle = self.idle.is_idle;
        change(&mut self.idle, &self.server)?;
        if self.idle.is_idle != was_idle {
            self.events.push(Event::Idle(self.idle.is_idle));
        }
        Ok(())
    }

    /// A click on a window is not meant for the wallpaper.
    fn handle_press(&mut self) -> Result<()> {
        let position = pointer::position(&self.server)?;
        if clients::list(&self.server)?.iter().all(|window| !window.area.contains(position)) {
            self.events.extend([PointerEvent::Moved(position.as_vec2()), PointerEvent::Pressed].map(Event::Pointer));
        }
        Ok(())
    }

    fn note_window_change(&mut self) {
        if self.watches_windows {
            self.list_windows_at.get_or_insert_with(|| Instant::now() + WINDOWS_DELAY);
        }
    }

    fn select_root_events(&self) -> Result<()> {
        let of_windows = if self.watches_windows { EventMask::SUBSTRUCTURE_NOTIFY } else { EventMask::NO_EVENT };
        // A program that moves the pointer causes no raw event.
        let of_pointer = if self.watches_pointer { EventMask::POINTER_MOTION } else { EventMask::NO_EVENT };
        let mask = EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE | of_windows | of_pointer;
        self.server
            .connection
            .change_window_attributes(self.server.root, &ChangeWindowAttributesAux::new().event_mask(mask))?;
        Ok(())
    }

    fn surface(&self, window: WindowId) -> Option<&Arc<X11Surface>> {
        self.surfaces.iter().find(|surface| surface.window == window)
    }
}
