//! The interface through which the renderer pulls the frames of anything that has them.

use std::time::Duration;

use crate::frame::SourceFrame;

/// A looping sequence of frames, such as an animated image or a video.
///
/// The consumer owns the image or texture, and must apply every delivered frame to it in order, since a frame may
/// hold only the pixels that changed.
pub trait FrameSource: Send {
    /// Passes the frames that lead to frame `index` to `deliver`. It passes none if that frame is the current one.
    ///
    /// The call stops short once `timeout` has passed, so a file that is too slow to decode plays late and holds
    /// nothing else up. A source that has failed returns [`FrameStatus::Current`], so its last frame stays on screen
    /// and nobody waits for the next. It may try again in a later call.
    fn advance(&mut self, index: usize, timeout: Duration, deliver: &mut dyn FnMut(SourceFrame<'_>)) -> FrameStatus;

    /// Returns the failure that `wallctl status` should list for this source, with the name of its file.
    fn problem(&self) -> Option<&str>;
}

/// How far [`FrameSource::advance`] got. The variants are ordered from best to worst, so the status of several
/// sources is their maximum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FrameStatus {
    /// The consumer has the frame that it asked for.
    Current,
    /// The consumer has an earlier frame. It should draw that, and ask again.
    Late,
    /// There is nothing to draw yet: no new frame has come, or only ones from before the point where playback began.
    NotReady,
}
