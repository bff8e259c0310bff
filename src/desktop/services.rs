//! Watches the services that decide each [`DesktopFlag`], and timedated for the time zone.

use calloop::channel::Sender;
use futures_lite::{StreamExt, future};
use serde_json::{Value, json};
use zbus::fdo::PropertiesProxy;
use zbus::names::InterfaceName;
use zbus::{Connection, OwnedObjectPath, OwnedVariant, Proxy, Variant};

use super::event::DesktopEvent;
use super::kind::DesktopKind;
use crate::dbus::{has_owner, to_json};
use crate::logging;
use crate::power::DesktopFlag;

/// UPower's service and its interface have the same name.
const UPOWER: &str = "org.freedesktop.UPower";
const UPOWER_PATH: &str = "/org/freedesktop/UPower";
const TIMEDATED: &str = "org.freedesktop.timedate1";
const TIMEDATED_PATH: &str = "/org/freedesktop/timedate1";
const LOGIN_SESSION_INTERFACE: &str = "org.freedesktop.login1.Session";

#[zbus::proxy(
    interface = "org.freedesktop.login1.Manager",
    default_service = "org.freedesktop.login1",
    default_path = "/org/freedesktop/login1"
)]
trait LoginManager {
    fn get_session(&self, id: &str) -> zbus::Result<OwnedObjectPath>;

    #[zbus(signal)]
    fn prepare_for_sleep(&self, start: bool);
}

/// No call starts the portal. It picks its back ends once, and early in a login it would pick the wrong ones.
#[zbus::proxy(
    interface = "org.freedesktop.portal.Settings",
    default_service = "org.freedesktop.portal.Desktop",
    default_path = "/org/freedesktop/portal/desktop"
)]
trait PortalSettings {
    /// Exists since version 2 of the interface.
    #[zbus(no_autostart)]
    fn read_one(&self, namespace: &str, key: &str) -> zbus::Result<OwnedVariant>;

    /// Wraps the value in a second variant.
    #[zbus(no_autostart)]
    fn read(&self, namespace: &str, key: &str) -> zbus::Result<OwnedVariant>;

