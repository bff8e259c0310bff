//! A key and value of a TOML file that knows its position, so that an error can name the file, the line and the key.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use glam::Vec4;
use serde_json::json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use walld_base::text::{list_variants, parse_color};
use walld_format::{Error, ErrorKind};

use crate::paths;

/// An error quotes at most this much of a wrong value.
const MAX_QUOTED_CHARS: usize = 60;

pub struct TomlFile<'a> {
    path: &'a Path,
    text: &'a str,
    /// The byte offset of each line.
    line_starts: Vec<usize>,
}

pub struct Entry<'a> {
    file: &'a TomlFile<'a>,
    /// The key as the file spells it.
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> TomlFile<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        let later_starts = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self { path, text, line_starts: [0].into_iter().chain(later_starts).collect() }
    }

    pub fn parse(&self) -> Result<DeTable<'a>, Error> {
        let locate =
            |error: toml::de::Error| self.error_at(error.span().map_or(0, |span| span.start), error.message().into());
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(locate)
    }

    pub fn entries(&'a self, table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
        table.iter().map(|(key, value)| Entry { file: self, key: key.get_ref(), value }).collect()
    }

    fn error_at(&self, offset: usize, message: String) -> Error {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = offset - self.line_starts[line - 1] + 1;
        Error { file: self.path.display().to_string(), kind: ErrorKind::Syntax { line, column, message } }
    }
}

impl<'a> Entry<'a> {
    /// Returns the key as walld spells it. The file may use any letter case.
    pub fn lowercase_key(&self) -> String {
        self.key.to_ascii_lowercase()
    }

    /// Returns an error at the position of the value.
    pub fn error(&self, message: String) -> Error {
        self.file.error_at(self.value.span().start, message)
    }

    /// Returns an error that says what the value must be, and quotes it.
    pub fn expected(&self, what: &str) -> Error {
        let quoted: String = self.source().chars().take(MAX_QUOTED_CHARS).collect();
        self.error(format!("{} must be {what}, not {quoted}", self.key))
    }

    pub fn table(&self) -> Result<Vec<Self>, Error> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a section, in [ ]"))?;
        Ok(self.file.entries(table))
    }

    /// Returns the items of a list. Any other value counts as a list of one.
    pub fn items(&self) -> Vec<Self> {
        let items = self.value.get_ref().as_array().map_or_else(|| vec![self.value], |items| items.iter().collect());
        items.into_iter().map(|value| Self { value, ..*self }).collect()
    }

    pub fn string(&self) -> Result<&'a str, Error> {
        let text = self.value.get_ref().as_str().ok_or_else(|| self.expected("text, in quotes"))?;
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(self.error(format!("{} has letters in another encoding; save the file as UTF-8", self.key)));
        }
        Ok(text)
    }

    /// Reads a list of strings, or a single one.
    pub fn strings(&self) -> Result<Vec<&'a str>, Error> {
        self.items().iter().map(Self::string).collect()
    }

    /// Reads a list of paths, or a single one.
    pub fn paths(&self) -> Result<Vec<PathBuf>, Error> {
        Ok(self.strings()?.into_iter().map(|path| self.resolve_path(path)).collect())
    }

    /// Returns the contents of a string, or the source text of any other value.
    pub fn unquoted(&self) -> &'a str {
        self.string().unwrap_or_else(|_| self.source())
    }

    pub fn bool(&self) -> Result<bool, Error> {
        self.json().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64, Error> {
        let number = self.json().as_f64().filter(|number| range.contains(number));
        number.ok_or_else(|| self.expected(&format!("a number from {} to {}", range.start(), range.end())))
    }

    /// Reads `#rrggbb` or `#rrggbbaa`.
    pub fn color(&self) -> Result<Vec4, Error> {
        self.value.get_ref().as_str().and_then(parse_rgba).ok_or_else(|| self.expected("a colour such as \"#1a1b26\""))
    }

    /// Reads the name of one of the variants of `T`, in any letter case.
    pub fn variant<T: ValueEnum>(&self) -> Result<T, Error> {
        let variant = self.value.get_ref().as_str().and_then(|text| T::from_str(text, true).ok());
        variant.ok_or_else(|| self.expected(&list_variants::<T>()))
    }

    /// Converts the value. Every number becomes a float, so that `2` equals `2.0`, and a date or a table `null`.
    pub fn json(&self) -> serde_json::Value {
        to_json(self.value.get_ref())
    }

    /// Resolves a path of this entry. A relative one starts in the folder of the entry's file.
    pub fn resolve_path(&self, path: &str) -> PathBuf {
        paths::expand(path, self.file.path.parent().unwrap_or(Path::new("/")))
    }

    /// Resolves `text` as a path if it has a `/`. Otherwise it is a name, and stays as it is.
    pub fn resolve_if_path(&self, text: &str) -> String {
        if text.contains('/') { self.resolve_path(text).to_string_lossy().into() } else { text.into() }
    }

    fn source(&self) -> &'a str {
        self.file.text.get(self.value.span()).unwrap_or_default()
    }
}

fn parse_rgba(text: &str) -> Option<Vec4> {
    let (rgb, alpha) = text.split_at_checked("#rrggbb".len())?;
    let [red, green, blue] = parse_color(rgb)?;
    // The alpha is parsed as the blue of a colour, so that its digits get the same checks.
    let [_, _, alpha] = if alpha.is_empty() { [u8::MAX; 3] } else { parse_color(&format!("#0000{alpha}"))? };
    Some(Vec4::from([red, green, blue, alpha].map(f32::from)) / 255.0)
}

fn to_json(value: &DeValue) -> serde_json::Value {
    match value {
        DeValue::String(text) => json!(text),
        DeValue::Boolean(flag) => json!(flag),
        DeValue::Integer(number) => {
            json!(i64::from_str_radix(number.as_str(), number.radix()).ok().map(|integer| integer as f64))
        }
        DeValue::Float(number) => json!(number.as_str().parse::<f64>().ok()),
        DeValue::Array(items) => items.iter().map(|item| to_json(item.get_ref())).collect(),
        DeValue::Datetime(_) | DeValue::Table(_) => json!(null),
    }
}
