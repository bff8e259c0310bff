//! Keeps the library up to date, one item at a time, so that a change or a slow file costs only its own item.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::context::Context;
use crate::daemon::files::{Entries, Read, Subject, Watch};
use crate::dbus::Signal;
use crate::library::{Condition, Item, ItemVersion, Library, OtherPrograms};

/// How many items of one folder are read at a time, not counting those whose reads have stalled.
const MAX_EXPECTED_READS: usize = 2;
/// Each read holds a thread, so a dead share must not get one for every item.
const MAX_READS: usize = 16;

pub struct LibraryScan {
    pub library: Library,
    pub other_programs: OtherPrograms,
    drop_folder: PathBuf,
    user_folders: Vec<PathBuf>,
    has_searched: bool,
    folders: BTreeMap<PathBuf, FolderScan>,
    /// The items whose reads have stalled.
    stalled: BTreeSet<PathBuf>,
    /// Whether the list has changed since that was last signalled.
    has_changed: bool,
    pub progress: Progress,
}

/// What has stalled counts as done in each of these.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub knows_other_programs: bool,
    /// Whether the file names in every folder are known.
    pub is_listed: bool,
    /// Whether every item has been read since the folders last changed.
    pub is_scanned: bool,
    /// Whether nothing is left to read.
    pub is_settled: bool,
}

#[derive(Default)]
struct FolderScan {
    /// This is `None` until the folder has been listed.
    watch: Option<Watch>,
    entries: Arc<Entries>,
    item_watches: BTreeMap<PathBuf, Watch>,
    queue: BTreeSet<PathBuf>,
    reading: BTreeSet<PathBuf>,
}

impl LibraryScan {
    pub fn new(drop_folder: PathBuf) -> Self {
        Self {
            library: Library::bundled(),
            other_programs: OtherPrograms::default(),
            drop_folder,
            user_folders: Vec::new(),
            has_searched: false,
            folders: BTreeMap::new(),
            stalled: BTreeSet::new(),
            has_changed: false,
            progress: Progress::default(),
        }
    }

    /// Returns the drop folder, and then the others that the user has named.
    pub fn user_folders(&self) -> &[PathBuf] {
        &self.user_folders
    }

    /// Takes the config's `library`, and looks for the folders of other programs again.
    pub fn set_configured_folders(&mut self, folders: &[PathBuf], cx: &mut Context) {
        self.user_folders = [&self.drop_folder].into_iter().chain(folders).cloned().collect();
        cx.read(Read::OtherPrograms);
        self.update_folders(cx);
    }

    pub fn set_other_programs(&mut self, found: OtherPrograms, cx: &mut Context) {
        self.other_programs = found;
        self.has_searched = true;
        self.update_folders(cx);
    }

    /// Looks for the changes that no watch reports, such as those on a network share.
    pub fn refresh(&self, cx: &mut Context) {
        cx.read(Read::OtherPrograms);
        for folder in self.folders.keys() {
            self.list_folder(folder, cx);
        }
    }

    pub fn list_folder(&self, folder: &Path, cx: &mut Context) {
        if let Some(scan) = self.folders.get(folder) {
            cx.read(Read::LibraryFolder(folder.into(), scan.entries.clone()));
        }
    }

    pub fn finish_listing(&mut self, folder: &Path, changed: Vec<PathBuf>, watch: Watch) {
        if let Some(scan) = self.folders.get_mut(folder) {
            scan.watch = Some(watch);
        }
        for path in changed {
            self.queue_item(path);
        }
    }

    /// A new entry can be chosen by its file name at once.
    pub fn queue_item(&mut self, path: PathBuf) {
        let Some(scan) = path.parent().and_then(|folder| self.folders.get_mut(folder)) else { return };
        if !scan.entries.contains_key(&path) {
            Arc::make_mut(&mut scan.entries).insert(path.clone(), None);
            self.library.replace(&path, Some(Item::unread(&path)));
        }
        scan.queue.insert(path);
    }

    /// Reads an item ahead of its turn.
    pub fn hurry(&mut self, path: &Path, cx: &mut Context) {
        if let Some(scan) = path.parent().and_then(|folder| self.folders.get_mut(folder))
            && scan.queue.remove(path)
        {
            scan.start_read(path.into(), cx);
        }
    }

    /// `entry` is `None` for a path at which there is nothing any more.
    pub fn finish_item(&mut self, path: PathBuf, item: Option<Item>, entry: Option<(Option<ItemVersion>, Watch)>) {
        let Some(scan) = path.parent().and_then(|folder| self.folders.get_mut(folder)) else { return };
        self.has_changed |= self.library.replace(&path, item);
        let entries = Arc::make_mut(&mut scan.entries);
        if let Some((version, watch)) = entry {
            entries.insert(path.clone(), version);
            scan.item_watches.insert(path, watch);
        } else {
            entries.remove(&path);
            scan.item_watches.remove(&path);
        }
    }

    /// Returns the items that `name` may mean, and that are worth waiting for since they have never been read.
    pub fn unread_candidates(&self, name: &str) -> Vec<PathBuf> {
        let unread = self.library.candidates(name).filter(|item| item.condition == Condition::Unread);
        let paths = unread.filter_map(|item| item.location.path());
        paths.filter(|path| !self.stalled.contains(*path)).map(Path::to_owned).collect()
    }

    /// Starts the next reads, and works out the [`Progress`]. Returns whether the list has changed.
    pub fn advance(&mut self, cx: &mut Context) -> bool {
        let is_search_done = !cx.expects(&Subject::OtherPrograms);
        let knows_other_programs = self.has_searched || is_search_done;
        let mut is_listed = knows_other_programs;
        let mut is_settled = is_search_done;
        self.stalled.clear();
        for (folder, scan) in &mut self.folders {
            scan.reading.retain(|path| cx.reads.is_running(&Subject::Item(path.clone())));
            let stalled =
                Vec::from_iter(scan.reading.iter().filter(|&path| !cx.expects(&Subject::Item(path.clone()))).cloned());
            while scan.reading.len() < MAX_READS.min(stalled.len() + MAX_EXPECTED_READS)
                && let Some(path) = scan.queue.pop_first()
            {
                scan.start_read(path, cx);
            }
            let is_listing = cx.expects(&Subject::LibraryFolder(folder.clone()));
            is_listed &= scan.watch.is_some() || !is_listing;
            is_settled &= !is_listing && scan.reading.len() == stalled.len();
            self.stalled.extend(stalled);
        }
        self.progress = Progress {
            knows_other_programs,
            is_listed,
            is_scanned: self.progress.is_scanned || is_settled,
            is_settled,
        };
        let has_changed = is_settled && std::mem::take(&mut self.has_changed);
        if has_changed {
            cx.emit(Signal::LibraryChanged);
        }
        has_changed
    }

    fn update_folders(&mut self, cx: &mut Context) {
        self.library.set_folders(&self.user_folders, &self.other_programs);
        let wanted: BTreeSet<_> = self.library.folders().map(Path::to_owned).collect();
        for (_, scan) in self.folders.extract_if(.., |folder, _| !wanted.contains(folder)) {
            for path in scan.entries.keys() {
                self.has_changed |= self.library.replace(path, None);
            }
        }
        for folder in wanted {
            if !self.folders.contains_key(&folder) {
                self.folders.insert(folder.clone(), FolderScan::default());
                self.list_folder(&folder, cx);
                self.progress.is_scanned = false;
            }
        }
    }
}

impl FolderScan {
    fn start_read(&mut self, path: PathBuf, cx: &mut Context) {
        self.reading.insert(path.clone());
        cx.read(Read::Item(path));
    }
}
