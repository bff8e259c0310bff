//! Installs the wallpaper plugin, and switches Plasma's desktops to it.

use anyhow::{Context, Result, ensure};
use include_dir::include_dir;
use zbus::Connection;

use super::bundle::Bundle;
use super::progress::Progress;
use crate::desktop::plasma::{PluginCommand, run_plugin_command};

pub static PLUGIN: Bundle = Bundle {
    files: include_dir!("$CARGO_MANIFEST_DIR/packaging/desktops/plasma/org.walld.wallpaper"),
    place: "plasma/wallpapers/org.walld.wallpaper",
    name: "the Plasma wallpaper plugin",
};

pub async fn set_up(connection: &Connection, progress: &mut Progress) -> Result<()> {
    ensure!(std::env::var("KDE_SESSION_VERSION").as_deref() != Ok("5"), "this is Plasma 5, and walld needs Plasma 6");
    let desktops = run_plugin_command(connection, PluginCommand::Query).await.context("cannot reach Plasma's shell")?;
    if desktops.is_set_up && !PLUGIN.is_current() {
        progress.leave_to_user("Log out and in again, since Plasma keeps the old version of the plugin until then.");
    }
    PLUGIN.install(progress).await?;
    if !desktops.is_set_up || !desktops.opaque.is_empty() {
        let adopt = async || run_plugin_command(connection, PluginCommand::AdoptAll).await.map(drop);
        progress.change(["Switch", "Switched"], "Plasma's desktops to the plugin", adopt).await?;
    }
    Ok(())
}

pub async fn undo(connection: &Connection, progress: &mut Progress) -> Result<()> {
    match run_plugin_command(connection, PluginCommand::Query).await {
        Ok(desktops) if desktops.is_set_up => {
            let restore = async || run_plugin_command(connection, PluginCommand::Restore).await.map(drop);
            progress.change(["Restore", "Restored"], "Plasma's earlier wallpapers", restore).await?;
        }
        // A desktop whose plugin is missing would be black.
        Err(_) if is_named_in_settings() => {
            progress.leave_to_user("Run `wallctl setup --undo` inside Plasma too, to restore its wallpapers.");
            return Ok(());
        }
        _ => {}
    }
    PLUGIN.remove(progress).await
}

/// Returns false if Plasma's shell does not run.
pub async fn lacks_plugin(connection: &Connection) -> bool {
    run_plugin_command(connection, PluginCommand::Query).await.is_ok_and(|desktops| !desktops.is_set_up)
}

fn is_named_in_settings() -> bool {
    let file = dirs::config_dir().unwrap_or_default().join("plasma-org.kde.plasma.desktop-appletsrc");
    std::fs::read_to_string(file).is_ok_and(|settings| settings.contains("wallpaperplugin=org.walld.wallpaper"))
}
