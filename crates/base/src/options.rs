//! The options that the config and the command lines set, and that the lower crates act on.
//!
//! The doc comments on the variants are the help text of the command lines.

use clap::ValueEnum;
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// How a scene is placed on an output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Framing {
    pub fit: Fit,
    /// The point of the scene that lies on the same point of the output, as fractions from the top left.
    pub position: Vec2,
    /// Multiplies the size that the fit gives.
    pub zoom: f32,
}

impl From<Fit> for Framing {
    fn from(fit: Fit) -> Self {
        Self { fit, position: Vec2::splat(0.5), zoom: 1.0 }
    }
}

impl Default for Framing {
    fn default() -> Self {
        Fit::default().into()
    }
}

/// How a scene is scaled to an output.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    /// Fill the output, and cut off what sticks out
    #[default]
    Cover,
    /// Show all of the scene, with black bars
    Contain,
    /// Fill the output, and distort
    Stretch,
    /// One pixel of the scene to one of the output
    Center,
}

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

/// How one scene replaces another. The renderer's shaders use the variants' numbers, so their order matters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum TransitionKind {
    /// Change at once
    None,
    /// Dissolve into the new scene
    #[default]
    Fade,
    /// Uncover the new scene from the left
    Wipe,
    /// Uncover the new scene in a circle from the centre
    Grow,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transition {
    pub kind: TransitionKind,
    pub seconds: f64,
}

impl Default for Transition {
    fn default() -> Self {
        Self { kind: TransitionKind::default(), seconds: 0.4 }
    }
}
