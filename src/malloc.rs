//! Makes glibc's allocator return freed memory, so that the daemon stays small while it shows a still image.

/// This must be called before any thread starts.
pub fn configure() {
    #[cfg(target_env = "gnu")]
    // SAFETY: the calls only set numbers in the allocator.
    unsafe {
        // Each block of 1 MiB or more gets a mapping of its own. Otherwise glibc raises the threshold once it has freed
        // a large block, and keeps later ones for good, which costs tens of megabytes after one photo.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        // Scenes and drivers start and end threads all the time, and each arena that they touch keeps some pages.
        libc::mallopt(libc::M_ARENA_MAX, 2);
        // Each arena keeps this much free memory at its end, and `malloc_trim` takes it only from the main one.
        libc::mallopt(libc::M_TOP_PAD, 16 << 10);
    }
}

/// Returns the free pages between small blocks. A driver that is loaded and unloaded leaves tens of megabytes of them.
pub fn trim_heap() {
    #[cfg(target_env = "gnu")]
    // SAFETY: the call only releases pages that hold nothing.
    unsafe {
        libc::malloc_trim(0);
    }
}
