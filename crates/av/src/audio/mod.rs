//! The daemon's end of sound playback and spectrum capture. Each runs in a helper process of its own.

pub mod capture;
pub mod output;
pub mod supervisor;
