//! Tells the daemon when files that it cares about have changed, and have been left alone for a moment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use calloop::channel::Sender;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::library;

/// Seconds. A save or a copy is many events.
const QUIET: f64 = 0.2;
/// A file that is written without end must not hide the others.
const LONGEST_WAIT: f64 = 0.7;
/// The kernel's own limit.
const MOST_LINKS: usize = 40;

/// Each is renewed by itself, so that a change of scene does not walk a library of thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Config,
    Library,
    Scenes,
}

/// Files are watched through their folders, since editors save by renaming over them.
#[derive(Debug, Default)]
pub struct Interests {
    /// Anything in these counts.
    folders: BTreeSet<PathBuf>,
    /// Only these count in their folders.
    names: BTreeSet<PathBuf>,
}

impl Interests {
    /// A file or folder, every link on the way to it, or the place where it would appear.
    pub fn add(&mut self, path: &Path) {
        self.add_links(path, &mut MOST_LINKS.clone());
        let Some((existing, real)) = path.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?))) else {
            return;
        };
        match path.strip_prefix(existing).ok().and_then(|missing| missing.iter().next()) {
            Some(missing) => self.names.insert(real.join(missing)),
            None if real.is_dir() => self.folders.insert(real),
            None => self.names.insert(real),
        };
    }

    /// Enough to see a scene come, go or change its title.
    pub fn add_library(&mut self, folder: &Path) {
        self.add(folder);
        library::children(folder).filter(|child| child.is_dir()).for_each(|child| self.add(&child));
    }

    pub fn add_scene(&mut self, path: &Path) {
        self.add(path);
        library::walk(path).filter(|entry| entry.file_type().is_dir()).for_each(|entry| self.add(entry.path()));
    }

    fn add_links(&mut self, path: &Path, budget: &mut usize) {
        for link in path.ancestors() {
            if let (Ok(target), Some(folder), Some(name)) = (link.read_link(), link.parent(), link.file_name())
                && let (Ok(folder), 1..) = (folder.canonicalize(), *budget)
            {
                *budget -= 1;
                self.names.insert(folder.join(name));
                self.add_links(&folder.join(target), budget);
            }
        }
    }

    fn watched_folders(&self) -> BTreeSet<PathBuf> {
        self.folders
            .iter()
            .cloned()
            .chain(self.names.iter().filter_map(|name| name.parent().map(Path::to_owned)))
            .collect()
    }

    fn include(&self, path: &Path) -> bool {
        self.names.contains(path) || path.ancestors().take(2).any(|folder| self.folders.contains(folder))
    }
}

pub struct Watcher {
    inotify: Option<RecommendedWatcher>,
    interests: Arc<Mutex<BTreeMap<Topic, Interests>>>,
    watched: BTreeMap<Topic, BTreeSet<PathBuf>>,
    /// When the first and the last change came that have not been acted on.
    pending: Option<(f64, f64)>,
}

impl Watcher {
    pub fn new(changes: Sender<()>) -> Self {
        let interests = Arc::<Mutex<BTreeMap<Topic, Interests>>>::default();
        let shared = interests.clone();
        let filter = move |event: notify::Result<notify::Event>| {
            crate::logging::woke("watcher", || format!("{:?}", event.as_ref().map(|event| &event.paths)));
            let topics = shared.lock().unwrap_or_else(PoisonError::into_inner);
            let counts = |path: &PathBuf| topics.values().any(|interests| interests.include(path));
            if event.is_ok_and(|event| event.need_rescan() || event.paths.iter().any(counts)) {
                changes.send(()).ok();
            }
        };
        // The default mask reports opens, and walld's own reading would wake it.
        let inotify = RecommendedWatcher::new(filter, notify::Config::default().with_event_kinds(EventKindMask::CORE));
        let complain =
            |error: &notify::Error| tracing::warn!("cannot watch files ({error}); use `wallctl reload` after edits");
        Self { inotify: inotify.inspect_err(complain).ok(), interests, watched: BTreeMap::new(), pending: None }
    }

    pub fn watch(&mut self, topic: Topic, interests: Interests) {
        let folders = interests.watched_folders();
        self.interests.lock().unwrap_or_else(PoisonError::into_inner).insert(topic, interests);
        let Some(inotify) = &mut self.inotify else { return };
        let before = self.watched.remove(&topic).unwrap_or_default();
        let is_for_another = |folder| self.watched.values().any(|folders| folders.contains::<PathBuf>(folder));
        for stale in before.difference(&folders).filter(|folder| !is_for_another(folder)) {
            inotify.unwatch(stale).ok();
        }
        // Those that are watched already may have been deleted and made again.
        for folder in &folders {
            if let Err(error) = inotify.watch(folder, RecursiveMode::NonRecursive)
                && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
                && !before.contains(folder)
            {
                tracing::warn!("cannot watch {}; raise fs.inotify.max_user_watches", folder.display());
            }
        }
        self.watched.insert(topic, folders);
    }

    pub fn note_change(&mut self, now: f64) {
        self.pending = Some((self.pending.map_or(now, |(first, _)| first), now));
    }

    pub fn timeout(&self, now: f64) -> Option<Duration> {
        self.pending
            .map(|(first, last)| Duration::from_secs_f64(((last + QUIET).min(first + LONGEST_WAIT) - now).max(0.0)))
    }

    /// True once for each burst of changes.
    pub fn has_settled(&mut self, now: f64) -> bool {
        self.timeout(now) == Some(Duration::ZERO) && self.pending.take().is_some()
    }
}
