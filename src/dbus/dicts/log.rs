//! A line of the log on the bus.

use zbus::{DeserializeDict, SerializeDict, Type};

use super::{ByName, Text, convert_all};
use crate::dbus::info::{LogEntry, LogKind};

#[derive(Debug, SerializeDict, DeserializeDict, Type)]
#[zbus(signature = "a{sv}")]
pub struct LogDict {
    number: i64,
    time: f64,
    kind: ByName<LogKind>,
    scene: Option<Text>,
    outputs: Vec<Text>,
    message: Text,
}

impl From<LogEntry> for LogDict {
    fn from(LogEntry { number, time, kind, scene, outputs, message }: LogEntry) -> Self {
        Self {
            number,
            time,
            kind: ByName(kind),
            scene: scene.map(Into::into),
            outputs: convert_all(outputs),
            message: message.into(),
        }
    }
}

impl From<LogDict> for LogEntry {
    fn from(LogDict { number, time, kind, scene, outputs, message }: LogDict) -> Self {
        Self {
            number,
            time,
            kind: kind.0,
            scene: scene.map(Into::into),
            outputs: convert_all(outputs),
            message: message.into(),
        }
    }
}
