//! Lua's string patterns, with a matcher that the time limit can interrupt.
//!
//! Lua's own matcher backtracks inside one C call, so no instruction hook could ever stop it.

mod byte_set;
mod matcher;
mod parser;

pub use matcher::Capture;
pub use parser::Pattern;
