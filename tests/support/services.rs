//! Stand-ins for UPower, logind, the settings portal and a media player, on the test's own bus. Each leaves it when dropped.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use zbus::connection::Builder;
use zbus::{Connection, DynamicType, OwnedObjectPath, Variant, block_on, fdo, interface};

use crate::desktop::Desktop;

const UPOWER: &str = "/org/freedesktop/UPower";
const LOGIND: &str = "/org/freedesktop/login1";
const SESSION: &str = "/org/freedesktop/login1/session/_32";
const PORTAL: &str = "/org/freedesktop/portal/desktop";
const MPRIS: &str = "/org/mpris/MediaPlayer2";

pub struct Service(Connection);

impl Service {
    pub fn upower(desktop: &Desktop, on_battery: bool) -> Self {
        Self::start(builder(desktop).serve_at(UPOWER, Power(on_battery)).name("org.freedesktop.UPower"))
    }

    pub fn logind(desktop: &Desktop, is_locked: bool) -> Self {
        let objects = builder(desktop).serve_at(LOGIND, Manager).serve_at(SESSION, Session(is_locked));
        Self::start(objects.name("org.freedesktop.login1"))
    }

    pub fn portal(desktop: &Desktop, reduced_motion: u32) -> Self {
        Self::start(builder(desktop).serve_at(PORTAL, Settings(reduced_motion)).name("org.freedesktop.portal.Desktop"))
    }

    pub fn set_on_battery(&self, on_battery: bool) {
        self.change(UPOWER, "org.freedesktop.UPower", "OnBattery", on_battery);
    }

    pub fn set_locked(&self, is_locked: bool) {
        self.change(SESSION, "org.freedesktop.login1.Session", "LockedHint", is_locked);
    }

    pub fn prepare_for_sleep(&self, starts: bool) {
        self.emit(LOGIND, "org.freedesktop.login1.Manager", "PrepareForSleep", &starts);
    }

    pub fn change_setting(&self, namespace: &str, key: &str, value: Variant) {
        self.emit(PORTAL, "org.freedesktop.portal.Settings", "SettingChanged", &(namespace, key, value));
    }

    fn start(builder: Builder) -> Self {
        Self(block_on(builder.build()).unwrap())
    }

    fn change(&self, path: &str, interface: &str, name: &str, value: bool) {
        let change = (interface, HashMap::from([(name, Variant::from(value))]), Vec::<String>::new());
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

struct Power(bool);

#[interface(name = "org.freedesktop.UPower")]
impl Power {
    #[zbus(property)]
    fn on_battery(&self) -> bool {
        self.0
    }
}

struct Manager;

#[interface(name = "org.freedesktop.login1.Manager")]
impl Manager {
    fn get_session(&self, id: &str) -> fdo::Result<OwnedObjectPath> {
        (id == "auto").then(|| SESSION.try_into().unwrap()).ok_or(fdo::Error::Failed("no such session".into()))
    }
}

struct Session(bool);

#[interface(name = "org.freedesktop.login1.Session")]
impl Session {
    #[zbus(property)]
    fn locked_hint(&self) -> bool {
        self.0
    }
}

struct Settings(u32);

#[interface(name = "org.freedesktop.portal.Settings")]
impl Settings {
    fn read_one(&self, namespace: &str, key: &str) -> fdo::Result<Variant<'static>> {
        let is_known = (namespace, key) == ("org.freedesktop.appearance", "reduced-motion");
        is_known.then(|| self.0.into()).ok_or(fdo::Error::Failed("no such setting".into()))
    }
}

pub struct Player(Service, Playing);

/// Its status, its title and the URL of its cover.
#[derive(Clone, Default)]
struct Playing(Arc<Mutex<[String; 3]>>);

impl Player {
    pub fn start(desktop: &Desktop, name: &str, playing: [&str; 3]) -> Self {
        let playing = Playing(Arc::new(playing.map(String::from).into()));
        let builder = builder(desktop).serve_at(MPRIS, playing.clone()).name(format!("org.mpris.MediaPlayer2.{name}"));
        Self(Service::start(builder), playing)
    }

    pub fn change(&self, playing: [&str; 3]) {
        *self.1.0.lock().unwrap() = playing.map(String::from);
        let changed = HashMap::from([("Metadata", Variant::from(self.1.metadata()))]);
        let change = ("org.mpris.MediaPlayer2.Player", changed, vec!["PlaybackStatus"]);
        self.0.emit(MPRIS, "org.freedesktop.DBus.Properties", "PropertiesChanged", &change);
    }
}

#[interface(name = "org.mpris.MediaPlayer2.Player")]
impl Playing {
    #[zbus(property)]
    fn playback_status(&self) -> String {
        self.0.lock().unwrap()[0].clone()
    }

    #[zbus(property)]
    fn position(&self) -> i64 {
        30_000_000
    }

    #[zbus(property)]
    fn metadata(&self) -> HashMap<String, Variant<'static>> {
        let [_, title, cover] = self.0.lock().unwrap().clone();
        let (artists, length) = (vec!["One", "Two"].into(), 180_000_000_i64.into());
        let entries = [
            ("xesam:title", title.into()),
            ("xesam:artist", artists),
            ("mpris:length", length),
            ("mpris:artUrl", cover.into()),
        ];
        entries.map(|(key, value)| (key.into(), value)).into()
    }
}
