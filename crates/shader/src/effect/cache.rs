//! A cache of translated shaders on disk. After any failure of the cache, the shader is simply translated again.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use walld_format::Error;

use super::program::Program;

/// At this many files the folder is emptied, which also removes what other builds of walld left.
const MAX_FILES: usize = 2000;

/// Returns the program that is cached under `key`, or calls `translate` and caches its result.
pub fn cached(
    folder: Option<&Path>,
    key: &impl Hash,
    translate: impl FnOnce() -> Result<Program, Error>,
) -> Result<Program, Error> {
    // The executable's size and time are part of the key, so one build never reads the files of another.
    let build = fs::metadata("/proc/self/exe").and_then(|executable| Ok((executable.len(), executable.modified()?)));
    let (Some(folder), Ok(build)) = (folder, build) else { return translate() };
    let mut hasher = DefaultHasher::new();
    (build, key).hash(&mut hasher);
    let path = folder.join(format!("{:016x}.json", hasher.finish()));
    if let Some(program) = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return Ok(program);
    }
    let program = translate()?;
    if let Err(error) = store(folder, &path, &program) {
        tracing::debug!("cannot write {}: {error}", path.display());
    }
    Ok(program)
}

/// The write need not be atomic, since a truncated file is not valid JSON and so is ignored.
fn store(folder: &Path, path: &Path, program: &Program) -> std::io::Result<()> {
    if folder.read_dir().is_ok_and(|files| files.count() >= MAX_FILES) {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    fs::write(path, serde_json::to_vec(program)?)
}
