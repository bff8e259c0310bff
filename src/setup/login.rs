//! Arranges the start at login: by the systemd unit, by an autostart entry, or by a line that the user adds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walld_base::process;
use zbus::Connection;
use zbus::fdo::DBusProxy;

use super::bundle::data_folders;
use super::compositor_line::CompositorLine;
use super::progress::Progress;
use crate::desktop::DesktopKind;
use crate::systemd::{Manager, UNIT};

/// Only a file that starts with this line is ever replaced or removed.
const MARK: &str = "# `wallctl setup` wrote this file, and `wallctl setup --undo` removes it.\n";
const ACTIVATION_FILE: &str = "dbus-1/services/org.walld.Daemon1.service";
const ACTIVATION_TEXT: &str = include_str!("../../systemd/org.walld.Daemon1.service");
const UNIT_TEXT: &str = include_str!("../../systemd/walld.service");

struct Files {
    activation: PathBuf,
    unit: PathBuf,
    autostart: PathBuf,
}

impl Files {
    fn of_user() -> Result<Self> {
        let (data, config) = dirs::data_dir().zip(dirs::config_dir()).context("HOME is not set")?;
        let unit = data.join("systemd/user").join(UNIT);
        Ok(Self { activation: data.join(ACTIVATION_FILE), unit, autostart: config.join("autostart/walld.desktop") })
    }
}

pub async fn set_up(connection: &Connection, kind: DesktopKind, progress: &mut Progress) -> Result<()> {
    let files = Files::of_user()?;
    let manager = Manager::find(connection).await;
    if install_service(&files, progress).await? {
        reload(connection, manager.as_ref(), progress).await?;
    }
    let line = CompositorLine::new(kind, &program_path("walld")?);
    if let Some(manager) = &manager
        && manager.runs_session().await
        && !line.is_in_file()
    {
        if !manager.is_enabled().await {
            let what = format!("{UNIT}, which starts walld at each login");
            progress.change(["Enable", "Enabled"], &what, async || manager.set_enabled(true).await).await?;
        }
        remove_if_own(&files.autostart, progress).await?;
    } else if kind.runs_autostart_entries() {
        if !is_foreign(&files.autostart) {
            let entry = format!(
                "{MARK}[Desktop Entry]\nType=Application\nName=walld\nExec={}\nNoDisplay=true\n",
                quoted("walld")?
            );
            progress.write_file(&files.autostart, &entry).await?;
        }
    } else if !line.is_in_file() {
        progress.leave_to_user(format!(
            "To start walld at each login, add this line to {}:\n    {}",
            line.place(),
            line.text
        ));
    }
    Ok(())
}

pub async fn undo(connection: &Connection, kind: DesktopKind, progress: &mut Progress) -> Result<()> {
    let files = Files::of_user()?;
    let manager = Manager::find(connection).await;
    if let Some(manager) = &manager
        && manager.is_enabled().await
    {
        progress.change(["Disable", "Disabled"], UNIT, async || manager.set_enabled(false).await).await?;
    }
    remove_if_own(&files.autostart, progress).await?;
    if remove_if_own(&files.activation, progress).await? | remove_if_own(&files.unit, progress).await? {
        reload(connection, manager.as_ref(), progress).await?;
    }
    let line = CompositorLine::new(kind, &program_path("walld")?);
    if line.is_in_file() {
        progress.leave_to_user(format!("Remove the line that starts walld from {}.", line.place()));
    }
    Ok(())
}

/// Says what starts walld at login, as far as that can be known.
pub async fn describe(manager: Option<&Manager>, kind: DesktopKind) -> Option<String> {
    if let Some(manager) = manager
        && manager.is_enabled().await
        && manager.runs_session().await
    {
        return Some(UNIT.into());
    }
    let autostart = Files::of_user().ok()?.autostart;
    let line = CompositorLine::new(kind, "walld");
    let by_entry = (kind.runs_autostart_entries() && autostart.exists()).then(|| autostart.display().to_string());
    by_entry.or_else(|| line.is_in_file().then(|| line.place()))
}

/// Lets `wallctl set` start the daemon after a bare `cargo install` too. Returns whether a file has changed.
async fn install_service(files: &Files, progress: &mut Progress) -> Result<bool> {
    if data_folders().any(|data| is_foreign(&data.join(ACTIVATION_FILE))) || is_foreign(&files.unit) {
        return Ok(false);
    }
    let (walld, wallctl) = (quoted("walld")?, quoted("wallctl")?);
    let with_paths = |text: &str| {
        format!(
            "{MARK}{}",
            text.replace("=/usr/bin/wallctl", &format!("={wallctl}")).replace("=/usr/bin/walld", &format!("={walld}"))
        )
    };
    Ok(progress.write_file(&files.unit, &with_paths(UNIT_TEXT)).await?
        | progress.write_file(&files.activation, &with_paths(ACTIVATION_TEXT)).await?)
}

async fn reload(connection: &Connection, manager: Option<&Manager>, progress: &Progress) -> Result<()> {
    if progress.is_dry_run() {
        return Ok(());
    }
    DBusProxy::new(connection).await?.reload_config().await?;
    match manager {
        Some(manager) => manager.reload().await,
        None => Ok(()),
    }
}

async fn remove_if_own(path: &Path, progress: &mut Progress) -> Result<bool> {
    let is_own = path.exists() && !is_foreign(path);
    if is_own {
        progress.remove(path).await?;
    }
    Ok(is_own)
}

fn is_foreign(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| !bytes.starts_with(MARK.as_bytes()))
}

fn program_path(name: &str) -> Result<String> {
    let path = process::walld_program(name);
    Ok(path.to_str().with_context(|| format!("move walld to a path that is UTF-8, unlike {}", path.display()))?.into())
}

/// Returns the path of a program in the one form that units, activation files and autostart entries all read alike.
fn quoted(name: &str) -> Result<String> {
    let path = program_path(name)?;
    let is_special = |c: char| c.is_control() || "\"'`$%\\".contains(c);
    ensure!(!path.contains(is_special), "move walld to a path without quotes, `$`, `%` or `\\`, unlike {path}");
    Ok(format!("\"{path}\""))
}
