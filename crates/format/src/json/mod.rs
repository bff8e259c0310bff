//! Reads JSON as people save it. A byte order mark, comments and trailing commas are allowed, the case
//! of keys does not matter, and `null` means absent.

mod locate;
mod size;

use jsonc_parser::ParseOptions;
pub use locate::{LintedFile, MAX_FINDINGS};
pub use serde_json::Value;
pub use size::measure;
use walld_base::memory::{MemoryBudget, Reservation};
use walld_base::{limits, text};

use crate::{Blob, Error, ErrorKind, InFile};

/// Reads a file whose top level is an object.
pub fn read(blob: &Blob) -> Result<Value, Error> {
    parse(&blob.text()?).in_file(blob.name())
}

/// A parsed file, with the memory that its value takes.
pub struct Parsed {
    pub value: Value,
    pub memory: Reservation,
    /// How many members the file's objects have. The value has fewer if a key is given twice.
    member_count: u64,
}

/// Works like [`read`], but first reserves the memory that the value will take.
pub fn read_within(blob: &Blob, memory: &MemoryBudget) -> Result<Parsed, Error> {
    // A file that is too large for any budget is refused for that, by `Blob::text`.
    let text_bytes = if blob.len() > limits::TEXT_FILE_BYTES { 0 } else { blob.len() };
    let _text_memory = memory.reserve(text_bytes).in_file(blob.name())?;
    let text = blob.text()?;
    let size = size::measure_text(&text).in_file(blob.name())?;
    let memory = memory.reserve(size.bytes).in_file(blob.name())?;
    Ok(Parsed { value: parse_measured(&text).in_file(blob.name())?, memory, member_count: size.member_count })
}

pub fn parse(text: &str) -> Result<Value, ErrorKind> {
    size::measure_text(text)?;
    parse_measured(text)
}

fn parse_measured(text: &str) -> Result<Value, ErrorKind> {
    // A missing comma or quote is more likely a mistake than a style, so both stay errors.
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        ..ParseOptions::default()
    };
    let value: Value = jsonc_parser::parse_to_serde_value(text, &options).map_err(|error| ErrorKind::Syntax {
        line: error.line_display(),
        column: error.column_display(),
        message: error.kind().to_string(),
    })?;
    if value.is_object() { Ok(value) } else { Err(ErrorKind::invalid("it must hold one JSON object, in { }")) }
}

/// Lenient access to JSON. A value of the wrong type reads as absent.
///
/// The methods that take a `key` read that member of an object, and the `to_` methods convert the value itself.
pub trait JsonExt {
    /// Returns the members that are not `null`, in file order.
    fn members(&self) -> impl Iterator<Item = (&str, &Value)>;
    fn field(&self, key: &str) -> Option<&Value>;
    fn text(&self, key: &str) -> Option<&str>;
    fn list(&self, key: &str) -> &[Value];
    fn number(&self, key: &str) -> Option<f64>;
    fn flag(&self, key: &str) -> Option<bool>;
    /// Converts a number, or a string that holds one.
    fn to_number(&self) -> Option<f64>;
    /// Converts a boolean or a number, or a string that holds either.
    fn to_flag(&self) -> Option<bool>;
    /// Converts `"1 2 3"`, `[1, 2, 3]` or `1` to up to four numbers, padded with zeros, and their count.
    fn to_vector(&self) -> Option<([f32; 4], usize)>;
    /// Converts `"#rrggbb"` to the same form, with levels from 0 to 1.
    fn to_hex_color(&self) -> Option<([f32; 4], usize)>;
    /// Converts a string, number or boolean to text.
    fn to_text(&self) -> Option<String>;
}

impl JsonExt for Value {
    fn members(&self) -> impl Iterator<Item = (&str, &Value)> {
        let members = self.as_object().into_iter().flatten();
        members.filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.as_str(), value))
    }

    fn field(&self, key: &str) -> Option<&Value> {
        self.members().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.field(key)?.as_str()
    }

    fn list(&self, key: &str) -> &[Value] {
        self.field(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn number(&self, key: &str) -> Option<f64> {
        self.field(key)?.to_number()
    }

    fn flag(&self, key: &str) -> Option<bool> {
        self.field(key)?.to_flag()
    }

    fn to_number(&self) -> Option<f64> {
        match self {
            Value::String(text) => parse_finite(text.trim()),
            other => other.as_f64(),
        }
    }

    fn to_flag(&self) -> Option<bool> {
        match self {
            Value::Bool(flag) => Some(*flag),
            Value::String(text) if text.eq_ignore_ascii_case("true") => Some(true),
            Value::String(text) if text.eq_ignore_ascii_case("false") => Some(false),
            other => other.to_number().map(|number| number != 0.0),
        }
    }

    fn to_vector(&self) -> Option<([f32; 4], usize)> {
        let numbers: Option<Vec<f64>> = match self {
            Value::String(text) => {
                // "0,5 1" has a decimal comma or a stray one. Neither reading is safe, so it fails to parse.
                let words: Vec<_> = if text.contains(',') {
                    text.split(',').map(str::trim).take(4).collect()
                } else {
                    text.split_whitespace().take(4).collect()
                };
                words.into_iter().map(parse_finite).collect()
            }
            Value::Array(items) => items.iter().take(4).map(JsonExt::to_number).collect(),
            other => other.as_f64().map(|number| vec![number]),
        };
        let numbers = numbers.filter(|numbers| !numbers.is_empty())?;
        Some((std::array::from_fn(|index| numbers.get(index).map_or(0.0, |&n| n as f32)), numbers.len()))
    }

    fn to_hex_color(&self) -> Option<([f32; 4], usize)> {
        let [red, green, blue] = text::parse_color(self.as_str()?.trim())?;
        Some(([red, green, blue, 0].map(|level| f32::from(level) / 255.0), 3))
    }

    fn to_text(&self) -> Option<String> {
        match self {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => number.as_f64().map(|number| number.to_string()),
            Value::Bool(flag) => Some(flag.to_string()),
            _ => None,
        }
    }
}

fn parse_finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Returns whether `key` is one of the space-separated `words`, ignoring ASCII case.
pub fn is_listed(key: &str, words: &str) -> bool {
    words.split_whitespace().any(|word| word.eq_ignore_ascii_case(key))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_hand_saved_file_reads_like_a_clean_one() {
        let blob = Blob::from_bytes("a.json", b"\xef\xbb\xbf{ // note\r\n \"Title\": \"x\", \"b\": null,\r\n}");
        let value = read(&blob).unwrap();
        assert_eq!((value.text("title"), value.field("b")), (Some("x"), None));
    }

    #[test]
    fn a_syntax_error_names_file_and_line() {
        let error = read(&Blob::from_bytes("a.json", b"{\n\"a\": 1,\n\"b\": }")).unwrap_err();
        assert!(error.to_string().starts_with("a.json:3:6: "), "{error}");
    }

    #[test]
    fn nesting_is_limited() {
        let nested = |depth: usize| format!("{{\"a\":{}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
        assert!(parse(&nested(128)).is_ok());
        assert!(parse(&nested(129)).unwrap_err().to_string().contains("limit of 128"));
    }

    #[test]
    fn vectors_come_in_several_spellings() {
        for value in [json!("1 2.5"), json!(" 1, 2.5"), json!([1, 2.5])] {
            assert_eq!(value.to_vector(), Some(([1.0, 2.5, 0.0, 0.0], 2)));
        }
        for value in [json!(""), json!("0,5 1"), json!("nan"), json!({})] {
            assert_eq!(value.to_vector(), None);
        }
    }
}
