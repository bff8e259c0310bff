//! Makes glibc's allocator return freed memory, so that the daemon stays small while it shows a still image.

/// Gives each block of 1 MiB or more a mapping of its own. This must be called before any thread starts.
///
/// Otherwise glibc raises the threshold once it has freed a large block, and keeps later ones for good. That costs
/// tens of megabytes after one photo.
pub fn pin_mmap_threshold() {
    #[cfg(target_env = "gnu")]
    // SAFETY: the call only sets a number in the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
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