    #[zbus(signal)]
    fn setting_changed(&self, namespace: &str, key: &str, value: Variant<'_>);
}

/// A setting of the portal, and the value at which it sets a flag.
struct Setting {
    namespace: &'static str,
    key: &'static str,
    value: Value,
}

/// Starts the thread that watches the services. It runs until both buses are gone.
pub fn watch_services(sender: Sender<DesktopEvent>) -> std::io::Result<()> {
    let watch = async move {
        // These futures are large, and each frame of the stack that they are moved through would keep a copy.
        let (system, session) =
            future::zip(Box::pin(watch_system_bus(&sender)), Box::pin(watch_session_bus(&sender))).await;
        for error in [system.err(), session.err()].into_iter().flatten() {
            tracing::debug!("a bus is missing: {error}");
        }
    };
    std::thread::Builder::new().name("services".into()).spawn(move || zbus::block_on(watch))?;
    Ok(())
}

async fn watch_system_bus(sender: &Sender<DesktopEvent>) -> zbus::Result<()> {
    let connection = Connection::system().await.inspect_err(|_| {
        for flag in [[DesktopFlag::OnBattery, DesktopFlag::SessionLocked], DesktopFlag::POWER_SAVER].concat() {
            FlagReporter { flag, sender }.report_no_source();
        }
    })?;
    let upower = PropertiesProxy::new(&connection, UPOWER, UPOWER_PATH).await?;
    let logind = LoginManagerProxy::new(&connection).await?;

    let on_battery = FlagReporter { flag: DesktopFlag::OnBattery, sender };
    let suspending = FlagReporter { flag: DesktopFlag::Suspending, sender };
    let locked = FlagReporter { flag: DesktopFlag::SessionLocked, sender };
    let battery = supervise(upower.inner(), on_battery, || {
        watch_property(&upower, UPOWER, "OnBattery", move |value| on_battery.report(value == true))
    });
    let suspend = supervise(logind.inner(), suspending, || watch_suspend(&logind, suspending));
    let lock = supervise(logind.inner(), locked, || watch_lock(&logind, locked));
    let time_zone = watch_time_zone(&connection, sender);
    let profiles = future::try_zip(
        Box::pin(watch_power_profile(
            &connection,
            "org.freedesktop.UPower.PowerProfiles",
            DesktopFlag::PowerSaver,
            sender,
        )),
        Box::pin(watch_power_profile(
            &connection,
            "net.hadess.PowerProfiles",
            DesktopFlag::PowerSaverByOldName,
            sender,
        )),
    );
    future::try_zip(future::try_zip(battery, time_zone), future::try_zip(suspend, future::try_zip(lock, profiles)))
        .await?;
    Ok(())
}

/// `name` is that of the service and of its interface, and gives its path.
async fn watch_power_profile(
    connection: &Connection,
    name: &str,
    flag: DesktopFlag,
    sender: &Sender<DesktopEvent>,
) -> zbus::Result<()> {
    let service = PropertiesProxy::new(connection, name, format!("/{}", name.replace('.', "/"))).await?;
    let reporter = FlagReporter { flag, sender };
    let watch = async || {
        // A call would start the service, and systemd would then stop TLP, which conflicts with it.
        if !has_owner(connection, name).await {
            return Ok(());
        }
        watch_property(&service, name, "ActiveProfile", |profile| reporter.report(profile == "power-saver")).await
    };
    supervise(service.inner(), reporter, watch).await
}

/// timedated runs only while it is being used, so this listens and never asks.
async fn watch_time_zone(connection: &Connection, sender: &Sender<DesktopEvent>) -> zbus::Result<()> {
    let timedated = PropertiesProxy::new(connection, TIMEDATED, TIMEDATED_PATH).await?;
    let mut changes = timedated.receive_properties_changed_with_args(&[(0, TIMEDATED)]).await?;
    while let Some(change) = changes.next().await {
        // The variable wins over the system's setting.
        if let Some(Value::String(name)) = change.args()?.changed_properties.get("Timezone").map(to_json)
            && std::env::var_os("TZ").is_none()
        {
            sender.send(DesktopEvent::TimeZone(name)).ok();
        }
    }
    Ok(())
}

async fn watch_session_bus(sender: &Sender<DesktopEvent>) -> zbus::Result<()> {
    let connection = Connection::session().await?;
    let portal = PortalSettingsProxy::new(&connection).await?;
    let watch = async |flag, setting| {
        let reporter = FlagReporter { flag, sender };
        Box::pin(supervise(portal.inner(), reporter, || watch_setting(&portal, &setting, reporter))).await
    };

    let reduced_motion = Setting { namespace: "org.freedesktop.appearance", key: "reduced-motion", value: json!(1) };
    // A portal that is older than that key passes on GTK's switch.
    let animations_off =
        Setting { namespace: "org.gnome.desktop.interface", key: "enable-animations", value: json!(false) };
    let motion = future::try_zip(
        watch(DesktopFlag::PrefersReducedMotion, reduced_motion),
        watch(DesktopFlag::AnimationsOff, animations_off),
    );
    let dark = Setting { namespace: "org.freedesktop.appearance", key: "color-scheme", value: json!(1) };
    future::try_zip(motion, watch(DesktopFlag::PrefersDark, dark)).await?;
    Ok(())
}

/// Reports the value of one flag to the daemon.
#[derive(Clone, Copy)]
struct FlagReporter<'a> {
    flag: DesktopFlag,
    sender: &'a Sender<DesktopEvent>,
}

impl FlagReporter<'_> {
    fn report(self, is_set: bool) {
        logging::trace_wakeup("services", || format!("{:?} is {is_set}", self.flag));
        self.sender.send(DesktopEvent::Flag(self.flag, is_set)).ok();
    }

    fn report_no_source(self) {
        logging::trace_wakeup("services", || format!("{:?} has no source", self.flag));
        self.sender.send(DesktopEvent::NoSource(self.flag)).ok();
    }
}

