//! Saves a scene's storage soon after each change, and keeps trying while the disk refuses.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use walld_base::json_store;

use super::contents::Contents;
use crate::script::host::Value;

/// Saving is delayed because a script may store something in every tick.
const SAVE_DELAY: Duration = Duration::from_secs(3);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(30);

static OPEN_STORES: Mutex<BTreeMap<PathBuf, Weak<Store>>> = Mutex::new(BTreeMap::new());
static ERROR_LISTENER: OnceLock<Box<dyn Fn(Vec<String>) + Send + Sync>> = OnceLock::new();

#[derive(Default)]
pub struct Store {
    path: Option<PathBuf>,
    /// The file is not read until a script uses the storage.
    contents: Mutex<Option<Contents>>,
    /// Keeps two saves in order. It is separate from `contents` so that scripts never wait for the disk.
    save_lock: Mutex<()>,
    /// Why the last save failed.
    error: Mutex<Option<String>>,
    is_save_planned: AtomicBool,
    /// Whether a reset has handed the file to another store.
    is_detached: AtomicBool,
}

/// Calls `listener` with the errors of all storage that cannot be saved, whenever those change. A store outlives its
/// scene until it has been saved, so the errors belong to no scene.
pub fn watch_storage_errors(listener: impl Fn(Vec<String>) + Send + Sync + 'static) {
    ERROR_LISTENER.get_or_init(|| Box::new(listener));
}

/// Saves whatever is unsaved, for a program that is about to end.
pub fn save_all_storage() {
    for store in open_stores() {
        store.save();
    }
}

/// Clears the default location of every scene whose file is in this folder, and returns whether any had something
/// there. The scenes must then be loaded again, and what they store until then is dropped.
pub fn clear_screen_storage(folder: &Path) -> Result<bool, String> {
    save_all_storage();
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut has_cleared = false;
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
        let mut contents = Contents::load(Some(&path));
        contents.clear(&Value::Nil);
        if !contents.is_dirty {
            continue;
        }
        // A script that still runs would store the values again from its own variables.
        let running = OPEN_STORES.lock().get(&path).and_then(Weak::upgrade);
        let _guard = running.as_ref().map(|store| store.save_lock.lock());
        json_store::save(&path, &contents.file).map_err(|error| format!("{}: {error}", path.display()))?;
        running.as_ref().inspect(|store| store.is_detached.store(true, SeqCst));
        OPEN_STORES.lock().remove(&path);
        has_cleared = true;
    }
    Ok(has_cleared)
}

fn open_stores() -> Vec<Arc<Store>> {
    OPEN_STORES.lock().values().filter_map(Weak::upgrade).collect()
}

impl Store {
    pub fn open(path: PathBuf) -> Arc<Self> {
        let mut open_stores = OPEN_STORES.lock();
        open_stores.retain(|_, store| store.strong_count() > 0);
        if let Some(store) = open_stores.get(&path).and_then(Weak::upgrade) {
            return store;
        }
        let store = Arc::new(Self { path: Some(path.clone()), ..Self::default() });
        open_stores.insert(path, Arc::downgrade(&store));
        store
    }

    pub fn edit<T>(self: &Arc<Self>, change: impl FnOnce(&mut Contents) -> T) -> T {
        let mut contents = self.contents.lock();
        let contents = contents.get_or_insert_with(|| Contents::load(self.path.as_deref()));
        let result = change(contents);
        if contents.is_dirty {
            self.save_after(SAVE_DELAY);
        }
        result
    }

    pub fn save(self: &Arc<Self>) {
        self.save_or_retry_after(SAVE_DELAY);
    }

    fn save_or_retry_after(self: &Arc<Self>, retry_delay: Duration) {
        let _guard = self.save_lock.lock();
        if self.is_detached.load(SeqCst) {
            return;
        }
        let take_unsaved =
            |contents: &mut Contents| std::mem::take(&mut contents.is_dirty).then(|| contents.file.clone());
        let (Some(path), Some(file)) = (&self.path, self.contents.lock().as_mut().and_then(take_unsaved)) else {
            return;
        };
        let result = json_store::save(path, &file);
        if let (Err(_), Some(contents)) = (&result, &mut *self.contents.lock()) {
            contents.is_dirty = true;
            self.save_after(retry_delay);
        }
        let describe =
            |error| format!("{}: {error}; what the scene stores is not saved, and walld keeps trying", path.display());
        let error = result.err().map(describe);
        if std::mem::replace(&mut *self.error.lock(), error.clone()) != error
            && let Some(listener) = ERROR_LISTENER.get()
        {
            listener(open_stores().iter().filter_map(|store| store.error.lock().clone()).collect());
        }
    }

    fn save_after(self: &Arc<Self>, delay: Duration) {
        if self.path.is_none() || self.is_save_planned.swap(true, SeqCst) {
            return;
        }
        let store = self.clone();
        let save = move || {
            std::thread::sleep(delay);
            store.is_save_planned.store(false, SeqCst);
            store.save_or_retry_after(MAX_RETRY_DELAY.min(2 * delay));
        };
        // Without the thread, the next change or the end of the scene brings another attempt.
        if std::thread::Builder::new().name("storage".into()).spawn(save).is_err() {
            self.is_save_planned.store(false, SeqCst);
        }
    }
}
