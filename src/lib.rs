pub mod anim;
pub mod format;
pub mod limits;
pub mod media;
pub mod play;
pub mod properties;
pub mod render;
pub mod scene;
pub mod text;

#[cfg(test)]
#[path = "../tests/support/fixtures.rs"]
mod fixtures;
