//! The subcommands of `walld`, which need no compositor and no bus. They use the daemon's loader and renderer.

mod bench;
mod check;
mod context;
mod cpu_time;
mod new;
mod render;
#[cfg(test)]
mod tests;
mod thumbnail;
mod trace;

pub use bench::{BenchOptions, bench};
pub use check::check;
pub use new::{Starter, new, set_command};
pub use render::{RenderOptions, render};
pub use thumbnail::{Playability, ThumbnailOptions, thumbnail};
pub use trace::{TraceOptions, trace};
