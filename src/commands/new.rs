//! `walld new`, which puts a starter scene in the drop folder.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use walld_base::text;

use super::context::CommandContext;
use crate::paths;

static SCENE_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/commands/starter/scene");
static SHADER_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/commands/starter/shader");
/// Describes the script API to the Lua language server, which reads every file of the scene's folder.
const LUA_ANNOTATIONS: &str = include_str!("../../docs/walld.d.lua");
/// The starter files name these in `$schema`, so that an editor completes and checks them.
const PROJECT_SCHEMA: &str = include_str!("../../schemas/project.schema.json");
const SCENE_SCHEMA: &str = include_str!("../../schemas/scene.schema.json");

#[derive(Clone, Copy)]
pub enum Starter {
    /// A scene with layers and a Lua script.
    Scene,
    /// A single WGSL shader.
    Shader,
}

pub fn new(name: &str, starter: Starter, config_path: &Path) -> Result<()> {
    let context = CommandContext::read(config_path);
    let namesakes = context.library().resolve_name(name);
    let folder = paths::drop_folder().join(name);
    write_files(&folder, starter).with_context(|| format!("cannot make {}", folder.display()))?;

    let path = folder.to_string_lossy();
    let mut lines = vec![format!("Made {path}")];
    let spec = match namesakes {
        None => name,
        Some(Ok(hidden)) if hidden.name == name && !hidden.spec.contains('/') => {
            lines.push(format!("It takes the name of another scene, which is now called {}.", hidden.spec));
            name
        }
        Some(_) => {
            lines.push("Another scene has that name too.".into());
            &path
        }
    };
    lines.extend(set_command(spec).map(|command| format!("Show it with `{command}`. It reloads whenever you save.")));
    for line in lines {
        writeln!(io::stdout(), "{}", text::printable(&line))?;
    }
    Ok(())
}

/// Returns the command that shows a scene, quoted so that it can be pasted. A terminal would obey control characters
/// even inside quotes, so a spec with any gets none.
pub fn set_command(spec: &str) -> Option<String> {
    let quoted = shlex::try_quote(spec).ok().filter(|_| text::printable(spec) == spec)?;
    let end_of_options = if spec.starts_with('-') { "-- " } else { "" };
    Some(format!("wallctl set {end_of_options}{quoted}"))
}

fn write_files(folder: &Path, starter: Starter) -> io::Result<()> {
    std::fs::create_dir_all(paths::drop_folder())?;
    // This fails if the folder exists, so nothing is ever overwritten.
    std::fs::create_dir(folder)?;
    std::fs::write(folder.join("project.schema.json"), PROJECT_SCHEMA)?;
    match starter {
        Starter::Shader => SHADER_FILES.extract(folder),
        Starter::Scene => {
            SCENE_FILES.extract(folder)?;
            std::fs::write(folder.join("scene.schema.json"), SCENE_SCHEMA)?;
            std::fs::write(folder.join("walld.d.lua"), LUA_ANNOTATIONS)
        }
    }
}
