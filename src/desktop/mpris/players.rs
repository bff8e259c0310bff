//! The list of media players, and the calls that keep it current.

use walld_scene::{NowPlaying, PlaybackStatus};
use zbus::Connection;
use zbus::fdo::{DBusProxy, PropertiesProxy};
use zbus::names::{BusName, InterfaceName, UniqueName};

use super::metadata::PlayerProperties;

pub const NAME_PREFIX: &str = "org.mpris.MediaPlayer2";
pub const OBJECT_PATH: &str = "/org/mpris/MediaPlayer2";
pub const PLAYER_INTERFACE: &str = "org.mpris.MediaPlayer2.Player";

pub struct Player {
    name: BusName<'static>,
    /// The unique name that the player's signals come from.
    owner: UniqueName<'static>,
    pub pid: Option<u32>,
    pub playing: NowPlaying,
    pub art_url: String,
}

impl Player {
    fn is_playing(&self) -> bool {
        self.playing.playback == PlaybackStatus::Playing
    }
}

pub struct Players {
    bus: DBusProxy<'static>,
    clock: fn() -> f64,
    /// The players in the order in which they last began to play. Those that never did come first.
    players: Vec<Player>,
}

impl Players {
    /// Reads the players that are on the bus already.
    pub async fn discover(connection: &Connection, clock: fn() -> f64) -> zbus::Result<Self> {
        let mut players = Self { bus: DBusProxy::new(connection).await?, clock, players: Vec::new() };
        for name in players.list_names().await? {
            players.refresh(name).await;
        }
        Ok(players)
    }

    /// Returns the player that last began to play, and prefers one that still does.
    pub fn current(&self) -> Option<&Player> {
        self.players.iter().rfind(|player| player.is_playing()).or(self.players.last())
    }

    pub fn remove(&mut self, name: &BusName<'_>) {
        self.players.retain(|player| player.name.as_str() != name.as_str());
    }

    /// Reads a player's properties, and adds the player if it is new. One that does not answer stays as it was.
    pub async fn refresh(&mut self, name: BusName<'static>) {
        let Ok(player) = self.read(name).await else { return };
        let old_index = self.players.iter().position(|known| known.name == player.name);
        let was_playing = old_index.is_some_and(|index| self.players.remove(index).is_playing());
        let index = if player.is_playing() && !was_playing { self.players.len() } else { old_index.unwrap_or(0) };
        self.players.insert(index, player);
    }

    /// Refreshes the player whose connection has this unique name.
    pub async fn refresh_owned_by(&mut self, owner: &UniqueName<'static>) {
        let name = match self.players.iter().find(|player| player.owner == *owner) {
            Some(player) => Some(player.name.clone()),
            // A player that took its name before it could answer is not in the list.
            None => self.find_name(owner).await,
        };
        if let Some(name) = name {
            self.refresh(name).await;
        }
    }

    async fn read(&self, name: BusName<'static>) -> zbus::Result<Player> {
        let owner = self.bus.get_name_owner(name.clone()).await?.into_inner();
        // A call to the unique name cannot make the bus start a player that has just quit.
        let object = PropertiesProxy::new(self.bus.inner().connection(), owner.clone(), OBJECT_PATH).await?;
        let properties = PlayerProperties(object.get_all(InterfaceName::try_from(PLAYER_INTERFACE)?).await?);
        let pid = self.bus.get_connection_unix_process_id(owner.clone().into()).await.ok();
        Ok(Player { name, owner, pid, playing: properties.now_playing((self.clock)()), art_url: properties.art_url() })
    }

    async fn list_names(&self) -> zbus::Result<Vec<BusName<'static>>> {
        let names = self.bus.list_names().await?.into_iter();
        Ok(names.filter(|name| name.starts_with(NAME_PREFIX)).map(Into::into).collect())
    }

    async fn find_name(&self, owner: &UniqueName<'static>) -> Option<BusName<'static>> {
        for name in self.list_names().await.ok()? {
            if self.bus.get_name_owner(name.clone()).await.is_ok_and(|found| *found == *owner) {
                return Some(name);
            }
        }
        None
    }
}
