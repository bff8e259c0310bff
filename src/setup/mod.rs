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

use anyhow::Result;
pub use doctor::doctor;
use progress::Progress;
use zbus::Connection;

use crate::dbus::Client;
use crate::desktop::{self, DesktopKind};

/// xfdesktop has an alpha channel whatever it paints, so walld cannot tell that it is hidden.
const XFCE_ADVICE: &str = "In Xfce's desktop settings, set the style to \"None\" and the colour to \"Transparent\", \
    and leave the window manager's compositor on. Xfce's own wallpaper hides walld's otherwise.";

/// GNOME on X11 takes a desktop window as any window manager does, and needs no extension.
fn needs_gnome_extension(kind: DesktopKind) -> bool {
    kind == DesktopKind::Gnome && std::env::var_os("WAYLAND_DISPLAY").is_some()
}

pub async fn set_up(client: &Client, is_dry_run: bool) -> Result<()> {
    let connection = client.connection();
    let kind = DesktopKind::detect();
    let mut progress = Progress::new(is_dry_run);
    match kind {
        _ if needs_gnome_extension(kind) => gnome::set_up(connection, &mut progress).await?,
        DesktopKind::Plasma => plasma::set_up(connection, &mut progress).await?,
        DesktopKind::Xfce => progress.leave_to_user(XFCE_ADVICE),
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
    gnome::undo(&mut progress).await?;
    plasma::undo(connection, &mut progress).await?;
    if client.is_daemon_running().await {
        progress.change(["End", "Ended"], "the daemon", async || Ok(client.daemon.quit().await?)).await?;
    }
    login::undo(connection, DesktopKind::detect(), &mut progress).await?;
    progress.finish("There is nothing to undo.")
}

/// Says why the wallpaper cannot be seen, if that is for want of `wallctl setup`.
pub async fn describe_missing(connection: &Connection) -> Option<&'static str> {
    match DesktopKind::detect() {
        kind if needs_gnome_extension(kind) => {
            (!desktop::gnome::is_extension_running(connection).await).then_some(desktop::gnome::NO_EXTENSION)
        }
        DesktopKind::Plasma => plasma::lacks_plugin(connection).await.then_some(desktop::plasma::NO_PLUGIN),
        _ => None,
    }
}
