//! Keeps each topic current, by asking the daemon again whenever a signal says that it has changed.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;

use anyhow::{Result, bail};
use futures_lite::StreamExt;
use serde::Serialize;
use serde_json::to_string;
use tokio::sync::Notify;

use super::app::{App, Topic};
use super::calls::is_removable;
use crate::dbus::ReceivedSignal;
use crate::library::Listing;

#[derive(Serialize)]
struct Scene<'a> {
    #[serde(flatten)]
    listing: &'a Listing,
    removable: bool,
}

/// Outlasts the daemon's restarts, and returns only when the bus has gone.
pub async fn daemon(app: Arc<App>) -> Result<()> {
    let mut signals = pin!(app.client.signals().await?);
    let is_stale = Topic::ALL.map(|topic| {
        let is_stale = Arc::new(Notify::new());
        tokio::spawn(keep_current(app.clone(), topic, is_stale.clone()));
        is_stale
    });
    while let Some(signal) = signals.next().await {
        let topics: &[Topic] = match signal {
            ReceivedSignal::Started => &Topic::ALL,
            ReceivedSignal::Stopped | ReceivedSignal::StatusChanged { .. } => &[Topic::Status],
            ReceivedSignal::LibraryChanged => &[Topic::Library],
            ReceivedSignal::CollectionChanged => &[Topic::Playlists, Topic::Folders],
            ReceivedSignal::UserPropertiesChanged => &[Topic::Properties],
            _ => &[],
        };
        topics.iter().for_each(|&topic| is_stale[topic as usize].notify_one());
    }
    bail!("the session bus is gone")
}

/// Any number of signals that come during one read cause one more.
async fn keep_current(app: Arc<App>, topic: Topic, is_stale: Arc<Notify>) {
    loop {
        if let Ok(json) = read(&app, topic).await {
            app.publish(topic, &json);
        }
        is_stale.notified().await;
    }
}

/// The status is `null` while the daemon is away. The other topics then keep what they had.
async fn read(app: &App, topic: Topic) -> Result<String> {
    let client = &app.client;
    Ok(match topic {
        Topic::Status => to_string(&client.status().await.ok().map(|status| status.without_counters()))?,
        Topic::Playlists => to_string(&client.playlists().await?)?,
        Topic::Folders => to_string(&client.folders().await?)?,
        Topic::Library => {
            let listings = client.scenes().await?;
            app.previews.set_library(&listings);
            to_string(&Vec::from_iter(
                listings.iter().map(|listing| Scene { listing, removable: is_removable(listing) }),
            ))?
        }
        Topic::Properties => {
            let mut by_output = BTreeMap::new();
            for output in client.status().await?.outputs {
                let properties = client.properties(std::slice::from_ref(&output.name), "").await;
                by_output.insert(output.name, properties.unwrap_or_default());
            }
            to_string(&by_output)?
        }
    })
}
