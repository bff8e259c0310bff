//! Tests that draw whole scenes on the machine's real driver, and look at the pixels.

mod basics;
mod effects;
mod formats;
mod frames;
mod lighting;
mod masks;
mod models;
mod post;
mod reuse;
mod shaders;
pub mod support;
