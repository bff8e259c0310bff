//! The values, clocks and limits that every other crate of walld uses.

pub mod anim;
pub mod backoff;
pub mod cancel;
pub mod color;
pub mod diagnostic;
pub mod json_store;
pub mod limits;
pub mod locale;
pub mod memory;
pub mod noise;
pub mod options;
pub mod parallel;
pub mod process;
pub mod rect;
pub mod retries;
pub mod text;
pub mod theme;
