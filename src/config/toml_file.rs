//! Parses a TOML file as far as it is well formed, and finds the position of each key and value.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use walld_base::diagnostic::{Diagnostic, Position};
use walld_format::shape::Step;

/// After this many syntax errors the rest of a file is left out.
const MAX_SYNTAX_ERRORS: usize = 10;

pub struct TomlFile<'a> {
    file: &'a Path,
    text: &'a Arc<str>,
    root: Spanned<DeValue<'a>>,
    pub syntax_errors: Vec<Diagnostic>,
    /// The parts of the text in which the parser has had to guess.
    broken: Vec<Range<usize>>,
}

/// A place in a file. Its line is worked out only if there is something to say about it.
#[derive(Debug, Clone)]
pub struct Place {
    file: Arc<Path>,
    text: Arc<str>,
    offset: usize,
}

impl Place {
    pub fn diagnostic(&self, message: impl Into<String>) -> Diagnostic {
        let position = Some(Position::of_offset(&self.text, self.offset));
        Diagnostic { position, ..Diagnostic::in_file(self.file.display(), message) }
    }
}

impl<'a> TomlFile<'a> {
    pub fn parse(file: &'a Path, text: &'a Arc<str>) -> Self {
        let (table, mut errors) = DeTable::parse_recoverable(text);
        let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let mut parsed = Self { file, text, root, syntax_errors: Vec::new(), broken: Vec::new() };
        let start_of = |error: &toml::de::Error| text.floor_char_boundary(error.span().map_or(0, |span| span.start));
        errors.sort_by_key(start_of);
        for error in &errors {
            let offset = start_of(error);
            if parsed.is_broken_at(offset) {
                continue;
            }
            parsed.syntax_errors.push(parsed.place_at(offset).diagnostic(error.message()));
            let line_start = text[..offset].rfind('\n').map_or(0, |index| index + 1);
            // After a broken heading, nothing says which section the keys are in.
            let is_heading = text[line_start..].trim_start().starts_with('[');
            let is_last = is_heading || parsed.syntax_errors.len() == MAX_SYNTAX_ERRORS;
            let line_end = text[offset..].find('\n').filter(|_| !is_last).map_or(usize::MAX, |len| offset + len + 1);
            parsed.broken.push(line_start..line_end);
        }
        parsed
    }

    /// Returns all that lies outside the broken lines. A date or a time becomes text.
    pub fn values(&self) -> Value {
        self.to_json(&self.root)
    }

    /// Returns the place of the value at `path`, or with `of_key` that of its key.
    pub fn place(&self, path: &[Step], of_key: bool) -> Place {
        let mut value = &self.root;
        let mut key_offset = None;
        for step in path {
            let next = match (step, value.get_ref()) {
                (Step::Key(key), DeValue::Table(table)) => {
                    table.get_key_value(key.as_str()).map(|(key, value)| (value, Some(key.span().start)))
                }
                (&Step::Index(index), DeValue::Array(items)) => items.get(index).map(|item| (item, None)),
                _ => None,
            };
            let Some(next) = next else { break };
            (value, key_offset) = next;
        }
        self.place_at(key_offset.filter(|_| of_key).unwrap_or(value.span().start))
    }

    fn place_at(&self, offset: usize) -> Place {
        Place { file: self.file.into(), text: self.text.clone(), offset }
    }

    fn is_broken_at(&self, offset: usize) -> bool {
        self.broken.iter().any(|range| range.contains(&offset))
    }

    fn to_json(&self, value: &Spanned<DeValue>) -> Value {
        let source = || json!(self.text.get(value.span()));
        match value.get_ref() {
            DeValue::String(text) => json!(text),
            DeValue::Boolean(flag) => json!(flag),
            DeValue::Integer(number) => {
                i64::from_str_radix(number.as_str(), number.radix()).map_or_else(|_| source(), Value::from)
            }
            DeValue::Float(number) => {
                number.as_str().parse().ok().filter(|number| f64::is_finite(*number)).map_or_else(source, Value::from)
            }
            DeValue::Datetime(_) => source(),
            DeValue::Array(items) => items.iter().map(|item| self.to_json(item)).collect(),
            DeValue::Table(table) => {
                let is_whole = |value: &Spanned<DeValue>| {
                    let Range { start, end } = value.span();
                    value.get_ref().is_table()
                        || !self.broken.iter().any(|range| range.start <= end && start < range.end)
                };
                let members =
                    table.iter().filter(|(key, value)| !self.is_broken_at(key.span().start) && is_whole(value));
                members.map(|(key, value)| (key.get_ref().to_string(), self.to_json(value))).collect()
            }
        }
    }
}

/// Turns each key that has no `=` into a comment, and returns the errors for them. To recover from one, the parser
/// would skip to the next `=`, past any heading.
pub fn comment_out_lone_keys(file: &Path, text: &mut String) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    while errors.len() < MAX_SYNTAX_ERRORS
        && let Some(line) = first_lone_key(text)
    {
        let message = format!("a value is missing; write {} = …", text[line.clone()].trim());
        let position = Some(Position::of_offset(text, line.start));
        errors.push(Diagnostic { position, ..Diagnostic::in_file(file.display(), message) });
        text.replace_range(line.start..=line.start, "#");
    }
    errors
}

fn first_lone_key(text: &str) -> Option<Range<usize>> {
    let (_, errors) = DeTable::parse_recoverable(text);
    let offsets = errors.iter().take(MAX_SYNTAX_ERRORS).filter_map(|error| Some(error.span()?.start));
    let lines = offsets.map(|offset| text.floor_char_boundary(offset)).map(|offset| {
        let start = text[..offset].rfind('\n').map_or(0, |index| index + 1);
        start..text[start..].find(['\n', '#']).map_or(text.len(), |len| start + len)
    });
    let is_key = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    lines.filter(|line| is_key(text[line.clone()].trim_ascii())).min_by_key(|line| line.start)
}
