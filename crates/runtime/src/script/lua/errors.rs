//! Makes every error name the file and line of the script that caused it.

use mlua::Lua;

use crate::script::host::HostResult;

/// The chunk names of walld's own Lua files start with this.
pub const BUILTIN_PREFIX: &str = "walld/";
/// A message that contains this already names a script's file and line.
const LOCATION_MARKER: &str = ".lua:";
const MAX_INSPECTED_FRAMES: usize = 100;

/// Returns the file and line of the innermost call that is in a file of the package.
pub fn current_line(lua: &Lua) -> Option<(String, usize)> {
    // Only the chunk names of the package's files start with `@`.
    let line_of = |frame: &mlua::debug::Debug| {
        Some((frame.source().source?.strip_prefix('@')?.to_owned(), frame.current_line()?))
    };
    (0..MAX_INSPECTED_FRAMES).map_while(|level| lua.inspect_stack(level, line_of)).flatten().next()
}

/// Returns the same as `file:line: `, or an empty string.
pub fn current_location(lua: &Lua) -> String {
    current_line(lua).map_or_else(String::new, |(file, line)| format!("{file}:{line}: "))
}

/// Turns an error of the host into a Lua error at the script's current line.
pub fn with_location<T>(lua: &Lua, result: HostResult<T>) -> mlua::Result<T> {
    result.map_err(|message| mlua::Error::runtime(format!("{}{message}", current_location(lua))))
}

/// Puts the script's path in front of a message that names no file.
pub fn with_path(path: &str, message: String) -> String {
    if message.contains(path) || message.contains(LOCATION_MARKER) { message } else { format!("{path}: {message}") }
}

pub fn is_out_of_memory(error: &mlua::Error) -> bool {
    matches!(root_cause(error), mlua::Error::MemoryError(_))
}

/// Returns an error's message without its traceback.
///
/// An error from walld's own Lua, or one that was raised without a location, gets the script's line from the traceback.
pub fn describe(error: &mlua::Error) -> String {
    let message = match root_cause(error) {
        mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => message.clone(),
        other => other.to_string(),
    };
    let (mut cause, traceback) = message.split_once("\nstack traceback:").unwrap_or((&message, ""));
    if let Some(rest) = cause.strip_prefix(BUILTIN_PREFIX)
        && let Some((_builtin_location, rest)) = rest.split_once(": ")
    {
        cause = rest;
    }
    let script_location = traceback
        .lines()
        .filter_map(|frame| frame.trim().split_once(": in "))
        .map(|(location, _function)| location)
        .find(|location| location.contains(LOCATION_MARKER));
    match script_location {
        Some(location) if !cause.contains(LOCATION_MARKER) => format!("{location}: {cause}"),
        _ => cause.into(),
    }
}

fn root_cause(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause, .. } => root_cause(cause),
        other => other,
    }
}
