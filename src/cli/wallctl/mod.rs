//! Runs `wallctl`, whose commands are for the most part one call to the daemon each.

mod arguments;
mod print;
mod set;
mod side_effects;
mod status;
mod waybar;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
pub use arguments::Cli;
use arguments::{AnimCommand, Command, DaemonCommand, StatusFormat};
use clap::{CommandFactory, Parser};
use clap_complete::CompleteEnv;
use side_effects::Shared;
pub(super) use status::select_outputs;
use walld_base::text;
use zbus::block_on;

use super::{add, complete, exit, gallery, lookup, start, swww, ui};
use crate::dbus::{CallError, Client, PropertyInfo};
use crate::library::PathFacts;
use crate::setup;

pub fn main() -> ExitCode {
    if let Some(exit_code) = swww::run_if_called_as_such() {
        return exit_code;
    }
    CompleteEnv::with_factory(Cli::command).var(complete::ENV_VAR).complete();
    exit::report("wallctl", &run(Cli::parse()))
}

fn run(cli: Cli) -> Result<()> {
    if !cli.outputs.is_empty()
        && let Some(cause) = cli.command.why_not_by_output()
    {
        bail!("{cause}; leave out --output");
    }
    match cli.command {
        Command::Daemon(command) => block_on(run_with_advice(&cli.outputs, command)),
        Command::Setup { dry_run, undo, swww: true } => block_on(setup::link_swww(dry_run, undo)),
        Command::Setup { dry_run, undo, .. } => block_on(async {
            let client = Client::connect().await?;
            if undo { setup::undo(&client, dry_run).await } else { setup::set_up(&client, dry_run).await }
        }),
        Command::Doctor => block_on(setup::doctor(&lookup::user_config())),
        Command::Add { paths } => add::add_all(&paths),
        Command::Ui { no_open } => ui::run(!no_open),
        Command::Gallery(args) => {
            let page = gallery::write(&block_on(lookup::scenes()), args.folder)?;
            if args.no_open { Ok(()) } else { start::browser(&page) }
        }
    }
}

async fn run_with_advice(outputs: &[String], command: DaemonCommand) -> Result<()> {
    let client = Client::connect().await?;
    // These wait for signals for good, and must not wake the daemon meanwhile.
    let is_endless = matches!(
        command,
        DaemonCommand::Watch | DaemonCommand::Status { follow: true, .. } | DaemonCommand::Log { follow: true, .. }
    );
    let calls = run_on_daemon(&client, outputs, command);
    match if is_endless { calls.await } else { client.while_responsive(calls).await } {
        Ok(()) => Ok(()),
        Err(error) => Err(with_advice(error, &client).await),
    }
}

async fn with_advice(error: anyhow::Error, client: &Client) -> anyhow::Error {
    let Some(call_error) = error.downcast_ref::<CallError>() else { return error };
    match call_error.advice(client.is_service_installed().await) {
        Some(advice) => anyhow!("{error}. {advice}"),
        None => error,
    }
}

async fn run_on_daemon(client: &Client, outputs: &[String], command: DaemonCommand) -> Result<()> {
    let daemon = &client.daemon;
    let shared = Shared::changed_by(&command);
    match command {
        DaemonCommand::Set(args) => set::set(client, outputs, args).await?,
        DaemonCommand::Adjust(args) => set::adjust(client, outputs, args).await?,
        DaemonCommand::Back => daemon.back(outputs).await?,
        DaemonCommand::Fps { fps } => daemon.set_fps(outputs, fps).await?,
        DaemonCommand::Next => daemon.next(outputs).await?,
        DaemonCommand::Prev => daemon.previous(outputs).await?,
        DaemonCommand::List(format) => print::scenes(&client.scenes().await?, format.json)?,
        DaemonCommand::Status { json, format, follow } => {
            let format = if json { StatusFormat::Json } else { format };
            if follow {
                status::print_changes(client, outputs, format).await?
            } else {
                status::print_once(client, outputs, format).await?
            }
        }
        DaemonCommand::Pause(args) => daemon.pause(outputs, &args.reason).await?,
        DaemonCommand::Resume(args) => daemon.resume(outputs, &args.reason).await?,
        DaemonCommand::Toggle(args) => daemon.toggle(outputs, &args.reason).await?,
        DaemonCommand::Stop(args) => daemon.stop(outputs, &args.reason).await?,
        DaemonCommand::Speed { speed } => daemon.set_speed(outputs, speed.value, speed.is_relative).await?,

        DaemonCommand::Volume { volume } => daemon.set_volume(volume.value, volume.is_relative).await?,
        DaemonCommand::Mute => daemon.set_muted(true).await?,
        DaemonCommand::Unmute => daemon.set_muted(false).await?,
        DaemonCommand::Prop { key, reset: true, .. } => {
            daemon.reset_property(outputs, &key.unwrap_or_default()).await?
        }
        DaemonCommand::Prop { key: Some(key), by: Some(amount), .. } => {
            daemon.step_property(outputs, &key, amount).await?
        }
        DaemonCommand::Prop { key: Some(key), value: Some(value), .. } => {
            set_property(client, outputs, &key, value).await?
        }
        DaemonCommand::Prop { key, scene, format, .. } => {
            let properties = list_properties(client, outputs, scene).await?;
            match key {
                Some(key) => print::property(find_property(&properties, &key)?, format.json)?,
                None => print::properties(&properties, format.json)?,
            }
        }
        DaemonCommand::Anim(command) => animate(client, outputs, command).await?,
        DaemonCommand::Screenshot { file } => screenshot(client, outputs, &file).await?,
        DaemonCommand::Log { format, follow } => status::print_log(client, outputs, format.json, follow).await?,
        DaemonCommand::Watch => status::print_signals(client, outputs).await?,
        DaemonCommand::Reload => daemon.reload().await?,
        DaemonCommand::Reset => daemon.reset(outputs).await?,
        DaemonCommand::Quit => daemon.quit().await?,
    }
    if let Some(shared) = shared.filter(|_| !outputs.is_empty()) {
        shared.report(&client.status().await?, outputs);
    }
    Ok(())
}

