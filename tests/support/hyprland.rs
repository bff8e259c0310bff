//! A stand-in for Hyprland: its two IPC sockets, and a Wayland socket that adds its lock notifier to sway.

use std::io::{IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::{Arc, Mutex};
use std::thread::spawn;

use rustix::net::{self, RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage};
use serde_json::{Value, json};
use walld_fixtures::words;

use crate::desktop::{Desktop, FIRST, wait_for};

const DISPLAY: u32 = 1;
/// The name of the added global.
const NOTIFIER: u32 = 9999;
const NOTIFIER_INTERFACE: &[u8; 28] = b"hyprland_lock_notifier_v1\0\0\0";

#[derive(Default)]
struct State {
    workspace: i64,
    windows: Vec<Value>,
    listeners: Vec<UnixStream>,
    lock_notification: Option<(Arc<Mutex<UnixStream>>, u32)>,
}

pub struct Hyprland(Arc<Mutex<State>>);

impl Hyprland {
    /// Also starts the daemon on it.
    pub fn start(desktop: &mut Desktop) -> Self {
        std::fs::create_dir_all(desktop.path("hypr/test")).unwrap();
        let listen = |name| UnixListener::bind(desktop.path(name)).unwrap();
        let [requests, events, wayland] = ["hypr/test/.socket.sock", "hypr/test/.socket2.sock", "hyprland"].map(listen);
        let this = Self(Arc::new(Mutex::new(State { workspace: 1, ..State::default() })));

        let state = this.0.clone();
        spawn(move || requests.incoming().for_each(|socket| answer(socket.unwrap(), &state.lock().unwrap())));
        let state = this.0.clone();
        spawn(move || events.incoming().for_each(|socket| state.lock().unwrap().listeners.push(socket.unwrap())));
        let (state, sway) = (this.0.clone(), desktop.path("wayland-1"));
        spawn(move || {
            for client in wayland.incoming().map_while(Result::ok) {
                let (state, sway) = (state.clone(), UnixStream::connect(&sway).unwrap());
                spawn(move || relay(&client, &sway, &state));
            }
        });

        desktop.start_daemon_with(&[("HYPRLAND_INSTANCE_SIGNATURE", "test"), ("WAYLAND_DISPLAY", "hyprland")]);
        this
    }

    /// `fullscreen` is 0 for none, 1 for maximized and 2 for fullscreen.
    pub fn set_window(&self, workspace: i64, fullscreen: u8) {
        let workspace = json!({"id": workspace, "name": workspace.to_string()});
        let window =
            json!({"mapped": true, "hidden": false, "workspace": workspace, "class": "mpv", "fullscreen": fullscreen});
        self.0.lock().unwrap().windows = vec![window];
        self.announce(&format!("fullscreen>>{}", fullscreen.min(1)));
    }

    pub fn go_to(&self, workspace: i64) {
        self.0.lock().unwrap().workspace = workspace;
        self.announce(&format!("workspace>>{workspace}\nworkspacev2>>{workspace},{workspace}"));
    }

    pub fn set_locked(&self, is_locked: bool) {
        let asked = || self.0.lock().unwrap().lock_notification.clone();
        let (client, notification) = wait_for("walld to ask for lock events", asked);
        send(&client.lock().unwrap(), &message(notification, (!is_locked).into(), &[]), &[]);
    }

    fn announce(&self, lines: &str) {
        self.0.lock().unwrap().listeners.retain_mut(|listener| writeln!(listener, "{lines}").is_ok());
    }
}

fn answer(mut socket: UnixStream, state: &State) {
    let mut request = [0; 64];
    let len = socket.read(&mut request).unwrap();
    let answer = match &request[..len] {
        b"j/monitors" => {
            json!([{"name": FIRST, "activeWorkspace": {"id": state.workspace}, "specialWorkspace": {"id": 0}}])
                .to_string()
        }
        b"j/clients" => json!(state.windows).to_string(),
        _ => "unknown request".into(),
    };
    socket.write_all(answer.as_bytes()).ok();
}

/// Passes everything on, but for what concerns the notifier.
fn relay(client: &UnixStream, sway: &UnixStream, state: &Mutex<State>) {
    let writer = Arc::new(Mutex::new(client.try_clone().unwrap()));
    let to_client = |bytes: &[u8], files: &[OwnedFd]| send(&writer.lock().unwrap(), bytes, files);
    std::thread::scope(|scope| {
        scope.spawn(|| each_message(sway, to_client));
        let (mut registries, mut notifier, mut compositor) = (Vec::new(), None, 0);
        each_message(client, |bytes, files| {
            let fields: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
            let (object, opcode, new_id) = (fields[0], fields[1] & 0xffff, fields[fields.len() - 1]);
            if registries.contains(&object) && fields[2] == NOTIFIER {
                notifier = Some(new_id);
            } else if (Some(object), opcode) == (notifier, 1) {
                state.lock().unwrap().lock_notification = Some((writer.clone(), new_id));
            } else {
                if (object, opcode) == (DISPLAY, 1) {
                    registries.push(new_id);
                    let global = [&words(&[NOTIFIER, 26])[..], NOTIFIER_INTERFACE, &words(&[1])].concat();
                    to_client(&message(new_id, 0, &global), &[]);
                }
                if bytes.windows(14).any(|name| name == b"wl_compositor\0") {
                    compositor = new_id;
                }
                return send(sway, bytes, files);
            }
            // sway allows no gap among the ids, so it gets a region under this one.
            send(sway, &message(compositor, 1, &words(&[new_id])), files);
        });
        sway.shutdown(std::net::Shutdown::Both).ok();
    });
}

fn message(object: u32, opcode: u32, arguments: &[u8]) -> Vec<u8> {
    [&words(&[object, ((8 + arguments.len() as u32) << 16) | opcode]), arguments].concat()
}

/// Files come with the first message that is whole, which is never later than their own.
fn each_message(socket: &UnixStream, mut take: impl FnMut(&[u8], &[OwnedFd])) {
    let (mut bytes, mut files, mut chunk) = (Vec::new(), Vec::new(), [0; 4096]);
    loop {
        let mut space = [MaybeUninit::uninit(); 256];
        let mut extra = RecvAncillaryBuffer::new(&mut space);
        match net::recvmsg(socket, &mut [IoSliceMut::new(&mut chunk)], &mut extra, net::RecvFlags::CMSG_CLOEXEC) {
            Ok(received) if received.bytes > 0 => bytes.extend(&chunk[..received.bytes]),
            _ => return,
        }
        for item in extra.drain() {
            if let RecvAncillaryMessage::ScmRights(new) = item {
                files.extend(new);
            }
        }
        while let [_, _, _, _, _, _, low, high, ..] = bytes[..]
            && let Some(whole) = bytes.get(..u16::from_le_bytes([low, high]).into())
        {
            take(whole, &std::mem::take(&mut files));
            bytes.drain(..whole.len());
        }
    }
}

fn send(socket: &UnixStream, bytes: &[u8], files: &[OwnedFd]) {
    let (files, mut space) = (files.iter().map(AsFd::as_fd).collect::<Vec<_>>(), [MaybeUninit::uninit(); 256]);
    let mut extra = SendAncillaryBuffer::new(&mut space);
    extra.push(SendAncillaryMessage::ScmRights(&files));
    net::sendmsg(socket, &[IoSlice::new(bytes)], &mut extra, net::SendFlags::NOSIGNAL).ok();
}
