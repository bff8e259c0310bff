//! Asks Hyprland which windows cover an output.
//!
//! Hyprland answers frame callbacks under any window, so only its IPC can tell.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use calloop::channel::Sender;
use serde_json::Value;
use walld_display::CoveringWindow;
use walld_format::json::is_listed;

use super::event::DesktopEvent;
use crate::logging;

const REQUEST_SOCKET: &str = ".socket.sock";
const EVENT_SOCKET: &str = ".socket2.sock";
/// The events after which another window may cover an output. `activewindowv2` is left out,
/// since it comes with every change of a title.
const RELEVANT_EVENTS: &str = "workspace workspacev2 focusedmon fullscreen openwindow closewindow movewindow \
    movewindowv2 moveworkspace moveworkspacev2 activespecial monitoradded monitorremoved pin togglegroup";
/// A window's `fullscreen` field has this value when the window is maximized, and a greater one when it is fullscreen.
const MAXIMIZED: u64 = 1;

/// Reports the covering windows from a thread of its own, until it is dropped.
pub struct HyprlandWatcher {
    event_socket: UnixStream,
}

impl HyprlandWatcher {
    /// Returns `None` on another compositor.
    pub fn watch(sender: Sender<DesktopEvent>) -> Option<Self> {
        let folder = dirs::runtime_dir()?.join("hypr").join(std::env::var_os("HYPRLAND_INSTANCE_SIGNATURE")?);
        Self::connect(folder, sender).inspect_err(|error| tracing::debug!("Hyprland does not answer: {error}")).ok()
    }

    fn connect(folder: PathBuf, sender: Sender<DesktopEvent>) -> io::Result<Self> {
        let event_socket = UnixStream::connect(folder.join(EVENT_SOCKET))?;
        let events = BufReader::new(event_socket.try_clone()?);
        std::thread::Builder::new().name("hyprland".into()).spawn(move || {
            if let Err(error) = watch_windows(events, &folder, &sender) {
                tracing::warn!("lost Hyprland's events, so its windows pause nothing: {error}");
            }
            sender.send(DesktopEvent::CoveringWindows(Vec::new())).ok();
        })?;
        Ok(Self { event_socket })
    }
}

impl Drop for HyprlandWatcher {
    fn drop(&mut self) {
        self.event_socket.shutdown(Shutdown::Both).ok();
    }
}

/// Returns when the event socket closes.
fn watch_windows(mut events: BufReader<UnixStream>, folder: &Path, sender: &Sender<DesktopEvent>) -> io::Result<()> {
    let mut is_stale = true;
    let mut line = Vec::new();
    loop {
        // One query serves a whole burst of events.
        if is_stale && events.buffer().is_empty() {
            is_stale = false;
            let monitors = request(folder, "j/monitors")?;
            let windows = request(folder, "j/clients")?;
            sender.send(DesktopEvent::CoveringWindows(covering_windows(&monitors, &windows))).ok();
        }
        line.clear();
        if events.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let line = String::from_utf8_lossy(&line);
        let event = line.split(">>").next().unwrap_or_default();
        logging::trace_wakeup("hyprland", || event.into());
        is_stale |= is_listed(event, RELEVANT_EVENTS);
    }
}

/// Opens a connection for this request alone, since Hyprland blocks while one is open.
fn request(folder: &Path, command: &str) -> io::Result<Vec<Value>> {
    let mut socket = UnixStream::connect(folder.join(REQUEST_SOCKET))?;
    socket.write_all(command.as_bytes())?;
    let mut answer = Vec::new();
    socket.read_to_end(&mut answer)?;
    // A window's title need not be UTF-8.
    Ok(serde_json::from_str(&String::from_utf8_lossy(&answer))?)
}

fn covering_windows(monitors: &[Value], windows: &[Value]) -> Vec<CoveringWindow> {
    let mapped = windows.iter().filter(|window| window["hidden"] != true && window["mapped"] != false);
    mapped.filter_map(|window| as_covering(window, monitors)).collect()
}

/// Returns `None` unless the window is maximized or fullscreen, on a workspace that a monitor shows.
fn as_covering(window: &Value, monitors: &[Value]) -> Option<CoveringWindow> {
    let mode = window["fullscreen"].as_u64().filter(|&mode| mode >= MAXIMIZED)?;
    let workspace = &window["workspace"]["id"];
    let monitor = monitors.iter().find(|monitor| {
        monitor["activeWorkspace"]["id"] == *workspace || monitor["specialWorkspace"]["id"] == *workspace
    })?;
    Some(CoveringWindow {
        output: monitor["name"].as_str()?.into(),
        app_id: window["class"].as_str().unwrap_or_default().into(),
        is_fullscreen: mode != MAXIMIZED,
    })
}
