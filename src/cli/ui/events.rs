//! Sends a page the state of everything, and then each change, as server-sent events.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_lite::stream::{self, Stream, StreamExt};

use super::app::{App, Topic};
use super::previews::Previews;

/// The previews that arrive within this time share an event.
const PREVIEW_INTERVAL: Duration = Duration::from_millis(50);

pub async fn subscribe(State(app): State<Arc<App>>) -> impl IntoResponse {
    let previews = preview_events(app.previews.clone()).boxed();
    let events = Topic::ALL.into_iter().fold(previews, |others, topic| topic_events(&app, topic).or(others).boxed());
    // The stream is dropped when its page closes.
    let hold = app.lifetime.hold();
    let events = events.map(move |event| {
        let _ = &hold;
        Ok::<_, Infallible>(event)
    });
    Sse::new(events).keep_alive(KeepAlive::default())
}

/// A page that reads slowly misses the versions in between, and so nothing piles up.
fn topic_events(app: &App, topic: Topic) -> impl Stream<Item = Event> + use<> {
    let mut versions = app.subscribe(topic);
    versions.mark_changed();
    let versions = stream::unfold(versions, async |mut versions| {
        versions.changed().await.ok()?;
        let json = versions.borrow_and_update().clone();
        Some((json, versions))
    });
    versions.filter_map(move |json| Some(Event::default().event(topic.name()).data(json?)))
}

/// Each event has only the previews that have changed since the one before.
fn preview_events(previews: Arc<Previews>) -> impl Stream<Item = Event> {
    stream::unfold((previews, 0), async |(previews, seen)| {
        if seen > 0 {
            tokio::time::sleep(PREVIEW_INTERVAL).await;
        }
        let (version, changes) = previews.changes_since(seen).await;
        Some((Event::default().event("previews").json_data(changes).ok()?, (previews, version)))
    })
}
