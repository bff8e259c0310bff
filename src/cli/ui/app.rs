//! What the picker's requests share.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::{Mutex, watch};

use super::lifetime::Lifetime;
use super::previews::Previews;
use crate::dbus::Client;

pub struct App {
    pub client: Client,
    pub lifetime: Lifetime,
    pub previews: Arc<Previews>,
    /// The latest JSON of each [`Topic`], once there is any.
    topics: [watch::Sender<Option<Arc<str>>>; Topic::ALL.len()],
    /// Is held while a wallpaper on show is drawn, so that two outputs do not each draw it.
    pub drawing: Mutex<()>,
    /// Is held while an upload enters the library, since two could otherwise take one name.
    pub adding: Mutex<()>,
}

/// A part of the daemon's state, which each page is sent whenever it changes.
#[derive(Clone, Copy)]
pub enum Topic {
    Status,
    Library,
    Playlists,
    Folders,
    Properties,
}

impl Topic {
    pub const ALL: [Self; 5] = [Self::Status, Self::Library, Self::Playlists, Self::Folders, Self::Properties];

    pub fn name(self) -> &'static str {
        match self {
            Self::Status => "status",
            Self::Library => "library",
            Self::Playlists => "playlists",
            Self::Folders => "folders",
            Self::Properties => "properties",
        }
    }
}

impl App {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            lifetime: Lifetime::default(),
            previews: Previews::start(),
            topics: Default::default(),
            drawing: Mutex::default(),
            adding: Mutex::default(),
        }
    }

    pub fn publish(&self, topic: Topic, json: &str) {
        let replace = |latest: &mut Option<Arc<str>>| latest.replace(json.into()).as_deref() != Some(json);
        self.topics[topic as usize].send_if_modified(replace);
    }

    pub fn subscribe(&self, topic: Topic) -> watch::Receiver<Option<Arc<str>>> {
        self.topics[topic as usize].subscribe()
    }
}

/// Keeps the picker from ending during a request.
pub async fn keep_running(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let _hold = app.lifetime.hold();
    next.run(request).await
}