/// The path of a file starts in the current folder, as it does for `set`. Failing that it is one of the scene's own.
async fn set_property(client: &Client, outputs: &[String], key: &str, mut value: String) -> Result<()> {
    if text::to_path(&value).exists() || value.starts_with('.') {
        let properties = client.properties(outputs, "").await?;
        if find_property(&properties, key)?.takes_file() {
            value = absolute_path(&text::to_path(&value))?;
        }
    }
    Ok(client.daemon.set_property(outputs, key, &value.into()).await?)
}

async fn list_properties(client: &Client, outputs: &[String], scene: Option<String>) -> Result<Vec<PropertyInfo>> {
    let mut scene = scene.unwrap_or_default();
    if scene.contains('/') || (!scene.is_empty() && PathFacts::read(&text::to_path(&scene)).wins_over_library) {
        scene = absolute_path(&text::to_path(&scene))?;
    }
    Ok(client.properties(outputs, &scene).await?)
}

/// Prefers the exact key to one that differs in letter case.
fn find_property<'a>(properties: &'a [PropertyInfo], key: &str) -> Result<&'a PropertyInfo> {
    let hint = || text::suggestion(key, properties.iter().map(|property| property.key.as_str()));
    let exact = properties.iter().find(|property| property.key == key);
    let found = exact.or_else(|| properties.iter().find(|property| property.key.eq_ignore_ascii_case(key)));
    found.with_context(|| format!("the scene has no property \"{key}\" (`wallctl prop` shows them){}", hint()))
}

async fn animate(client: &Client, outputs: &[String], command: AnimCommand) -> Result<()> {
    let (name, action, value) = match command {
        AnimCommand::List(format) => return Ok(print::animations(&client.animations(outputs).await?, format.json)?),
        AnimCommand::Play { name } => (name, "play", 0.0),
        AnimCommand::Pause { name } => (name, "pause", 0.0),
        AnimCommand::Stop { name } => (name, "stop", 0.0),
        AnimCommand::Seek { name, frame } => (name, "seek", frame),
        AnimCommand::Rate { name, rate } => (name, "rate", rate),
    };
    Ok(client.daemon.animate(outputs, &name, action, value).await?)
}

/// With several outputs, writes a file for each, with the output's name before the extension.
async fn screenshot(client: &Client, outputs: &[String], file: &Path) -> Result<()> {
    let matching =
        if outputs.is_empty() { Vec::new() } else { status::select_outputs(client.status().await?, outputs)?.outputs };
    if matching.len() <= 1 && outputs.len() <= 1 {
        return Ok(client.daemon.screenshot(outputs, &absolute_path(file)?).await?);
    }
    let stem = text::of_path(file.file_stem().unwrap_or_default());
    let extension = file.extension().unwrap_or("png".as_ref()).display();
    for output in matching.iter().map(|output| &output.name) {
        let file = file.with_file_name(text::to_path(&format!("{stem}-{}.{extension}", output.replace('/', "-"))));
        client.daemon.screenshot(std::slice::from_ref(output), &absolute_path(&file)?).await?;
    }
    Ok(())
}

/// Makes a path fit for the daemon, which has another working folder.
fn absolute_path(path: &Path) -> Result<String> {
    Ok(text::of_path(std::path::absolute(path)?))
}
