//! Pictures that are decoded while they play.

mod movie;

pub use movie::{Movie, Patch};
