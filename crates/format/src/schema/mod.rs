//! The JSON files of a wallpaper, as types that mirror them.
//!
//! The readers are lenient: a value of the wrong type reads as absent. Beside each is the [`Shape`](crate::shape::Shape)
//! of its file, which reports what the reader passes over.

pub mod animation;
pub mod bound;
pub mod camera;
pub mod effect;
pub mod extension;
pub mod lively;
pub mod material;
pub mod project;
pub mod scene;
