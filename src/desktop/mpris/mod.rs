//! Watches the MPRIS media players on the session bus, and reports the one that last began to play.

mod art;
mod metadata;
mod players;

use std::num::NonZero;
use std::time::Duration;

use art::update_album_art;
use futures_lite::{Stream, StreamExt, future};
use players::{NAME_PREFIX, OBJECT_PATH, PLAYER_INTERFACE, Players};
use walld_scene::{NowPlaying, Song};
use zbus::message::Type;
use zbus::{Connection, MatchRule, Message, MessageStream, fdo};

use crate::{dbus, logging};

const BUS_NAME: &str = "org.freedesktop.DBus";
/// A player that hangs must not hide the others for long.
const CALL_TIMEOUT: Duration = Duration::from_secs(1);
/// Some players name the file of a cover before they have written it.
const ART_ATTEMPTS: u32 = 6;
const ART_RETRY_DELAY: Duration = Duration::from_secs(1);
const MAX_QUEUED_SIGNALS: Option<NonZero<usize>> = NonZero::new(1024);

/// Watches the players from a thread of its own, until it is dropped.
pub struct MprisWatcher {
    /// Nothing is sent on this channel. The thread ends when it closes.
    _stop: async_channel::Sender<()>,
}

impl MprisWatcher {
    /// Calls `on_change` whenever what is playing changes. `clock` gives the time at which a position was read.
    pub fn watch(clock: fn() -> f64, on_change: impl Fn(NowPlaying) + Send + 'static) -> Self {
        let (stop, stopped) = async_channel::bounded(1);
        let watch = async move {
            let until_stopped = async { stopped.recv().await.or(Ok(())) };
            if let Err(error) = future::or(until_stopped, watch_players(clock, on_change)).await {
                tracing::warn!("cannot follow the media players: {error}");
            }
        };
        std::thread::Builder::new().name("players".into()).spawn(|| zbus::block_on(watch)).ok();
        Self { _stop: stop }
    }
}

/// What decides the album art. The song is part of it, since some players write each song's art to the same file.
#[derive(Default, PartialEq)]
struct ArtSource {
    url: String,
    song: Song,
}

async fn watch_players(clock: fn() -> f64, on_change: impl Fn(NowPlaying)) -> zbus::Result<()> {
    let connection = zbus::connection::Builder::session().method_timeout(CALL_TIMEOUT).build().await?;
    let mut signals = subscribe(&connection).await?;
    let mut players = Players::discover(&connection, clock).await?;

    let mut reported = NowPlaying::default();
    let mut reported_art = ArtSource::default();
    let mut attempts_left = 0;
    loop {
        let player = players.current();
        let mut playing = player.map(|player| player.playing.clone()).unwrap_or_default();
        playing.album_art = reported.album_art.clone();
        let url = player.map(|player| player.art_url.clone()).unwrap_or_default();
        let art = ArtSource { url, song: playing.song.clone() };
        if std::mem::replace(&mut reported_art, art) != reported_art {
            attempts_left = ART_ATTEMPTS;
        }
        if attempts_left > 0 {
            let has_loaded = update_album_art(&mut playing, &reported_art.url, player.and_then(|player| player.pid));
            attempts_left = if has_loaded || !reported_art.url.starts_with("file:") { 0 } else { attempts_left - 1 };
        }
        if playing != reported {
            on_change(playing.clone());
            reported = playing;
        }

        let next_attempt = async {
            if attempts_left > 0 {
                dbus::sleep(ART_RETRY_DELAY).await
            } else {
                future::pending().await
            }
            None
        };
        let Some(signal) = future::or(async { Some(signals.try_next().await) }, next_attempt).await else { continue };
        let Some(signal) = signal? else { return Ok(()) };
        logging::trace_wakeup("players", || "word from a player".into());
        handle_signal(&mut players, signal).await;
    }
}

/// Subscribes to the players that come and go, and to the changes and seeks of all of them. This takes match rules,
/// since a proxy's stream is tied to one sender and cannot match a namespace of names.
async fn subscribe(connection: &Connection) -> zbus::Result<impl Stream<Item = zbus::Result<Message>> + Unpin> {
    let rule = || MatchRule::builder().msg_type(Type::Signal);
    let stream = async |rule| MessageStream::for_match_rule(rule, connection, MAX_QUEUED_SIGNALS).await;
    let owners = stream(rule().sender(BUS_NAME).member("NameOwnerChanged").arg0ns(NAME_PREFIX).build()?).await?;
    let changes =
        stream(rule().path(OBJECT_PATH).member("PropertiesChanged").add_arg(PLAYER_INTERFACE).build()?).await?;
    let seeks = stream(rule().path(OBJECT_PATH).interface(PLAYER_INTERFACE).member("Seeked").build()?).await?;
    Ok(owners.or(changes).or(seeks))
}

/// Reads a player again whatever its signal says, since no signal carries the position along with the rest.
async fn handle_signal(players: &mut Players, signal: Message) {
    let Some(sender) = signal.header().sender().map(|sender| sender.to_owned()) else { return };
    if sender != BUS_NAME {
        players.refresh_owned_by(&sender).await;
    } else if let Some(change) = fdo::NameOwnerChanged::from_message(signal)
        && let Ok(args) = change.args()
    {
        players.remove(&args.name);
        if args.new_owner.is_some() {
            players.refresh(args.name.to_owned()).await;
        }
    }
}
