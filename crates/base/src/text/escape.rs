//! Makes untrusted text safe to write to a terminal or a log.

/// Escapes control characters, so that a terminal or a log shows them and does not act on them.
pub fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if let Some(byte) = super::file_names::escaped_byte(c) {
            escaped.push_str(&format!("\\x{byte:02x}"));
        } else if needs_escape(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Works like [`printable`], but keeps line breaks. Later lines are indented, so that none can pass for a
/// message of its own.
pub fn printable_block(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n    ")
}

pub(super) fn needs_escape(c: char) -> bool {
    let is_bidi_control = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || is_bidi_control
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(printable("a\x1b[2J\nb é"), "a\\u{1b}[2J\\nb é");
        assert_eq!(printable_block("a\nb\x07"), "a\n    b\\u{7}");
    }
}
