//! The scenes that can be chosen, and what a name on a command line or in the config means.

mod fingerprint;
mod folders;
mod index;
mod item;
mod location;
mod resolve;
mod steam;
#[cfg(test)]
mod tests;

pub use fingerprint::Fingerprint;
pub use folders::{children, is_hidden, is_scene, scenes_in};
pub use index::Library;
pub use item::{Condition, Item, ItemVersion, Listing};
pub use location::{Location, SceneRef, is_name, without_prefix};
pub use resolve::{PathFacts, ResolveError};
pub use steam::Steam;

/// The scene that plays when neither the config nor `wallctl` names one.
pub const DEFAULT_SCENE: &str = "bundled:starfield";
