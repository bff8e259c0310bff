//! Hyprland answers frame callbacks under any window, so only its IPC tells what covers an output.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use calloop::channel::Sender;
use serde_json::Value;
use walld_display::CoveringWindow;
use walld_format::json::is_listed;

use super::DesktopEvent;
use crate::logging;

/// The events after which another window may cover an output. `activewindowv2` is left out,
/// since it comes with every change of a title.
const TELLING_EVENTS: &str = "workspace workspacev2 focusedmon fullscreen openwindow closewindow movewindow \
    movewindowv2 moveworkspace moveworkspacev2 activespecial monitoradded monitorremoved pin togglegroup";
/// In a window's `fullscreen`.
const MAXIMIZED: u64 = 1;

/// Watches until it is dropped.
pub struct Hyprland(UnixStream);

impl Hyprland {
    /// `None` on another compositor.
    pub fn watch(news: Sender<DesktopEvent>) -> Option<Self> {
        let folder = dirs::runtime_dir()?.join("hypr").join(std::env::var_os("HYPRLAND_INSTANCE_SIGNATURE")?);
        Self::watch_in(folder, news).inspect_err(|error| tracing::debug!("Hyprland does not answer: {error}")).ok()
    }

    fn watch_in(folder: PathBuf, news: Sender<DesktopEvent>) -> io::Result<Self> {
        let socket = UnixStream::connect(folder.join(".socket2.sock"))?;
        let events = BufReader::new(socket.try_clone()?);
        let follow = move || {
            if let Err(error) = follow(events, &folder, &news) {
                tracing::warn!("lost Hyprland's events, so its windows pause nothing: {error}");
                news.send(DesktopEvent::CoveringWindows(Vec::new())).ok();
            }
        };
        std::thread::Builder::new().name("hyprland".into()).spawn(follow)?;
        Ok(Self(socket))
    }
}

impl Drop for Hyprland {
    fn drop(&mut self) {
        self.0.shutdown(Shutdown::Both).ok();
    }
}

fn follow(mut events: BufReader<UnixStream>, folder: &Path, news: &Sender<DesktopEvent>) -> io::Result<()> {
    let (mut is_stale, mut line) = (true, Vec::new());
    loop {
        // One look serves a whole burst of events.
        if events.buffer().is_empty() && std::mem::take(&mut is_stale) {
            news.send(DesktopEvent::CoveringWindows(covers(&ask(folder, "j/monitors")?, &ask(folder, "j/clients")?)))
                .ok();
        }
        line.clear();
        if events.read_until(b'\n', &mut line)? == 0 {
            news.send(DesktopEvent::CoveringWindows(Vec::new())).ok();
            return Ok(());
        }
        let line = String::from_utf8_lossy(&line);
        let event = line.split(">>").next().unwrap_or_default();
        logging::woke("hyprland", || event.into());
        is_stale |= is_listed(event, TELLING_EVENTS);
    }
}

/// Hyprland stands still while such a connection is open, so each is for one request.
fn ask(folder: &Path, request: &str) -> io::Result<Vec<Value>> {
    let (mut socket, mut answer) = (UnixStream::connect(folder.join(".socket.sock"))?, Vec::new());
    socket.write_all(request.as_bytes())?;
    socket.read_to_end(&mut answer)?;
    // A title need not be UTF-8.
    Ok(serde_json::from_str(&String::from_utf8_lossy(&answer))?)
}

fn covers(monitors: &[Value], windows: &[Value]) -> Vec<CoveringWindow> {
    let cover = |window: &Value| {
        let mode = window["fullscreen"].as_u64().filter(|&mode| mode > 0)?;
        let shows_it = |monitor: &&Value| {
            ["activeWorkspace", "specialWorkspace"].iter().any(|key| monitor[key]["id"] == window["workspace"]["id"])
        };
        Some(CoveringWindow {
            output: monitors.iter().find(shows_it)?["name"].as_str()?.into(),
            app_id: window["class"].as_str().unwrap_or_default().into(),
            is_fullscreen: mode != MAXIMIZED,
        })
    };
    windows.iter().filter(|window| window["hidden"] != true && window["mapped"] != false).filter_map(cover).collect()
}
