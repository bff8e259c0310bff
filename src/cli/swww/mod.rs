//! What `wallctl` does when it is called as `swww` or `awww`, or as the daemon of either.

mod arguments;
mod daemon;
mod options;
mod piped;

use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use arguments::{Cli, Command, DaemonCli, ImgArgs, parse_rgb};
use clap::Parser;
use walld_base::text::{self, printable};

use super::exit;
use super::start;
use crate::dbus::{CallOptions, Client, OutputStatus, USER_REASON};
use crate::setup::SWWW_NAMES;

/// Returns `None` if the program was called by any other name.
pub fn run_if_called_as_such() -> Option<ExitCode> {
    let called_as = PathBuf::from(std::env::args_os().next()?);
    let &program = SWWW_NAMES.as_flattened().iter().find(|name| called_as.ends_with(name))?;
    let result = if program.ends_with("-daemon") {
        parse::<DaemonCli>(program);
        zbus::block_on(async { daemon::run(&Client::connect().await?, program).await })
    } else {
        zbus::block_on(run(parse(program)))
    };
    Some(exit::report(program, &result))
}

/// The version line starts with the name that the program was called by.
fn parse<T: Parser>(program: &'static str) -> T {
    T::from_arg_matches(&T::command().name(program).get_matches()).unwrap_or_else(|error| error.exit())
}

async fn run(cli: Cli) -> Result<()> {
    let client = &Client::connect().await?;
    if matches!(cli.command, Command::ClearCache) && !client.is_daemon_running().await {
        // Without the daemon, nothing says which pictures it will show again.
        return Ok(());
    }
    if matches!(cli.command, Command::Img(_) | Command::Clear { .. } | Command::Restore(_)) {
        start::service(client).await?;
    }
    daemon::wait_for_walld(client).await?;
    client.while_responsive(run_on_daemon(client, cli)).await
}

async fn run_on_daemon(client: &Client, Cli { command, namespace, .. }: Cli) -> Result<()> {
    match command {
        Command::Img(args) => show(client, &args).await?,
        Command::Clear { color, outputs } => {
            let options = CallOptions::from([("transition".into(), "none".into())]);
            client.daemon.set(&text::format_color(color), &outputs.names(), &options).await?;
        }
        Command::Restore(outputs) => restore(client, &outputs.names()).await?,
        Command::Query => {
            let namespace = namespace.first().map_or("", String::as_str);
            for output in client.status().await?.outputs {
                writeln!(stdout(), "{}", printable(&format!("{namespace}: {}", describe(&output))))?;
            }
        }
        Command::Pause => client.daemon.toggle(&[], USER_REASON).await?,
        Command::ClearCache => piped::remove_old(&client.status().await?, 0),
        Command::Kill => {
            client.daemon.quit().await?;
            daemon::wait_for_end(client).await;
        }
    }
    Ok(())
}

async fn show(client: &Client, args: &ImgArgs) -> Result<()> {
    let (options, outputs) = (options::of_img(args)?, args.outputs.names());
    let image = text::of_path(&args.image);
    if image == "-" {
        let path = piped::save()?;
        let result = client.daemon.set(&text::of_path(&path), &outputs, &options).await;
        result.inspect_err(|_| drop(std::fs::remove_file(path)))?;
        piped::remove_old(&client.status().await?, piped::KEPT_COUNT);
        return Ok(());
    }
    let scene = if image.starts_with("0x") && !args.image.exists() {
        text::format_color(parse_rgb(&image).map_err(|message| anyhow!("{image}: {message}"))?)
    } else {
        // Scripts point one link at each new picture, and read the picture's own path back from `query`.
        text::of_path(args.image.canonicalize().map_err(|error| anyhow!("{image}: {error}"))?)
    };
    Ok(client.daemon.set(&scene, &outputs, &options).await?)
}

/// walld restores its wallpapers by itself as it starts, so only a colour is left to undo.
async fn restore(client: &Client, patterns: &[String]) -> Result<()> {
    for output in super::wallctl::select_outputs(client.status().await?, patterns)?.outputs {
        let shows_color = async || {
            let outputs = client.status().await.map(|status| status.outputs).unwrap_or_default();
            outputs.iter().any(|now| now.name == output.name && color_of(now).is_some())
        };
        while shows_color().await && client.daemon.back(std::slice::from_ref(&output.name)).await.is_ok() {}
    }
    Ok(())
}

fn color_of(output: &OutputStatus) -> Option<[u8; 3]> {
    output.scene.as_deref().filter(|_| output.path.is_none()).and_then(text::parse_color)
}

/// The size is the logical one.
fn describe(output: &OutputStatus) -> String {
    let [width, height] = [output.width, output.height].map(|side| (f64::from(side) / output.scale).round());
    let shown = match (color_of(output), output.path.as_ref().or(output.scene.as_ref())) {
        (None, Some(image)) => format!("image: {image}"),
        (color, _) => format!("color: {}", text::format_color(color.unwrap_or_default())[1..].to_uppercase()),
    };
    format!("{}: {width}x{height}, scale: {}, currently displaying: {shown}", output.name, output.scale as f32)
}
