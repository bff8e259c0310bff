//! Reads the files of a zip archive where it lies.

mod inflated;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::BufReader;
use std::sync::{Arc, Weak};

pub(crate) use inflated::Inflated;
use parking_lot::Mutex;
use walld_base::memory::MemoryBudget;
use zip::{CompressionMethod, ZipArchive};

use crate::wallpaper::is_hidden;
use crate::{Blob, BlobReader, Error, ErrorKind, InFile};

#[derive(Debug)]
pub struct Zip {
    blob: Blob,
    archive: Mutex<ZipArchive<BufReader<BlobReader>>>,
    /// The index of each file, by its path in ASCII lower case.
    indices: BTreeMap<String, usize>,
    /// The folder in which paths start. It is empty, or ends in a slash.
    folder: String,
    /// The files that are unpacked, for as long as anything uses them.
    inflated: Mutex<HashMap<usize, Weak<Inflated>>>,
    memory: MemoryBudget,
}

impl Zip {
    /// Each compressed file counts against `memory` while it is unpacked.
    pub fn open(blob: Blob, memory: MemoryBudget) -> Result<Self, Error> {
        let archive = ZipArchive::new(blob.reader()).map_err(damaged).in_file(blob.name())?;
        let path_of = |index| {
            let entry = archive.by_index_data(index).ok().filter(|entry| !entry.is_dir())?;
            // Many programs write UTF-8 without saying so.
            let path = str::from_utf8(entry.name_raw()).map(Into::into).or_else(|_| entry.name()).ok()?;
            let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
            (!parts.iter().any(|part| is_hidden(part.as_ref()))).then(|| (parts.join("/").to_ascii_lowercase(), index))
        };
        let indices = (0..archive.len()).filter_map(path_of).collect();
        Ok(Self { blob, archive: archive.into(), indices, folder: String::new(), inflated: Mutex::default(), memory })
    }

    /// Makes paths start in one of the folders that [`folders_with`](Self::folders_with) gives.
    pub fn within(self, folder: &str) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Returns the paths of the files whose names match.
    pub fn paths_with(&self, matches: impl Fn(&str) -> bool) -> Vec<String> {
        self.indices.keys().filter(|path| matches(split(path).1)).cloned().collect()
    }

    /// Returns the folders that hold a file whose name matches.
    pub fn folders_with(&self, matches: impl Fn(&str) -> bool) -> Vec<String> {
        Vec::from_iter(BTreeSet::from_iter(self.paths_with(matches).iter().map(|path| split(path).0.to_owned())))
    }

    /// Returns the names of the files that lie directly in a folder, in lower case.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let wanted = format!("{}{}", self.folder, folder.to_ascii_lowercase());
        let files = self.indices.keys().map(|path| split(path));
        files
            .filter(|(parent, _)| parent.trim_end_matches('/') == wanted.trim_end_matches('/'))
            .map(|(_, name)| name.into())
            .collect()
    }

    /// Returns the file at `path`, ignoring ASCII case. Nothing is unpacked until it is read.
    pub fn get(&self, path: &str) -> Result<Option<Blob>, Error> {
        let Some(&index) = self.indices.get(&format!("{}{}", self.folder, path.to_ascii_lowercase())) else {
            return Ok(None);
        };
        let name = format!("{}/{}{path}", self.blob.name(), self.folder);
        self.open_entry(index, &name).map(Some).in_file(&name)
    }

    fn open_entry(&self, index: usize, name: &str) -> Result<Blob, ErrorKind> {
        let mut archive = self.archive.lock();
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        let stored = || self.blob.slice(entry.data_start().unwrap_or(u64::MAX), entry.compressed_size());
        let refuse = |cause: &str| Err(ErrorKind::invalid(format!("{cause}; unpack the zip file first")));
        match entry.compression() {
            _ if entry.is_symlink() => Err(ErrorKind::Unsupported("a link in a zip file".into())),
            _ if entry.encrypted() => refuse("it has a password"),
            CompressionMethod::STORE => Ok(stored()?.with_name(name)),
            CompressionMethod::DEFLATE => {
                let mut cache = self.inflated.lock();
                let inflated = match cache.get(&index).and_then(Weak::upgrade) {
                    Some(inflated) => inflated,
                    None => Arc::new(Inflated::new(stored()?, entry.size(), entry.crc32(), &self.memory)),
                };
                cache.insert(index, Arc::downgrade(&inflated));
                Ok(Blob::from_inflated(name, inflated))
            }
            _ => refuse("it is not compressed with Deflate"),
        }
    }
}

/// Returns the folder with its slash, and the file name.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |index| index + 1))
}

fn damaged(cause: zip::result::ZipError) -> ErrorKind {
    ErrorKind::invalid(format!("this zip file is damaged, or cut short; download it again ({cause})"))
}
