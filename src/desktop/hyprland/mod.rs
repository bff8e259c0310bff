//! Asks Hyprland where its windows are. It answers frame callbacks under any window, so only its IPC can tell.

mod windows;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::{Condvar, Mutex};
use serde_json::Value;
use walld_base::backoff::Backoff;
use walld_display::Event;
use walld_format::json::is_listed;
use windows::Style;

use super::backend::{Reporter, Wanted};
use crate::logging;

const REQUEST_SOCKET: &str = ".socket.sock";
const EVENT_SOCKET: &str = ".socket2.sock";
/// The events after which the windows may lie elsewhere. A layer may be a bar that comes or goes.
const RELEVANT_EVENTS: &str = "workspace workspacev2 focusedmon fullscreen openwindow closewindow movewindow \
    movewindowv2 moveworkspace moveworkspacev2 activespecial monitoradded monitorremoved pin togglegroup \
    moveintogroup moveoutofgroup changefloatingmode configreloaded openlayer closelayer";
/// This event is the only one as the scrolling layout moves. It also comes with every change of a title.
const FOCUS_EVENT: &str = "activewindowv2";
/// A connection that has lasted this long was no failure, so the next one follows soon.
const STABLE_AFTER: Duration = Duration::from_secs(10);

fn socket_folder() -> Option<PathBuf> {
    Some(dirs::runtime_dir()?.join("hypr").join(std::env::var_os("HYPRLAND_INSTANCE_SIGNATURE")?))
}

/// The variable alone proves nothing, since a service manager keeps it from an earlier session.
pub fn is_running() -> bool {
    socket_folder().is_some_and(|folder| UnixStream::connect(folder.join(EVENT_SOCKET)).is_ok())
}

/// Lets the thread that takes the wishes end the one that reads events, whatever that is waiting for.
#[derive(Default)]
struct Stop {
    state: Mutex<(bool, Option<UnixStream>)>,
    wake: Condvar,
}

impl Stop {
    fn request(&self) {
        let (is_requested, socket) = &mut *self.state.lock();
        *is_requested = true;
        socket.take().map(|socket| socket.shutdown(Shutdown::Both));
        self.wake.notify_one();
    }

    /// Returns false if the stop has been requested already.
    fn attach(&self, socket: UnixStream) -> bool {
        let (is_requested, attached) = &mut *self.state.lock();
        *attached = Some(socket);
        !*is_requested
    }

    /// Returns whether the stop was requested before the time was over.
    fn wait(&self, time: Duration) -> bool {
        let mut state = self.state.lock();
        self.wake.wait_while_for(&mut state, |(is_requested, _)| !*is_requested, time);
        state.0
    }
}

pub fn watch(wishes: async_channel::Receiver<Wanted>, reporter: Reporter) -> Result<()> {
    let folder = socket_folder().context("HYPRLAND_INSTANCE_SIGNATURE is not set")?;
    let wait_until_windows_are =
        |wanted| std::iter::from_fn(|| wishes.recv_blocking().ok()).any(|it| it.windows == wanted);
    while wait_until_windows_are(true) {
        let stop = Stop::default();
        std::thread::scope(|scope| {
            let follow = || follow_with_retries(&folder, &stop, &reporter);
            std::thread::Builder::new().name("hyprland".into()).spawn_scoped(scope, follow)?;
            wait_until_windows_are(false);
            stop.request();
            io::Result::Ok(())
        })?;
    }
    Ok(())
}

/// Hyprland drops a reader that falls 64 events behind, as one does that was stopped or swapped out.
fn follow_with_retries(folder: &Path, stop: &Stop, reporter: &Reporter) {
    let mut backoff = Backoff::default();
    loop {
        let started_at = Instant::now();
        let result = follow(folder, stop, reporter);
        reporter.report(Event::Windows(Vec::new()));
        let hint =
            result.err().map(|error| format!("Hyprland does not answer ({error}), so its windows pause nothing"));
        reporter.report(Event::Hint(hint));
        if started_at.elapsed() > STABLE_AFTER {
            backoff = Backoff::default();
        }
        backoff.record_failure(0.0);
        if stop.wait(Duration::from_secs_f64(backoff.retry_at())) {
            return reporter.report(Event::Hint(None));
        }
    }
}

/// Returns when the event socket closes.
fn follow(folder: &Path, stop: &Stop, reporter: &Reporter) -> io::Result<()> {
    let socket = UnixStream::connect(folder.join(EVENT_SOCKET))?;
    if !stop.attach(socket.try_clone()?) {
        return Ok(());
    }
    let mut events = BufReader::new(socket);
    let (mut is_stale, mut focused, mut line) = (true, String::new(), Vec::new());
    loop {
        // One query serves a whole burst of events.
        if is_stale && events.buffer().is_empty() {
            is_stale = false;
            reporter.report(Event::Windows(query_windows(folder)?));
            reporter.report(Event::Hint(None));
        }
        line.clear();
        if events.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let line = String::from_utf8_lossy(&line);
        let (event, data) = line.split_once(">>").unwrap_or_default();
        logging::trace_wakeup("hyprland", || event.into());
        is_stale |= is_listed(event, RELEVANT_EVENTS);
        is_stale |= event == FOCUS_EVENT && std::mem::replace(&mut focused, data.into()) != data;
    }
}

fn query_windows(folder: &Path) -> io::Result<Vec<walld_display::Window>> {
    // An option that this version lacks is answered in plain text.
    let option = |name| request(folder, &format!("j/getoption {name}")).unwrap_or_default();
    let style = Style::new(
        &option("general:border_size"),
        &option("decoration:active_opacity"),
        &option("decoration:inactive_opacity"),
    );
    Ok(windows::in_view(&request(folder, "j/monitors")?, &request(folder, "j/clients")?, style))
}

/// Opens a connection for this request alone, since Hyprland blocks while one is open.
fn request(folder: &Path, command: &str) -> io::Result<Value> {
    let mut socket = UnixStream::connect(folder.join(REQUEST_SOCKET))?;
    socket.write_all(command.as_bytes())?;
    let mut answer = Vec::new();
    socket.read_to_end(&mut answer)?;
    // A window's title need not be UTF-8.
    Ok(serde_json::from_str(&String::from_utf8_lossy(&answer))?)
}
