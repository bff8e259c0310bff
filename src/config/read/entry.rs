//! A value of a TOML file that knows its key and its place, so that any complaint can name them.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use glam::Vec4;
use serde_json::json;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use walld_format::{Error, ErrorKind};

pub struct File<'a> {
    path: &'a Path,
    text: &'a str,
    line_starts: Vec<usize>,
}

pub struct Entry<'a> {
    file: &'a File<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> File<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        Self {
            path,
            text,
            line_starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
        }
    }

    pub fn parse(&self) -> Result<DeTable<'a>, Error> {
        let located =
            |error: toml::de::Error| self.error_at(error.span().map_or(0, |span| span.start), error.message().into());
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(located)
    }

    pub fn entries(&'a self, table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
        table.iter().map(|(key, value)| Entry { file: self, key: key.get_ref(), value }).collect()
    }

    fn error_at(&self, offset: usize, message: String) -> Error {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = offset - self.line_starts[line - 1] + 1;
        Error { file: self.path.display().to_string(), cause: ErrorKind::Syntax { line, column, message } }
    }
}

impl<'a> Entry<'a> {
    /// The key as walld spells it.
    pub fn name(&self) -> String {
        self.key.to_ascii_lowercase()
    }

    pub fn error(&self, message: String) -> Error {
        self.file.error_at(self.value.span().start, message)
    }

    pub fn expected(&self, what: &str) -> Error {
        let written: String = self.file.text.get(self.value.span()).unwrap_or_default().chars().take(60).collect();
        self.error(format!("{} must be {what}, not {written}", self.key))
    }

    pub fn table(&self) -> Result<Vec<Self>, Error> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a section, in [ ]"))?;
        Ok(self.file.entries(table))
    }

    pub fn text(&self) -> Result<&'a str, Error> {
        let text = self.value.get_ref().as_str().ok_or_else(|| self.expected("text, in quotes"))?;
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(self.error(format!("{} has letters in another encoding; save the file as UTF-8", self.key)));
        }
        Ok(text)
    }

    pub fn switch(&self) -> Result<bool, Error> {
        self.json().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    /// A path that is written here, and so may start in this file's folder.
    pub fn path(&self, written: &str) -> PathBuf {
        crate::paths::expand(written, self.file.path.parent().unwrap_or(Path::new("/")))
    }

    /// It is a path if it has a `/`.
    pub fn name_or_path(&self, written: &str) -> String {
        if written.contains('/') { self.path(written).to_string_lossy().into() } else { written.into() }
    }

    /// Those of a list, or else the value itself.
    pub fn items(&self) -> Vec<Self> {
        let items = self.value.get_ref().as_array().map_or_else(|| vec![self.value], |items| items.iter().collect());
        items.into_iter().map(|value| Self { value, ..*self }).collect()
    }

    /// As it stands in the file, without quotes.
    pub fn written(&self) -> &'a str {
        self.text().unwrap_or_else(|_| self.file.text.get(self.value.span()).unwrap_or_default())
    }

    /// A list of texts, or a single one.
    pub fn texts(&self) -> Result<Vec<&'a str>, Error> {
        self.items().iter().map(Self::text).collect()
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64, Error> {
        let number = to_json(self.value.get_ref()).as_f64().filter(|number| range.contains(number));
        number.ok_or_else(|| self.expected(&format!("a number from {} to {}", range.start(), range.end())))
    }

    /// `#rrggbb` or `#rrggbbaa`.
    pub fn color(&self) -> Result<Vec4, Error> {
        let parse = |text: &str| {
            let (rgb, alpha) = text.split_at_checked(7)?;
            let [red, green, blue] = walld_base::text::parse_color(rgb)?;
            let [_, _, alpha] =
                walld_base::text::parse_color(&format!("#0000{}", if alpha.is_empty() { "ff" } else { alpha }))?;
            Some(Vec4::from([red, green, blue, alpha].map(f32::from)) / 255.0)
        };
        self.value.get_ref().as_str().and_then(parse).ok_or_else(|| self.expected("a colour such as \"#1a1b26\""))
    }

    pub fn choice<T: ValueEnum>(&self) -> Result<T, Error> {
        let chosen = self.value.get_ref().as_str().and_then(|text| T::from_str(text, true).ok());
        chosen.ok_or_else(|| self.expected(&walld_base::text::one_of::<T>()))
    }

    pub fn json(&self) -> serde_json::Value {
        to_json(self.value.get_ref())
    }
}

fn to_json(value: &DeValue) -> serde_json::Value {
    match value {
        DeValue::String(text) => json!(text),
        DeValue::Boolean(flag) => json!(flag),
        DeValue::Integer(number) => {
            json!(i64::from_str_radix(number.as_str(), number.radix()).ok().map(|whole| whole as f64))
        }
        DeValue::Float(number) => json!(number.as_str().parse::<f64>().ok()),
        DeValue::Array(items) => items.iter().map(|item| to_json(item.get_ref())).collect(),
        DeValue::Datetime(_) | DeValue::Table(_) => json!(null),
    }
}
