//! Stands in for `swww-daemon`, whose process pickers look for, and waits for a walld that it is starting.

use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_lite::StreamExt;
use zbus::fdo::{RequestNameFlags, RequestNameReply};

use crate::cli::start;
use crate::dbus::{self, CallError, Client, ReceivedSignal};
use crate::setup::SWWW_NAMES;

/// How long a command waits for a stand-in that was started just before it, and then for walld.
const STAND_IN_PATIENCE: Duration = Duration::from_secs(1);
const START_PATIENCE: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Returns when walld ends, or at once if there is another stand-in of this name.
pub async fn run(client: &Client, program: &str) -> Result<()> {
    let name = bus_name(program);
    match client.connection().request_name_with_flags(name.as_str(), RequestNameFlags::DO_NOT_QUEUE).await {
        Ok(RequestNameReply::PrimaryOwner) => {}
        Ok(_) | Err(zbus::Error::NameTaken) => return Ok(()),
        Err(error) => return Err(error.into()),
    }
    let mut signals = pin!(client.signals().await?);
    start::daemon(client).await?;
    signals.find(|signal| matches!(signal, ReceivedSignal::Stopped)).await;
    Ok(())
}

/// Pickers send their first command straight after they have started the daemon.
pub async fn wait_for_walld(client: &Client) -> Result<(), CallError> {
    let began = Instant::now();
    while !client.is_daemon_running().await {
        let patience = if is_any_running(client).await { START_PATIENCE } else { STAND_IN_PATIENCE };
        if began.elapsed() > patience {
            return Err(CallError::NotRunning);
        }
        dbus::sleep(POLL_INTERVAL).await;
    }
    Ok(())
}

/// Scripts start the daemon again straight after `kill`, which must not find the old stand-in.
pub async fn wait_for_end(client: &Client) {
    let began = Instant::now();
    while began.elapsed() < START_PATIENCE && (client.is_daemon_running().await || is_any_running(client).await) {
        dbus::sleep(POLL_INTERVAL).await;
    }
}

async fn is_any_running(client: &Client) -> bool {
    for [_, program] in SWWW_NAMES {
        if dbus::has_owner(client.connection(), &bus_name(program)).await {
            return true;
        }
    }
    false
}

fn bus_name(program: &str) -> String {
    format!("org.walld.StandIn.{}", program.replace('-', "_"))
}
