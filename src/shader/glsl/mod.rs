//! GLSL to WGSL: a preprocessor, a parser, and one typed pass that spells out every conversion.
//!
//! naga's own GLSL reader refuses many real shaders and misreads some: it evaluates both sides of
//! `&&`, and keeps a loop's variables from one round to the next. This front end takes GLSL ES 3.00,
//! and the looser conversions of HLSL too, which Wallpaper Engine's dialect relies on.

mod constant;
mod emit;
mod parse;
mod preprocess;
mod syntax;
mod types;

pub use emit::{Host, Input, Translation};
pub use preprocess::preprocess;
pub use types::Type;

use super::token::{Result, Token};

/// Built-in functions that WGSL lacks. Compile it before the shader's own files.
pub const LIBRARY: &str = include_str!("library.glsl");

pub fn translate(tokens: &[Token], host: &Host) -> Result<Translation> {
    emit::translate(&parse::file(tokens)?, host)
}
