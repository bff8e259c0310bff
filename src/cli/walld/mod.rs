//! Runs `walld`: the daemon, or one of the commands that need no compositor.

mod arguments;
mod parse;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
pub use arguments::Cli;
use arguments::Command;
use clap::{CommandFactory, Parser};
use clap_complete::CompleteEnv;
use walld_display::MissingProtocol;

use super::{complete, exit};
use crate::dbus::AlreadyRunning;
use crate::systemd::notify;
use crate::{commands, daemon, logging, paths};

/// The exit code `EX_CONFIG`. The service's `RestartPreventExitStatus` has the same number.
const DO_NOT_RESTART: i32 = 78;

pub fn main() -> ExitCode {
    CompleteEnv::with_factory(Cli::command).var(complete::ENV_VAR).complete();
    let cli = Cli::parse();
    logging::init();
    let is_daemon = cli.command.is_none();
    let result = run(cli);
    let code = exit::report("walld", &result);
    if !is_daemon {
        return code;
    }
    if let Err(error) = &result {
        notify::failure(error);
    }
    let is_permanent = result.is_err_and(|error| error.is::<MissingProtocol>() || error.is::<AlreadyRunning>());
    let status = if is_permanent && notify::is_service() { DO_NOT_RESTART } else { (code != ExitCode::SUCCESS).into() };
    // SAFETY: the call only ends the process. It skips the exit handlers of a driver, which would crash a thread that
    // is still in that driver. The daemon has saved everything, and buffers no output.
    unsafe { libc::_exit(status) }
}

fn run(cli: Cli) -> Result<()> {
    let config = config_path(cli.config.as_deref())?;
    match cli.command {
        None => daemon::run(config),
        Some(Command::Render(args)) => commands::render(&args.into(), &config),
        Some(Command::Check(args)) => commands::check(&args.scenes, args.json, &config),
        Some(Command::Trace(args)) => commands::trace(&args.into(), &config),
        Some(Command::Bench(args)) => commands::bench(&args.into(), &config),
        Some(Command::Thumbnail(args)) => commands::thumbnail(&args.into(), &config),
        Some(Command::New(args)) => commands::new(&args.name, args.starter(), &config),
    }
}

/// The default config may be missing. One that the user named must exist, since the name is likely mistyped otherwise.
fn config_path(given: Option<&Path>) -> Result<PathBuf> {
    let Some(path) = given else { return Ok(paths::config_file()) };
    path.metadata().and_then(|_| std::path::absolute(path)).with_context(|| path.display().to_string())
}
