//! Adds to a back end what its desktop tells only by its own IPC: the windows, the pointer, idleness and the lock.

use std::os::fd::OwnedFd;
use std::sync::Arc;

use anyhow::Result;
use calloop::LoopHandle;
use calloop::ping::{Ping, PingSource, make_ping};
use parking_lot::Mutex;
use walld_base::options::StackingLayer;
use walld_display::{
    Backend, Capabilities, Event, MissingProtocol, OutputId, Reconnection, Subscription, Surface, WindowSystem,
};

use super::{DesktopKind, gnome, hyprland, plasma};

/// What the render loop needs from the desktop at the moment. Each item costs wake-ups.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Wanted {
    pub windows: bool,
    pub pointer: bool,
    /// The seconds without input after which the user is away. Zero means never.
    pub idle_after: f64,
    pub trusted_connection: bool,
    pub layer: StackingLayer,
}

/// Talks to a desktop until `wanted` closes. It runs on a thread of its own.
type Watch = fn(async_channel::Receiver<Wanted>, Reporter) -> Result<()>;

enum Message {
    Event(Event),
    TrustedConnection(Option<OwnedFd>),
}

/// Passes what a desktop has said to the render loop, and wakes that.
#[derive(Clone)]
pub struct Reporter {
    messages: Arc<Mutex<Vec<Message>>>,
    ping: Ping,
}

impl Reporter {
    pub fn report(&self, event: Event) {
        self.send(Message::Event(event));
    }

    /// See [`Backend::set_trusted_connection`].
    pub fn set_trusted_connection(&self, socket: Option<OwnedFd>) {
        self.send(Message::TrustedConnection(socket));
    }

    fn report_failure(&self, error: &anyhow::Error) {
        self.report(Event::Problem(Some(format!("cannot talk to the desktop: {error:#}"))));
    }

    fn send(&self, message: Message) {
        self.messages.lock().push(message);
        self.ping.ping();
    }
}

/// Connects to the window system. The desktop's own IPC is left alone until the first surface is made, so neither a
/// second daemon nor `wallctl doctor` disturbs the one that runs.
pub fn connect() -> Result<Box<dyn Backend>> {
    let display = walld_display::connect()?;
    let own = display.capabilities();
    let with_windows_from = |source| Capabilities { windows_source: Some(source), ..own };
    let (watch, capabilities): (Watch, _) = match (own.window_system, DesktopKind::detect()) {
        (WindowSystem::Mutter, DesktopKind::Gnome | DesktopKind::Unknown) => {
            let extension = "walld's Shell extension";
            let sources = Capabilities {
                lock_source: Some(extension),
                idle_source: Some("Mutter's idle monitor"),
                ..with_windows_from(extension)
            };
            (gnome::watch, sources)
        }
        // The compositors of Cinnamon and Pantheon descend from GNOME's, but cannot run its extensions.
        (WindowSystem::Mutter, _) => return Err(MissingProtocol("wlr-layer-shell").into()),
        (WindowSystem::KWin, _) => (plasma::watch, with_windows_from("walld's script in KWin")),
        (WindowSystem::LayerShell, _) if hyprland::is_running() => {
            (hyprland::watch, with_windows_from("Hyprland's IPC"))
        }
        _ => return Ok(display),
    };
    let (ping, ping_source) = make_ping()?;
    let reporter = Reporter { messages: Arc::default(), ping };
    let (wanted, ping_source) = (Wanted::default(), Some(ping_source));
    Ok(Box::new(DesktopBackend { display, capabilities, watch, watcher: None, wanted, reporter, ping_source }))
}

struct DesktopBackend {
    display: Box<dyn Backend>,
    capabilities: Capabilities,
    watch: Watch,
    watcher: Option<async_channel::Sender<Wanted>>,
    wanted: Wanted,
    reporter: Reporter,
    /// The source, until it moves into the event loop.
    ping_source: Option<PingSource>,
}

impl DesktopBackend {
    fn start_watcher(&mut self) {
        let (sender, receiver) = async_channel::unbounded();
        let (watch, reporter) = (self.watch, self.reporter.clone());
        let main = move || watch(receiver, reporter.clone()).inspect_err(|error| reporter.report_failure(error));
        if let Err(error) = std::thread::Builder::new().name("desktop".into()).spawn(main) {
            self.reporter.report_failure(&error.into());
        }
        self.watcher.insert(sender).try_send(self.wanted).ok();
    }

    fn set_wanted(&mut self, wanted: Wanted) {
        if std::mem::replace(&mut self.wanted, wanted) != wanted
            && let Some(watcher) = &self.watcher
        {
            watcher.try_send(wanted).ok();
        }
    }
}

impl Backend for DesktopBackend {
    fn sync_event_sources(&mut self, event_loop: &LoopHandle<()>) -> Result<()> {
        if let Some(source) = self.ping_source.take() {
            event_loop.insert_source(source, |(), (), ()| {}).map_err(|error| error.error)?;
        }
        self.display.sync_event_sources(event_loop)
    }

    fn take_events(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        let messages = std::mem::take(&mut *self.reporter.messages.lock());
        for message in messages {
            match message {
                Message::Event(event) => events.push(event),
                Message::TrustedConnection(socket) => {
                    if let Err(error) = self.display.set_trusted_connection(socket) {
                        events.push(Event::Problem(Some(format!("GNOME Shell's connection is of no use: {error:#}"))));
                    }
                    self.set_wanted(Wanted { trusted_connection: false, ..self.wanted });
                }
            }
        }
        events.extend(self.display.take_events());
        events
    }

    fn subscribe(&mut self, subscription: &Subscription) {
        self.display.subscribe(&Subscription { covering_windows: false, windows: false, ..*subscription });
        let system = self.capabilities.window_system;
        self.set_wanted(Wanted {
            windows: subscription.windows,
            pointer: subscription.pointer && system != WindowSystem::LayerShell,
            idle_after: if system == WindowSystem::Mutter { subscription.idle_after } else { 0.0 },
            ..self.wanted
        });
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    fn create_surface(&mut self, output: OutputId, layer: StackingLayer) -> Result<Option<Arc<dyn Surface>>> {
        let surface = self.display.create_surface(output, layer);
        self.set_wanted(Wanted { trusted_connection: self.display.needs_trusted_connection(), layer, ..self.wanted });
        if self.watcher.is_none() {
            self.start_watcher();
        }
        surface
    }

    fn reconnect(&mut self, event_loop: &LoopHandle<()>) -> Reconnection {
        self.display.reconnect(event_loop)
    }
}
