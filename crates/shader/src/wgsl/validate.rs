//! Parses and validates WGSL with naga, and locates its errors in the shader's own text.

use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, FunctionError, ValidationError, ValidationFlags, Validator};
use naga::{Module, Span, Statement};

use super::bindings::{FRAGMENT_ENTRY_POINT, VERTEX_ENTRY_POINT};
use super::{complexity, messages};
use crate::diagnostic::{Diagnostic, Result, SourceLocation};

/// Parses and validates a whole module, and removes all that walld's entry points do not reach.
///
/// The first `user_len` bytes are the user's code. A diagnostic points there if any of its spans does.
pub fn validate(text: &str, user_len: usize) -> Result<Module> {
    let mut module = naga::front::wgsl::parse_str(text).map_err(|error| {
        let notes = error.labels().map(|(_, label)| label).chain(error.notes());
        let notes: Vec<_> = notes.filter(|note| !error.message().contains(note)).collect();
        let message = if notes.is_empty() {
            error.message().into()
        } else {
            format!("{} ({})", error.message(), notes.join("; "))
        };
        Diagnostic {
            location: first_user_location(text, user_len, error.labels().map(|(span, _)| span)),
            message: messages::with_short_types(&message),
        }
    })?;
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(|error| {
        // The last span is the narrowest.
        let spans: Vec<_> =
            error.spans().map(|(span, _)| *span).chain(assignment_span(&module, error.as_inner())).collect();
        Diagnostic {
            location: first_user_location(text, user_len, spans.into_iter().rev()),
            message: messages::describe_invalid(error.as_inner()),
        }
    })?;

    module.entry_points.retain(|entry| [VERTEX_ENTRY_POINT, FRAGMENT_ENTRY_POINT].contains(&&*entry.name));
    compact(&mut module, KeepUnused::No);
    complexity::check_module(&module)
        .map_err(|(span, message)| Diagnostic { location: first_user_location(text, user_len, [span]), message })?;
    Ok(module)
}

/// For a wrong assignment naga points only at the declarations of its two sides.
fn assignment_span(module: &Module, error: &ValidationError) -> Option<Span> {
    let ValidationError::Function { handle, source: FunctionError::InvalidStoreTypes { pointer, value }, .. } = error
    else {
        return None;
    };
    let mut blocks = vec![&module.functions[*handle].body];
    while let Some(block) = blocks.pop() {
        for (statement, span) in block.span_iter() {
            match statement {
                Statement::Store { pointer: to, value: from } if (to, from) == (pointer, value) => return Some(*span),
                Statement::Block(inner) => blocks.push(inner),
                Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                Statement::Switch { cases, .. } => blocks.extend(cases.iter().map(|case| &case.body)),
                _ => {}
            }
        }
    }
    None
}

/// Returns the start of the first span that is in the user's code, or else the end of `text`.
fn first_user_location(text: &str, user_len: usize, spans: impl IntoIterator<Item = Span>) -> SourceLocation {
    let start = spans.into_iter().filter_map(|span| Some(span.to_range()?.start)).find(|&start| start <= user_len);
    let mut lines = text[..start.unwrap_or(text.len())].split('\n');
    let line = lines.clone().count();
    let column = lines.next_back().map_or(0, |line| line.chars().count()) + 1;
    SourceLocation { file: 0, line, column }
}
