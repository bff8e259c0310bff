//! Rejects shaders that would overflow naga's stack, or keep a driver compiling without end.

use naga::proc::Layouter;
use naga::{Block, Function, Module, Span, Statement};
use walld_base::limits;

use crate::diagnostic::{Result, SourceLocation};
use crate::token::{Token, TokenKind};

/// One pair of brackets, and the expression that is being read inside it.
#[derive(Default)]
struct Bracket {
    opening: SourceLocation,
    /// The number of operators in the current expression.
    operators: usize,
    /// The depth of the deepest bracket in the current expression.
    max_inner_depth: usize,
    /// The depth of the deepest expression before the current one.
    max_earlier_depth: usize,
}

impl Bracket {
    /// Returns an upper bound on the depth, as if each operator had all the others below it.
    fn depth(&self) -> usize {
        self.max_earlier_depth.max(self.operators + self.max_inner_depth)
    }

    fn finish_expression(&mut self) {
        *self = Self { opening: self.opening, max_earlier_depth: self.depth(), ..Self::default() };
    }
}

/// Checks the nesting and the expression depth of WGSL tokens, before naga parses them.
pub fn check_depth(tokens: &[Token]) -> Result<()> {
    let mut outer = Vec::new();
    let mut bracket = Bracket::default();
    for (index, token) in tokens.iter().enumerate() {
        match &*token.text {
            "(" | "[" | "{" => {
                outer.push(std::mem::replace(&mut bracket, Bracket { opening: token.location, ..Bracket::default() }))
            }
            ")" | "]" | "}" => {
                let inside = std::mem::replace(&mut bracket, outer.pop().unwrap_or_default()).depth();
                bracket.operators += 1;
                bracket.max_inner_depth = bracket.max_inner_depth.max(inside);
                // naga nests each `else if` inside the one before, so a chain counts as one expression.
                if token.is("}") && !tokens.get(index + 1).is_some_and(|next| next.is("else")) {
                    bracket.finish_expression();
                }
            }
            "," | ";" => bracket.finish_expression(),
            _ => bracket.operators += usize::from(token.kind == TokenKind::Punctuation),
        }
        token.location.check_limit("the nesting", outer.len(), limits::NESTING)?;
        token.location.check_limit("the depth of this expression", bracket.depth(), limits::EXPRESSION_DEPTH)?;
    }
    // naga would report an unclosed bracket only when it reached the prelude.
    if outer.is_empty() { Ok(()) } else { bracket.opening.fail("this bracket is never closed") }
}

/// Checks a valid module's bindings, the sizes of its types, and the sizes of its functions after inlining.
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
    // Drivers inline every call. naga lists each function after all those that it calls.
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

/// `sizes` holds the inlined sizes of the functions before this one.
fn inlined_size(function: &Function, sizes: &[usize]) -> usize {
    let mut size = function.expressions.len() + 1;
    let mut blocks: Vec<&Block> = vec![&function.body];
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
