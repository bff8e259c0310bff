//! Mocks of the system's services, the settings portal and a media player, on the test's own bus.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use zbus::connection::Builder;
use zbus::{Connection, DynamicType, OwnedObjectPath, Variant, block_on, fdo, interface};

use crate::desktop::Desktop;

const UPOWER_PATH: &str = "/org/freedesktop/UPower";
const LOGIND_PATH: &str = "/org/freedesktop/login1";
const SESSION_PATH: &str = "/org/freedesktop/login1/session/_32";
const PORTAL_PATH: &str = "/org/freedesktop/portal/desktop";
const MPRIS_PATH: &str = "/org/mpris/MediaPlayer2";

/// A mock service, which leaves the bus when it is dropped.
pub struct Service(Connection);

impl Service {
    pub fn upower(desktop: &Desktop, on_battery: bool) -> Self {
        Self::start(builder(desktop).serve_at(UPOWER_PATH, UPower { on_battery }).name("org.freedesktop.UPower"))
    }

    /// `name` is one of the two that power-profiles-daemon has.
    pub fn power_profiles(desktop: &Desktop, name: &'static str, profile: &'static str) -> Self {
        let objects = builder(desktop)
            .serve_at("/org/freedesktop/UPower/PowerProfiles", PowerProfiles(profile))
            .serve_at("/net/hadess/PowerProfiles", OldPowerProfiles(profile));
        Self::start(objects.name(name))
    }

    pub fn set_power_profile(&self, name: &str, profile: &str) {
        self.signal_property(&format!("/{}", name.replace('.', "/")), name, "ActiveProfile", profile);
    }

    pub fn logind(desktop: &Desktop, is_locked: bool) -> Self {
        let objects = builder(desktop).serve_at(LOGIND_PATH, Manager).serve_at(SESSION_PATH, Session { is_locked });
        Self::start(objects.name("org.freedesktop.login1"))
    }

    pub fn portal(desktop: &Desktop, reduced_motion: u32) -> Self {
        Self::start(
            builder(desktop).serve_at(PORTAL_PATH, Settings { reduced_motion }).name("org.freedesktop.portal.Desktop"),
        )
    }

    /// Does what timedated does on `timedatectl set-timezone`.
    pub fn set_time_zone(desktop: &Desktop, name: &str) -> Self {
        let service = Self::start(builder(desktop).name("org.freedesktop.timedate1"));
        service.signal_property("/org/freedesktop/timedate1", "org.freedesktop.timedate1", "Timezone", name);
        service
    }

    pub fn set_on_battery(&self, on_battery: bool) {
        self.signal_property(UPOWER_PATH, "org.freedesktop.UPower", "OnBattery", on_battery);
    }

    pub fn set_locked(&self, is_locked: bool) {
        self.signal_property(SESSION_PATH, "org.freedesktop.login1.Session", "LockedHint", is_locked);
    }

    pub fn prepare_for_sleep(&self, starts: bool) {
        self.emit(LOGIND_PATH, "org.freedesktop.login1.Manager", "PrepareForSleep", &starts);
    }

    pub fn change_setting(&self, namespace: &str, key: &str, value: Variant) {
        self.emit(PORTAL_PATH, "org.freedesktop.portal.Settings", "SettingChanged", &(namespace, key, value));
    }

    fn start(builder: Builder) -> Self {
        Self(block_on(builder.build()).unwrap())
    }

    fn signal_property<'a>(&self, path: &str, interface: &str, name: &str, value: impl Into<Variant<'a>>) {
        let change = (interface, HashMap::from([(name, value.into())]), Vec::<String>::new());
        self.emit(path, "org.freedesktop.DBus.Properties", "PropertiesChanged", &change);
    }

    fn emit(&self, path: &str, interface: &str, name: &str, body: &(impl Serialize + DynamicType)) {
        block_on(self.0.emit_signal(None::<&str>, path, interface, name, body)).unwrap();
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        block_on(self.0.clone().close()).ok();
    }
}

/// Connects to the test's bus as a client.
pub fn connect(desktop: &Desktop) -> Connection {
    block_on(builder(desktop).build()).unwrap()
}

