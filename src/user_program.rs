//! Runs a program of the user's as if they had started it themselves, whatever has started walld.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::fs::{Access, access};
use walld_base::process;

use crate::systemd::{Manager, notify};

/// A login shell adds these folders of the home to `PATH`. systemd and most display managers do not.
const USER_FOLDERS: [&str; 5] = [".local/bin", "bin", ".cargo/bin", "go/bin", ".nix-profile/bin"];

/// Blocks until the program has ended, and ends it after `timeout`.
pub fn run(program: &str, arguments: impl Iterator<Item = String>, timeout: Duration) -> Result<ExitStatus> {
    let path = search_path()?;
    let file = find(program, &path)?;
    if notify::is_service()
        && let Ok(connection) = zbus::block_on(zbus::Connection::session())
        && let Some(manager) = zbus::block_on(Manager::find(&connection))
    {
        let words: Vec<_> = [file.to_string_lossy().into()].into_iter().chain(arguments).collect();
        return zbus::block_on(manager.run("walld's on_change", &words, &path.to_string_lossy(), timeout));
    }
    let mut child = process::command(file).args(arguments).env("PATH", path).spawn()?;
    Ok(process::wait_with_timeout(&mut child, timeout)?)
}

pub fn exists(program: &str) -> bool {
    search_path().and_then(|path| find(program, &path)).is_ok()
}

fn search_path() -> Result<OsString> {
    let mut folders: Vec<_> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or("/usr/bin:/bin".into())).collect();
    let of_user = dirs::home_dir().into_iter().flat_map(|home| USER_FOLDERS.map(|folder| home.join(folder)));
    let missing: Vec<_> = of_user.filter(|folder| folder.is_dir() && !folders.contains(folder)).collect();
    // They come first, as in a login shell, so that the user's own version of a tool wins.
    folders.splice(..0, missing);
    Ok(std::env::join_paths(folders)?)
}

fn find(program: &str, path: &OsString) -> Result<PathBuf> {
    if program.contains('/') {
        access(program, Access::EXEC_OK).map_err(std::io::Error::from)?;
        return Ok(std::path::absolute(program)?);
    }
    let can_run = |file: &Path| file.is_file() && access(file, Access::EXEC_OK).is_ok();
    let found = std::env::split_paths(path).map(|folder| folder.join(program)).find(|file| can_run(file));
    Ok(std::path::absolute(found.with_context(|| format!("it is in no folder of {}", path.display()))?)?)
}
