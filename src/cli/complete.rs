//! The names that the shells' completions offer. `packaging/completions` asks for them.

use std::ffi::OsStr;

use clap_complete::engine::{ArgValueCompleter, CompletionCandidate, PathCompleter, ValueCompleter};
use walld_base::text::printable;

use crate::dbus::Client;

/// With this set to `fish`, a program prints what completes its arguments: a word, a tab and its help to a line.
pub const VARIABLE: &str = "WALLD_COMPLETE";

pub fn scene_names() -> ArgValueCompleter {
    names_or_paths(PathCompleter::any(), || {
        let scenes = zbus::block_on(super::scenes()).into_iter().filter(|scene| scene.supported);
        scenes.map(|scene| (scene.name, scene.title)).collect()
    })
}

pub fn playlist_names() -> ArgValueCompleter {
    names_or_paths(PathCompleter::dir(), || {
        super::usual_config().playlists.into_keys().map(|name| (name, String::new())).collect()
    })
}

pub fn output_names() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        let status = zbus::block_on(async { Client::connect().await?.status().await }).unwrap_or_default();
        matching(typed, status.outputs.into_iter().map(|output| (output.name, output.description)).collect())
    })
}

fn names_or_paths(paths: PathCompleter, names: fn() -> Vec<(String, String)>) -> ArgValueCompleter {
    ArgValueCompleter::new(move |typed: &OsStr| {
        let named = if typed.as_encoded_bytes().contains(&b'/') { Vec::new() } else { matching(typed, names()) };
        let mut candidates = if named.is_empty() { paths.complete(typed) } else { named };
        candidates.retain(|candidate| candidate.get_value().to_str().is_some_and(|word| printable(word) == word));
        candidates
    })
}

fn matching(typed: &OsStr, names: Vec<(String, String)>) -> Vec<CompletionCandidate> {
    let fitting = names.into_iter().filter(|(name, _)| name.as_bytes().starts_with(typed.as_encoded_bytes()));
    let describe = |(name, about): (String, String)| {
        let help = (about != name && !about.is_empty()).then(|| printable(&about).into());
        CompletionCandidate::new(name).help(help)
    };
    fitting.map(describe).collect()
}
