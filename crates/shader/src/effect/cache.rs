//! Translations on disk. It is only a cache: whatever goes wrong with it, the shader is translated anew.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use walld_format::Error;

use super::Program;

/// Past this the folder is emptied, which also clears out what other builds of walld left.
const MOST_FILES: usize = 2000;

pub fn remembered(
    folder: Option<&Path>,
    key: &impl Hash,
    translate: impl FnOnce() -> Result<Program, Error>,
) -> Result<Program, Error> {
    let build = fs::metadata("/proc/self/exe").and_then(|program| Ok((program.len(), program.modified()?)));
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

/// A file that is cut short is no JSON, so it need not be written in one step.
fn store(folder: &Path, path: &Path, program: &Program) -> std::io::Result<()> {
    if folder.read_dir().is_ok_and(|files| files.count() >= MOST_FILES) {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    fs::write(path, serde_json::to_vec(program)?)
}
