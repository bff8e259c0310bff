//! Starts, enables and describes walld's unit, through the manager's D-Bus interface.

use anyhow::{Context, Result, bail};
use futures_lite::StreamExt;
use serde_json::Value;
use zbus::fdo::PropertiesProxy;
use zbus::{Connection, OwnedObjectPath, Variant};

use crate::dbus;

pub const UNIT: &str = "walld.service";
const BUS_NAME: &str = "org.freedesktop.systemd1";
const SESSION_TARGET: &str = "graphical-session.target";
/// The unit starts only if the manager has one of these.
const DISPLAY_VARIABLES: [&str; 2] = ["WAYLAND_DISPLAY", "DISPLAY"];

/// The kind of a change to a unit's links, the link, and its target.
type Changes = Vec<(String, String, String)>;
pub(super) type Properties<'a> = [(&'a str, Variant<'a>)];

#[zbus::proxy(
    interface = "org.freedesktop.systemd1.Manager",
    default_service = "org.freedesktop.systemd1",
    default_path = "/org/freedesktop/systemd1"
)]
pub(super) trait Systemd {
    fn subscribe(&self) -> zbus::Result<()>;

    fn reload(&self) -> zbus::Result<()>;

    fn load_unit(&self, name: &str) -> zbus::Result<OwnedObjectPath>;

    fn start_unit(&self, name: &str, mode: &str) -> zbus::Result<OwnedObjectPath>;

    fn start_transient_unit(
        &self,
        name: &str,
        mode: &str,
        properties: &Properties<'_>,
        auxiliary_units: &[(&str, &Properties<'_>)],
    ) -> zbus::Result<OwnedObjectPath>;

    fn enable_unit_files(&self, names: &[&str], until_reboot: bool, force: bool) -> zbus::Result<(bool, Changes)>;

    fn disable_unit_files(&self, names: &[&str], until_reboot: bool) -> zbus::Result<Changes>;

    fn get_unit_file_state(&self, name: &str) -> zbus::Result<String>;

    #[zbus(property(emits_changed_signal = "false"))]
    fn environment(&self) -> zbus::Result<Vec<String>>;

    #[zbus(signal)]
    fn job_removed(&self, id: u32, job: OwnedObjectPath, unit: String, result: String);
}

pub struct Manager(pub(super) SystemdProxy<'static>);

impl Manager {
    /// Returns `None` unless the user's systemd is on this bus.
    pub async fn find(connection: &Connection) -> Option<Self> {
        if !dbus::has_owner(connection, BUS_NAME).await {
            return None;
        }
        let builder = SystemdProxy::builder(connection).cache_properties(zbus::proxy::CacheProperties::No);
        builder.build().await.ok().map(Self)
    }

    pub async fn has_unit(&self) -> bool {
        self.property(UNIT, "Unit", "LoadState").await.as_str().is_some_and(|state| state != "not-found")
    }

    /// Returns a word such as `active` or `failed`.
    pub async fn state(&self) -> String {
        self.property(UNIT, "Unit", "ActiveState").await.as_str().unwrap_or_default().into()
    }

    pub async fn is_enabled(&self) -> bool {
        self.0.get_unit_file_state(UNIT).await.is_ok_and(|state| state == "enabled")
    }

    pub async fn set_enabled(&self, is_enabled: bool) -> Result<()> {
        match is_enabled {
            true => drop(self.0.enable_unit_files(&[UNIT], false, false).await?),
            false => drop(self.0.disable_unit_files(&[UNIT], false).await?),
        }
        self.reload().await
    }

    pub async fn reload(&self) -> Result<()> {
        Ok(self.0.reload().await?)
    }

    /// Returns whether this kind of session would start the unit at login, if that were enabled.
    pub async fn runs_session(&self) -> bool {
        self.property(SESSION_TARGET, "Unit", "ActiveState").await == "active"
            && self.describe_missing_display().await.is_none()
    }

    /// Says why the unit cannot start, if that is known.
    pub async fn describe_obstacle(&self) -> Option<String> {
        let last_words = self.property(UNIT, "Service", "StatusText").await;
        let last_words = last_words.as_str().filter(|text| !text.is_empty()).map(String::from);
        self.describe_missing_display().await.or(last_words)
    }

    /// Says which variable of this session the unit would lack, and how to pass it on.
    async fn describe_missing_display(&self) -> Option<String> {
        let environment = self.0.environment().await.ok()?;
        let is_known = |name: &&str| environment.iter().any(|entry| entry.split('=').next() == Some(name));
        let missing = match DISPLAY_VARIABLES.into_iter().find(|name| std::env::var_os(name).is_some()) {
            Some(own) => Some(own).filter(|own| !is_known(own)),
            None => Some(DISPLAY_VARIABLES[0]).filter(|_| !DISPLAY_VARIABLES.iter().any(is_known)),
        }?;
        Some(format!(
            "systemd's environment has no {missing}. Run `systemctl --user import-environment {missing}` on your \
             desktop, or start `walld` from its own config"
        ))
    }

    /// Returns once the daemon is ready, or with the reason why it cannot be. D-Bus activation would start the same
    /// unit, but dbus-daemon never hears of a failure, and waits for two minutes.
    pub async fn start(&self) -> Result<()> {
        let result = self.run_job(self.0.start_unit(UNIT, "replace")).await.context("walld's service cannot start")?;
        // A unit whose condition is false counts as done, too.
        if self.state().await == "active" {
            return Ok(());
        }
        let reason = self.describe_obstacle().await;
        let fallback = || format!("its start ended as \"{result}\"; `journalctl --user -u walld` may say why");
        bail!("walld's service cannot start: {}", reason.unwrap_or_else(fallback))
    }

    /// Makes a call that queues a job, and returns the job's result, such as `done` or `timeout`.
    pub(super) async fn run_job(&self, call: impl Future<Output = zbus::Result<OwnedObjectPath>>) -> Result<String> {
        let mut removals = self.0.receive_job_removed().await?;
        self.0.subscribe().await?;
        let job = call.await?;
        let result_if_own =
            |signal: JobRemoved| signal.args().ok().filter(|args| args.job == job).map(|args| args.result);
        removals.find_map(result_if_own).await.context("the bus is gone")
    }

    /// Returns null for a property that cannot be read.
    pub(super) async fn property(&self, unit: &str, kind: &str, name: &str) -> Value {
        let read = async {
            let object =
                PropertiesProxy::new(self.0.inner().connection(), BUS_NAME, self.0.load_unit(unit).await?).await?;
            zbus::Result::Ok(object.get(format!("{BUS_NAME}.{kind}").try_into()?, name).await?)
        };
        read.await.map_or(Value::Null, |value| dbus::to_json(&value))
    }
}
