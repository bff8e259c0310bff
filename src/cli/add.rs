//! Checks wallpapers and copies them into the drop folder, for `wallctl add` and the picker. This needs no daemon.

use std::io::{self, Write, stdout};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use serde_json::Value;
use walkdir::WalkDir;
use walld_base::process;
use walld_base::text::{self, printable, printable_block};
use walld_format::wallpaper::{self, Wallpaper};

use crate::library::{self, PathFacts};
use crate::paths;

/// One that fails does not keep the others out.
pub fn add_all(paths: &[PathBuf]) -> Result<()> {
    let mut failures = 0;
    for path in paths {
        match add(path) {
            Ok(Some(name)) => writeln!(stdout(), "{}", printable(&format!("Added {} as {name}", text::of_path(path))))?,
            Ok(None) => writeln!(stdout(), "{} is in the library already", printable(&text::of_path(path)))?,
            Err(error) if paths.len() == 1 => return Err(error),
            Err(error) => {
                eprintln!("wallctl: {}", printable_block(&format!("{error:#}")));
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} of {} were not added", paths.len());
    Ok(())
}

/// Returns the name that the copy has got, or `None` if the wallpaper lies in the drop folder already.
pub fn add(path: &Path) -> Result<Option<String>> {
    let shown = text::of_path(path);
    let path = std::path::absolute(path)?;
    check(&path)?;
    let source = wallpaper::root(&path);
    let real_source = source.canonicalize().context(shown.clone())?;
    let drop_folder = paths::drop_folder();
    std::fs::create_dir_all(&drop_folder).with_context(|| text::of_path(&drop_folder))?;
    let real_folder = drop_folder.canonicalize()?;
    ensure!(!real_folder.starts_with(&real_source), "{shown} holds the library itself");
    if real_source.parent() == Some(&real_folder) {
        return Ok(None);
    }

    let (name, extension) = name_and_extension(if source.file_name().is_some() { source } else { &real_source });
    // Under a hidden name, the daemon takes no notice of a copy that is half done.
    let staged = drop_folder.join(text::to_path(&format!(".adding-{}{extension}", std::process::id())));
    let result = copy(&real_source, &staged).map_err(anyhow::Error::from).and_then(|()| {
        // A preset needs its base beside it, and a link may lead nowhere from here.
        Wallpaper::open(&staged).map_err(|error| error.kind).context("it would not play from the library")?;
        ensure!(wallpaper::is_wallpaper(&staged), "give it the usual extension for its kind first");
        Ok(publish(&staged, &name, &extension)?)
    });
    if result.is_err() {
        std::fs::remove_file(&staged).or_else(|_| std::fs::remove_dir_all(&staged)).ok();
    }
    result.map(Some).with_context(|| format!("cannot add {shown}"))
}

/// In a process of its own, a file that crashes the check is only refused.
fn check(path: &Path) -> Result<()> {
    let mut command = process::command(process::walld_program("walld"));
    let output =
        command.args(["check", "--json", "--"]).arg(path).stderr(Stdio::null()).output().context("cannot run walld")?;
    let reports: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    match reports[0]["error"].as_str() {
        _ if output.status.success() => Ok(()),
        Some(error) => bail!("{error}"),
        None => bail!("{}: walld crashed while reading it", text::of_path(path)),
    }
}

/// The extension comes with its dot. One that the library would pass over is dropped, so that the content decides.
fn name_and_extension(source: &Path) -> (String, String) {
    let name = PathFacts::read(source).name.trim_start_matches('.').to_owned();
    match source.extension() {
        _ if source.is_dir() => (name, String::new()),
        Some(extension) if wallpaper::is_wallpaper(source) => (name, format!(".{}", text::of_path(extension))),
        _ => (name.replace('.', "-"), String::new()),
    }
}

/// A link is copied as a link, so that it reaches no further than it did.
fn copy(source: &Path, target: &Path) -> io::Result<()> {
    for entry in WalkDir::new(source) {
        let entry = entry?;
        let copy: PathBuf =
            target.components().chain(entry.path().components().skip(source.components().count())).collect();
        match entry.file_type() {
            kind if kind.is_dir() => std::fs::create_dir(copy)?,
            kind if kind.is_symlink() => std::os::unix::fs::symlink(entry.path().read_link()?, copy)?,
            kind if kind.is_file() => drop(std::fs::copy(entry.path(), copy)?),
            _ => {}
        }
    }
    Ok(())
}

/// Gives the copy the first name that nothing else in its folder has, whatever their extensions, and returns that.
fn publish(staged: &Path, wanted: &str, extension: &str) -> io::Result<String> {
    let taken: Vec<_> =
        library::children(&staged.with_file_name("")).map(|path| PathFacts::read(&path).name.to_lowercase()).collect();
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    let name = [wanted.to_owned()].into_iter().chain(numbered).find(|name| !taken.contains(&name.to_lowercase()));
    let name = name.expect("the numbers have no end");
    let target = staged.with_file_name(text::to_path(&format!("{name}{extension}")));
    renameat_with(CWD, staged, CWD, target, RenameFlags::NOREPLACE)?;
    Ok(name)
}
