//! Which GPU may decode video, and which decoders there are.

use std::time::Duration;

use parking_lot::Mutex;

use crate::helper::{HELPER_HUNG, HELPER_LOST, Helper};
use crate::protocol::{CodecSupport, CompositorGpu, MediaResult, Task};

/// GStreamer's first start reads every plugin.
const LIST_TIMEOUT: Duration = Duration::from_secs(20);

/// A process has one compositor, and a video may be opened by any import.
static VIDEO_GPU: Mutex<CompositorGpu> = Mutex::new(None);

/// Names the compositor's GPU by its PCI address, for the videos that are opened from now on.
pub fn set_video_gpu(address: &str) {
    *VIDEO_GPU.lock() = Some(address.into());
}

pub(crate) fn video_gpu() -> CompositorGpu {
    VIDEO_GPU.lock().clone()
}

/// Returns the decoder of each common codec. This blocks the calling thread.
pub fn list_decoders() -> MediaResult<Vec<CodecSupport>> {
    let helper = Helper::start(&Task::ListDecoders { gpu: video_gpu() }, &[])?;
    helper.socket().receive_within(LIST_TIMEOUT).map_err(|_| HELPER_LOST)?.ok_or(HELPER_HUNG)?
}
