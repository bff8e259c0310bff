//! Prints a diagnostic with the line that it is about.

use std::io::{self, Write, stdout};

use walld_base::diagnostic::Diagnostic;
use walld_base::text::printable_block;

/// `source_of` gives the text of a file.
pub fn print_with_excerpt(label: &str, message: &str, source_of: impl Fn(&str) -> Option<String>) -> io::Result<()> {
    writeln!(stdout(), "  {label}: {}", printable_block(message))?;
    print_excerpt(message.strip_prefix("shader: ").unwrap_or(message), source_of)
}

pub fn print_excerpt(message: &str, source_of: impl Fn(&str) -> Option<String>) -> io::Result<()> {
    let excerpt = Diagnostic::parse(message).and_then(|diagnostic| diagnostic.excerpt(&source_of(&diagnostic.file)?));
    excerpt.iter().flat_map(|excerpt| excerpt.lines()).try_for_each(|line| writeln!(stdout(), "    {line}"))
}
