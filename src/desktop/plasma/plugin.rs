//! Switches Plasma's desktops to walld's wallpaper plugin and back, through the scripting of its shell.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use zbus::Connection;

const SOURCE: &str = include_str!("../../../packaging/desktops/plasma/shell-script.js");

#[zbus::proxy(
    interface = "org.kde.PlasmaShell",
    default_service = "org.kde.plasmashell",
    default_path = "/PlasmaShell"
)]
trait PlasmaShell {
    /// Returns what the script has printed.
    #[zbus(name = "evaluateScript", no_autostart)]
    fn evaluate_script(&self, source: &str) -> zbus::Result<String>;
}

#[derive(Clone, Copy, Serialize)]
pub enum PluginCommand {
    Query,
    AdoptAll,
    /// Switches the desktops that never had the plugin, such as that of a new monitor, provided that another has it.
    AdoptNew,
    Restore,
}

/// The state of Plasma's desktops after a command.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Desktops {
    /// Whether any desktop has the plugin.
    pub is_set_up: bool,
    /// The areas of the screens that show another wallpaper.
    pub opaque: Vec<[f64; 4]>,
}

pub async fn run_plugin_command(connection: &Connection, command: PluginCommand) -> Result<Desktops> {
    let source = format!("const command = {};\n{SOURCE}", serde_json::to_string(&command)?);
    let printed = PlasmaShellProxy::new(connection).await?.evaluate_script(&source).await?;
    serde_json::from_str(&printed).with_context(|| format!("Plasma has answered \"{printed}\""))
}
