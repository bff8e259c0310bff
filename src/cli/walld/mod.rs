//! Runs `walld`: the daemon, or one of the commands that need no compositor.

mod arguments;
mod parse;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
pub use arguments::Cli;
use arguments::Command;
use clap::{CommandFactory, Parser};
use clap_complete::CompleteEnv;
use walld_display::{ConnectionDropped, MissingProtocol};

use super::{complete, exit};
use crate::dbus::AlreadyRunning;
use crate::{commands, daemon, logging, paths};

/// The exit code `EX_CONFIG`. The service's `RestartPreventExitStatus` has the same number.
const DO_NOT_RESTART: u8 = 78;
/// Keeps walld from spinning if the compositor drops it every time.
const RESTART_DELAY: Duration = Duration::from_secs(1);

pub fn main() -> ExitCode {
    CompleteEnv::with_factory(Cli::command).var(complete::ENV_VAR).complete();
    let cli = Cli::parse();
    logging::init();
    let result = run(cli);
    let code = exit::report("walld", &result);
    let is_permanent = result.is_err_and(|error| error.is::<MissingProtocol>() || error.is::<AlreadyRunning>());
    let is_service = std::env::var_os("NOTIFY_SOCKET").is_some();
    if is_permanent && is_service { DO_NOT_RESTART.into() } else { code }
}

fn run(cli: Cli) -> Result<()> {
    let config = config_path(cli.config.as_deref())?;
    match cli.command {
        None => match daemon::run(config) {
            Err(error) if error.is::<ConnectionDropped>() => restart(&error),
            result => result,
        },
        Some(Command::Render(args)) => commands::render(&args.into(), &config),
        Some(Command::Check(args)) => commands::check(&args.scenes, args.json, &config),
        Some(Command::Trace(args)) => commands::trace(&args.into(), &config),
        Some(Command::Bench(args)) => commands::bench(&args.into(), &config),
        Some(Command::New(args)) => commands::new(&args.name, args.starter()),
    }
}

/// The default config may be missing. One that the user named must exist, since the name is likely mistyped otherwise.
fn config_path(given: Option<&Path>) -> Result<PathBuf> {
    let Some(path) = given else { return Ok(paths::config_file()) };
    path.metadata().and_then(|_| std::path::absolute(path)).with_context(|| path.display().to_string())
}

/// Replaces this process with a fresh walld, since one that the compositor started has no service to restart it.
fn restart(reason: &anyhow::Error) -> Result<()> {
    tracing::warn!("{reason}; starting again");
    std::thread::sleep(RESTART_DELAY);
    let mut arguments = std::env::args_os();
    let error = std::process::Command::new(arguments.next().unwrap_or_default()).args(arguments).exec();
    Err(error).context("cannot start again")
}
