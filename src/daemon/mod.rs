//! The main thread, which decides what each output shows.
//!
//! `policy` makes the decisions, `event_loop` feeds it events and carries out its actions, and `io` holds the files,
//! timers and threads that those actions need.

mod event_loop;
mod io;
mod policy;
#[cfg(test)]
mod tests;

pub use event_loop::run;
