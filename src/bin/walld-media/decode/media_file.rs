//! Feeds a file that walld has passed into a GStreamer pipeline.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use gst_app::{AppSrc, AppSrcCallbacks, AppStreamType};
use walld_av::protocol::FileRange;

const MAX_READ_BYTES: u64 = 256 << 20;

/// A video or a sound, as a range of an open file.
pub struct MediaFile {
    file: Arc<File>,
    range: FileRange,
}

impl MediaFile {
    pub fn new(fd: OwnedFd, range: FileRange) -> Self {
        Self { file: Arc::new(fd.into()), range }
    }

    /// Returns a source element that reads the range. The element keeps its own position, since the descriptor's offset
    /// is shared with other processes.
    pub(super) fn source_element(&self) -> AppSrc {
        let FileRange { start, len } = self.range;
        let file = self.file.clone();
        let position = Arc::new(AtomicU64::new(0));
        let seek = {
            let position = position.clone();
            move |_: &AppSrc, offset| {
                position.store(offset, Relaxed);
                true
            }
        };
        let read = move |source: &AppSrc, wanted: u32| {
            let offset = position.load(Relaxed).min(len);
            let mut bytes = vec![0; u64::from(wanted).min(len - offset).min(MAX_READ_BYTES) as usize];
            position.store(offset + bytes.len() as u64, Relaxed);
            if !bytes.is_empty() && file.read_exact_at(&mut bytes, start + offset).is_ok() {
                source.push_buffer(gst::Buffer::from_mut_slice(bytes)).ok();
            } else {
                source.end_of_stream().ok();
            }
        };
        let callbacks = AppSrcCallbacks::builder().need_data(read).seek_data(seek).build();
        AppSrc::builder().stream_type(AppStreamType::RandomAccess).size(len as i64).callbacks(callbacks).build()
    }
}
