use std::io::Write;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use walld_base::text;

use crate::paths;

static SCENE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/commands/starter/scene");
static SHADER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/commands/starter/shader");
/// For the Lua language server, which reads every file of the folder.
const ANNOTATIONS: &str = include_str!("../../docs/walld.d.lua");

#[derive(clap::Args)]
pub struct NewArgs {
    #[arg(value_parser = parse_name)]
    name: String,
    /// Start with a WGSL shader, not with layers and Lua
    #[arg(long)]
    shader: bool,
}

pub fn new(args: &NewArgs) -> Result<()> {
    let folder = paths::drop_folder().join(&args.name);
    let write = || {
        std::fs::create_dir_all(paths::drop_folder())?;
        // Fails if it exists, so nothing is ever overwritten.
        std::fs::create_dir(&folder)?;
        if args.shader {
            return SHADER.extract(&folder);
        }
        SCENE.extract(&folder)?;
        std::fs::write(folder.join("walld.d.lua"), ANNOTATIONS)
    };
    write().with_context(|| format!("cannot make {}", folder.display()))?;
    let message =
        format!("Made {}\nShow it with `wallctl set {}`. It reloads whenever you save.", folder.display(), args.name);
    Ok(message.lines().try_for_each(|line| writeln!(std::io::stdout(), "{}", text::printable(line)))?)
}

fn parse_name(name: &str) -> Result<String, &'static str> {
    let is_plain = !name.is_empty() && !name.starts_with(['.', '#']) && !name.contains('/');
    is_plain.then(|| name.into()).ok_or("give a folder name, without a / and not starting with . or #")
}
