//! The links by which `wallctl` stands in for swww.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::progress::Progress;

/// The client and the daemon. awww is the name that swww has since version 0.12.
pub const SWWW_NAMES: [[&str; 2]; 2] = [["swww", "swww-daemon"], ["awww", "awww-daemon"]];

/// A link that would hide a program further along the `PATH` is left out too.
pub async fn set_up(progress: &mut Progress) -> Result<()> {
    let folder = link_folder()?;
    let wallctl = std::env::current_exe()?;
    let search_path: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    for names in SWWW_NAMES {
        let mut places = search_path.iter().chain([&folder]).flat_map(|folder| names.map(|name| folder.join(name)));
        if let Some(other) = places.find(|path| path.symlink_metadata().is_ok() && !is_link_to_wallctl(path)) {
            progress.leave_to_user(format!(
                "{} is another program, and stays. Remove it, and run this again.",
                other.display()
            ));
            continue;
        }
        for link in names.map(|name| folder.join(name)) {
            if link.read_link().is_ok_and(|target| target == wallctl) {
                continue;
            }
            let make = async || {
                std::fs::create_dir_all(&folder)?;
                if is_link_to_wallctl(&link) {
                    std::fs::remove_file(&link)?;
                }
                Ok(std::os::unix::fs::symlink(&wallctl, &link)?)
            };
            progress.change(["Link", "Linked"], &format!("{} to wallctl", link.display()), make).await?;
        }
    }
    if !search_path.contains(&folder) {
        progress.leave_to_user(format!("Add {} to your PATH.", folder.display()));
    }
    Ok(())
}

pub async fn undo(progress: &mut Progress) -> Result<()> {
    let folder = link_folder()?;
    for link in SWWW_NAMES.as_flattened().iter().map(|name| folder.join(name)).filter(|path| is_link_to_wallctl(path)) {
        progress.remove(&link).await?;
    }
    Ok(())
}

fn link_folder() -> Result<PathBuf> {
    dirs::executable_dir().context("there is no home folder")
}

fn is_link_to_wallctl(path: &Path) -> bool {
    path.read_link().is_ok_and(|target| target.ends_with("wallctl"))
}
