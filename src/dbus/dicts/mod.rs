//! The `a{sv}` dictionaries of the interface, and their conversions to and from the types that the programs use.
//!
//! A dictionary has the keys of `wallctl`'s JSON, and leaves out what is `null` there. Every integer travels as `x`
//! and every float as `d`. Other programs rely on those types, so a key must never change its own.

mod adjustments;
mod animation;
mod collection;
mod listing;
mod log;
mod property;
mod status;

pub use animation::{AnimationDict, EventDict};
pub use collection::{FolderDict, PlaylistDict};
pub use listing::ListingDict;
pub use log::LogDict;
pub use property::PropertyDict;
use serde::{Deserialize, Serialize};
pub use status::{ChangedProperties, StatusDict, StatusVariant};
use zbus::{Signature, Type};

use super::variant::replace_nul;

/// A string that holds no NUL, and so is safe to send.
#[derive(Debug, Serialize, Deserialize, Type)]
#[serde(transparent)]
struct Text(String);

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(replace_nul(&text))
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.0
    }
}

/// An enum that travels as the name of its variant.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
struct ByName<T>(T);

impl<T> Type for ByName<T> {
    const SIGNATURE: &'static Signature = &Signature::Str;
}

pub fn convert_all<T, U: From<T>>(items: Vec<T>) -> Vec<U> {
    items.into_iter().map(U::from).collect()
}
