//! The virtual file system of one scene. No path can reach a file outside it.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use include_dir::Dir;
use parking_lot::Mutex;
use walld_base::text;

use crate::lookups::Lookups;
use crate::pkg::Pkg;
use crate::zip::Zip;
use crate::{Blob, Error, ErrorKind, InFile};

const MAX_QUOTED_PATH_CHARS: usize = 200;
/// No more files of one folder than this are listed, or compared with a name for a suggestion.
const MAX_LISTED_FILES: usize = 2000;

/// An ordered list of places to look for a file. Lookups ignore ASCII case, as they do on Windows.
#[derive(Debug, Default)]
pub struct Package {
    mounts: Vec<Mount>,
    pub lookups: Lookups,
}

#[derive(Debug)]
pub enum Mount {
    Pkg(Pkg),
    Zip(Box<Zip>),
    Folder(Folder),
    /// A folder that is built into the program. Its names must all be in lower case.
    Bundled(&'static Dir<'static>),
    /// One open file under a name. The file stays readable even if it is deleted from the disk.
    File(String, Blob),
}

impl Package {
    pub(crate) fn mount_first(&mut self, mount: Mount) {
        self.mounts.insert(0, mount);
    }

    pub fn mount_last(&mut self, mount: Mount) {
        self.mounts.push(mount);
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.mounts.extend(other.mounts);
    }

    /// Returns the file at `path`, relative to the package's root, from the first mount that has it.
    ///
    /// A path that leads outside the package is an error.
    pub fn find(&self, path: &str) -> Result<Option<Blob>, Error> {
        let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        if path.starts_with(['/', '\\']) || parts.contains(&"..") {
            return Err(ErrorKind::Unsupported("a file outside the scene's own folder".into())).in_file(path);
        }
        let path = parts.join("/");
        for mount in &self.mounts {
            let found = match mount {
                Mount::Pkg(pkg) => pkg.get(&path),
                Mount::Zip(zip) => zip.get(&path)?,
                Mount::Folder(folder) => {
                    self.lookups.record(&path);
                    folder.find(&parts)?
                }
                Mount::Bundled(dir) => {
                    let file = dir.get_file(dir.path().join(path.to_ascii_lowercase()));
                    file.map(|file| Blob::from_static(&file.path().to_string_lossy(), file.contents()))
                }
                Mount::File(name, blob) => (*name == path).then(|| blob.clone()),
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Returns the sorted names of the files that lie directly in one of the package's folders.
    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let parts: Vec<_> = folder.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let list = |mount: &Mount| match mount {
            Mount::Folder(own) => own.names_in(&parts),
            Mount::Zip(zip) => zip.names_in(&parts.join("/")),
            _ => Vec::new(),
        };
        let is_file = |name: &String| matches!(self.find(&[&parts[..], &[name]].concat().join("/")), Ok(Some(_)));
        Vec::from_iter(BTreeSet::from_iter(self.mounts.iter().flat_map(list).filter(is_file)))
    }

    /// Says that there is no file at `path`, and suggests one with a similar name in the same folder.
    pub fn describe_missing(&self, path: &str) -> String {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let folders =
            self.mounts.iter().filter_map(|mount| if let Mount::Folder(folder) = mount { Some(folder) } else { None });
        let siblings: Vec<_> =
            folders.flat_map(|folder| folder.names_in(&parts[..parts.len().saturating_sub(1)])).collect();
        let hint = text::suggestion(name, siblings.iter().map(String::as_str));
        format!("the scene has no file \"{}\"{hint}", text::shorten(path, MAX_QUOTED_PATH_CHARS))
    }
}

impl From<Mount> for Package {
    fn from(mount: Mount) -> Self {
        Self { mounts: vec![mount], lookups: Lookups::default() }
    }
}

/// A folder on the disk, mounted in a package.
#[derive(Debug)]
pub struct Folder {
    root: PathBuf,
    /// Maps lower-case names to real ones for each folder, so that a folder is listed once however many lookups miss.
    listings: Mutex<HashMap<PathBuf, HashMap<OsString, OsString>>>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self { root: path.canonicalize().in_file(path.display())?, listings: Mutex::default() })
    }

    /// Returns the path on the disk of the file whose path components are `parts`, with symlinks resolved.
    pub fn locate(&self, parts: &[&str]) -> Result<Option<PathBuf>, Error> {
        Ok(self.resolve(parts)?.filter(|path| !path.is_dir()))
    }

    /// Lists the names in the folder whose path components are `parts`.
    fn names_in(&self, parts: &[&str]) -> Vec<String> {
        let folder = self.resolve(parts).ok().flatten();
        let entries = folder.into_iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        entries.take(MAX_LISTED_FILES).filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn resolve(&self, parts: &[&str]) -> Result<Option<PathBuf>, Error> {
        let mut path = self.root.clone();
        for part in parts {
            let name = if path.join(part).exists() { Some(part.into()) } else { self.name_in_other_case(&path, part) };
            let Some(name) = name else { return Ok(None) };
            path.push(name);
            // Every component is checked, so that not even the names in an outside folder are read.
            let Ok(target) = path.canonicalize() else { return Ok(None) };
            if !target.starts_with(&self.root) {
                return Err(ErrorKind::LinkOutside).in_file(path.display());
            }
            path = target;
        }
        Ok(Some(path))
    }

    fn find(&self, parts: &[&str]) -> Result<Option<Blob>, Error> {
        self.locate(parts)?.map(|path| Blob::open(&path)).transpose()
    }

    fn name_in_other_case(&self, folder: &Path, name: &str) -> Option<OsString> {
        let mut listings = self.listings.lock();
        let listing = listings.entry(folder.to_owned()).or_insert_with(|| {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            entries.map(|entry| (entry.file_name().to_ascii_lowercase(), entry.file_name())).collect()
        });
        listing.get(&OsString::from(name.to_ascii_lowercase())).cloned()
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn finds_loose_files_in_any_case_and_nothing_outside() {
        let home = walld_fixtures::folder(&[("scene/Models/A.json", b"a"), ("secret", b"s")]);
        symlink("../secret", home.path().join("scene/link")).unwrap();
        let package = Package::from(Mount::Folder(Folder::open(&home.path().join("scene")).unwrap()));

        for path in ["models/a.JSON", ".\\Models\\A.json"] {
            assert_eq!(package.find(path).unwrap().unwrap().bytes().unwrap(), b"a");
        }
        assert!(package.find("models/b.json").unwrap().is_none());
        for path in ["../secret", "link", home.path().join("secret").to_str().unwrap()] {
            assert!(package.find(path).unwrap_err().to_string().contains("outside"), "{path}");
        }
        assert!(package.find("link").unwrap_err().to_string().contains("link the scene's whole folder"));
    }
}
