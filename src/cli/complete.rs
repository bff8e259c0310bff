//! The names that the shells offer as completions. The scripts in `packaging/completions` ask for them.

use std::ffi::OsStr;

use clap_complete::engine::{ArgValueCompleter, CompletionCandidate, PathCompleter, ValueCompleter};
use walld_base::text::printable;

use super::lookup;

/// With this environment variable set to `fish`, a program prints the completions of its arguments and exits.
/// Each line holds a word, a tab and the word's help.
pub const ENV_VAR: &str = "WALLD_COMPLETE";

struct Name {
    word: String,
    help: String,
}

pub fn scene_names() -> ArgValueCompleter {
    names_or_paths(PathCompleter::any(), || {
        let scenes = zbus::block_on(lookup::scenes()).into_iter().filter(|scene| scene.supported);
        scenes.map(|scene| Name { word: scene.name, help: scene.title }).collect()
    })
}

pub fn playlist_names() -> ArgValueCompleter {
    names_or_paths(PathCompleter::dir(), || {
        lookup::playlist_names().map(|word| Name { word, help: String::new() }).collect()
    })
}

pub fn output_names() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        let outputs = zbus::block_on(lookup::outputs()).into_iter();
        starting_with(typed, outputs.map(|output| Name { word: output.name, help: output.description }).collect())
    })
}

/// Offers the names that match what was typed. If none does, or it holds a `/`, offers paths.
fn names_or_paths(paths: PathCompleter, names: fn() -> Vec<Name>) -> ArgValueCompleter {
    ArgValueCompleter::new(move |typed: &OsStr| {
        let is_path = typed.as_encoded_bytes().contains(&b'/');
        let mut candidates = if is_path { Vec::new() } else { starting_with(typed, names()) };
        if candidates.is_empty() {
            candidates = paths.complete(typed);
        }
        // A terminal would obey the control characters in a name.
        candidates.retain(|candidate| candidate.get_value().to_str().is_some_and(|word| printable(word) == word));
        candidates
    })
}

fn starting_with(typed: &OsStr, names: Vec<Name>) -> Vec<CompletionCandidate> {
    let matching = names.into_iter().filter(|name| name.word.as_bytes().starts_with(typed.as_encoded_bytes()));
    let to_candidate = |Name { word, help }| {
        let help = (help != word && !help.is_empty()).then(|| printable(&help).into());
        CompletionCandidate::new(word).help(help)
    };
    matching.map(to_candidate).collect()
}
