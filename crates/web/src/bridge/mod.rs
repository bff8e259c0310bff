//! Builds the script that gives a page the APIs of Wallpaper Engine and Lively. It runs with the page's own rights.

use anyhow::Result;
use serde_json::{Map, Value, json};
use walld_base::locale::language_code;
use walld_format::json::{self, JsonExt};
use walld_format::package::Package;
use walld_format::{lively, project};

use crate::server::HOST;

/// The function by which the script sends the helper a message.
pub const BINDING: &str = "walldSend";

/// Each runs in a block of its own, and shares only `host` with the others.
const PARTS: [&str; 8] = [
    include_str!("core.js"),
    include_str!("sound.js"),
    include_str!("picked-files.js"),
    include_str!("interests.js"),
    include_str!("properties.js"),
    include_str!("spectrum.js"),
    include_str!("now-playing.js"),
    include_str!("lively.js"),
];

/// What a wallpaper's manifests say about the APIs that it uses.
pub struct Manifest {
    /// The properties of `project.json`, as they are written there.
    pub properties: Value,
    pub wants_system_information: bool,
    supports_audio: bool,
    lively: Value,
}

impl Manifest {
    pub fn read(package: &Package) -> Result<Self> {
        let read = |name| -> Result<Value> {
            Ok(package.find(name)?.as_ref().map(json::read).transpose()?.unwrap_or_default())
        };
        let (project, info) = (read(project::FILE_NAME)?, read(lively::INFO_FILE)?);
        let general = project.field("general").unwrap_or(&Value::Null);
        let arguments = info.text("Arguments").unwrap_or_default().to_ascii_lowercase();
        let has = |flag: &str| {
            let mut rest = arguments.split_whitespace().skip_while(|word| *word != flag);
            rest.next().is_some() && rest.next() != Some("false")
        };
        Ok(Self {
            properties: general.field("properties").cloned().unwrap_or(json!({})),
            wants_system_information: has("--system-information"),
            supports_audio: general.flag("supportsaudioprocessing").unwrap_or(false),
            lively: json!({
                "properties": Map::from_iter(read(lively::PROPERTIES_FILE)?.members().map(|(key, control)| (key.into(), lively_control(control, package)))),
                "wantsAudio": has("--audio") || info.number("Type") == Some(2.0),
                "wantsTrack": has("--system-nowplaying"),
                "wantsPause": has("--pause-event"),
            }),
        })
    }

    pub fn script(&self) -> String {
        let config = json!({
            "origin": format!("http://{HOST}"),
            "language": language_code(),
            "properties": self.properties,
            "supportsAudio": self.supports_audio,
            "lively": self.lively,
        });
        let blocks: String = PARTS.map(|part| format!("{{\n{part}}}\n")).concat();
        format!("((host) => {{\n'use strict';\n{blocks}}})({{ config: {}, post: {BINDING} }});", parse_call(&config))
    }
}

/// Returns the expression that brings a page the topics that have changed.
pub fn delivery(changes: &Map<String, Value>) -> String {
    format!("globalThis.walld?.receive({})", parse_call(&json!(changes)))
}

/// As an object literal, a key named `__proto__` would mean something else.
fn parse_call(value: &Value) -> String {
    format!("JSON.parse({})", Value::from(value.to_string()))
}

fn lively_control(control: &Value, package: &Package) -> Value {
    let folder = control.text("folder");
    let files = folder.map(|folder| package.files_in(folder)).unwrap_or_default();
    json!({"type": control.text("type").map(str::to_ascii_lowercase), "folder": folder, "files": files})
}
