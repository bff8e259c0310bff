//! The options that the config and the command lines set, and that the lower crates act on.
//!
//! The doc comments on the variants are the help text of the command lines.

mod adjustment;
mod framing;
mod key;
mod transition;

pub use adjustment::{ADJUSTMENT_KEYS, Adjustment, Adjustments};
use clap::ValueEnum;
pub use framing::{BarFill, ColorFilters, Filter, Fit, Flip, Framing, Look};
pub use key::Key;
pub use transition::{Curve, ScreenPoint, TRANSITION_KEYS, Transition, TransitionKind, TransitionSetting};

/// What a scene does while nobody is at the computer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum IdleBehavior {
    /// Coasts to a stop
    #[default]
    Freeze,
    /// Dissolves to the backdrop
    Fade,
}

/// Where the wallpaper lies among the compositor's layers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum StackingLayer {
    #[default]
    Background,
    Bottom,
}

/// How a web page is played.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct WebOptions {
    /// A program's name or path. With `None`, walld looks for one that it knows.
    pub browser: Option<String>,
    pub has_network: bool,
}
