//! Text that comes from files and users, and text that goes to a terminal.

mod escape;
mod file_names;
mod hex_color;
mod hints;
mod json_output;

pub use escape::{printable, printable_block};
pub use file_names::{of_path, to_path};
pub use hex_color::{format_color, parse_color};
pub use hints::{alternatives, list_variants, near_miss, suggestion, variant_name};
pub use json_output::{json_line, print_json};

/// Decodes a text file as UTF-8, or in the encoding that its byte order mark names.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Returns the first `max_chars` characters of a text, and an ellipsis if it has more.
pub fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// Returns a number with its noun, as in `1 file` and `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
