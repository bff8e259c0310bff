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
use syntax::{Name, Statement};
pub use types::Type;

use crate::token::{Place, Result, Token};

/// Built-in functions that WGSL lacks. Compile it before the shader's own files.
pub const LIBRARY: &str = include_str!("library.glsl");

/// An input that is the call `NAME_whole()` is indexed by calling `NAME_item(index)` instead.
pub const WHOLE_SUFFIX: &str = "_whole()";
pub const ITEM_SUFFIX: &str = "_item";

pub fn translate(tokens: &[Token], host: &Host) -> Result<Translation> {
    emit::translate(&parse::file(tokens)?, host)
}

/// The variables of one declaration, as far as their types are built in.
pub fn declared(tokens: &[Token]) -> Result<Vec<(Name, Type, Place)>> {
    let read = |statement| {
        let Statement::Declare(variable) = statement else { return None };
        let ty = variable.ty.sizes.iter().try_rfold(Type::named(&variable.ty.name)?, |item, size| {
            let count = constant::fold(size.as_ref()?, &|_| None)?.value as usize;
            (count > 0).then(|| Type::Array(item.into(), count))
        })?;
        Some((variable.name, ty, variable.ty.place))
    };
    Ok(parse::file(tokens)?.into_iter().filter_map(read).collect())
}
