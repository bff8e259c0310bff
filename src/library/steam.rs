//! Finds where Steam keeps Wallpaper Engine's wallpapers and assets.

use std::path::{Path, PathBuf};

use keyvalues_parser::{Parser, Value};
use walld_format::Blob;

/// Where a native, a Flatpak and a Snap install of Steam lie in the home folder.
const ROOTS: [&str; 5] = [
    ".local/share/Steam",
    ".steam/steam",
    ".var/app/com.valvesoftware.Steam/.local/share/Steam",
    ".var/app/com.valvesoftware.Steam/data/Steam",
    "snap/steam/common/.local/share/Steam",
];
pub(super) const WORKSHOP_FOLDER: &str = "steamapps/workshop/content/431960";
const SCENE_FOLDERS: [&str; 3] = [
    WORKSHOP_FOLDER,
    "steamapps/common/wallpaper_engine/projects/defaultprojects",
    "steamapps/common/wallpaper_engine/projects/myprojects",
];
const ASSETS: &str = "steamapps/common/wallpaper_engine/assets";
const LIBRARY_LIST: &str = "steamapps/libraryfolders.vdf";
/// The parser recurses for each brace, so a damaged file could overflow the stack. A library takes two braces.
const MAX_BRACES: usize = 256;

/// Wallpaper Engine's folders, of which only those that exist are listed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Steam {
    pub scene_folders: Vec<PathBuf>,
    pub assets: Option<PathBuf>,
}

impl Steam {
    pub fn find() -> Self {
        dirs::home_dir().map(|home| Self::under(&home)).unwrap_or_default()
    }

    pub fn under(home: &Path) -> Self {
        let mut libraries = Vec::new();
        for root in ROOTS.map(|root| home.join(root)) {
            let list = Blob::open(&root.join(LIBRARY_LIST)).and_then(|blob| blob.text()).unwrap_or_default();
            // The roots are often links to one another, and each lists itself.
            for library in [root].into_iter().chain(parse_library_list(&list)).flat_map(|path| path.canonicalize()) {
                if !libraries.contains(&library) {
                    libraries.push(library);
                }
            }
        }
        let folders = libraries.iter().flat_map(|library| SCENE_FOLDERS.map(|folder| library.join(folder)));
        Self {
            scene_folders: folders.filter(|folder| folder.is_dir()).collect(),
            assets: libraries.iter().map(|library| library.join(ASSETS)).find(|assets| assets.is_dir()),
        }
    }
}

/// Returns the paths in a `libraryfolders.vdf`, in the order of their numbers. A damaged file has none.
fn parse_library_list(text: &str) -> Vec<PathBuf> {
    if text.matches('{').count() > MAX_BRACES {
        return Vec::new();
    }
    // Steam escapes each backslash, but a person who edits the file may not.
    let parsed = Parser::new().parse(text).ok().or_else(|| Parser::new().literal_special_chars(true).parse(text).ok());
    let Some(Value::Obj(entries)) = parsed.map(|file| file.value) else { return Vec::new() };

    let mut libraries = Vec::new();
    for (key, values) in entries.iter() {
        // The other keys hold statistics.
        let Ok(number) = key.parse::<u32>() else { continue };
        libraries.extend(values.iter().filter_map(library_path).map(|path| (number, PathBuf::from(path))));
    }
    libraries.sort_by_key(|(number, _)| *number);
    libraries.into_iter().map(|(_, path)| path).filter(|path| path.is_absolute()).collect()
}

/// A library is an object with a `path`. Before 2021 it was the path alone.
fn library_path<'a>(library: &'a Value) -> Option<&'a str> {
    match library {
        Value::Str(path) => Some(path),
        Value::Obj(fields) => {
            let (_, values) = fields.iter().find(|(key, _)| key.eq_ignore_ascii_case("path"))?;
            values.first()?.get_str()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_of_the_library_list_load_in_the_order_of_their_numbers() {
        let list = r#"// A comment.
            "LibraryFolders" {
                "ContentStatsID" "-7"
                "2" "/old" // Another comment.
                // "3" "/removed"
                "4" "relative"
                "10" { "PATH" "/new" "label" "a\\b" "apps" { "431960" "12" } }
            }"#;
        assert_eq!(parse_library_list(list), ["/old", "/new"].map(PathBuf::from));
    }

    #[test]
    fn a_backslash_that_escapes_nothing_is_taken_literally() {
        assert_eq!(parse_library_list(r#""libraryfolders" { "1" "/a\b" }"#), [PathBuf::from(r"/a\b")]);
    }

    #[test]
    fn a_damaged_library_list_names_no_library() {
        let nested = |depth| format!("list {{ 1 /a {} {} }}", "b {".repeat(depth), "}".repeat(depth));
        assert_eq!(parse_library_list(&nested(MAX_BRACES - 1)), [PathBuf::from("/a")]);
        for damaged in ["", r#""libraryfolders" { "1" "/a"#, &nested(100_000)] {
            assert!(parse_library_list(damaged).is_empty());
        }
    }
}
