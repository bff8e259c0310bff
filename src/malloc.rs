//! Keeps the daemon small while it shows a still picture.

/// Once glibc has freed one large block, it keeps later ones for good: tens of megabytes after one photo.
/// Call it before any thread starts.
pub fn return_large_blocks() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it only sets a number in the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}

/// glibc keeps the gaps between small blocks, and a driver that comes and goes leaves tens of megabytes of them.
pub fn return_gaps() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it only hands back pages that hold nothing.
    unsafe {
        libc::malloc_trim(0);
    }
}
