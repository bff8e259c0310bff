//! Lets a path that is not UTF-8 pass through text, such as JSON or D-Bus, and come back as it was.
//!
//! Each byte that is not UTF-8 becomes one of the last 128 code points, which are for private use.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

/// The code point for a byte is this plus the byte, which is 128 or more.
const ESCAPE_BASE: u32 = 0x10_ff00;

pub fn of_path(path: impl AsRef<OsStr>) -> String {
    let escape = |byte: &u8| char::from_u32(ESCAPE_BASE + u32::from(*byte));
    let mut text = String::new();
    for chunk in path.as_ref().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text
}

pub fn to_path(text: &str) -> PathBuf {
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match escaped_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    OsString::from_vec(bytes).into()
}

pub(super) fn escaped_byte(c: char) -> Option<u8> {
    u8::try_from(u32::from(c).checked_sub(ESCAPE_BASE)?).ok().filter(|byte| !byte.is_ascii())
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn a_path_comes_back_as_it_was_and_is_shown_with_its_bytes() {
        let path = OsStr::from_bytes(b"/\xc3\xa9/b\xe9\xff.png");
        assert_eq!(to_path(&of_path(path)), path);
        assert_eq!(super::super::printable(&of_path(path)), r"/é/b\xe9\xff.png");
    }
}
