//! Finds what is valid Lua, but does nothing in walld: a callback under the wrong name, or a write that is lost.

use std::collections::{BTreeSet, HashMap};

use mlua::{Function, Lua, Table, Value};
use walld_base::diagnostic::Diagnostic;
use walld_base::text;

use super::errors::current_line;
use super::registry::host;
use crate::script::events::all_callbacks;
use crate::script::host::{AXES, Object};

pub const TWEEN_OPTIONS: [&str; 7] = ["to", "from", "duration", "easing", "reverse", "onUpdate", "onComplete"];
/// Only this many lines and names of a scene's scripts are looked at more closely.
const MAX_SUSPECTS: usize = 1000;

/// What the text of the scripts has shown.
#[derive(Default)]
pub struct Suspects {
    /// The files and lines that assign to a component of a field, as in `a.color.x = 0`, by the field's key.
    component_writes: HashMap<String, BTreeSet<(String, usize)>>,
    /// The local functions with the name of a callback that nothing else in their file names, by file.
    local_callbacks: HashMap<String, Vec<(&'static str, usize)>>,
}

/// Looks through a file before it runs.
pub fn note_source(lua: &Lua, path: &str, source: &str) {
    let Some(mut suspects) = lua.app_data_mut::<Suspects>() else { return };
    if suspects.local_callbacks.contains_key(path) {
        return;
    }
    let code = || source.lines().map(|line| line.split("--").next().unwrap_or(line)).zip(1..);
    for (field, line) in code().filter_map(|(text, line)| Some((written_vector_field(text)?, line))).take(MAX_SUSPECTS)
    {
        suspects.component_writes.entry(field.into()).or_default().insert((path.into(), line));
    }
    let find_local = |callback: &'static str| {
        let mut uses = code()
            .flat_map(|(text, line)| words(text).filter(move |word| *word == callback).map(move |_| (text, line)));
        let (text, line) = uses.next().filter(|_| uses.next().is_none())?;
        let start: Vec<_> = words(text).take(3).collect();
        (start == ["local", "function", callback] || start == ["local", callback, "function"])
            .then_some((callback, line))
    };
    let named = all_callbacks().filter(|callback| source.contains(callback));
    suspects.local_callbacks.insert(path.into(), named.filter_map(find_local).collect());
}

/// Checks the functions that the body of a script has defined, in its globals or in a table that it returned.
pub fn check_callbacks(lua: &Lua, path: &str, environment: &Table, returned: Option<&Table>) {
    let is_missing = |callback: &&str| environment.raw_get::<Function>(*callback).is_err();
    let locals = lua.app_data_ref::<Suspects>().and_then(|suspects| suspects.local_callbacks.get(path).cloned());
    for (callback, line) in locals.into_iter().flatten().filter(|(callback, _)| is_missing(callback)) {
        let message = format!("walld cannot call a local function; write `function {callback}(…)`");
        host(lua).add_hint(Diagnostic::at_line(path, line, message));
    }

    let defined = environment.pairs::<Value, Value>().take(MAX_SUSPECTS).flatten();
    let mut globals: Vec<_> = defined
        .filter_map(|(name, value)| Some((name.as_string()?.to_string_lossy(), value.as_function()?.clone())))
        .collect();
    globals.sort_by_key(|(_, function)| function.info().line_defined);
    for (name, function) in globals.iter().filter(|(name, _)| all_callbacks().all(|callback| callback != name)) {
        if let Some(meant) = callback_meant_by(name).filter(is_missing) {
            add_hint_at(lua, function, format!("walld never calls \"{name}\"; did you mean \"{meant}\"?"));
        }
    }

    for callback in all_callbacks().filter(is_missing) {
        if let Some(function) = returned.and_then(|table| table.raw_get::<Function>(callback).ok()) {
            add_hint_at(lua, &function, format!("walld calls only global functions; write `function {callback}(…)`"));
        }
    }
}

/// A script is about to get a copy of a vector field. That is a slip if the same line writes to a component of it.
pub fn check_vector_read(lua: &Lua, key: &str) {
    let Some(suspects) = lua.app_data_ref::<Suspects>() else { return };
    let Some(lines) = suspects.component_writes.get(key) else { return };
    if let Some((file, line)) = current_line(lua).filter(|place| lines.contains(place)) {
        let message =
            format!("{key} gives a copy, so a change of one component is lost; assign a whole vector to {key}");
        host(lua).add_hint(Diagnostic::at_line(file, line, message));
    }
}

/// A script has set a field that the object does not have.
pub fn check_new_field(lua: &Lua, object: Object, key: &str) {
    let message = host(lua).describe_stray_field(object, key);
    if let Some(message) = message {
        add_hint_here(lua, message);
    }
}

pub fn note_tween_option(lua: &Lua, name: String) -> mlua::Result<()> {
    add_hint_here(lua, format!("a tween has no option \"{name}\"{}", text::suggestion(&name, TWEEN_OPTIONS)));
    Ok(())
}

/// Adds a hint at the first line of a function of the package.
pub fn add_hint_at(lua: &Lua, function: &Function, message: String) {
    let info = function.info();
    if let (Some(file), Some(line)) =
        (info.source.as_deref().and_then(|name| name.strip_prefix('@')), info.line_defined)
    {
        host(lua).add_hint(Diagnostic::at_line(file, line, message));
    }
}

fn add_hint_here(lua: &Lua, message: String) {
    if let Some((file, line)) = current_line(lua) {
        host(lua).add_hint(Diagnostic::at_line(file, line, message));
    }
}

/// Sees through letter case, underscores, a leading `on`, and a slip of the fingers.
fn callback_meant_by(name: &str) -> Option<&'static str> {
    let plain = name.to_ascii_lowercase().replace('_', "");
    let plain = plain.strip_prefix("on").unwrap_or(&plain);
    text::near_miss(if plain == "click" { "cursorClick" } else { plain }, all_callbacks())
}

/// Returns `FIELD` if a line holds `.FIELD.x =`, for any axis.
fn written_vector_field(line: &str) -> Option<&str> {
    let is_comparison = |index: usize| line[index + 1..].starts_with('=');
    line.match_indices('=').filter(|&(index, _)| !is_comparison(index)).find_map(|(index, _)| {
        let target = line[..index].trim_end();
        let rest = AXES.iter().find_map(|axis| target.strip_suffix(axis))?.strip_suffix('.')?;
        let owner = rest.trim_end_matches(is_word_char);
        owner.ends_with('.').then(|| &rest[owner.len()..])
    })
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
