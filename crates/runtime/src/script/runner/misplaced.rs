//! Recognises a SceneScript for a vector that its author has attached to a number or a switch.
//!
//! The editor offers its snippets on every value, so real scenes have these. They fail in Wallpaper Engine too, which
//! makes them a slip of the scene and not a gap of walld.

use walld_base::diagnostic::Diagnostic;

/// Only vectors have these methods.
const VECTOR_METHODS: [&str; 8] = ["add", "subtract", "multiply", "divide", "copy", "mix", "normalize", "length"];

/// `error` is what `callback` has thrown when it was given a value that is no vector.
pub(super) fn hint_for(source: &str, callback: &str, error: &str) -> Option<Diagnostic> {
    let error = Diagnostic::parse(error).filter(|error| error.message == "TypeError: not a function")?;
    let line = source.lines().nth(error.position?.line.checked_sub(1)?)?;
    let (_, parameters) = source.split_once(&format!("function {callback}("))?;
    let value = parameters.split(')').next()?.rsplit(',').next()?.trim();
    let is_called = |method: &&str| {
        let ends_a_name = |letter: char| letter.is_alphanumeric() || "_$.".contains(letter);
        line.match_indices(&format!("{value}.{method}(")).any(|(start, _)| !line[..start].ends_with(ends_a_name))
    };
    let method = VECTOR_METHODS.into_iter().find(is_called)?;
    let message = format!(
        "{value} is no vector here, so it has no {method}, and {callback} is not called again; \
         move the script to a vector, such as origin"
    );
    Some(Diagnostic { message, ..error })
}
