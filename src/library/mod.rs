//! The scenes that can be chosen, and what a name on a command line or in the config means.

mod fingerprint;
mod folders;
mod index;
mod item;
mod listing;
mod location;
mod other_programs;
mod resolve;
mod steam;
#[cfg(test)]
mod tests;

pub use fingerprint::Fingerprint;
pub use folders::{describe_left_out, scenes_in, scenes_under};
pub use index::Library;
pub use item::{Condition, Item, ItemVersion};
pub use listing::{LibraryTier, Listing};
pub use location::{BUNDLED_PREFIX, Location, SceneRef, is_name, without_prefix};
pub use other_programs::{OtherPrograms, SearchRoots};
pub use resolve::{PathFacts, ResolveError};
pub use steam::Steam;
pub use walld_format::wallpaper::{children, is_hidden, is_scene_folder, is_wallpaper};

/// The scene that plays when neither the config nor `wallctl` names one.
pub const DEFAULT_SCENE: &str = "bundled:starfield";
