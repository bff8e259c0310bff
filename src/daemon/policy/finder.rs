//! Finds the scene that a name or a path means, from what has been read of the disk so far.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walld_base::text;

use super::context::Context;
use super::library_scan::LibraryScan;
use crate::daemon::files::{Read, Subject};
use crate::dbus::Error;
use crate::library::{PathFacts, ResolveError, SceneRef};
use crate::paths;

/// After this long a call makes do with the part of the library that has been read.
pub const LIBRARY_PATIENCE_SECONDS: f64 = 5.0;

pub struct Finder {
    pub scan: LibraryScan,
    /// The facts of the paths that the config, the state and the waiting calls name.
    paths: BTreeMap<PathBuf, PathFacts>,
    /// The error of each stored spec that means nothing. Its hint is too slow to work out after every event.
    unknown: BTreeMap<String, String>,
}

/// A name from a call, which waits until the disk has been asked about it.
pub struct Lookup {
    pub name: String,
    /// The folder in which a relative path starts.
    folder: PathBuf,
    pub gives_up_at: f64,
}

/// Why a spec has no scene.
enum Miss {
    AwaitsLibrary,
    AwaitsItems(Vec<PathBuf>),
    AwaitsPath(PathBuf),
    Ambiguous(ResolveError),
    Unknown,
}

impl Finder {
    pub fn new(scan: LibraryScan) -> Self {
        Self { scan, paths: BTreeMap::new(), unknown: BTreeMap::new() }
    }

    /// Resolves a spec from the config or the state. Returns `None` until what [`Self::prepare`] starts has finished.
    pub fn resolve(&self, spec: &str) -> Option<Result<SceneRef, String>> {
        match self.find(spec, &paths::config_folder(), self.scan.progress.is_scanned) {
            Ok(scene) => Some(Ok(scene)),
            Err(Miss::Ambiguous(error)) => Some(Err(error.to_string())),
            Err(Miss::Unknown) => {
                Some(Err(self.unknown.get(spec).cloned().unwrap_or_else(|| self.describe_unknown(spec))))
            }
            Err(_) => None,
        }
    }

    /// Starts the reads that the stored `specs` wait for, and forgets what neither they nor the `lookups` need.
    pub fn prepare<'a>(
        &mut self,
        specs: &BTreeSet<String>,
        lookups: impl Iterator<Item = &'a Lookup>,
        cx: &mut Context,
    ) {
        let folder = paths::config_folder();
        let mut needed: BTreeSet<_> = lookups.map(Lookup::path).collect();
        let mut unknown = BTreeMap::new();
        for spec in specs {
            needed.insert(paths::expand(spec, &folder));
            match self.find(spec, &folder, self.scan.progress.is_scanned) {
                Err(Miss::Unknown) => {
                    let error = self.unknown.remove(spec).unwrap_or_else(|| self.describe_unknown(spec));
                    unknown.insert(spec.clone(), error);
                }
                Err(miss) => self.start_reads(miss, cx),
                Ok(_) => {}
            }
        }
        self.unknown = unknown;
        self.paths.retain(|path, _| needed.contains(path));
    }

    /// The scene may have been put in place this very moment, so whatever is not a known name is read again.
    pub fn begin_lookup(&self, name: String, folder: Option<PathBuf>, cx: &mut Context) -> Lookup {
        let lookup = Lookup::new(name, folder, cx);
        if text::parse_color(&lookup.name).is_none() && !self.scan.library.has_name(&lookup.name) {
            cx.read(Read::Path(lookup.path()));
            if !lookup.name.contains('/') {
                self.scan.refresh(cx);
            }
        }
        lookup
    }

    /// Returns `None` while the lookup has to wait.
    pub fn poll(&mut self, lookup: &Lookup, cx: &mut Context) -> Option<Result<SceneRef, Error>> {
        if cx.reads.is_running(&Subject::Path(lookup.path())) {
            return None;
        }
        let is_complete = self.scan.progress.is_settled || lookup.gives_up_at <= cx.now.steady;
        match self.find(&lookup.name, &lookup.folder, is_complete) {
            Ok(scene) => Some(Ok(scene)),
            Err(Miss::Ambiguous(error)) => Some(Err(Error::AmbiguousScene(error.to_string()))),
            Err(Miss::Unknown) => Some(Err(Error::UnknownScene(self.describe_unknown(&lookup.name)))),
            Err(miss) => {
                self.start_reads(miss, cx);
                None
            }
        }
    }

    pub fn facts(&self, path: &Path) -> Option<&PathFacts> {
        self.paths.get(path)
    }

    pub fn set_facts(&mut self, facts: PathFacts) {
        self.paths.insert(facts.path.clone(), facts);
    }

    /// The old facts hold until the new ones have been read.
    pub fn refresh_paths(&self, cx: &mut Context) {
        for path in self.paths.keys() {
            cx.read(Read::Path(path.clone()));
        }
    }

    /// An id or a title may belong to any item, and so means something only once the library `is_complete`.
    fn find(&self, spec: &str, folder: &Path, is_complete: bool) -> Result<SceneRef, Miss> {
        if let Some(color) = text::parse_color(spec) {
            return Ok(SceneRef::color(color));
        }
        let library = &self.scan.library;
        if !spec.contains('/') {
            self.check_candidates(spec)?;
            if !is_complete && !library.has_name(spec) {
                return Err(Miss::AwaitsLibrary);
            }
            if let Some(result) = library.resolve_name(spec) {
                return result.map_err(Miss::Ambiguous);
            }
        }
        let path = paths::expand(spec, folder);
        let facts = self.paths.get(&path).ok_or(Miss::AwaitsPath(path))?;
        self.check_candidates(&facts.root.file_name().unwrap_or_default().to_string_lossy())?;
        library.resolve_path(spec, facts).ok_or(Miss::Unknown)
    }

    fn check_candidates(&self, name: &str) -> Result<(), Miss> {
        match self.scan.unread_candidates(name) {
            _ if !self.scan.progress.is_listed => Err(Miss::AwaitsLibrary),
            unread if unread.is_empty() => Ok(()),
            unread => Err(Miss::AwaitsItems(unread)),
        }
    }

    fn start_reads(&mut self, miss: Miss, cx: &mut Context) {
        match miss {
            Miss::AwaitsItems(items) => {
                for path in items {
                    self.scan.hurry(&path, cx);
                }
            }
            Miss::AwaitsPath(path) if !cx.reads.is_running(&Subject::Path(path.clone())) => cx.read(Read::Path(path)),
            _ => {}
        }
    }

    fn describe_unknown(&self, spec: &str) -> String {
        self.scan.library.unknown(spec).to_string()
    }
}

impl Lookup {
    pub fn new(name: String, folder: Option<PathBuf>, cx: &Context) -> Self {
        let folder = folder.unwrap_or_else(paths::config_folder);
        Self { name, folder, gives_up_at: cx.now.steady + LIBRARY_PATIENCE_SECONDS }
    }

    /// Returns what the name means if it is taken for a path.
    pub fn path(&self) -> PathBuf {
        paths::expand(&self.name, &self.folder)
    }
}
