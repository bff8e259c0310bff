//! The command lines of `walld` and `wallctl`.

mod add;
mod complete;
mod exit;
mod gallery;
mod keys;
mod lookup;
mod start;
mod swww;
mod thumbnails;
mod ui;
pub mod wallctl;
pub mod walld;

use clap::builder::{OsStringValueParser, TypedValueParser};

/// Takes an argument that may be a path, and so need not be UTF-8.
fn path_text() -> impl TypedValueParser<Value = String> {
    OsStringValueParser::new().map(walld_base::text::of_path)
}
