//! Reads `scene.pkg`, an archive that holds a table of paths and byte ranges, and then the files.

use std::collections::HashMap;

use crate::binary::BinaryReader;
use crate::file_type::FileType;
use crate::{Blob, Error, ErrorKind, InFile};

const NEWEST_VERSION: u32 = 24;
const MAX_PATH_BYTES: u32 = 2048;
const MAX_ENTRIES: u32 = 1_000_000;
/// An entry holds the length of its path, the path, an offset and a size.
const MIN_ENTRY_BYTES: u64 = 12;

#[derive(Debug)]
pub struct Pkg {
    blob: Blob,
    /// Indexed by path, in ASCII lower case.
    entries: HashMap<String, Entry>,
}

#[derive(Debug)]
struct Entry {
    offset: u64,
    size: u64,
}

impl Pkg {
    pub fn open(blob: Blob) -> Result<Self, Error> {
        let entries = read_table(&blob).in_file(blob.name())?;
        Ok(Self { blob, entries })
    }

    /// Returns the file at `path`, ignoring ASCII case. An empty file counts as missing.
    pub fn get(&self, path: &str) -> Option<Blob> {
        let entry = self.entries.get(&path.to_ascii_lowercase()).filter(|entry| entry.size > 0)?;
        let blob = self.blob.slice(entry.offset, entry.size).ok()?;
        Some(blob.with_name(&format!("{}/{path}", self.blob.name())))
    }
}

fn read_table(blob: &Blob) -> Result<HashMap<String, Entry>, ErrorKind> {
    let mut reader = BinaryReader::new(blob);
    let magic = reader.array::<12>()?;
    // The tag is `PKGM` in a package for phones.
    let digits = magic.strip_prefix(b"\x08\0\0\0PKG").filter(|rest| rest.starts_with(b"V") || rest.starts_with(b"M"));
    let Some(version) = digits.and_then(|rest| str::from_utf8(&rest[1..]).ok()?.parse::<u32>().ok()) else {
        return Err(FileType::of(blob)?.refusal("a scene package"));
    };
    if version > NEWEST_VERSION {
        tracing::warn!("{}: package version {version} is newer than any known; trying anyway", blob.name());
    }

    let count = reader.count(MIN_ENTRY_BYTES)?;
    if count > MAX_ENTRIES {
        return Err(ErrorKind::limit(format!("a table of {count} files"), MAX_ENTRIES));
    }
    let mut entries = HashMap::new();
    for _ in 0..count {
        let path_bytes = reader.u32()?;
        if path_bytes > MAX_PATH_BYTES {
            return Err(ErrorKind::limit(format!("a path of {path_bytes} bytes"), MAX_PATH_BYTES));
        }
        let path = String::from_utf8_lossy(&reader.bytes(path_bytes)?).to_ascii_lowercase();
        if path.starts_with('/') || path.contains('\\') || path.split('/').any(|part| part == "..") {
            return Err(ErrorKind::invalid(format!("the entry \"{path}\" points outside the package")));
        }
        let offset = reader.u32()?.into();
        let size = reader.u32()?.into();
        entries.insert(path, Entry { offset, size });
    }
    // The stored offsets count from the end of the table.
    for entry in entries.values_mut() {
        entry.offset += reader.position();
        if entry.offset + entry.size > blob.len() {
            return Err(ErrorKind::truncated());
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(bytes: &[u8]) -> Result<Pkg, Error> {
        Pkg::open(Blob::from_bytes("scene.pkg", bytes))
    }

    #[test]
    fn reads_known_bytes() {
        let pkg = open(b"\x08\0\0\0PKGV0099\x01\0\0\0\x01\0\0\0a\x01\0\0\0\x02\0\0\0xyz").unwrap();
        assert_eq!(pkg.get("a").unwrap().bytes().unwrap(), b"yz");
    }

    #[test]
    fn folds_ascii_case_prefers_the_later_entry_and_skips_empty_ones() {
        let pkg = open(&walld_fixtures::pkg(&[("A/É", b"1"), ("a/É", b"2"), ("none", b"")])).unwrap();
        assert_eq!(pkg.get("A/É").unwrap().bytes().unwrap(), b"2");
        assert!(pkg.get("a/é").is_none() && pkg.get("none").is_none());
    }

    #[test]
    fn refuses_paths_that_leave_the_package() {
        for path in ["../x", "/x", "a\\b", "a/../../x"] {
            assert!(open(&walld_fixtures::pkg(&[(path, b"1")])).unwrap_err().to_string().contains("outside"));
        }
    }

    #[test]
    fn every_truncation_is_an_error_that_names_the_file() {
        let bytes = walld_fixtures::pkg(&[("scene.json", b"{}"), ("b", b"123")]);
        for len in 0..bytes.len() {
            assert!(open(&bytes[..len]).unwrap_err().to_string().starts_with("scene.pkg: "));
        }
    }
}
