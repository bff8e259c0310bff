//! Watches files with inotify, and says which subjects have changed.
//!
//! Files are watched through their folders, because editors save by renaming a new file over the old one. A watch is
//! added on the thread that is about to read, since the lookup of a path on a dead share blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use parking_lot::Mutex;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::subject::Subject;
use crate::library;

/// The kernel follows no more links in one path than this.
const MAX_LINKS: usize = 40;
/// Opens and reads are left out, or walld's own reading would wake it.
const EVENTS: WatchFlags = WatchFlags::CREATE
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MODIFY)
    .union(WatchFlags::ATTRIB)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::DELETE_SELF)
    .union(WatchFlags::MOVE_SELF)
    .union(WatchFlags::ONLYDIR);
/// The kernel queues no more events than this by default. A writer must not keep the caller reading for ever.
const MAX_EVENTS_AT_ONCE: usize = 16_384;

pub struct Watcher {
    inotify: Option<Arc<OwnedFd>>,
    /// This is never locked during a call that can block.
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    interests: BTreeMap<Interest, Arc<Subject>>,
    /// The path of each watched folder, by the kernel's watch descriptor.
    paths: BTreeMap<i32, PathBuf>,
    last_number: u64,
    /// How many folders the kernel has been told to stop watching.
    removals: u64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Interest {
    /// The kernel's watch descriptor.
    folder: i32,
    /// The one entry of the folder that matters, or `None` if all do.
    entry: Option<OsString>,
    number: u64,
}

/// Reports its subject as changed whenever one of its paths changes, until it is dropped.
pub struct Watch {
    watcher: Arc<Watcher>,
    subject: Arc<Subject>,
    interests: Vec<Interest>,
}

impl Watcher {
    pub fn new() -> Arc<Self> {
        let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK);
        if let Err(error) = &inotify {
            tracing::warn!("cannot watch files ({error}); use `wallctl reload` after edits");
        }
        Arc::new(Self { inotify: inotify.ok().map(Arc::new), table: Mutex::default() })
    }

    /// Returns the descriptor that is readable while there are changes to take.
    pub fn descriptor(&self) -> Option<Arc<OwnedFd>> {
        self.inotify.clone()
    }

    pub fn watch(self: &Arc<Self>, subject: Subject) -> Watch {
        Watch { watcher: self.clone(), subject: subject.into(), interests: Vec::new() }
    }

    /// Returns the subjects that watch a folder in or below any of these.
    pub fn subjects_under(&self, roots: &[PathBuf]) -> BTreeSet<Subject> {
        let table = self.table.lock();
        let folders = table.paths.iter().filter(|(_, path)| roots.iter().any(|root| path.starts_with(root)));
        folders.flat_map(|(&folder, _)| table.of_folder(folder)).cloned().collect()
    }

    /// Returns what has changed since the last call. This never waits.
    pub fn take_changes(&self) -> BTreeSet<Subject> {
        let mut changed = BTreeSet::new();
        let Some(inotify) = &self.inotify else { return changed };
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(inotify, &mut buffer);
        let table = self.table.lock();
        for count in 1.. {
            let Ok(event) = events.next() else { break };
            match event.file_name().map(|name| OsStr::from_bytes(name.to_bytes())) {
                _ if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => {
                    changed.extend(table.interests.values().map(|subject| Subject::clone(subject)));
                }
                Some(name) => {
                    changed.extend(table.of_entry(event.wd(), Some(name)).cloned());
                    changed.extend(table.of_entry(event.wd(), None).filter_map(|subject| narrow(subject, name)));
                }
                None => changed.extend(table.of_folder(event.wd()).cloned()),
            }
            if count >= MAX_EVENTS_AT_ONCE && events.is_buffer_empty() {
                break;
            }
        }
        changed
    }
}

/// A change of one entry of a library folder concerns that item alone.
fn narrow(subject: &Subject, entry: &OsStr) -> Option<Subject> {
    match subject {
        Subject::LibraryFolder(_) if library::is_hidden(entry) => None,
        Subject::LibraryFolder(folder) => Some(Subject::Item(folder.join(entry))),
        other => Some(other.clone()),
    }
}

impl Table {
    fn of_entry(&self, folder: i32, entry: Option<&OsStr>) -> impl Iterator<Item = &Subject> {
        let numbered = |number| Interest { folder, entry: entry.map(Into::into), number };
        self.interests.range(numbered(0)..numbered(u64::MAX)).map(|(_, subject)| &**subject)
    }

    fn of_folder(&self, folder: i32) -> impl Iterator<Item = &Subject> {
        let from_first = self.interests.range(Interest { folder, entry: None, number: 0 }..);
        from_first.take_while(move |(interest, _)| interest.folder == folder).map(|(_, subject)| &**subject)
    }
}

impl Watch {
    /// Adds a file or folder and every link on the way to it. For a missing one, adds the place where it would appear.
    pub fn add(&mut self, path: &Path) {
        self.add_links(path, &mut { MAX_LINKS });
        let Some((existing, real)) = path.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?))) else {
            return;
        };
        match path.strip_prefix(existing).ok().and_then(|missing| missing.iter().next()) {
            Some(missing) => self.add_entry(&real.join(missing)),
            None if real.is_dir() => self.add_folder(&real),
            None => self.add_entry(&real),
        }
    }

    /// Adds all that lies directly in a folder.
    pub fn add_folder(&mut self, folder: &Path) {
        self.add_interest(folder, None);
    }

    fn add_entry(&mut self, path: &Path) {
        if let (Some(folder), Some(name)) = (path.parent(), path.file_name()) {
            self.add_interest(folder, Some(name));
        }
    }

    fn add_links(&mut self, path: &Path, links_left: &mut usize) {
        for link in path.ancestors() {
            if *links_left > 0
                && let (Ok(target), Some(folder)) = (link.read_link(), link.parent())
            {
                *links_left -= 1;
                self.add_entry(link);
                self.add_links(&folder.join(target), links_left);
            }
        }
    }

    fn add_interest(&mut self, path: &Path, entry: Option<&OsStr>) {
        static WARNING: Once = Once::new();
        let Some(inotify) = &self.watcher.inotify else { return };
        let (folder, mut table) = loop {
            let removals_before = self.watcher.table.lock().removals;
            let folder = match inotify::add_watch(inotify, path, EVENTS) {
                Ok(folder) => folder,
                Err(Errno::NOSPC) => {
                    let path = path.display();
                    return WARNING
                        .call_once(|| tracing::warn!("cannot watch {path}; raise fs.inotify.max_user_watches"));
                }
                Err(_) => return,
            };
            // Another thread may have dropped the last watch of the same folder meanwhile, which ends this one too.
            let table = self.watcher.table.lock();
            if table.removals == removals_before {
                break (folder, table);
            }
        };
        table.paths.insert(folder, path.into());
        table.last_number += 1;
        let interest = Interest { folder, entry: entry.map(Into::into), number: table.last_number };
        table.interests.insert(interest.clone(), self.subject.clone());
        self.interests.push(interest);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let Some(inotify) = &self.watcher.inotify else { return };
        let mut table = self.watcher.table.lock();
        for interest in &self.interests {
            table.interests.remove(interest);
            if table.of_folder(interest.folder).next().is_none() {
                table.removals += 1;
                table.paths.remove(&interest.folder);
                inotify::remove_watch(inotify, interest.folder).ok();
            }
        }
    }
}
