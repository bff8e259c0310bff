//! Refuses what would overflow naga's stack, or keep a driver compiling without end.

use naga::proc::Layouter;
use naga::{Block, Function, Module, Span, Statement};
use walld_base::limits;

use crate::token::{Kind, Place, Result, Token};

/// One pair of brackets, and the expression that is being read in it.
#[derive(Default)]
struct Level {
    opening: Place,
    operators: usize,
    deepest_inside: usize,
    deepest_finished: usize,
}

impl Level {
    /// An upper bound, as if each operator had all the others under it.
    fn depth(&self) -> usize {
        self.deepest_finished.max(self.operators + self.deepest_inside)
    }

    fn finish_expression(&mut self) {
        *self = Self { opening: self.opening, deepest_finished: self.depth(), ..Self::default() };
    }
}

/// For WGSL, before it is parsed.
pub fn check_depth(tokens: &[Token]) -> Result<()> {
    let (mut outer, mut level) = (Vec::new(), Level::default());
    for (index, token) in tokens.iter().enumerate() {
        match &*token.text {
            "(" | "[" | "{" => {
                outer.push(std::mem::replace(&mut level, Level { opening: token.place, ..Level::default() }))
            }
            ")" | "]" | "}" => {
                let inside = std::mem::replace(&mut level, outer.pop().unwrap_or_default()).depth();
                (level.operators, level.deepest_inside) = (level.operators + 1, level.deepest_inside.max(inside));
                if token.is("}") && !tokens.get(index + 1).is_some_and(|next| next.is("else")) {
                    level.finish_expression();
                }
            }
            "," | ";" => level.finish_expression(),
            _ => level.operators += usize::from(token.kind == Kind::Symbol),
        }
        token.place.within("the nesting", outer.len(), limits::NESTING)?;
        token.place.within("the depth of this expression", level.depth(), limits::EXPRESSION_DEPTH)?;
    }
    // naga would only notice in the prelude.
    if outer.is_empty() { Ok(()) } else { level.opening.fail("this bracket is never closed") }
}

/// For a valid module.
pub fn check_module(module: &Module) -> std::result::Result<(), (Span, String)> {
    for (handle, global) in module.global_variables.iter() {
        let name = global.name.as_deref().unwrap_or_default();
        if global.binding.is_some() && name != "u" && !name.starts_with("walld_") {
            return Err((module.global_variables.get_span(handle), format!("walld has nothing to bind to `{name}`")));
        }
    }
    let mut layouter = Layouter::default();
    layouter.update(module.to_ctx()).map_err(|error| (module.types.get_span(error.ty), error.to_string()))?;
    if module.types.iter().any(|(ty, _)| layouter[ty].size as usize > 4 * limits::SHADER_VALUE_NUMBERS) {
        let message =
            format!("the count of numbers in one value is over the limit of {}", limits::SHADER_VALUE_NUMBERS);
        return Err((Span::UNDEFINED, message));
    }
    // Drivers inline every call. A function comes after all that it calls.
    let mut sizes = Vec::new();
    for (handle, function) in module.functions.iter() {
        sizes.push(inlined_size(function, &sizes));
        if sizes[handle.index()] > limits::SHADER_STEPS {
            let message =
                format!("with all its calls, this function is over the limit of {} steps", limits::SHADER_STEPS);
            return Err((module.functions.get_span(handle), message));
        }
    }
    Ok(())
}

fn inlined_size(function: &Function, sizes: &[usize]) -> usize {
    let (mut size, mut blocks): (_, Vec<&Block>) = (function.expressions.len() + 1, vec![&function.body]);
    while let Some(block) = blocks.pop() {
        for statement in block {
            match statement {
                Statement::Call { function, .. } => size += sizes[function.index()],
                Statement::Block(inner) => blocks.push(inner),
                Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                Statement::Switch { cases, .. } => blocks.extend(cases.iter().map(|case| &case.body)),
                _ => {}
            }
        }
    }
    size
}
