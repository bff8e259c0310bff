//! The main thread, which decides what each output shows.
//!
//! `policy` makes the decisions, and `event_loop` feeds it events and carries out its actions. `files` reads and
//! watches the disk for it, and `io` holds the timers and threads that the other actions need.

mod event_loop;
mod files;
mod io;
mod policy;
#[cfg(test)]
mod tests;

pub use event_loop::run;
