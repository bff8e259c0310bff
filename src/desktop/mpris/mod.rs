//! Follows the media players on the session bus, and tells of the one that last began to play.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_lite::{StreamExt, future};
use serde_json::Value;
use walld_scene::{AlbumArt, NowPlaying, Playback, Song};
use zbus::message::Type;
use zbus::{Connection, MatchRule, MessageStream};

use crate::dbus::{PROPERTIES, arguments};
use crate::logging;

const NAMESPACE: &str = "org.mpris.MediaPlayer2";
const PATH: &str = "/org/mpris/MediaPlayer2";
const PLAYER: &str = "org.mpris.MediaPlayer2.Player";
const BUS: &str = "org.freedesktop.DBus";
/// A player that hangs must not hide the others for long.
const PATIENCE: Duration = Duration::from_secs(1);
const QUEUED_SIGNALS: Option<NonZero<usize>> = NonZero::new(1024);
const LONGEST_TEXT: usize = 1000;

/// Watches for as long as it lives.
pub struct MprisWatcher(#[expect(dead_code, reason = "the watch ends when it is dropped")] async_channel::Sender<()>);

impl MprisWatcher {
    pub fn watch(clock: fn() -> f64, tell: impl Fn(NowPlaying) + Send + 'static) -> Self {
        let (alive, dropped) = async_channel::bounded(1);
        let watch = async move {
            let until_dropped = async { dropped.recv().await.or(Ok(())) };
            if let Err(error) = future::or(until_dropped, follow(clock, tell)).await {
                tracing::warn!("cannot follow the media players: {error}");
            }
        };
        std::thread::Builder::new().name("players".into()).spawn(|| zbus::block_on(watch)).ok();
        Self(alive)
    }
}

struct Player {
    name: String,
    /// Its unique name, which its signals come from.
    owner: String,
    playing: NowPlaying,
    art: String,
}

async fn follow(clock: fn() -> f64, tell: impl Fn(NowPlaying)) -> zbus::Result<()> {
    let bus = zbus::connection::Builder::session().method_timeout(PATIENCE).build().await?;
    let signals = || MatchRule::builder().msg_type(Type::Signal);
    let listen = async |rule| MessageStream::for_match_rule(rule, &bus, QUEUED_SIGNALS).await;
    let owners = listen(signals().sender(BUS).member("NameOwnerChanged").arg0ns(NAMESPACE).build()?).await?;
    let changes = listen(signals().path(PATH).member("PropertiesChanged").add_arg(PLAYER).build()?).await?;
    let seeks = listen(signals().path(PATH).interface(PLAYER).member("Seeked").build()?).await?;
    let mut signals = owners.or(changes).or(seeks);

    // In the order in which they last began to play.
    let mut players = Vec::new();
    let names = arguments(&bus.call_method(Some(BUS), "/", Some(BUS), "ListNames", &()).await?);
    let names = names[0].as_array().into_iter().flatten().filter_map(Value::as_str);
    for name in names.filter(|name| name.starts_with(NAMESPACE)) {
        ask(&bus, &mut players, name, clock).await;
    }
    let (mut told, mut told_art) = (NowPlaying::default(), Default::default());
    loop {
        let player = players.iter().rfind(|player| player.playing.playback == Playback::Playing).or(players.last());
        let (mut playing, art) = player.map(|player| (player.playing.clone(), player.art.clone())).unwrap_or_default();
        playing.covers = told.covers.clone();
        // Some players write each song's cover to the same file.
        let art = (art, playing.song.clone());
        if art != told_art {
            change_cover(&mut playing, &art.0);
            told_art = art;
        }
        if playing != told {
            tell(playing.clone());
            told = playing;
        }

        let Some(signal) = signals.try_next().await? else { return Ok(()) };
        logging::woke("players", || "word from a player".into());
        let sender = signal.header().sender().map(ToString::to_string).unwrap_or_default();
        let name = if sender == BUS {
            let change = arguments(&signal);
            players.retain(|player| change[0] != player.name);
            change[0].as_str().filter(|_| change[2] != "").map(String::from)
        } else {
            match players.iter().find(|player| player.owner == sender) {
                Some(player) => Some(player.name.clone()),
                None => name_of(&bus, &sender).await,
            }
        };
        if let Some(name) = name {
            ask(&bus, &mut players, &name, clock).await;
        }
    }
}

/// For a player that took its name before it could answer.
async fn name_of(bus: &Connection, owner: &str) -> Option<String> {
    let names = arguments(&bus.call_method(Some(BUS), "/", Some(BUS), "ListNames", &()).await.ok()?);
    for name in names[0].as_array()?.iter().filter_map(Value::as_str).filter(|name| name.starts_with(NAMESPACE)) {
        let reply = bus.call_method(Some(BUS), "/", Some(BUS), "GetNameOwner", &name).await;
        if reply.is_ok_and(|reply| arguments(&reply)[0] == owner) {
            return Some(name.into());
        }
    }
    None
}

async fn ask(bus: &Connection, players: &mut Vec<Player>, name: &str, clock: fn() -> f64) {
    let Ok(reply) = bus.call_method(Some(name), PATH, Some(PROPERTIES), "GetAll", &PLAYER).await else { return };
    let (owner, properties) = (reply.header().sender().map(ToString::to_string), &arguments(&reply)[0]);
    let art = properties["Metadata"]["mpris:artUrl"].as_str().unwrap_or_default().into();
    let player =
        Player { name: name.into(), owner: owner.unwrap_or_default(), playing: read(properties, clock()), art };

    let place = players.iter().position(|known| known.name == name);
    let was_playing = place.is_some_and(|place| players.remove(place).playing.playback == Playback::Playing);
    let has_begun = player.playing.playback == Playback::Playing && !was_playing;
    players.insert(if has_begun { players.len() } else { place.unwrap_or(0) }, player);
}

fn read(properties: &Value, now: f64) -> NowPlaying {
    let metadata = &properties["Metadata"];
    let text = |key: &str| {
        let parts = metadata[key].as_array().map_or(std::slice::from_ref(&metadata[key]), Vec::as_slice);
        parts.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ").chars().take(LONGEST_TEXT).collect()
    };
    let seconds = |microseconds: &Value| microseconds.as_f64().unwrap_or(0.0).max(0.0) / 1e6;
    NowPlaying {
        playback: match properties["PlaybackStatus"].as_str() {
            Some("Playing") => Playback::Playing,
            Some("Paused") => Playback::Paused,
            _ => Playback::Stopped,
        },
        song: Song {
            title: text("xesam:title"),
            artist: text("xesam:artist"),
            album: text("xesam:album"),
            album_artist: text("xesam:albumArtist"),
            genres: text("xesam:genre"),
            duration: seconds(&metadata["mpris:length"]),
        },
        position: seconds(&properties["Position"]),
        since: now,
        rate: properties["Rate"].as_f64().filter(|rate| *rate > 0.0).unwrap_or(1.0),
        covers: Default::default(),
    }
}

/// Only a local file is read: walld never goes to the network.
fn change_cover(NowPlaying { covers: [current, previous], .. }: &mut NowPlaying, url: &str) {
    static SERIAL: AtomicUsize = AtomicUsize::new(1);
    let path = url::Url::parse(url).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    let cover = path.and_then(|path| {
        let cover = AlbumArt::read(&path, SERIAL.fetch_add(1, Ordering::Relaxed));
        cover.inspect_err(|error| tracing::debug!("no cover: {error}")).ok()
    });
    if cover.as_ref().map(|cover| &cover.picture) != current.as_ref().map(|cover| &cover.picture) {
        *previous = std::mem::replace(current, cover.map(Arc::new)).or(previous.take());
    }
}
