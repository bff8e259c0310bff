//! Pictures that are decoded while they play.

mod frames;
mod movie;

pub use movie::{Movie, Patch, Progress};
