//! The command line of `walld`.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::CompleteEnv;
use walld_display::MissingProtocol;

use crate::dbus::AlreadyRunning;
use crate::render_loop::ConnectionDropped;
use crate::{commands, daemon, logging, paths};

/// `EX_CONFIG`. The service's `RestartPreventExitStatus` has the same number.
const DO_NOT_RESTART: u8 = 78;
/// Keeps walld from spinning if the compositor drops it every time.
const RESTART_DELAY: Duration = Duration::from_secs(1);

/// Animated wallpapers for Wayland. With no command, runs the daemon
#[derive(Parser)]
#[command(name = "walld", version)]
pub struct Cli {
    /// Use this config instead of ~/.config/walld/config.toml
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Play a scene off screen, and save a frame
    Render(commands::RenderArgs),
    /// Tell whether scenes can play, and what in them is not drawn
    Check(commands::CheckArgs),
    /// Print a scene's values after each tick, as lines of JSON
    Trace(commands::TraceArgs),
    /// Play a scene off screen as fast as it goes, and print what that costs
    Bench(commands::BenchArgs),
    /// Put a starter scene in the drop folder
    New(commands::NewArgs),
}

pub fn main() -> ExitCode {
    CompleteEnv::with_factory(Cli::command).var(super::complete::VARIABLE).complete();
    let cli = Cli::parse();
    logging::init();
    match run(cli) {
        Err(error) if !logging::is_closed_pipe(&error) => {
            logging::report("walld", &error);
            let is_lasting = error.is::<MissingProtocol>() || error.is::<AlreadyRunning>();
            let is_service = std::env::var_os("NOTIFY_SOCKET").is_some();
            if is_lasting && is_service { DO_NOT_RESTART.into() } else { ExitCode::FAILURE }
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(cli: Cli) -> Result<()> {
    let config = match cli.config {
        // The usual config may be missing, but one that was asked for by name is likely mistyped.
        Some(path) => {
            path.metadata().and_then(|_| std::path::absolute(&path)).with_context(|| path.display().to_string())?
        }
        None => paths::config_file(),
    };
    match cli.command {
        Some(Command::New(args)) => commands::new(&args),
        None => match daemon::run(config) {
            Err(error) if error.is::<ConnectionDropped>() => start_again(&error),
            outcome => outcome,
        },
        Some(Command::Render(args)) => commands::render(&args, &config),
        Some(Command::Bench(args)) => commands::bench(&args, &config),
        Some(Command::Check(args)) => commands::check(&args, &config),
        Some(Command::Trace(args)) => commands::trace(&args, &config),
    }
}

/// In the same process, since a walld that the compositor started has no service to restart it.
fn start_again(reason: &anyhow::Error) -> Result<()> {
    tracing::warn!("{reason}; starting again");
    std::thread::sleep(RESTART_DELAY);
    let mut arguments = std::env::args_os();
    let error = std::process::Command::new(arguments.next().unwrap_or_default()).args(arguments).exec();
    Err(error).context("cannot start again")
}
