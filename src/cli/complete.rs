//! The names that the shells offer as completions. The scripts in `packaging/completions` ask for them.

use std::ffi::OsStr;

use clap_complete::engine::{ArgValueCompleter, CompletionCandidate, PathCompleter, ValueCompleter};
use walld_base::text::printable;
use walld_format::json::JsonExt;

use super::lookup;
use crate::dbus::PropertyOption;
use crate::library;

/// With this environment variable set to `fish`, a program prints the completions of its arguments and exits.
/// Each line holds a word, a tab and the word's help.
pub const ENV_VAR: &str = "WALLD_COMPLETE";

struct Name {
    word: String,
    help: String,
}

pub fn scene_names() -> ArgValueCompleter {
    names_and_paths(PathCompleter::any().filter(library::is_wallpaper), || {
        let scenes = zbus::block_on(lookup::scenes()).into_iter().filter(|scene| scene.supported);
        scenes.map(|scene| Name { word: scene.name, help: scene.title }).collect()
    })
}

pub fn playlist_names() -> ArgValueCompleter {
    names_and_paths(PathCompleter::dir(), || {
        lookup::playlist_names().map(|word| Name { word, help: String::new() }).collect()
    })
}

pub fn output_names() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        let outputs = zbus::block_on(lookup::outputs()).into_iter();
        starting_with(typed, outputs.map(|output| Name { word: output.name, help: output.description }).collect())
    })
}

pub fn property_keys() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        let settable = zbus::block_on(lookup::properties()).into_iter().filter(|property| property.value.is_some());
        starting_with(typed, settable.map(|property| Name { word: property.key, help: property.label }).collect())
    })
}

/// Offers the options of a combo, the two values of a bool, or files.
pub fn property_values() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        // A completer is given only its own word. The key is the one before it on the command line.
        let key = std::env::args_os().nth_back(1).unwrap_or_default();
        let properties = zbus::block_on(lookup::properties());
        let names = match properties.into_iter().find(|property| key.eq_ignore_ascii_case(&property.key)) {
            Some(property) if property.takes_file() => return printable_only(PathCompleter::any().complete(typed)),
            Some(property) if property.kind == "bool" => {
                ["true", "false"].map(|word| Name { word: word.into(), help: String::new() }).into()
            }
            Some(property) => {
                let to_name = |option: PropertyOption| Some(Name { word: option.value.to_text()?, help: option.label });
                property.options.into_iter().filter_map(to_name).collect()
            }
            None => Vec::new(),
        };
        starting_with(typed, names)
    })
}

pub fn timeline_names() -> ArgValueCompleter {
    ArgValueCompleter::new(|typed: &OsStr| {
        let animations = zbus::block_on(lookup::animations()).into_iter().map(|found| found.animation);
        starting_with(typed, animations.map(|animation| Name { word: animation.name, help: animation.site }).collect())
    })
}

/// Offers the names and the paths that start with what was typed. With a `/` it can only be a path.
fn names_and_paths(paths: PathCompleter, names: fn() -> Vec<Name>) -> ArgValueCompleter {
    ArgValueCompleter::new(move |typed: &OsStr| {
        let is_path = typed.as_encoded_bytes().contains(&b'/');
        let mut candidates = if is_path { Vec::new() } else { starting_with(typed, names()) };
        candidates.extend(printable_only(paths.complete(typed)));
        candidates
    })
}

/// A terminal would obey the control characters in a name.
fn printable_only(mut candidates: Vec<CompletionCandidate>) -> Vec<CompletionCandidate> {
    candidates.retain(|candidate| candidate.get_value().to_str().is_some_and(|word| printable(word) == word));
    candidates
}

fn starting_with(typed: &OsStr, names: Vec<Name>) -> Vec<CompletionCandidate> {
    let matching = names.into_iter().filter(|name| name.word.as_bytes().starts_with(typed.as_encoded_bytes()));
    let to_candidate = |Name { word, help }| {
        let help = (help != word && !help.is_empty()).then(|| printable(&help).into());
        CompletionCandidate::new(word).help(help)
    };
    printable_only(matching.map(to_candidate).collect())
}
