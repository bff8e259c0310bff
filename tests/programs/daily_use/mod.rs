//! What someone with a dotfile manager, two monitors and a hand-written scene runs into.

mod changing;
mod choices;
mod commands;
mod completions;
mod framing;
mod mistakes;
mod pictures;
mod recipes;
mod swww;

use std::process::Output;

use serde_json::{Value, json};
use walld_fixtures::{scene, solid, write_files};

use crate::desktop::{Desktop, WALLD};

fn run_walld(desktop: &Desktop, arguments: &[&str]) -> Output {
    desktop.command(WALLD).args(arguments).output().unwrap()
}

/// Writes files whose names are relative to the home folder, which is also the current one.
fn write_home(desktop: &Desktop, files: &[(&str, &[u8])]) {
    write_files(&desktop.path(""), files);
}

/// Adds the scene `mine`, whose one layer has a Lua script on its colour.
fn add_scripted_scene(desktop: &Desktop, script: &str) {
    let file = scene(json!([solid(json!({"color": {"value": "1 1 1", "lua": "a.lua"}}))]));
    desktop.write(&[("scenes/mine/a.lua", script.as_bytes()), ("scenes/mine/scene.json", &file)]);
}

fn mentions(list: &Value, text: &str) -> bool {
    list.as_array().into_iter().flatten().any(|message| message.as_str().unwrap().contains(text))
}
