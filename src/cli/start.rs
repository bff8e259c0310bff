//! Starts the programs that a command needs: the daemon, and the user's browser.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use walld_base::process;

use crate::dbus::{self, Client};
use crate::systemd::Manager;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Starts walld's unit, if it has one and is not running.
pub async fn service(client: &Client) -> Result<()> {
    if !client.is_daemon_running().await
        && let Some(manager) = Manager::find(client.connection()).await
        && manager.has_unit().await
    {
        manager.start().await?;
    }
    Ok(())
}

/// Returns once walld is running. Without a unit, it is started as a plain process.
pub async fn daemon(client: &Client) -> Result<()> {
    service(client).await?;
    if client.is_daemon_running().await {
        return Ok(());
    }
    // In a group of its own, walld outlives a terminal or a script that ends this program.
    let mut command = process::command(process::walld_program("walld"));
    let mut walld = command.process_group(0).stdout(Stdio::null()).spawn().context("cannot start walld")?;
    while !client.is_daemon_running().await {
        if let Some(status) = walld.try_wait()? {
            bail!("walld could not start ({status}); `wallctl doctor` may say why");
        }
        dbus::sleep(POLL_INTERVAL).await;
    }
    reap_later(walld);
    Ok(())
}

/// Opens a page. This does not wait, since `xdg-open` may run for as long as the browser does.
pub fn browser(page: &Path) -> Result<()> {
    let mut command = process::command("xdg-open");
    let child = command.arg(page).process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    reap_later(child.context("cannot run xdg-open; open that page yourself")?);
    Ok(())
}

fn reap_later(mut child: Child) {
    std::thread::spawn(move || child.wait());
}
