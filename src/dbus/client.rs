//! Calls to the daemon, and its signals, as JSON.

use anyhow::{Context, Result, anyhow};
use futures_lite::{Stream, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use zbus::message::Type;
use zbus::proxy::{CacheProperties, MethodFlags};
use zbus::{Connection, DBusError, DynamicType, MatchRule, Message, MessageStream, OwnedVariant, Proxy};

use super::variant::{OwnedDict, arguments, from_dict, from_variant};
use super::{BUS_NAME, OBJECT_PATH, Status};

pub const NO_BUS: &str = "cannot reach the D-Bus session bus. Check DBUS_SESSION_BUS_ADDRESS, \
    or start the compositor with `dbus-run-session`";
pub const PROPERTIES: &str = "org.freedesktop.DBus.Properties";

#[derive(Debug, thiserror::Error)]
#[error("walld is not running. Start it with `systemctl --user start walld`, or run `walld`")]
pub struct NotRunning;

pub struct Client {
    connection: Connection,
}

impl Client {
    pub async fn connect() -> Result<Self> {
        Ok(Self { connection: Connection::session().await.context(NO_BUS)? })
    }

    pub async fn tell(&self, method: &str, arguments: &(impl Serialize + DynamicType)) -> Result<()> {
        self.call(BUS_NAME, method, arguments).await
    }

    pub async fn list<T: DeserializeOwned>(
        &self,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Result<Vec<T>> {
        let dicts: Vec<OwnedDict> = self.call(BUS_NAME, method, arguments).await?;
        Ok(serde_json::from_value(dicts.iter().map(from_dict).collect())?)
    }

    pub async fn status(&self) -> Result<Status> {
        let status: OwnedVariant = self.call(PROPERTIES, "Get", &(BUS_NAME, "Status")).await?;
        Ok(serde_json::from_value(from_variant(&status))?)
    }

    /// One object for each signal, with its name under `signal`. `Started` and `Stopped` tell of the daemon itself.
    pub async fn signals(&self) -> Result<impl Stream<Item = Value> + use<>> {
        let own = MatchRule::builder().msg_type(Type::Signal).sender(BUS_NAME).path(OBJECT_PATH).build()?;
        let own = MessageStream::for_match_rule(own, &self.connection, None).await?;
        let owner = owner_changes(&self.connection, BUS_NAME).await?;
        Ok(own.or(owner).map_while(Result::ok).filter_map(|message| describe(&message)))
    }

    async fn call<R>(&self, interface: &str, method: &str, arguments: &(impl Serialize + DynamicType)) -> Result<R>
    where
        R: DeserializeOwned + zbus::Type,
    {
        let proxy = zbus::proxy::Builder::<Proxy>::new(&self.connection).destination(BUS_NAME).path(OBJECT_PATH);
        let proxy = proxy.interface(interface).cache_properties(CacheProperties::No).build().await?;
        // A status bar that polls must not start a wallpaper.
        let flags =
            if matches!(method, "Set" | "SetPlaylist") { MethodFlags::empty() } else { MethodFlags::NO_AUTO_START };
        proxy.call_with_flags(method, flags, arguments).await.map_err(explain)?.context("walld gave no answer")
    }
}

/// A signal for each time that a name is taken or given up. Its third argument is the new owner.
pub async fn owner_changes(connection: &Connection, name: &str) -> zbus::Result<MessageStream> {
    let rule = MatchRule::builder().msg_type(Type::Signal).sender("org.freedesktop.DBus").member("NameOwnerChanged");
    MessageStream::for_match_rule(rule.add_arg(name).build()?, connection, None).await
}

fn explain(error: zbus::Error) -> anyhow::Error {
    let (name, message) = match &error {
        zbus::Error::MethodError(name, message, _) => (name.to_string(), message.as_deref()),
        zbus::Error::FDO(standard) => (standard.name().to_string(), standard.description()),
        _ => return error.into(),
    };
    let message = message.unwrap_or(&name);
    match name.rsplit('.').next().unwrap_or_default() {
        "ServiceUnknown" | "NameHasNoOwner" => NotRunning.into(),
        _ if name.starts_with(BUS_NAME) => anyhow!("{message}"),
        _ => anyhow!("walld did not answer ({message}); `journalctl --user -u walld` may say why"),
    }
}

fn describe(message: &Message) -> Option<Value> {
    let (header, arguments) = (message.header(), arguments(message));
    let name = header.member()?.as_str();
    Some(match name {
        "NameOwnerChanged" => json!({"signal": if arguments[2] == "" { "Stopped" } else { "Started" }}),
        "PropertiesChanged" => {
            let status: Status = serde_json::from_value(arguments[1]["Status"].clone()).ok()?;
            json!({"signal": "StatusChanged", "status": status})
        }
        "SceneChanged" => json!({"signal": name, "output": arguments[0], "scene": arguments[1]}),
        "TimelineEvent" => {
            let event = &arguments[2];
            json!({
                "signal": name, "scene": arguments[0], "outputs": arguments[1],
                "object": event["object"], "name": event["name"], "frame": event["frame"], "animation": event["animation"],
            })
        }
        "Problem" => json!({"signal": name, "message": arguments[0]}),
        _ => json!({"signal": name}),
    })
}
