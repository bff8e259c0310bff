//! Reads and writes colours as six hexadecimal digits.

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
    fn colours_need_six_hex_digits() {
        assert_eq!(parse_color("#80FF0a"), Some([128, 255, 10]));
        assert_eq!(parse_color("color:000001"), Some([0, 0, 1]));
        assert_eq!(["#+12345", "#123", "808080"].map(parse_color), [None; 3]);
    }
}
