//! `wallctl setup`, which prepares the desktop for walld, and `wallctl doctor`, which says what is still missing.
//!
//! Setup keeps no record of its own. Each step looks at how things are, so any of them can be repeated or undone.

mod bundle;
mod compositor_line;
mod doctor;
mod gnome;
mod login;
mod plasma;
mod progress;
mod swww;

use anyhow::Result;
pub use doctor::doctor;
use progress::Progress;
pub use swww::SWWW_NAMES;
use walld_base::options::StackingLayer;
use zbus::Connection;

use crate::dbus::Client;
use crate::desktop::{self, DesktopKind};

/// Returns the desktop, if it needs something of walld's installed in its shell. On X11 none does.
fn shell_to_extend() -> Option<DesktopKind> {
    let is_wayland = std::env::var_os("WAYLAND_DISPLAY").is_some();
    Some(DesktopKind::detect()).filter(|kind| is_wayland && matches!(kind, DesktopKind::Gnome | DesktopKind::Plasma))
}

pub async fn set_up(client: &Client, is_dry_run: bool) -> Result<()> {
    let connection = client.connection();
    let kind = DesktopKind::detect();
    let mut progress = Progress::new(is_dry_run);
    match shell_to_extend() {
        Some(DesktopKind::Gnome) => gnome::set_up(connection, &mut progress).await?,
        Some(DesktopKind::Plasma) => plasma::set_up(connection, &mut progress).await?,
        _ => {}
    }
    login::set_up(connection, kind, &mut progress).await?;
    if !client.is_daemon_running().await {
        progress.leave_to_user("Choose a wallpaper with `wallctl set`, which also starts walld.");
    }
    progress.finish("No file or setting needs to change.")
}

/// Undoes the setup of every desktop that can be reached, since the user may have changed to another meanwhile.
pub async fn undo(client: &Client, is_dry_run: bool) -> Result<()> {
    let connection = client.connection();
    let mut progress = Progress::new(is_dry_run);
    swww::undo(&mut progress).await?;
    gnome::undo(&mut progress).await?;
    plasma::undo(connection, &mut progress).await?;
    if client.is_daemon_running().await {
        progress.change(["End", "Ended"], "the daemon", async || Ok(client.daemon.quit().await?)).await?;
    }
    login::undo(connection, DesktopKind::detect(), &mut progress).await?;
    progress.finish("There is nothing to undo.")
}

pub async fn link_swww(is_dry_run: bool, undoes: bool) -> Result<()> {
    let mut progress = Progress::new(is_dry_run);
    if undoes {
        swww::undo(&mut progress).await?
    } else {
        swww::set_up(&mut progress).await?
    }
    progress.finish("No link needs to change.")
}

/// Says why the wallpaper cannot be seen, if that is for want of `wallctl setup`. `layer` gives the config's.
pub async fn describe_missing(connection: &Connection, layer: impl FnOnce() -> StackingLayer) -> Option<&'static str> {
    match shell_to_extend()? {
        DesktopKind::Gnome => {
            (!desktop::gnome::is_extension_running(connection).await).then_some(desktop::gnome::NO_EXTENSION)
        }
        DesktopKind::Plasma if layer() == StackingLayer::Background => {
            plasma::lacks_plugin(connection).await.then_some(desktop::plasma::NO_PLUGIN)
        }
        _ => None,
    }
}
