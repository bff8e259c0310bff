//! Estimates the memory that JSON takes once it is parsed, which can be dozens of times the size of its text.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde_json::Value;
use walld_base::limits::{self, MIB};

use crate::ErrorKind;

const ITEM_BYTES: u64 = size_of::<Value>() as u64;
/// A member is a value, a key and a hash, and has an entry in its object's hash table.
const MEMBER_BYTES: u64 = ITEM_BYTES + 42;
/// The smallest block that the allocator hands out.
const MIN_BLOCK_BYTES: u64 = 32;
/// The room that a longer list or object has to spare is never touched, and so takes no memory.
const MAX_SPARE_ENTRIES: u64 = 1024;

/// A list or an object whose end has not been scanned yet.
struct OpenContainer {
    is_object: bool,
    commas: u64,
    is_empty: bool,
}

#[derive(Debug)]
pub struct TextSize {
    /// The memory that parsing the text will take.
    pub bytes: u64,
    pub member_count: u64,
}

/// Rejects text that is nested deeply enough to overflow the parser's stack, or that would grow out of proportion.
pub fn measure_text(text: &str) -> Result<TextSize, ErrorKind> {
    let max_bytes = limits::JSON_BASE_BYTES + limits::JSON_GROWTH * text.len() as u64;
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut open: Vec<OpenContainer> = Vec::new();
    let mut bytes = 0;
    let mut member_count = 0;
    // A scanning error ends the loop. The parser then reports it, with its line and column.
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CloseBrace | Token::CloseBracket) {
            bytes += open.pop().map_or(0, |container| container.bytes());
            continue;
        }
        if let Some(container) = open.last_mut() {
            container.is_empty = false;
            container.commas += u64::from(token == Token::Comma);
        }
        match token {
            Token::OpenBrace | Token::OpenBracket => {
                open.push(OpenContainer { is_object: token == Token::OpenBrace, commas: 0, is_empty: true });
            }
            Token::String(text) => bytes += string_bytes(&text),
            Token::Colon => member_count += 1,
            _ => {}
        }
        if open.len() > limits::NESTING {
            return Err(ErrorKind::limit("its nesting", format!("{} levels", limits::NESTING)));
        }
    }
    // The parser builds the values of a truncated file before it finds the error.
    bytes += open.iter().map(OpenContainer::bytes).sum::<u64>();
    if bytes > max_bytes {
        let limit = format!("{} MiB plus {} times its size", limits::JSON_BASE_BYTES / MIB, limits::JSON_GROWTH);
        return Err(ErrorKind::limit(format!("the memory to parse it, {} MiB,", bytes.div_ceil(MIB)), limit));
    }
    Ok(TextSize { bytes, member_count })
}

/// Returns the memory that a value takes.
pub fn measure(value: &Value) -> u64 {
    match value {
        Value::String(text) => string_bytes(text),
        Value::Array(items) => container_bytes(items.len() as u64, false) + items.iter().map(measure).sum::<u64>(),
        Value::Object(members) => {
            let contents: u64 = members.iter().map(|(key, value)| string_bytes(key) + measure(value)).sum();
            container_bytes(members.len() as u64, true) + contents
        }
        _ => 0,
    }
}

impl OpenContainer {
    fn bytes(&self) -> u64 {
        container_bytes(if self.is_empty { 0 } else { self.commas + 1 }, self.is_object)
    }
}

/// Containers grow by doubling. An object starts with room for three members, and a list for four items.
fn container_bytes(len: u64, is_object: bool) -> u64 {
    let (capacity, entry_bytes) = match (len, is_object) {
        (0, _) => return 0,
        (_, true) => ((len + 1).next_power_of_two().max(4) - 1, MEMBER_BYTES),
        (_, false) => (len.next_power_of_two().max(4), ITEM_BYTES),
    };
    MIN_BLOCK_BYTES + capacity.min(len + MAX_SPARE_ENTRIES) * entry_bytes
}

fn string_bytes(text: &str) -> u64 {
    if text.is_empty() { 0 } else { (text.len() as u64 + 8).max(MIN_BLOCK_BYTES) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_and_its_value_measure_the_same() {
        let text = r#"{"a": [1, 2, 3, 4, 5, [], {}], "long": "a text of more than thirty-two bytes", "b": {"c": ""}}"#;
        assert_eq!(measure_text(text).unwrap().bytes, measure(&crate::json::parse(text).unwrap()));
    }

    #[test]
    fn text_that_would_grow_out_of_proportion_is_refused_even_if_it_is_cut_short() {
        let refusal = measure_text(&format!("[{}", "[0],".repeat(300_000))).unwrap_err().to_string();
        assert!(refusal.ends_with("over the limit of 64 MiB plus 16 times its size"), "{refusal}");
    }
}
