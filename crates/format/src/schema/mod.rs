//! The JSON files of a wallpaper, as types that mirror them.
//!
//! The readers are lenient: a value of the wrong type reads as absent. Each lists the keys that it
//! does not know, so that the importer can report them as gaps.

pub mod animation;
pub mod bound;
pub mod effect;
pub mod extension;
pub mod material;
pub mod project;
pub mod scene;
