//! Translates GLSL to WGSL with a preprocessor, a parser, and one typed pass that makes every conversion explicit.
//!
//! naga's own GLSL front end rejects many real shaders and misreads some: it evaluates both sides of
//! `&&`, and keeps a loop's variables from one iteration to the next. This front end accepts GLSL ES 3.00,
//! and also the looser conversions of HLSL, which Wallpaper Engine's dialect relies on.

mod constant;
mod emit;
mod parse;
mod preprocess;
mod syntax;
mod types;

pub use emit::{Host, ITEM_SUFFIX, Input, Translation, WHOLE_SUFFIX};
pub use preprocess::{preprocess, required_header};
use syntax::{Name, Statement};
pub use types::Type;

use crate::diagnostic::{Result, SourceLocation};
use crate::token::Token;

/// The built-in functions that WGSL lacks. Compile this text before the shader's own files.
pub const LIBRARY: &str = include_str!("library.glsl");

pub fn translate(tokens: &[Token], host: &Host) -> Result<Translation> {
    emit::translate(&parse::file(tokens)?, host)
}

/// Returns the name, type and location of each variable in a declaration. Variables of struct types are left out.
pub fn declared_variables(tokens: &[Token]) -> Result<Vec<(Name, Type, SourceLocation)>> {
    let read = |statement| {
        let Statement::Declare(variable) = statement else { return None };
        let ty = variable.ty.sizes.iter().try_rfold(Type::named(&variable.ty.name)?, |item, size| {
            let count = constant::fold(size.as_ref()?, &|_| None)?.value as usize;
            (count > 0).then(|| Type::Array(item.into(), count))
        })?;
        Some((variable.name, ty, variable.ty.location))
    };
    Ok(parse::file(tokens)?.into_iter().filter_map(read).collect())
}
