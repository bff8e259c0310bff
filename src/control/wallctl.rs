//! The command line of `wallctl`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Parser, Subcommand};
use futures_lite::StreamExt;
use zbus::Variant;

use super::client::{Client, NotRunning};
use super::{PropertyInfo, Status, USER_REASON, print};
use crate::config::Monitor;
use crate::render::{Fit, TransitionKind};
use crate::{logging, text};

/// Controls walld, the wallpaper daemon
#[derive(Parser)]
#[command(name = "wallctl", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Act on this output only: a connector, a description or a glob. May be repeated
    #[arg(long = "output", short, value_name = "NAME", global = true)]
    outputs: Vec<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Show a scene
    Set {
        /// A name from `wallctl list`, a path, a Workshop id, a title or #rrggbb
        scene: String,
        #[arg(long, ignore_case = true)]
        fit: Option<Fit>,
        #[arg(long, value_name = "KIND", ignore_case = true)]
        transition: Option<TransitionKind>,
    },
    /// List the scenes of the library
    List(Format),
    /// Tell what each output shows
    Status {
        #[command(flatten)]
        format: Format,
        /// Print a line now and at each change
        #[arg(long)]
        follow: bool,
    },
    /// Ease the wallpaper to a stop
    Pause(Reason),
    /// Lift a pause or a stop
    Resume(Reason),
    /// Pause, or resume
    Toggle(Reason),
    /// Freeze the picture and free the memory
    Stop(Reason),
    /// Set how fast scene time passes
    Speed {
        /// 1 is normal; +N and -N change it by N
        #[arg(value_name = "N", allow_negative_numbers = true, value_parser = parse_speed)]
        speed: (f64, bool),
    },
    /// Set the volume of every scene's sound, which is off until you do
    Volume {
        /// From 0 to 100; +N and -N change it by N
        #[arg(value_name = "N", allow_negative_numbers = true, value_parser = parse_volume)]
        volume: (i32, bool),
    },
    /// Silence every scene, and keep the volume
    Mute,
    /// Lift a mute
    Unmute,
    /// List, read or set the user properties of a scene
    Prop {
        key: Option<String>,
        #[arg(allow_negative_numbers = true)]
        value: Option<String>,
        /// Read those of this scene, which need not be on show
        #[arg(long, conflicts_with = "value")]
        scene: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// List and steer a scene's timelines
    #[command(subcommand)]
    Anim(Anim),
    /// Save the wallpaper as a PNG, JPEG or WebP file
    Screenshot { file: PathBuf },
    /// Print each signal as a line of JSON
    Watch,
    /// Read the config, the library and the scenes on show again
    Reload,
    /// Forget what was chosen with wallctl, and go back to the config
    Reset,
    /// End the daemon
    Quit,
}

#[derive(Subcommand)]
enum Anim {
    /// List the timelines
    List(Format),
    /// Play a timeline, from its start if it has finished
    Play { name: String },
    /// Hold a timeline where it is
    Pause { name: String },
    /// Hold a timeline at its start
    Stop { name: String },
    /// Move a timeline to a frame
    Seek {
        name: String,
        #[arg(allow_negative_numbers = true)]
        frame: f64,
    },
    /// Set a timeline's own speed; below 0 it runs backwards
    Rate {
        name: String,
        #[arg(allow_negative_numbers = true)]
        rate: f64,
    },
}

#[derive(Args)]
struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
struct Reason {
    /// Who asks. A resume lifts only the pause that has the same reason
    #[arg(long, value_name = "NAME", default_value = USER_REASON)]
    reason: String,
}

pub fn main() -> ExitCode {
    match zbus::block_on(run(Cli::parse())) {
        Err(error) if !logging::is_closed_pipe(&error) => {
            logging::report("wallctl", &error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

async fn run(Cli { command, outputs }: Cli) -> Result<()> {
    let client = Client::connect().await?;
    match command {
        Command::Set { scene, fit, transition } => {
            let folder = std::env::current_dir().ok().and_then(|folder| folder.to_str().map(String::from));
            let options = [
                ("fit", fit.map(|fit| text::name_of(&fit))),
                ("transition", transition.map(|kind| text::name_of(&kind))),
                ("folder", folder),
            ];
            let options: HashMap<_, _> =
                options.into_iter().filter_map(|(key, value)| Some((key, Variant::from(value?)))).collect();
            client.tell("Set", &(scene, outputs, options)).await
        }
        Command::List(format) => print::scenes(&client.list("List", &()).await?, format.json),
        Command::Status { format, follow: false } => {
            let status = only(client.status().await?, &outputs);
            ensure!(
                outputs.is_empty() || !status.outputs.is_empty(),
                "no output matches {}; `wallctl status` shows them",
                outputs.join(", ")
            );
            print::status(&status, format.json)
        }
        Command::Status { format, follow: true } => follow(&client, &outputs, format.json).await,
        Command::Pause(by) => client.tell("Pause", &(outputs, by.reason)).await,
        Command::Resume(by) => client.tell("Resume", &(outputs, by.reason)).await,
        Command::Toggle(by) => client.tell("Toggle", &(outputs, by.reason)).await,
        Command::Stop(by) => client.tell("Stop", &(outputs, by.reason)).await,
        Command::Speed { speed: (speed, relative) } => client.tell("SetSpeed", &(outputs, speed, relative)).await,
        Command::Volume { .. } | Command::Mute | Command::Unmute if !outputs.is_empty() => {
            bail!("the volume is the same for every output; leave out --output")
        }
        Command::Volume { volume } => client.tell("SetVolume", &volume).await,
        Command::Mute => client.tell("SetMuted", &(true,)).await,
        Command::Unmute => client.tell("SetMuted", &(false,)).await,
        Command::Prop { key: Some(key), value: Some(value), .. } => {
            client.tell("SetProperty", &(outputs, key, Variant::from(value))).await
        }
        Command::Prop { key, scene, format, .. } => {
            let scene = scene
                .map(|scene| if scene.contains('/') { absolute(scene.as_ref()) } else { Ok(scene) })
                .transpose()?;
            let properties = client.list("ListProperties", &(outputs, scene.unwrap_or_default())).await?;
            match key {
                Some(key) => print::property(find_property(&properties, &key)?, format.json),
                None => print::properties(&properties, format.json),
            }
        }
        Command::Anim(call) => animate(&client, outputs, call).await,
        Command::Screenshot { file } => screenshot(&client, outputs, &file).await,
        Command::Watch => watch(&client, &outputs).await,
        Command::Reload => client.tell("Reload", &()).await,
        Command::Reset => client.tell("Reset", &(outputs,)).await,
        Command::Quit => client.tell("Quit", &()).await,
    }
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

/// The number, and whether it is relative.
fn parse_speed(text: &str) -> Result<(f64, bool), &'static str> {
    let number =
        text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("give a number, such as 0.5 or +1")?;
    Ok((number, text.starts_with(['+', '-'])))
}

fn parse_volume(text: &str) -> Result<(i32, bool), &'static str> {
    let number = text.trim_end_matches('%').parse().map_err(|_| "give a whole number, such as 50 or +10")?;
    Ok((number, text.starts_with(['+', '-'])))
}
