//! `walld new`, which puts a starter scene in the drop folder.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use walld_base::text;

use crate::paths;

static SCENE_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/commands/starter/scene");
static SHADER_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/commands/starter/shader");
/// Describes the script API to the Lua language server, which reads every file of the scene's folder.
const LUA_ANNOTATIONS: &str = include_str!("../../docs/walld.d.lua");

#[derive(Clone, Copy)]
pub enum Starter {
    /// A scene with layers and a Lua script.
    Scene,
    /// A single WGSL shader.
    Shader,
}

pub fn new(name: &str, starter: Starter) -> Result<()> {
    let folder = paths::drop_folder().join(name);
    write_files(&folder, starter).with_context(|| format!("cannot make {}", folder.display()))?;
    let message =
        format!("Made {}\nShow it with `wallctl set {name}`. It reloads whenever you save.", folder.display());
    for line in message.lines() {
        writeln!(io::stdout(), "{}", text::printable(line))?;
    }
    Ok(())
}

fn write_files(folder: &Path, starter: Starter) -> io::Result<()> {
    std::fs::create_dir_all(paths::drop_folder())?;
    // This fails if the folder exists, so nothing is ever overwritten.
    std::fs::create_dir(folder)?;
    match starter {
        Starter::Shader => SHADER_FILES.extract(folder),
        Starter::Scene => {
            SCENE_FILES.extract(folder)?;
            std::fs::write(folder.join("walld.d.lua"), LUA_ANNOTATIONS)
        }
    }
}
