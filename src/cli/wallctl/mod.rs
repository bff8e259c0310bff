//! What each command of `wallctl` does.

mod arguments;
mod print;

use std::collections::HashMap;
use std::path::Path;
use std::pin::pin;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
pub use arguments::Cli;
use arguments::{Anim, Call, Command, Set};
use clap::{CommandFactory, Parser};
use clap_complete::CompleteEnv;
use futures_lite::StreamExt;
use walld_base::text;
use zbus::Variant;

use super::{complete, gallery};
use crate::config::Monitor;
use crate::dbus::{Client, NotRunning, PropertyInfo, Status};
use crate::logging;

pub fn main() -> ExitCode {
    CompleteEnv::with_factory(Cli::command).var(complete::VARIABLE).complete();
    match zbus::block_on(run(Cli::parse())) {
        Err(error) if !logging::is_closed_pipe(&error) => {
            logging::report("wallctl", &error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

async fn run(Cli { command, outputs }: Cli) -> Result<()> {
    match command {
        Command::Call(call) => ask(call, outputs).await,
        Command::Gallery(options) => gallery::make(&super::scenes().await, &options),
    }
}

async fn ask(call: Call, outputs: Vec<String>) -> Result<()> {
    let client = Client::connect().await?;
    match call {
        Call::Set(wish) => set(&client, outputs, wish).await,
        Call::Next => client.tell("Next", &(outputs,)).await,
        Call::Prev => client.tell("Previous", &(outputs,)).await,
        Call::List(format) => print::scenes(&client.list("List", &()).await?, format.json),
        Call::Status { format, follow: false } => {
            let status = only(client.status().await?, &outputs);
            ensure!(
                outputs.is_empty() || !status.outputs.is_empty(),
                "no output matches {}; `wallctl status` shows them",
                outputs.join(", ")
            );
            print::status(&status, format.json)
        }
        Call::Status { format, follow: true } => follow(&client, &outputs, format.json).await,
        Call::Pause(by) => client.tell("Pause", &(outputs, by.reason)).await,
        Call::Resume(by) => client.tell("Resume", &(outputs, by.reason)).await,
        Call::Toggle(by) => client.tell("Toggle", &(outputs, by.reason)).await,
        Call::Stop(by) => client.tell("Stop", &(outputs, by.reason)).await,
        Call::Speed { speed: (speed, relative) } => client.tell("SetSpeed", &(outputs, speed, relative)).await,
        Call::Volume { .. } | Call::Mute | Call::Unmute if !outputs.is_empty() => {
            bail!("the volume is the same for every output; leave out --output")
        }
        Call::Volume { volume } => client.tell("SetVolume", &volume).await,
        Call::Mute => client.tell("SetMuted", &(true,)).await,
        Call::Unmute => client.tell("SetMuted", &(false,)).await,
        Call::Prop { key: Some(key), value: Some(value), .. } => {
            client.tell("SetProperty", &(outputs, key, Variant::from(value))).await
        }
        Call::Prop { key, scene, format, .. } => {
            let scene = scene
                .map(|scene| if scene.contains('/') { absolute(scene.as_ref()) } else { Ok(scene) })
                .transpose()?;
            let properties = client.list("ListProperties", &(outputs, scene.unwrap_or_default())).await?;
            match key {
                Some(key) => print::property(find_property(&properties, &key)?, format.json),
                None => print::properties(&properties, format.json),
            }
        }
        Call::Anim(call) => animate(&client, outputs, call).await,
        Call::Screenshot { file } => screenshot(&client, outputs, &file).await,
        Call::Watch => watch(&client, &outputs).await,
        Call::Reload => client.tell("Reload", &()).await,
        Call::Reset => client.tell("Reset", &(outputs,)).await,
        Call::Quit => client.tell("Quit", &()).await,
    }
}

async fn set(client: &Client, outputs: Vec<String>, wish: Set) -> Result<()> {
    let folder = std::env::current_dir().ok().and_then(|folder| folder.to_str().map(String::from));
    let options = [
        ("fit", wish.fit.map(|fit| Variant::from(text::name_of(&fit)))),
        ("span", (wish.span || wish.no_span).then(|| wish.span.into())),
        ("transition", wish.transition.map(|kind| text::name_of(&kind).into())),
        ("folder", folder.map(Variant::from)),
    ];
    let options: HashMap<_, _> = options.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
    let method = if wish.playlist.is_some() { "SetPlaylist" } else { "Set" };
    client.tell(method, &(wish.playlist.or(wish.scene).unwrap_or_default(), outputs, options)).await
}

async fn animate(client: &Client, outputs: Vec<String>, call: Anim) -> Result<()> {
    let (name, action, value) = match call {
        Anim::List(format) => {
            return print::animations(&client.list("ListAnimations", &(outputs,)).await?, format.json);
        }
        Anim::Play { name } => (name, "play", 0.0),
        Anim::Pause { name } => (name, "pause", 0.0),
        Anim::Stop { name } => (name, "stop", 0.0),
        Anim::Seek { name, frame } => (name, "seek", frame),
        Anim::Rate { name, rate } => (name, "rate", rate),
    };
    client.tell("Animate", &(outputs, name, action, value)).await
}

/// With several outputs, each file gets its output's name before the extension.
async fn screenshot(client: &Client, outputs: Vec<String>, file: &Path) -> Result<()> {
    if outputs.len() <= 1 {
        return client.tell("Screenshot", &(outputs, absolute(file)?)).await;
    }
    for output in outputs {
        let (stem, extension) =
            (file.file_stem().unwrap_or_default().display(), file.extension().unwrap_or("png".as_ref()).display());
        let file = file.with_file_name(format!("{stem}-{}.{extension}", output.replace('/', "-")));
        client.tell("Screenshot", &(vec![output], absolute(&file)?)).await?;
    }
    Ok(())
}

async fn follow(client: &Client, outputs: &[String], json: bool) -> Result<()> {
    let mut signals = pin!(client.signals().await?);
    let mut status =
        client.status().await.or_else(|error| error.downcast::<NotRunning>().map(|_| Status::default()))?;
    loop {
        print::status_line(&only(status, outputs), json)?;
        status = loop {
            let signal = signals.next().await.context("the session bus is gone")?;
            match signal["signal"].as_str() {
                Some("StatusChanged") => break serde_json::from_value(signal["status"].clone())?,
                Some("Stopped") => break Status::default(),
                _ => {}
            }
        };
    }
}

async fn watch(client: &Client, patterns: &[String]) -> Result<()> {
    let mut signals = pin!(client.signals().await?);
    let mut wanted = only(client.status().await?, patterns);
    while let Some(signal) = signals.next().await {
        if let Ok(status) = serde_json::from_value(signal["status"].clone()) {
            wanted = only(status, patterns);
        }
        let mut named = signal["outputs"].as_array().into_iter().flatten().chain(signal.get("output")).peekable();
        if patterns.is_empty()
            || named.peek().is_none()
            || named.any(|name| wanted.outputs.iter().any(|output| *name == output.name))
        {
            text::print_json(&signal)?;
        }
    }
    bail!("the session bus is gone")
}

fn only(mut status: Status, patterns: &[String]) -> Status {
    status.outputs.retain(|output| {
        let monitor = Monitor::new(&output.name, &output.description);
        patterns.is_empty() || patterns.iter().any(|pattern| monitor.rank(pattern).is_some())
    });
    status
}

fn find_property<'a>(properties: &'a [PropertyInfo], key: &str) -> Result<&'a PropertyInfo> {
    let hint = || text::suggestion(key, properties.iter().map(|property| property.key.as_str()));
    let exact = properties.iter().find(|property| property.key == key);
    let found = exact.or_else(|| properties.iter().find(|property| property.key.eq_ignore_ascii_case(key)));
    found.with_context(|| format!("the scene has no property \"{key}\" (`wallctl prop` shows them){}", hint()))
}

fn absolute(path: &Path) -> Result<String> {
    std::path::absolute(path)?
        .to_str()
        .map(String::from)
        .context("D-Bus cannot carry a path that is not UTF-8; choose another")
}
