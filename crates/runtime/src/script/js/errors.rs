//! Finds the cause of a JavaScript exception, and the line of the script that threw it.

use rquickjs::{Coerced, Ctx, Exception, FromJs};

use super::budget::Budget;

/// The names of walld's own files start with this in a stack trace.
pub const BUILTIN_PREFIX: &str = "walld/";

pub struct ThrownError {
    /// The script and the line, such as `objects/1/text:5`.
    pub location: Option<String>,
    pub cause: String,
}

impl ThrownError {
    /// Takes the pending exception from the context, if `error` is one.
    pub fn catch(ctx: &Ctx, error: &rquickjs::Error, budget: &Budget) -> Self {
        if !error.is_exception() {
            return Self { location: None, cause: error.to_string() };
        }
        let thrown = ctx.catch();
        let stack = thrown.as_exception().and_then(Exception::stack).unwrap_or_default();
        // Converting the value to text can run the script's code, which must not happen after an overrun.
        let text = if budget.has_overrun() { None } else { Coerced::<String>::from_js(ctx, thrown).ok() };
        // Reading the value may have thrown again.
        ctx.catch();
        Self { location: stack.lines().find_map(script_location), cause: text.map_or("it threw".into(), |text| text.0) }
    }
}

/// Returns the location of a stack frame, if the frame is in a script.
///
/// A frame reads `at update (objects/1/text:5:3)`, or `at objects/1/text:5:3` if its function has no name.
fn script_location(frame: &str) -> Option<String> {
    let frame = frame.trim().trim_start_matches("at ").trim_end_matches(')');
    let position = frame.split_once(" (").map_or(frame, |(_function, position)| position);
    let (location, _column) = position.rsplit_once(':')?;
    (!location.starts_with(BUILTIN_PREFIX) && location.contains('/')).then(|| location.to_owned())
}
