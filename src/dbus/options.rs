//! Reads the `a{sv}` options of `Set` and of the methods like it. An error names the option and what it takes.

use std::collections::HashMap;
use std::path::PathBuf;

use clap::ValueEnum;
use serde_json::Value;
use walld_base::options::{ADJUSTMENT_KEYS, Fit, Key, TRANSITION_KEYS};
use walld_base::text;
use zbus::OwnedVariant;

use super::error::Error;
use super::request::{FramingOptions, SetOptions};
use super::variant::to_json;
use crate::config::{AN_INTERVAL, parse_interval};
use crate::state::SavedPlaylist;

pub type Options = HashMap<String, OwnedVariant>;

/// Returns the option that stands for a key of `[transition]`.
pub fn transition_option(key: &str) -> String {
    if key == "kind" { "transition".into() } else { format!("transition_{key}") }
}

pub fn read_set_options(given: &Options) -> Result<SetOptions, Error> {
    let mut options = SetOptions::default();
    for (name, value) in given {
        let value = &to_json(value);
        let flag = || value.as_bool().map(Some).ok_or_else(|| must_be(name, "a boolean"));
        match name.as_str() {
            "span" => options.span = flag()?,
            "shuffle" => options.playlist.shuffle = flag()?,
            "recursive" => options.playlist.recursive = flag()?,
            "per_output" => options.playlist.per_output = flag()?,
            "every" => {
                let interval = parse_interval(value).ok_or_else(|| must_be(name, AN_INTERVAL))?;
                options.playlist.every_seconds = Some(interval.as_secs_f64());
            }
            "folder" => {
                options.folder = Some(require_absolute(value.as_str().ok_or_else(|| must_be(name, "a string"))?)?)
            }
            _ => match TRANSITION_KEYS.iter().find(|key| transition_option(key.name) == *name) {
                Some(key) => options.transition.push(read(key, name, value)?),
                None => read_framing_option(&mut options.framing, name, value)?,
            },
        }
    }
    Ok(options)
}

pub fn read_saved_playlist(items: Vec<String>, given: &Options) -> Result<SavedPlaylist, Error> {
    if let Some(name) = given.keys().find(|name| !["every", "shuffle"].contains(&name.as_str())) {
        return Err(Error::InvalidArgument(format!("unknown option \"{name}\"; there are every and shuffle")));
    }
    for path in items.iter().filter(|item| item.contains('/')) {
        require_absolute(path)?;
    }
    let options = read_set_options(given)?.playlist;
    Ok(SavedPlaylist { items, every_seconds: options.every_seconds, shuffle: options.shuffle.unwrap_or(false) })
}

/// Also returns the option `reset`.
pub fn read_adjust_options(given: &Options) -> Result<(FramingOptions, bool), Error> {
    let (mut framing, mut resets) = (FramingOptions::default(), false);
    for (name, value) in given {
        match name.as_str() {
            "reset" => resets = to_json(value).as_bool().ok_or_else(|| must_be(name, "a boolean"))?,
            _ => read_framing_option(&mut framing, name, &to_json(value))?,
        }
    }
    Ok((framing, resets))
}

pub fn require_absolute(text: &str) -> Result<PathBuf, Error> {
    let path = text::to_path(text);
    if !path.is_absolute() {
        return Err(Error::InvalidArgument(format!("\"{text}\" must be an absolute path")));
    }
    Ok(path)
}

fn read_framing_option(framing: &mut FramingOptions, name: &str, value: &Value) -> Result<(), Error> {
    if name == "fit" {
        let word = value.as_str().ok_or_else(|| must_be(name, "a string"))?;
        framing.fit = Some(Fit::from_str(word, true).map_err(|_| must_be(name, &text::list_variants::<Fit>()))?);
        return Ok(());
    }
    let hint = || text::suggestion(name, ADJUSTMENT_KEYS.iter().map(|key| key.name).chain(["fit"]));
    let key = ADJUSTMENT_KEYS.iter().find(|key| key.name == name);
    let key = key.ok_or_else(|| Error::InvalidArgument(format!("unknown option \"{name}\"{}", hint())))?;
    framing.adjustments.push(read(key, name, value)?);
    Ok(())
}

fn read<T>(key: &Key<T>, name: &str, value: &Value) -> Result<T, Error> {
    key.read(value).ok_or_else(|| must_be(name, key.accepts))
}

fn must_be(name: &str, expected: &str) -> Error {
    Error::InvalidArgument(format!("{name} must be {expected}"))
}
