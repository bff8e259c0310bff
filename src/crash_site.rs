//! Remembers which scene each thread works for, so that a crash is blamed on the right one.

use std::cell::Cell;

/// Scenes are numbered from 1, so a thread that is marked with this id is blamed on no scene.
pub const NO_SCENE: u64 = 0;

thread_local! {
    /// This has a constant initial value and no destructor, so a signal handler may read it.
    static SCENE: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Blames a crash of the calling thread on the scene with this id.
pub fn mark_thread(scene: u64) {
    SCENE.set(Some(scene));
}

/// Returns the mark of the calling thread. A thread that has none, such as a driver's, may work for any scene.
pub fn marked_scene() -> Option<u64> {
    SCENE.get()
}
