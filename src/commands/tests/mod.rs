//! Tests of the help that authors get: the JSON Schemas, and the diagnostics for each slip.

mod schemas;
mod slips;

use std::path::{Path, PathBuf};

use crate::library;

/// Returns the folders of the bundled scenes and of the starters.
fn example_scenes() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders =
        ["scenes", "src/commands/starter"].into_iter().flat_map(|folder| library::children(&root.join(folder)));
    let mut folders: Vec<_> = folders.collect();
    folders.sort();
    folders
}
