//! A Wayland proxy that finds out how many objects its clients keep in the compositor.
//!
//! A client gives a new object an id that it has freed, if there is one. So the highest id on a connection is the most
//! objects that it has had at once, and a leak makes it rise.

use std::collections::BTreeMap;
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::thread::{scope, spawn};

use parking_lot::Mutex;

use crate::desktop::Desktop;
use crate::wire::{for_each_message, send};

/// The value of `WAYLAND_DISPLAY` that leads through the proxy.
pub const COUNTED_DISPLAY: &str = "counted";
/// The compositor's own objects have the ids from here on.
const FIRST_SERVER_ID: u32 = 0xff00_0000;

/// Holds the highest id of each open connection.
#[derive(Clone, Default)]
pub struct ObjectCounter(Arc<Mutex<BTreeMap<usize, u32>>>);

impl ObjectCounter {
    pub fn start(desktop: &Desktop) -> Self {
        let listener = UnixListener::bind(desktop.path(COUNTED_DISPLAY)).unwrap();
        let compositor = desktop.path("wayland-1");
        let counter = Self::default();
        let for_threads = counter.clone();
        spawn(move || {
            for (number, client) in listener.incoming().flatten().enumerate() {
                let server = UnixStream::connect(&compositor).unwrap();
                let counter = for_threads.clone();
                spawn(move || counter.relay(number, &client, &server));
            }
        });
        counter
    }

    pub fn count(&self) -> u32 {
        self.0.lock().values().sum()
    }

    fn relay(&self, number: usize, client: &UnixStream, server: &UnixStream) {
        let pass_on = |from, to: &UnixStream| {
            for_each_message(from, |message, fds| {
                let id = u32::from_ne_bytes(*message.first_chunk().unwrap());
                if id < FIRST_SERVER_ID {
                    self.0.lock().entry(number).and_modify(|highest| *highest = id.max(*highest)).or_insert(id);
                }
                send(to, message, fds);
            });
            to.shutdown(Shutdown::Both).ok();
        };
        scope(|threads| {
            threads.spawn(|| pass_on(server, client));
            pass_on(client, server);
        });
        self.0.lock().remove(&number);
    }
}
