//! Wayland proxies that make sway tell of its windows as COSMIC and niri do.

use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::thread::spawn;

use walld_fixtures::le_bytes;

use crate::desktop::Desktop;
use crate::wire::{encode, for_each_message, send};

const WLR_MANAGER: &str = "zwlr_foreign_toplevel_manager_v1";
const COSMIC_MANAGER: &str = "zcosmic_toplevel_info_v1";
/// The ids from here on are those of objects that the server has made, which for walld are only windows.
const FIRST_SERVER_ID: u32 = 0xff00_0000;
/// COSMIC's opcode for each of wlroots' events: title, app id, output enter, output leave, state, done and closed.
const COSMIC_EVENTS: [u32; 7] = [2, 3, 4, 5, 8, 1, 0];
const WLR_STATE_EVENT: u32 = 4;
const WLR_DESTROY_REQUEST: u32 = 7;

/// Takes the object, the opcode and the arguments of a message, and returns the message to pass on.
type Rewrite = fn(u32, u32, &[u8]) -> Vec<u8>;

impl Desktop {
    /// Starts the daemon on a sway that has COSMIC's toplevel info in place of its own.
    pub fn start_daemon_as_on_cosmic(&mut self) {
        let requests: Rewrite = |object, opcode, arguments| match object {
            FIRST_SERVER_ID.. => encode(object, WLR_DESTROY_REQUEST, arguments),
            _ => encode(object, opcode, &rename(arguments, COSMIC_MANAGER, WLR_MANAGER)),
        };
        let events: Rewrite = |object, opcode, arguments| match object {
            FIRST_SERVER_ID.. => encode(object, COSMIC_EVENTS[opcode as usize], arguments),
            _ => encode(object, opcode, &rename(arguments, WLR_MANAGER, COSMIC_MANAGER)),
        };
        self.start_proxy(requests, events);
        self.start_daemon_with(&[("WAYLAND_DISPLAY", "proxy")]);
    }

    /// Starts the daemon on a sway that calls every window fullscreen and focused, as niri does in windowed fullscreen.
    pub fn start_daemon_as_on_niri(&mut self) {
        self.start_proxy(encode, |object, opcode, arguments| match (object, opcode) {
            (FIRST_SERVER_ID.., WLR_STATE_EVENT) => encode(object, opcode, &le_bytes(&[8, 2, 3])),
            _ => encode(object, opcode, arguments),
        });
        self.start_daemon_with(&[("WAYLAND_DISPLAY", "proxy"), ("NIRI_SOCKET", "unused")]);
    }

    fn start_proxy(&self, requests: Rewrite, events: Rewrite) {
        let (listener, sway_socket) = (UnixListener::bind(self.path("proxy")).unwrap(), self.path("wayland-1"));
        spawn(move || {
            for client in listener.incoming().map_while(Result::ok) {
                let sway = UnixStream::connect(&sway_socket).unwrap();
                relay(client.try_clone().unwrap(), sway.try_clone().unwrap(), requests);
                relay(sway, client, events);
            }
        });
    }
}

fn relay(from: UnixStream, to: UnixStream, rewrite: Rewrite) {
    spawn(move || {
        for_each_message(&from, |message, fds| {
            let [object, len_and_opcode] = [0, 1].map(|index| u32::from_le_bytes(message.as_chunks().0[index]));
            send(&to, &rewrite(object, len_and_opcode & 0xffff, &message[8..]), fds);
        });
        to.shutdown(Shutdown::Both).ok();
    });
}

/// Replaces the name of an interface in a registry's `global` or `bind`, where it is the second argument.
fn rename(arguments: &[u8], old: &str, new: &str) -> Vec<u8> {
    let string = |text: &str| {
        let padding = vec![0; 4 - text.len() % 4];
        [&le_bytes(&[text.len() as u32 + 1]), text.as_bytes(), &padding].concat()
    };
    match arguments.get(4..).and_then(|rest| rest.strip_prefix(&string(old)[..])) {
        Some(rest) => [&arguments[..4], &string(new), rest].concat(),
        None => arguments.to_vec(),
    }
}
