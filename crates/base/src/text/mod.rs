//! Text that comes from files and people.

use std::io::Write;

/// Decodes a text file: UTF-8, or whatever its byte order mark says.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Spells out control characters, so that a terminal or a log shows them and does not obey them.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// As [`printable`], but keeps line breaks. Later lines are indented, so none can pass for a
/// message of its own.
pub fn printable_block(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n    ")
}

/// `; did you mean "…"?` with the candidate nearest to `word`, or nothing if none is near.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.to_lowercase().chars().take(100).collect();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, nearest)| format!("; did you mean \"{nearest}\"?"))
}

/// The words that name the variants of `T`, as `"a", "b" or "c"`.
pub fn one_of<T: clap::ValueEnum>() -> String {
    let mut names: Vec<_> = T::value_variants().iter().map(|variant| format!("\"{}\"", name_of(variant))).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}

pub fn name_of(variant: &impl clap::ValueEnum) -> String {
    variant.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

/// A line of JSON. Characters that a terminal would obey are escaped, which JSON allows anywhere in a string.
pub fn json_line(value: &impl serde::Serialize) -> std::io::Result<String> {
    let mut line = String::new();
    for c in serde_json::to_string(value)?.chars() {
        if is_unsafe(c) { line += &format!("\\u{:04x}", u32::from(c)) } else { line.push(c) }
    }
    Ok(line)
}

pub fn print_json(value: &impl serde::Serialize) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{}", json_line(value)?)
}

fn is_unsafe(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || reorders_text
}

/// Reads `#rrggbb` or `color:rrggbb`.
pub fn parse_color(text: &str) -> Option<[u8; 3]> {
    let digits = text.strip_prefix('#').or_else(|| text.strip_prefix("color:"))?;
    if digits.len() != 6 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}

pub fn format_color([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_stay_text() {
        assert_eq!(printable("a\x1b[2J\nb é"), "a\\u{1b}[2J\\nb é");
        assert_eq!(printable_block("a\nb\x07"), "a\n    b\\u{7}");
    }

    #[test]
    fn colours_need_six_hex_digits() {
        assert_eq!(parse_color("#80FF0a"), Some([128, 255, 10]));
        assert_eq!(parse_color("color:000001"), Some([0, 0, 1]));
        assert_eq!(["#+12345", "#123", "808080"].map(parse_color), [None; 3]);
    }
}
