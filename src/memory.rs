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

/// The kernel maps megabytes of the program around the little that has run, and most of that ran only at the
/// start. This leaves those pages to the file cache, from where they come back if they are needed.
pub fn unmap_code() {
    unsafe extern "C" {
        static __executable_start: u8;
        static etext: u8;
    }
    let (start, end) = (&raw const __executable_start, &raw const etext);
    // SAFETY: the linker puts only read-only parts of the file between these two, so each page comes back the same.
    unsafe { libc::madvise(start.cast_mut().cast(), end.addr() - start.addr(), libc::MADV_DONTNEED) };
}
