//! The command lines of `walld` and `wallctl`.

mod complete;
mod exit;
mod gallery;
mod lookup;
pub mod wallctl;
pub mod walld;
