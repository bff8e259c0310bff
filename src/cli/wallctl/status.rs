//! `wallctl status` and `wallctl watch`, which report on the outputs that match the patterns of `--output`.

use std::pin::pin;

use anyhow::{Result, bail, ensure};
use futures_lite::StreamExt;
use walld_base::text::print_json;

use super::print;
use crate::config::Monitor;
use crate::dbus::{CallError, Client, ReceivedSignal, Status};

const BUS_GONE: &str = "the session bus is gone";

pub async fn print_once(client: &Client, patterns: &[String], json: bool) -> Result<()> {
    let status = filter_outputs(client.status().await?, patterns);
    ensure!(
        patterns.is_empty() || !status.outputs.is_empty(),
        "no output matches {}; `wallctl status` shows them",
        patterns.join(", ")
    );
    Ok(print::status(&status, json)?)
}

/// Prints a line at once and at each change, for a status bar. This goes on while the daemon is not running.
pub async fn print_changes(client: &Client, patterns: &[String], json: bool) -> Result<()> {
    let print = |status| print::status_line(&filter_outputs(status, patterns), json);
    // Subscribing first leaves no moment in which a change could be missed.
    let mut signals = pin!(client.signals().await?);
    match client.status().await {
        Err(CallError::NotRunning) => print(Status::default())?,
        status => print(status?)?,
    }
    while let Some(signal) = signals.next().await {
        match signal {
            ReceivedSignal::StatusChanged { status } => print(status)?,
            ReceivedSignal::Stopped => print(Status::default())?,
            _ => {}
        }
    }
    bail!(BUS_GONE)
}

/// Prints each signal, unless it names outputs and none of them matches.
pub async fn print_signals(client: &Client, patterns: &[String]) -> Result<()> {
    let mut signals = pin!(client.signals().await?);
    // A signal names only connectors, and a pattern may match a description, which the status has.
    let mut matching = filter_outputs(client.status().await?, patterns).outputs;
    while let Some(signal) = signals.next().await {
        if let ReceivedSignal::StatusChanged { status } = &signal {
            matching = filter_outputs(status.clone(), patterns).outputs;
        }
        let named = match &signal {
            ReceivedSignal::SceneChanged { output, .. } => std::slice::from_ref(output),
            ReceivedSignal::TimelineEvent { outputs, .. } => outputs,
            _ => &[],
        };
        if patterns.is_empty() || named.is_empty() || matching.iter().any(|output| named.contains(&output.name)) {
            print_json(&signal)?;
        }
    }
    bail!(BUS_GONE)
}

/// Keeps the outputs that match a pattern, or all of them if there is no pattern.
fn filter_outputs(mut status: Status, patterns: &[String]) -> Status {
    status.outputs.retain(|output| {
        let monitor = Monitor::new(&output.name, &output.description);
        patterns.is_empty() || patterns.iter().any(|pattern| monitor.match_rank(pattern).is_some())
    });
    status
}