fn builder(desktop: &Desktop) -> Builder<'static> {
    Builder::address(format!("unix:path={}", desktop.path("bus").display()).as_str())
}

struct UPower {
    on_battery: bool,
}

#[interface(name = "org.freedesktop.UPower")]
impl UPower {
    #[zbus(property)]
    fn on_battery(&self) -> bool {
        self.on_battery
    }
}

struct PowerProfiles(&'static str);

#[interface(name = "org.freedesktop.UPower.PowerProfiles")]
impl PowerProfiles {
    #[zbus(property)]
    fn active_profile(&self) -> &str {
        self.0
    }
}

struct OldPowerProfiles(&'static str);

#[interface(name = "net.hadess.PowerProfiles")]
impl OldPowerProfiles {
    #[zbus(property)]
    fn active_profile(&self) -> &str {
        self.0
    }
}

struct Manager;

#[interface(name = "org.freedesktop.login1.Manager")]
impl Manager {
    fn get_session(&self, id: &str) -> fdo::Result<OwnedObjectPath> {
        if id != "auto" {
            return Err(fdo::Error::Failed("no such session".into()));
        }
        Ok(SESSION_PATH.try_into().unwrap())
    }
}

struct Session {
    is_locked: bool,
}

#[interface(name = "org.freedesktop.login1.Session")]
impl Session {
    #[zbus(property)]
    fn locked_hint(&self) -> bool {
        self.is_locked
    }
}

struct Settings {
    reduced_motion: u32,
}

#[interface(name = "org.freedesktop.portal.Settings")]
impl Settings {
    fn read_one(&self, namespace: &str, key: &str) -> fdo::Result<Variant<'static>> {
        if (namespace, key) != ("org.freedesktop.appearance", "reduced-motion") {
            return Err(fdo::Error::Failed("no such setting".into()));
        }
        Ok(self.reduced_motion.into())
    }
}

/// A mock MPRIS player, which is always 30 seconds into a track of three minutes by "One" and "Two".
pub struct Player {
    service: Service,
    state: Arc<Mutex<PlayerState>>,
}

pub struct Track<'a> {
    pub status: &'a str,
    pub title: &'a str,
    pub art_url: &'a str,
}

impl Player {
    pub fn start(desktop: &Desktop, name: &str, track: Track) -> Self {
        let state = Arc::new(Mutex::new(PlayerState::from(track)));
        let objects = builder(desktop).serve_at(MPRIS_PATH, PlayerInterface(state.clone()));
        Self { service: Service::start(objects.name(format!("org.mpris.MediaPlayer2.{name}"))), state }
    }

    /// Signals the new metadata with its value, and the status only as invalidated.
    pub fn change(&self, track: Track) {
        *self.state.lock() = track.into();
        let changed = HashMap::from([("Metadata", Variant::from(self.state.lock().metadata.clone()))]);
        let change = ("org.mpris.MediaPlayer2.Player", changed, vec!["PlaybackStatus"]);
        self.service.emit(MPRIS_PATH, "org.freedesktop.DBus.Properties", "PropertiesChanged", &change);
    }
}

struct PlayerState {
    status: String,
    metadata: HashMap<String, Variant<'static>>,
}

impl From<Track<'_>> for PlayerState {
    fn from(track: Track) -> Self {
        let metadata = [
            ("xesam:title", track.title.to_owned().into()),
            ("xesam:artist", vec!["One", "Two"].into()),
            ("mpris:length", 180_000_000_i64.into()),
            ("mpris:artUrl", track.art_url.to_owned().into()),
        ];
        Self { status: track.status.into(), metadata: metadata.map(|(key, value)| (key.into(), value)).into() }
    }
}

struct PlayerInterface(Arc<Mutex<PlayerState>>);

#[interface(name = "org.mpris.MediaPlayer2.Player")]
impl PlayerInterface {
    #[zbus(property)]
    fn playback_status(&self) -> String {
        self.0.lock().status.clone()
    }

    #[zbus(property)]
    fn position(&self) -> i64 {
        30_000_000
    }

    #[zbus(property)]
    fn metadata(&self) -> HashMap<String, Variant<'static>> {
        self.0.lock().metadata.clone()
    }
}
