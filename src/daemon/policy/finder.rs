//! Finds the scene that a name or a path means, from what has been read of the disk so far.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walld_base::text;

use super::context::Context;
use super::library_scan::LibraryScan;
use crate::daemon::files::{Read, Subject};
use crate::dbus::Error;
use crate::library::{Location, PathFacts, ResolveError, SceneRef, is_name, without_prefix};
use crate::paths;

/// After this long a call makes do with the part of the library that has been read.
pub const LIBRARY_PATIENCE_SECONDS: f64 = 5.0;

pub struct Finder {
    pub scan: LibraryScan,
    /// The facts of the paths that the config, the state and the waiting calls name.
    paths: BTreeMap<PathBuf, PathFacts>,
    /// The error of each stored spec that means nothing. Its hint is too slow to work out after every event.
    unknown: BTreeMap<String, String>,
    /// What each name of the config has meant so far. A namesake that appears does not replace it.
    pinned: BTreeMap<String, Location>,
}

/// A name from a call, which waits until the disk has been asked about it.
pub struct Lookup {
    pub name: String,
    /// The caller's current folder, if it gave one. A file there wins over the library.
    folder: Option<PathBuf>,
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
        Self { scan, paths: BTreeMap::new(), unknown: BTreeMap::new(), pinned: BTreeMap::new() }
    }

    /// Resolves a spec from the config or the state. Returns `None` until what [`Self::prepare`] starts has finished.
    pub fn resolve(&self, spec: &str) -> Option<Result<SceneRef, String>> {
        match self.find_stored(spec) {
            Ok(scene) => Some(Ok(scene)),
            Err(Miss::Ambiguous(error)) => Some(Err(error.to_string())),
            Err(Miss::Unknown) => {
                Some(Err(self.unknown.get(spec).cloned().unwrap_or_else(|| self.describe_unknown(spec))))
            }
            Err(_) => None,
        }
    }

    /// Returns whether a stored spec leads to anything, or `None` while that waits for the disk.
    pub fn exists(&self, spec: &str) -> Option<bool> {
        let Ok(scene) = self.resolve(spec)? else { return Some(false) };
        Some(scene.location.path().and_then(|path| self.facts(path)).is_none_or(|facts| facts.exists))
    }

    /// Lets each name of the config mean what the library now says.
    pub fn unpin_names(&mut self) {
        self.pinned.clear();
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
        let mut pinned = BTreeMap::new();
        for spec in specs {
            needed.insert(paths::expand(spec, &folder));
            match self.find_stored(spec) {
                Err(Miss::Unknown) => {
                    let error = self.unknown.remove(spec).unwrap_or_else(|| self.describe_unknown(spec));
                    unknown.insert(spec.clone(), error);
                }
                Err(miss) => self.start_reads(miss, cx),
                Ok(scene) => pinned.extend(is_name(spec).then(|| (spec.clone(), scene.location))),
            }
        }
        self.unknown = unknown;
        self.pinned = pinned;
        self.paths.retain(|path, _| needed.contains(path));
    }

    /// The scene may have been put in place this very moment, so whatever is not a known name is read again.
    pub fn begin_lookup(&self, name: String, folder: Option<PathBuf>, cx: &mut Context) -> Lookup {
        let lookup = Lookup::new(name, folder, cx);
        if text::parse_color(&lookup.name).is_none() {
            let is_known = self.scan.library.has_name(&lookup.name);
            if !is_known || lookup.folder.is_some() {
                cx.read(Read::Path(lookup.path()));
            }
            if !is_known && !lookup.name.contains('/') {
                self.scan.refresh(cx);
            }
        }
        lookup
    }

    /// Returns `None` while the lookup has to wait.
    pub fn poll(&mut self, lookup: &Lookup, cx: &mut Context) -> Option<Result<SceneRef, Error>> {
        let subject = Subject::Path(lookup.path());
        let is_read = !cx.reads.is_running(&subject);
        // A current folder on a dead share must not keep a scene of the library from being set.
        if !is_read && (cx.expects(&subject) || !self.scan.library.has_name(&lookup.name)) {
            return None;
        }
        let is_local_file = is_read
            && lookup.folder.is_some()
            && self.facts(&lookup.path()).is_some_and(|facts| facts.wins_over_library);
        let spec = if is_local_file { &text::of_path(lookup.path()) } else { &lookup.name };
        let is_complete = self.scan.progress.is_settled || lookup.gives_up_at <= cx.now.steady;
        match self.find(spec, lookup.path(), is_complete) {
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

    fn find_stored(&self, spec: &str) -> Result<SceneRef, Miss> {
        let pinned = self.pinned.get(spec).and_then(|location| self.scan.library.scene_named(spec, location));
        pinned.map_or_else(
            || self.find(spec, paths::expand(spec, &paths::config_folder()), self.scan.progress.is_scanned),
            Ok,
        )
    }

    /// `path` is what the spec means if it is a path. An id or a title may belong to any item, and so means something
    /// only once the library `is_complete`.
    fn find(&self, spec: &str, path: PathBuf, is_complete: bool) -> Result<SceneRef, Miss> {
        if let Some(color) = text::parse_color(spec) {
            return Ok(SceneRef::color(color));
        }
        let library = &self.scan.library;
        if !spec.contains('/') {
            self.check_candidates(without_prefix(spec))?;
            if !is_complete && !library.has_name(spec) {
                return Err(Miss::AwaitsLibrary);
            }
            if let Some(result) = library.resolve_name(spec) {
                return result.map_err(Miss::Ambiguous);
            }
        } else {
            self.check_candidates(&text::of_path(path.file_name().unwrap_or_default()))?;
            if let Some(scene) = library.scene_at(&path) {
                return Ok(scene);
            }
        }
        let facts = self.paths.get(&path).ok_or(Miss::AwaitsPath(path))?;
        self.check_candidates(&text::of_path(facts.root.file_name().unwrap_or_default()))?;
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
        Self { name, folder, gives_up_at: cx.now.steady + LIBRARY_PATIENCE_SECONDS }
    }

    /// Returns what the name means if it is taken for a path.
    pub fn path(&self) -> PathBuf {
        paths::expand(&self.name, &self.folder.clone().unwrap_or_else(paths::config_folder))
    }
}
