//! Installs and enables the Shell extension. GNOME's own wallpaper settings stay as they are, and show without walld.

use anyhow::{Context, Result, ensure};
use include_dir::include_dir;
use walld_base::process;
use zbus::Connection;

use super::bundle::Bundle;
use super::progress::Progress;
use crate::desktop;

const UUID: &str = "walld@walld.org";
const SCHEMA: &str = "org.gnome.shell";
const ENABLED: &str = "enabled-extensions";
/// This list wins over the other.
const DISABLED: &str = "disabled-extensions";

pub static EXTENSION: Bundle = Bundle {
    files: include_dir!("$CARGO_MANIFEST_DIR/packaging/desktops/gnome/walld@walld.org"),
    place: "gnome-shell/extensions/walld@walld.org",
    name: "the GNOME Shell extension",
};

/// `gnome-extensions enable` refuses an extension that the shell has not seen at a login, so this edits its settings.
pub async fn set_up(connection: &Connection, progress: &mut Progress) -> Result<()> {
    let was_current = EXTENSION.is_current();
    EXTENSION.install(progress).await?;
    let (mut enabled, mut disabled) = (read_list(ENABLED)?, read_list(DISABLED)?);
    let was_enabled = enabled.iter().any(is_own) && !disabled.iter().any(is_own);
    if !was_enabled {
        enabled.retain(|uuid| !is_own(uuid));
        enabled.push(UUID.into());
        disabled.retain(|uuid| !is_own(uuid));
        let enable = async || write_list(DISABLED, &disabled).and_then(|()| write_list(ENABLED, &enabled));
        progress.change(["Enable", "Enabled"], EXTENSION.name, enable).await?;
    }
    if gsettings(&["get", SCHEMA, "disable-user-extensions"])? == "true" {
        progress
            .leave_to_user(format!("Allow extensions, with `gsettings set {SCHEMA} disable-user-extensions false`."));
    }
    if !was_current || !desktop::gnome::is_extension_running(connection).await {
        progress.leave_to_user("Log out and in again, since GNOME Shell reads an extension only as it starts.");
    }
    Ok(())
}

pub async fn undo(progress: &mut Progress) -> Result<()> {
    // A machine without GNOME has no such settings.
    let mut enabled = read_list(ENABLED).unwrap_or_default();
    if enabled.iter().any(is_own) {
        enabled.retain(|uuid| !is_own(uuid));
        progress.change(["Disable", "Disabled"], EXTENSION.name, async || write_list(ENABLED, &enabled)).await?;
    }
    EXTENSION.remove(progress).await
}

fn is_own(uuid: impl AsRef<str>) -> bool {
    uuid.as_ref() == UUID
}

/// gsettings prints `['a', 'b']`, and `@as []` for an empty list. No extension has a quote in its name.
fn read_list(key: &str) -> Result<Vec<String>> {
    Ok(gsettings(&["get", SCHEMA, key])?.split('\'').skip(1).step_by(2).map(String::from).collect())
}

fn write_list(key: &str, items: &[String]) -> Result<()> {
    gsettings(&["set", SCHEMA, key, &serde_json::to_string(items)?])?;
    // gsettings succeeds even where it has nowhere to save.
    ensure!(read_list(key)? == items, "gsettings has not kept the new value of {key}");
    Ok(())
}

fn gsettings(arguments: &[&str]) -> Result<String> {
    let output = process::command("gsettings").args(arguments).output().context("cannot run gsettings")?;
    ensure!(output.status.success(), "gsettings: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}
