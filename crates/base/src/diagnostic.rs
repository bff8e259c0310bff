//! The one form in which walld reports a mistake in a file: where it is, its cause, and the likely fix.

use std::fmt;

use codespan_reporting::diagnostic::{Diagnostic as Report, Label};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;

use crate::text::printable;

/// Editors save a whole scene in one line, so an excerpt shows only this many characters on each side of the column.
const EXCERPT_REACH: usize = 60;

/// This is displayed as `FILE:LINE:COLUMN: message`, which editors and terminals can follow.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub file: String,
    pub position: Option<Position>,
    /// The cause, and after a semicolon the likely fix.
    pub message: String,
}

/// Lines and columns count from 1, and columns count characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    /// Lua and QuickJS know only the line.
    pub column: Option<usize>,
}

impl Position {
    /// Returns the position of a byte offset. This takes time in proportion to the offset.
    pub fn of_offset(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        Self { line: before.matches('\n').count() + 1, column: Some(last_line.chars().count() + 1) }
    }
}

impl Diagnostic {
    pub fn in_file(file: impl fmt::Display, message: impl Into<String>) -> Self {
        Self { file: file.to_string(), position: None, message: message.into() }
    }

    pub fn at_line(file: impl fmt::Display, line: usize, message: impl Into<String>) -> Self {
        Self { position: Some(Position { line, column: None }), ..Self::in_file(file, message) }
    }

    /// Reads the displayed form, in which the script engines give their errors too. Returns `None` without a line.
    pub fn parse(text: &str) -> Option<Self> {
        let (place, message) = text.split_once(": ")?;
        let split_number = |text| str::rsplit_once(text, ':').and_then(|(rest, last)| Some((rest, last.parse().ok()?)));
        let (rest, last) = split_number(place)?;
        let (file, position) = match split_number(rest) {
            Some((file, line)) => (file, Position { line, column: Some(last) }),
            None => (rest, Position { line: last, column: None }),
        };
        Some(Self { position: Some(position), ..Self::in_file(file, message) })
    }

    /// Returns the line of `source` that this is about, and under it a line that marks the place. Both are printable.
    pub fn excerpt(&self, source: &str) -> Option<String> {
        let Position { line, column } = self.position?;
        let text = source.lines().nth(line.checked_sub(1)?)?;
        let indent = text.chars().take_while(|c| c.is_whitespace()).count();
        let start = column.map_or(indent, |column| column.saturating_sub(1).max(indent));
        let part = |from: usize, to: usize| {
            printable(&text.chars().take(to).skip(from).collect::<String>().replace('\t', " "))
        };
        let before = part(start.saturating_sub(EXCERPT_REACH).max(indent), start);
        let rest = part(start, start.saturating_add(EXCERPT_REACH));
        let marked_len = if column.is_some() { first_token_len(&rest) } else { rest.len() };

        // The empty lines give the excerpt its own line number.
        let file = SimpleFile::new("", format!("{}{before}{rest}", "\n".repeat(line - 1)));
        let offset = line - 1 + before.len();
        let report = Report::note().with_label(Label::primary((), offset..offset + marked_len));
        let rendered = term::emit_into_string(&term::Config::default(), &file, &report).ok()?;
        // The first three lines are a heading, the place and a margin.
        Some(rendered.lines().skip(3).take(2).collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, position, message } = self;
        match position {
            Some(Position { line, column: Some(column) }) => write!(f, "{file}:{line}:{column}: {message}"),
            Some(Position { line, column: None }) => write!(f, "{file}:{line}: {message}"),
            None => write!(f, "{file}: {message}"),
        }
    }
}

/// Returns the length of the quoted text or of the word at the start of `text`.
fn first_token_len(text: &str) -> usize {
    match text.strip_prefix('"').and_then(|rest| rest.find('"')) {
        Some(inner_len) => inner_len + 2,
        None => text.find(|c: char| !c.is_alphanumeric() && !"_.-".contains(c)).unwrap_or(text.len()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_displayed_form_reads_back() {
        for text in ["a b.json:3:7: wrong: very", "x.lua:2: nil"] {
            assert_eq!(Diagnostic::parse(text).unwrap().to_string(), text);
        }
        assert_eq!(Diagnostic::parse("missing file: 7"), None);
    }

    #[test]
    fn an_excerpt_marks_the_place_and_stays_short_and_printable() {
        let excerpt = |place: &str, source: &str| Diagnostic::parse(&format!("a:{place}: b")).unwrap().excerpt(source);
        assert_eq!(excerpt("2:9", "{\n\t\"é\": 1,\"szie\": 2").unwrap(), "2 │ \"é\": 1,\"szie\": 2\n  │        ^^^^^^");
        let long = excerpt("1:5000", &"\x1b".repeat(10_000)).unwrap();
        assert!(long.len() < 2000 && !long.contains('\x1b'));
        assert_eq!(excerpt("9", "one line"), None);
    }
}