/// Runs `watch` at once, and anew each time that the service appears on the bus. The flag is clear while the service
/// is missing or `watch` has failed. Returns when the bus goes away.
///
/// The first run may make the bus start the service. No later one does, so a service that was stopped stays so.
async fn supervise<F: Future<Output = zbus::Result<()>>>(
    service: &Proxy<'_>,
    reporter: FlagReporter<'_>,
    watch: impl Fn() -> F,
) -> zbus::Result<()> {
    let mut owners = service.receive_owner_changed().await?;
    let mut may_call = true;
    loop {
        let watching = async {
            if may_call && let Err(error) = Box::pin(watch()).await {
                tracing::debug!("{} does not tell of {:?}: {error}", service.destination(), reporter.flag);
            }
            reporter.report_no_source();
            future::pending().await
        };
        let Some(new_owner) = future::or(owners.next(), watching).await else {
            reporter.report_no_source();
            return Ok(());
        };
        may_call = new_owner.is_some();
    }
}

async fn watch_suspend(logind: &LoginManagerProxy<'_>, reporter: FlagReporter<'_>) -> zbus::Result<()> {
    let mut signals = logind.receive_prepare_for_sleep().await?;
    while let Some(signal) = signals.next().await {
        reporter.report(signal.args().is_ok_and(|args| args.start));
    }
    Ok(())
}

/// Watches `LockedHint`. The `Lock` signal is only a request, and no `Unlock` follows when the user types a password.
async fn watch_lock(logind: &LoginManagerProxy<'_>, reporter: FlagReporter<'_>) -> zbus::Result<()> {
    // For a user service, which is in no session, "auto" is the user's graphical session.
    let path = logind.get_session("auto").await?;
    let session = PropertiesProxy::new(logind.inner().connection(), logind.inner().destination(), path).await?;
    // With most lockers the hint never changes, so it counts as a source only once it is known to.
    let mut is_source = DesktopKind::detect().sets_locked_hint();
    let report = |hint: Value| {
        let is_locked = hint == true;
        is_source |= is_locked;
        if is_source { reporter.report(is_locked) } else { reporter.report_no_source() }
    };
    watch_property(&session, LOGIN_SESSION_INTERFACE, "LockedHint", report).await
}

/// Reports a property. This avoids zbus's property cache, which fetches every property of the interface and
/// wakes for a change in any interface of the object.
async fn watch_property(
    object: &PropertiesProxy<'_>,
    interface: &str,
    name: &str,
    mut report: impl FnMut(Value),
) -> zbus::Result<()> {
    let mut changes = object.receive_properties_changed_with_args(&[(0, interface)]).await?;
    let mut signalled_value = None;
    loop {
        let value = match signalled_value {
            Some(value) => value,
            None => to_json(&*object.get(InterfaceName::try_from(interface)?, name).await?),
        };
        report(value);
        let Some(change) = changes.next().await else { return Ok(()) };
        // A signal may say that a property has changed without giving its value.
        signalled_value = change.args().ok().and_then(|args| args.changed_properties.get(name).map(to_json));
    }
}

async fn watch_setting(
    portal: &PortalSettingsProxy<'_>,
    setting: &Setting,
    reporter: FlagReporter<'_>,
) -> zbus::Result<()> {
    // The bus itself drops the signals of other settings, so they wake nothing.
    let mut changes = portal.receive_setting_changed_with_args(&[(0, setting.namespace), (1, setting.key)]).await?;
    let value = match portal.read_one(setting.namespace, setting.key).await {
        Err(_) => portal.read(setting.namespace, setting.key).await,
        value => value,
    };
    reporter.report(value.is_ok_and(|value| to_json(&value) == setting.value));
    while let Some(change) = changes.next().await {
        reporter.report(change.args().is_ok_and(|args| to_json(&args.value) == setting.value));
    }
    Ok(())
}
