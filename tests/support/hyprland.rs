//! A stand-in for Hyprland: its two IPC sockets, and a Wayland socket that adds its lock notifier to sway.

#[path = "hyprland/proxy.rs"]
mod proxy;

use std::io::{Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::thread::spawn;

use parking_lot::Mutex;
use proxy::WaylandProxy;
use serde_json::{Value, json};

use crate::desktop::{Desktop, FIRST};

/// The values are those of the `fullscreen` field in Hyprland's IPC.
#[derive(Clone, Copy, PartialEq)]
pub enum WindowMode {
    Normal = 0,
    Maximized = 1,
    Fullscreen = 2,
}

struct State {
    active_workspace: i64,
    windows: Vec<Value>,
    /// The clients of the event socket.
    subscribers: Vec<UnixStream>,
}

pub struct Hyprland {
    state: Arc<Mutex<State>>,
    proxy: WaylandProxy,
}

impl Hyprland {
    /// Starts the stand-in, and the daemon on it.
    pub fn start(desktop: &mut Desktop) -> Self {
        std::fs::create_dir_all(desktop.path("hypr/test")).unwrap();
        let listen = |name| UnixListener::bind(desktop.path(name)).unwrap();
        let state = Arc::new(Mutex::new(State { active_workspace: 1, windows: Vec::new(), subscribers: Vec::new() }));
        serve(listen("hypr/test/.socket.sock"), state.clone(), answer_request);
        serve(listen("hypr/test/.socket2.sock"), state.clone(), |client, state| state.subscribers.push(client));
        let proxy = WaylandProxy::start(listen("hyprland"), desktop.path("wayland-1"));

        desktop.start_daemon_with(&[("HYPRLAND_INSTANCE_SIGNATURE", "test"), ("WAYLAND_DISPLAY", "hyprland")]);
        Self { state, proxy }
    }

    /// Replaces all windows with one that leaves a gap around itself, unless it is fullscreen.
    pub fn set_window(&self, workspace: i64, mode: WindowMode) {
        let area = if mode == WindowMode::Fullscreen { [0, 0, 320, 180] } else { [10, 10, 300, 160] };
        self.state.lock().windows = vec![window(workspace, mode, area)];
        self.send_events(&format!("fullscreen>>{}", u8::from(mode != WindowMode::Normal)));
    }

    /// Replaces all windows with some on the first workspace, and sends only `event`.
    pub fn lay_out(&self, mode: WindowMode, areas: &[[i32; 4]], event: &str) {
        self.state.lock().windows = areas.iter().map(|&area| window(1, mode, area)).collect();
        self.send_events(event);
    }

    /// Closes the event sockets, as Hyprland does to a reader that has fallen behind.
    pub fn drop_subscribers(&self) {
        self.state.lock().subscribers.clear();
    }

    pub fn switch_to_workspace(&self, workspace: i64) {
        self.state.lock().active_workspace = workspace;
        self.send_events(&format!("workspace>>{workspace}\nworkspacev2>>{workspace},{workspace}"));
    }

    pub fn set_locked(&self, is_locked: bool) {
        self.proxy.send_lock_event(is_locked);
    }

    fn send_events(&self, lines: &str) {
        self.state.lock().subscribers.retain_mut(|subscriber| writeln!(subscriber, "{lines}").is_ok());
    }
}

fn window(workspace: i64, mode: WindowMode, [x, y, width, height]: [i32; 4]) -> Value {
    json!({
        "mapped": true, "hidden": false, "floating": false, "workspace": {"id": workspace}, "class": "mpv",
        "fullscreen": mode as u8, "at": [x, y], "size": [width, height],
    })
}

/// Passes each client of a socket to `handle`, on a thread of the socket's own.
fn serve(listener: UnixListener, state: Arc<Mutex<State>>, handle: fn(UnixStream, &mut State)) {
    spawn(move || {
        for client in listener.incoming() {
            handle(client.unwrap(), &mut state.lock());
        }
    });
}

fn answer_request(mut client: UnixStream, state: &mut State) {
    let mut request = [0; 64];
    let len = client.read(&mut request).unwrap();
    let reply = match &request[..len] {
        b"j/monitors" => {
            json!([{"name": FIRST, "activeWorkspace": {"id": state.active_workspace}, "specialWorkspace": {"id": 0}}])
                .to_string()
        }
        b"j/clients" => json!(state.windows).to_string(),
        _ => "unknown request".into(),
    };
    client.write_all(reply.as_bytes()).ok();
}
