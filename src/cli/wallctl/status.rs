//! `wallctl status`, `watch` and `log`, which report on the outputs that match the patterns of `--output`.
//!
//! Those that follow the daemon wait for it to start, and outlast its restarts.

use std::io::{Write, stdout};
use std::pin::pin;

use anyhow::{Result, bail};
use futures_lite::StreamExt;
use walld_base::text::print_json;

use super::arguments::StatusFormat;
use super::print;
use crate::config::Monitor;
use crate::dbus::{CallError, Client, LogEntry, OutputStatus, ReceivedSignal, Status};

const BUS_GONE: &str = "the session bus is gone";

/// The outputs that the patterns match, as the daemon's status changes.
struct Selection<'a> {
    patterns: &'a [String],
    /// A pattern must match in the first status that has outputs. Later its monitor may just be unplugged.
    has_matched: bool,
    connectors: Vec<String>,
}

impl<'a> Selection<'a> {
    /// Also returns the first status, which is that of a stopped daemon if none is running.
    async fn start(client: &Client, patterns: &'a [String]) -> Result<(Self, Status)> {
        let mut selection = Self { patterns, has_matched: false, connectors: Vec::new() };
        let status = selection.update(unless_stopped(client.status().await)?)?;
        Ok((selection, status))
    }

    fn update(&mut self, mut status: Status) -> Result<Status> {
        if !self.has_matched && !status.outputs.is_empty() {
            status = select_outputs(status, self.patterns)?;
            self.has_matched = true;
        }
        status.outputs.retain(|output| matches_any(output, self.patterns));
        self.connectors = status.outputs.iter().map(|output| output.name.clone()).collect();
        Ok(status)
    }

    /// What names no output concerns all.
    fn includes(&self, outputs: &[String]) -> bool {
        self.patterns.is_empty() || outputs.is_empty() || self.connectors.iter().any(|name| outputs.contains(name))
    }
}

pub async fn print_once(client: &Client, patterns: &[String], format: StatusFormat) -> Result<()> {
    Ok(print::status(&select_outputs(client.status().await?, patterns)?, format)?)
}

/// Prints a line at once, and then whenever it would be another, for a status bar.
pub async fn print_changes(client: &Client, patterns: &[String], format: StatusFormat) -> Result<()> {
    let mut last_status = None;
    let mut print = |status: Status| -> Result<()> {
        let comparable = print::status_line(&status.without_counters(), format)?;
        if last_status.as_ref() != Some(&comparable) {
            writeln!(stdout(), "{}", print::status_line(&status, format)?)?;
            last_status = Some(comparable);
        }
        Ok(())
    };
    // Subscribing first leaves no moment in which a change could be missed.
    let mut signals = pin!(client.signals().await?);
    let (mut selection, status) = Selection::start(client, patterns).await?;
    print(status)?;
    while let Some(signal) = signals.next().await {
        match signal {
            ReceivedSignal::StatusChanged { status } => print(selection.update(status)?)?,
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
    let (mut selection, _) = Selection::start(client, patterns).await?;
    while let Some(mut signal) = signals.next().await {
        let named = match &mut signal {
            ReceivedSignal::StatusChanged { status } => {
                *status = selection.update(status.clone())?;
                &[]
            }
            ReceivedSignal::SceneChanged { output, .. } => std::slice::from_ref(output),
            ReceivedSignal::TimelineEvent { outputs, .. } | ReceivedSignal::Logged(LogEntry { outputs, .. }) => {
                &outputs[..]
            }
            _ => &[],
        };
        if selection.includes(named) {
            print_json(&signal)?;
        }
    }
    bail!(BUS_GONE)
}

pub async fn print_log(client: &Client, patterns: &[String], json: bool, follows: bool) -> Result<()> {
    let mut signals = pin!(client.signals().await?);
    let (mut selection, _) = Selection::start(client, patterns).await?;
    let entries = if follows { unless_stopped(client.log().await)? } else { client.log().await? };
    for entry in entries.iter().filter(|entry| selection.includes(&entry.outputs)) {
        print::log_entry(entry, json)?;
    }
    if !follows {
        return Ok(());
    }
    // An entry may be both in the answer and among the signals that came before it.
    let mut last_printed = entries.last().map_or(0, |entry| entry.number);
    while let Some(signal) = signals.next().await {
        match signal {
            ReceivedSignal::StatusChanged { status } => drop(selection.update(status)?),
            ReceivedSignal::Stopped => last_printed = 0,
            ReceivedSignal::Logged(entry) if entry.number > last_printed && selection.includes(&entry.outputs) => {
                print::log_entry(&entry, json)?;
            }
            _ => {}
        }
    }
    bail!(BUS_GONE)
}

/// Keeps the outputs that match a pattern, or all of them if there is none. Every pattern must match.
pub fn select_outputs(mut status: Status, patterns: &[String]) -> Result<Status> {
    for pattern in patterns {
        if !status.outputs.iter().any(|output| matches_any(output, std::slice::from_ref(pattern))) {
            let names: Vec<_> = status.outputs.iter().map(|output| output.name.as_str()).collect();
            bail!("no output matches \"{pattern}\"; there are: {}", names.join(", "));
        }
    }
    status.outputs.retain(|output| matches_any(output, patterns));
    Ok(status)
}

pub fn matches_any(output: &OutputStatus, patterns: &[String]) -> bool {
    let monitor = Monitor::new(&output.name, &output.description);
    patterns.is_empty() || patterns.iter().any(|pattern| monitor.match_rank(pattern).is_some())
}

fn unless_stopped<T: Default>(answer: Result<T, CallError>) -> Result<T, CallError> {
    if let Err(CallError::NotRunning) = answer { Ok(T::default()) } else { answer }
}
