//! Describes an option once for the command lines, the config and the bus, which all take the same values.

use std::ops::RangeInclusive;

use serde_json::Value;

/// An option whose values become a `T`.
pub struct Key<T> {
    pub name: &'static str,
    /// Stands for the value in a line of help.
    pub placeholder: &'static str,
    pub help: &'static str,
    /// Completes the sentence "it must be …".
    pub accepts: &'static str,
    /// Values that a shell can offer, with spaces between them.
    pub words: &'static str,
    /// Takes lower-case text without spaces around it.
    pub(super) parser: fn(&str) -> Option<T>,
}

impl<T> Key<T> {
    pub fn parse(&self, text: &str) -> Option<T> {
        (self.parser)(&text.trim().to_ascii_lowercase())
    }

    /// A number may also be given as one, and numbers with commas between them as a list.
    pub fn read(&self, value: &Value) -> Option<T> {
        let to_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let parts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        self.parse(&parts.iter().map(to_text).collect::<Vec<_>>().join(","))
    }
}

pub(super) fn number_in(text: &str, range: RangeInclusive<f32>) -> Option<f32> {
    text.trim().parse().ok().filter(|number| range.contains(number))
}

/// Reads exactly `COUNT` values with commas between them.
pub(super) fn list_of<T, const COUNT: usize>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<[T; COUNT]> {
    text.split(',').map(|part| parse(part.trim())).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub(super) const PLACES: &str = "center top bottom left right top-left top-right bottom-left bottom-right";

/// Reads one of [`PLACES`], or two percentages. The result is fractions from the top left.
pub(super) fn parse_place(text: &str) -> Option<[f32; 2]> {
    let name = text.replace(' ', "-").replace("centre", "center");
    if !PLACES.split(' ').any(|place| place == name) {
        return list_of(text, parse_percentage);
    }
    let along = |start, end| 0.5 + 0.5 * (f32::from(name.contains(end)) - f32::from(name.contains(start)));
    Some([along("left", "right"), along("top", "bottom")])
}

pub(super) fn parse_percentage(text: &str) -> Option<f32> {
    Some(number_in(text.trim_end_matches('%'), 0.0..=100.0)? / 100.0)
}
