//! Prints JSON that is safe to show in a terminal.

use std::io::{self, Write};

use serde::Serialize;

use super::escape::needs_escape;

/// Serialises a value as one line. Characters that a terminal would act on become `\u` escapes, which
/// JSON allows anywhere in a string.
pub fn json_line(value: &impl Serialize) -> io::Result<String> {
    let mut line = String::new();
    for c in serde_json::to_string(value)?.chars() {
        if needs_escape(c) {
            line += &format!("\\u{:04x}", u32::from(c));
        } else {
            line.push(c);
        }
    }
    Ok(line)
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", json_line(value)?)
}
