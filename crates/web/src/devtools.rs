//! The pipes on which the browser speaks the DevTools protocol: JSON messages that each end in a NUL.

use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Sender, channel};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

/// An event, or the reply to a call.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    pub id: Option<u32>,
    pub method: String,
    pub params: Value,
    pub session_id: Option<String>,
}

#[derive(Clone)]
pub struct DevTools {
    pipe: Arc<Mutex<PipeWriter>>,
    queue: Sender<Vec<u8>>,
    last_id: Arc<AtomicU32>,
}

impl DevTools {
    pub fn new(pipe: PipeWriter) -> Self {
        let (pipe, (queue, queued)) = (Arc::new(Mutex::new(pipe)), channel::<Vec<u8>>());
        let writer = pipe.clone();
        std::thread::spawn(move || queued.into_iter().try_for_each(|message| writer.lock().write_all(&message)));
        Self { pipe, queue, last_id: Arc::default() }
    }

    /// Never waits, and returns the id that the reply will have. With no `session`, the call is to the browser itself.
    pub fn call(&self, session: Option<&str>, method: &str, params: Value) -> u32 {
        let (id, message) = self.encode(session, method, params);
        self.queue.send(message).ok();
        id
    }

    /// Waits until the browser has taken the call, so that large ones cannot pile up.
    pub fn call_blocking(&self, method: &str, params: Value) {
        let (_, message) = self.encode(None, method, params);
        self.pipe.lock().write_all(&message).ok();
    }

    fn encode(&self, session: Option<&str>, method: &str, params: Value) -> (u32, Vec<u8>) {
        // The browser takes only ids that fit a signed integer.
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) & (u32::MAX >> 1);
        let mut call = json!({"id": id, "method": method});
        call["params"] = params;
        if let Some(session) = session {
            call["sessionId"] = session.into();
        }
        let mut message = serde_json::to_vec(&call).unwrap_or_default();
        message.push(0);
        (id, message)
    }
}

/// Ends when the browser does. A page can put lone surrogates into an event, and such a one is passed over.
pub fn messages(pipe: PipeReader) -> impl Iterator<Item = Message> {
    BufReader::new(pipe).split(0).map_while(Result::ok).filter_map(|message| serde_json::from_slice(&message).ok())
}
