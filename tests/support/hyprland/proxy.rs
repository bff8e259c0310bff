//! A Wayland proxy in front of sway that adds the global `hyprland_lock_notifier_v1`.

use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::spawn;

use parking_lot::Mutex;
use walld_fixtures::le_bytes;

use crate::desktop::wait_for;
use crate::wire::{encode, for_each_message, send};

const DISPLAY_ID: u32 = 1;
/// The numeric name under which the registry lists the added global.
const NOTIFIER_NAME: u32 = 9999;
const NOTIFIER_VERSION: u32 = 1;
/// A Wayland string is padded to whole words, and its length counts the first NUL.
const NOTIFIER_INTERFACE: &[u8; 28] = b"hyprland_lock_notifier_v1\0\0\0";
const NOTIFIER_INTERFACE_LEN: u32 = 26;

/// Opcodes, each named after its interface and its request or event.
mod opcode {
    pub const DISPLAY_GET_REGISTRY: u32 = 1;
    pub const REGISTRY_GLOBAL: u32 = 0;
    pub const COMPOSITOR_CREATE_REGION: u32 = 1;
    pub const NOTIFIER_GET_LOCK_NOTIFICATION: u32 = 1;
    pub const NOTIFICATION_LOCKED: u32 = 0;
    pub const NOTIFICATION_UNLOCKED: u32 = 1;
}

/// The object on which a client receives lock events.
#[derive(Clone)]
struct LockNotification {
    client: Arc<Mutex<UnixStream>>,
    id: u32,
}

#[derive(Clone, Default)]
pub struct WaylandProxy {
    notification: Arc<Mutex<Option<LockNotification>>>,
}

impl WaylandProxy {
    pub fn start(listener: UnixListener, sway_socket: PathBuf) -> Self {
        let proxy = Self::default();
        let shared = proxy.clone();
        spawn(move || {
            for client in listener.incoming().map_while(Result::ok) {
                let proxy = shared.clone();
                let sway = UnixStream::connect(&sway_socket).unwrap();
                spawn(move || proxy.relay(&client, &sway));
            }
        });
        proxy
    }

    pub fn send_lock_event(&self, is_locked: bool) {
        let notification = wait_for("walld to ask for lock events", || self.notification.lock().clone());
        let event = if is_locked { opcode::NOTIFICATION_LOCKED } else { opcode::NOTIFICATION_UNLOCKED };
        send(&notification.client.lock(), &encode(notification.id, event, &[]), &[]);
    }

    /// Passes messages both ways until the client disconnects.
    fn relay(&self, client: &UnixStream, sway: &UnixStream) {
        // Three threads write to the client, and their messages must not interleave.
        let writer = Arc::new(Mutex::new(client.try_clone().unwrap()));
        std::thread::scope(|scope| {
            scope.spawn(|| for_each_message(sway, |message, fds| send(&writer.lock(), message, fds)));
            self.relay_requests(client, &writer, sway);
            sway.shutdown(Shutdown::Both).ok();
        });
    }

    /// Passes the client's requests on to sway, except those that concern the notifier.
    fn relay_requests(&self, client: &UnixStream, writer: &Arc<Mutex<UnixStream>>, sway: &UnixStream) {
        let mut registry_ids = Vec::new();
        let mut notifier_id = None;
        let mut compositor_id = 0;
        for_each_message(client, |message, fds| {
            let fields: Vec<_> = message.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
            let object = fields[0];
            let request = fields[1] & 0xffff;
            // Each request that matters here creates an object, whose id is the last argument.
            let new_id = fields[fields.len() - 1];

            if registry_ids.contains(&object) && fields[2] == NOTIFIER_NAME {
                notifier_id = Some(new_id);
            } else if Some(object) == notifier_id && request == opcode::NOTIFIER_GET_LOCK_NOTIFICATION {
                *self.notification.lock() = Some(LockNotification { client: writer.clone(), id: new_id });
            } else {
                if object == DISPLAY_ID && request == opcode::DISPLAY_GET_REGISTRY {
                    registry_ids.push(new_id);
                    send(&writer.lock(), &announce_notifier(new_id), &[]);
                }
                if message.windows(14).any(|interface| interface == b"wl_compositor\0") {
                    compositor_id = new_id;
                }
                return send(sway, message, fds);
            }
            // sway allows no gap among the ids, so a region takes the id that it would otherwise never see.
            send(sway, &encode(compositor_id, opcode::COMPOSITOR_CREATE_REGION, &le_bytes(&[new_id])), fds);
        });
    }
}

/// Returns the event with which a registry lists the notifier.
fn announce_notifier(registry_id: u32) -> Vec<u8> {
    let arguments =
        [&le_bytes(&[NOTIFIER_NAME, NOTIFIER_INTERFACE_LEN])[..], NOTIFIER_INTERFACE, &le_bytes(&[NOTIFIER_VERSION])];
    encode(registry_id, opcode::REGISTRY_GLOBAL, &arguments.concat())
}
