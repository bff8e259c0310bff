pub mod anim;
pub mod format;
pub mod limits;
pub mod properties;
pub mod text;

#[cfg(test)]
#[path = "../tests/support/fixtures.rs"]
mod fixtures;
