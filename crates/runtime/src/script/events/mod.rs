//! Turns what happens on the desktop into the names and arguments of callbacks.

pub mod cursor;
pub mod media;
