//! Tells the daemon when watched files have changed, and have then been left alone for a moment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use calloop::channel::Sender;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use super::watch_list::WatchList;
use crate::logging;

/// A save or a copy is many events, so a burst ends only after this long without one.
const QUIET_SECONDS: f64 = 0.2;
/// A file that is written without end must not hide the changes of other files.
const MAX_BURST_SECONDS: f64 = 0.7;

/// The watcher has one list for each topic.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Config,
    Library,
    Scenes,
}

pub struct Watcher {
    inotify: Option<RecommendedWatcher>,
    /// The inotify thread filters its events by these lists.
    lists: Arc<Mutex<BTreeMap<Topic, WatchList>>>,
    watched_folders: BTreeMap<Topic, BTreeSet<PathBuf>>,
    burst: Option<Burst>,
}

/// The times of the changes that have not been acted on.
#[derive(Clone, Copy)]
struct Burst {
    first: f64,
    last: f64,
}

impl Watcher {
    /// The owner must call [`Self::note_change`] for each message from `changes`.
    pub fn new(changes: Sender<()>) -> Self {
        let lists = Arc::<Mutex<BTreeMap<Topic, WatchList>>>::default();
        let shared_lists = lists.clone();
        let filter = move |event: notify::Result<notify::Event>| {
            logging::trace_wakeup("watcher", || format!("{:?}", event.as_ref().map(|event| &event.paths)));
            let lists = shared_lists.lock();
            let matters = |path: &PathBuf| lists.values().any(|list| list.matches(path));
            if event.is_ok_and(|event| event.need_rescan() || event.paths.iter().any(matters)) {
                changes.send(()).ok();
            }
        };
        // The default mask reports opens, so walld's own reading would wake it.
        let inotify = RecommendedWatcher::new(filter, notify::Config::default().with_event_kinds(EventKindMask::CORE));
        if let Err(error) = &inotify {
            tracing::warn!("cannot watch files ({error}); use `wallctl reload` after edits");
        }
        Self { inotify: inotify.ok(), lists, watched_folders: BTreeMap::new(), burst: None }
    }

    /// Replaces the list of one topic.
    pub fn watch(&mut self, topic: Topic, list: WatchList) {
        let folders = list.folders_to_watch();
        self.lists.lock().insert(topic, list);
        let Some(inotify) = &mut self.inotify else { return };
        let previous = self.watched_folders.remove(&topic).unwrap_or_default();
        for stale in previous.difference(&folders) {
            if !self.watched_folders.values().any(|of_other_topic| of_other_topic.contains(stale)) {
                inotify.unwatch(stale).ok();
            }
        }
        // Folders that are watched already are watched again, since they may have been deleted and recreated.
        for folder in &folders {
            if let Err(error) = inotify.watch(folder, RecursiveMode::NonRecursive)
                && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
                && !previous.contains(folder)
            {
                tracing::warn!("cannot watch {}; raise fs.inotify.max_user_watches", folder.display());
            }
        }
        self.watched_folders.insert(topic, folders);
    }

    pub fn note_change(&mut self, now: f64) {
        let first = self.burst.map_or(now, |burst| burst.first);
        self.burst = Some(Burst { first, last: now });
    }

    /// Returns the time until the current burst of changes has settled.
    pub fn timeout(&self, now: f64) -> Option<Duration> {
        let Burst { first, last } = self.burst?;
        let settles_at = (last + QUIET_SECONDS).min(first + MAX_BURST_SECONDS);
        Some(Duration::from_secs_f64((settles_at - now).max(0.0)))
    }

    /// Returns true once for each burst of changes, when it has settled.
    pub fn take_settled(&mut self, now: f64) -> bool {
        let has_settled = self.timeout(now) == Some(Duration::ZERO);
        if has_settled {
            self.burst = None;
        }
        has_settled
    }
}
