//! Runs work that may block on a thread of its own.

use std::sync::Arc;

use parking_lot::Mutex;
use walld_base::limits;

use crate::crash_site;

/// A crash of the thread is blamed on `scene`. If no thread can be started, the caller does the work, since something
/// waits for its result.
pub fn spawn(name: &str, scene: u64, work: impl FnOnce() + Send + 'static) {
    let work = Arc::new(Mutex::new(Some(work)));
    let take_work = move || work.lock().take();
    let take_work_on_thread = take_work.clone();
    let main = move || {
        crash_site::mark_thread(scene);
        take_work_on_thread().map(|work| work())
    };
    if std::thread::Builder::new().name(name.into()).stack_size(limits::IMPORT_STACK).spawn(main).is_err()
        && let Some(work) = take_work()
    {
        work();
    }
}
