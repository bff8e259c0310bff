//! UPower, logind and the settings portal.

use calloop::channel::Sender;
use futures_lite::{StreamExt, future};
use serde::Serialize;
use serde_json::{Value, json};
use zbus::message::Type;
use zbus::{Connection, DynamicType, MatchRule, MessageStream, OwnedObjectPath};

use super::DesktopEvent;
use crate::dbus::{PROPERTIES, arguments, owner_changes};
use crate::logging;
use crate::power::DesktopFlag;

const UPOWER: (&str, &str) = ("org.freedesktop.UPower", "/org/freedesktop/UPower");
const LOGIND: (&str, &str) = ("org.freedesktop.login1", "/org/freedesktop/login1");
const MANAGER: &str = "org.freedesktop.login1.Manager";
const SESSION: &str = "org.freedesktop.login1.Session";
const PORTAL: (&str, &str) = ("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop");
const SETTINGS: &str = "org.freedesktop.portal.Settings";

pub fn watch_services(news: Sender<DesktopEvent>) -> std::io::Result<()> {
    std::thread::Builder::new().name("services".into()).spawn(move || zbus::block_on(watch(news))).map(drop)
}

async fn watch(news: Sender<DesktopEvent>) {
    let system = async {
        let bus = Bus { connection: Connection::system().await?, news: news.clone() };
        let battery = bus.follow(UPOWER.0, DesktopFlag::OnBattery, async || {
            bus.property(UPOWER, UPOWER.0, "OnBattery", DesktopFlag::OnBattery).await
        });
        let suspend = bus.follow(LOGIND.0, DesktopFlag::Suspending, async || bus.suspend().await);
        let lock = bus.follow(LOGIND.0, DesktopFlag::SessionLocked, async || bus.lock().await);
        future::try_zip(battery, future::try_zip(suspend, lock)).await
    };
    let session = async {
        let bus = Bus { connection: Connection::session().await?, news: news.clone() };
        let setting = |fact, key, when| bus.follow_setting(fact, key, when);
        future::try_zip(
            setting(DesktopFlag::PrefersReducedMotion, ("org.freedesktop.appearance", "reduced-motion"), json!(1)),
            // Portals older than that key pass on GTK's switch.
            setting(DesktopFlag::AnimationsOff, ("org.gnome.desktop.interface", "enable-animations"), json!(false)),
        )
        .await
    };
    let (system, session) = future::zip(system, session).await;
    system.err().into_iter().chain(session.err()).for_each(|error| tracing::debug!("a bus is missing: {error}"));
}

struct Bus {
    connection: Connection,
    news: Sender<DesktopEvent>,
}

impl Bus {
    /// Runs `watch` anew each time that a service comes or goes. Without the service, its fact does not hold.
    async fn follow(
        &self,
        service: &str,
        fact: DesktopFlag,
        watch: impl AsyncFn() -> zbus::Result<()>,
    ) -> zbus::Result<()> {
        let mut owners = owner_changes(&self.connection, service).await?;
        let mut is_there = true;
        loop {
            let watching = async {
                if is_there && let Err(error) = watch().await {
                    tracing::debug!("{service} does not tell of {fact:?}: {error}");
                }
                self.tell(fact, false);
                future::pending().await
            };
            let Some(Ok(change)) = future::or(owners.next(), watching).await else {
                self.tell(fact, false);
                return Ok(());
            };
            // A call to a service that was stopped would start it again.
            is_there = arguments(&change)[2] != "";
        }
    }

    /// The `Lock` signal is only a request, and no `Unlock` follows when the user types a password.
    async fn lock(&self) -> zbus::Result<()> {
        // For a user service, which is in no session, "auto" is the user's graphical one.
        let reply = self.connection.call_method(Some(LOGIND.0), LOGIND.1, Some(MANAGER), "GetSession", &"auto").await?;
        let session: OwnedObjectPath = reply.body().deserialize()?;
        self.property((LOGIND.0, session.as_str()), SESSION, "LockedHint", DesktopFlag::SessionLocked).await
    }

    async fn suspend(&self) -> zbus::Result<()> {
        let mut signals = self.signals(LOGIND, MANAGER, "PrepareForSleep", &[]).await?;
        while let Some(signal) = signals.try_next().await? {
            self.tell(DesktopFlag::Suspending, arguments(&signal)[0] == true);
        }
        Ok(())
    }

    async fn property(&self, object: (&str, &str), interface: &str, name: &str, fact: DesktopFlag) -> zbus::Result<()> {
        let mut changes = self.signals(object, PROPERTIES, "PropertiesChanged", &[interface]).await?;
        let mut value = Value::Null;
        loop {
            // A signal may say that something has changed, and not to what.
            if value.is_null() {
                value = self.ask(object, PROPERTIES, "Get", &(interface, name)).await?;
            }
            self.tell(fact, value == true);
            let Some(change) = changes.try_next().await? else { return Ok(()) };
            value = arguments(&change)[1][name].clone();
        }
    }

    /// The fact holds while the setting has the value `when`.
    async fn follow_setting(&self, fact: DesktopFlag, key: (&str, &str), when: Value) -> zbus::Result<()> {
        let watch = async || {
            let mut changes = self.signals(PORTAL, SETTINGS, "SettingChanged", &[key.0, key.1]).await?;
            // `ReadOne` is missing before version 2 of the interface.
            let value = match self.ask(PORTAL, SETTINGS, "ReadOne", &key).await {
                Err(_) => self.ask(PORTAL, SETTINGS, "Read", &key).await,
                value => value,
            };
            self.tell(fact, value.is_ok_and(|value| value == when));
            while let Some(change) = changes.try_next().await? {
                self.tell(fact, arguments(&change)[2] == when);
            }
            Ok(())
        };
        self.follow(PORTAL.0, fact, watch).await
    }

    async fn ask(
        &self,
        (service, path): (&str, &str),
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> zbus::Result<Value> {
        let reply = self.connection.call_method(Some(service), path, Some(interface), method, body).await?;
        Ok(arguments(&reply)[0].clone())
    }

    /// The bus itself drops those that start with other arguments, so they wake nothing.
    async fn signals(
        &self,
        (service, path): (&str, &str),
        interface: &str,
        member: &str,
        first_arguments: &[&str],
    ) -> zbus::Result<MessageStream> {
        let rule = MatchRule::builder().msg_type(Type::Signal).sender(service).path(path).interface(interface);
        let rule = first_arguments.iter().fold(rule.member(member), |rule, argument| rule.add_arg(*argument));
        MessageStream::for_match_rule(rule.build()?, &self.connection, None).await
    }

    fn tell(&self, fact: DesktopFlag, holds: bool) {
        logging::woke("services", || format!("{fact:?} is {holds}"));
        self.news.send(DesktopEvent::Flag(fact, holds)).ok();
    }
}
