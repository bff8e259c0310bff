//! The frame source for video. A helper process decodes only as far ahead as frames are asked for.

use std::fs::File;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create};
use walld_base::rect::Rect;
use walld_base::retries::Retries;
use walld_format::video::{VideoInfo, mp4_orientation};
use walld_format::{Blob, ErrorKind, image};

use super::frame_source::{FrameSource, FrameStatus};
use crate::decoders::video_gpu;
use crate::frame::{FrameLayout, Nv12Layout, SourceFrame};
use crate::helper::{HELPER_LOST, Helper, file_to_pass};
use crate::protocol::{FrameReply, MediaResult, Task};

/// This is long because the first start on a machine also scans all of GStreamer's plugins.
const FIRST_REPLY_TIMEOUT: Duration = Duration::from_secs(20);
/// A decoder that works replies several times a second, even while it is behind.
const REPLY_TIMEOUT: Duration = Duration::from_secs(5);
const NO_REPLY: &str = "its decoder does not answer";
const BROKEN_FRAME: &str = "its decoder sent a broken frame";
const MAX_ROW_PADDING: u32 = 4096;

/// Finds out a video's size, rate and length. The probe decodes the first frame, so a missing codec fails here.
pub fn probe_video(blob: &Blob) -> Result<VideoInfo, ErrorKind> {
    // A helper may have been killed for a reason that has nothing to do with the file.
    let second_attempt = |cause| if cause == HELPER_LOST { run_probe(blob) } else { Err(cause) };
    let mut info = run_probe(blob).or_else(second_attempt).map_err(ErrorKind::invalid)?;
    info.orientation = mp4_orientation(blob).unwrap_or(info.orientation);
    image::check_size(info.size[0], info.size[1])?;
    let is_playable = info.frames > 0 && info.fps.is_normal() && info.fps > 0.0 && info.pixel_aspect > 0.0;
    if !is_playable {
        return Err(ErrorKind::invalid("it has no frames"));
    }
    Ok(info)
}

fn run_probe(blob: &Blob) -> MediaResult<VideoInfo> {
    let (file, range) = file_to_pass(blob)?;
    let helper = Helper::start(&Task::Probe { range, gpu: video_gpu() }, &[file.as_fd()])?;
    helper.socket().receive_within(FIRST_REPLY_TIMEOUT).map_err(|_| HELPER_LOST)?.ok_or(NO_REPLY)?
}

pub struct Video {
    blob: Blob,
    info: VideoInfo,
    /// `None` until a frame is wanted, and after a failure.
    decoder: Option<Decoder>,
    /// The last failure, until a new decoder has caught up.
    problem: Option<String>,
    /// Its times count from `created_at`.
    retries: Retries,
    created_at: Instant,
}

/// The daemon's end of the helper that decodes one video.
struct Decoder {
    helper: Helper,
    /// The helper writes each frame here. The daemon copies from it and never maps it, since the helper could shrink it.
    memfd: File,
    pixels: Vec<u8>,
    /// The frame that the consumer has. `None` if it has none, or one that fell short of the request.
    current: Option<usize>,
    /// There is at most one request at a time, so the helper never writes a frame while the daemon reads one.
    pending: Option<Request>,
    reply_timeout: Duration,
}

#[derive(Clone, Copy)]
struct Request {
    index: usize,
    sent_at: Instant,
}

impl Video {
    /// Starts nothing. The first `advance` starts the helper, which dies with the thread that made that call, so a
    /// short-lived loader thread may create a video but must not advance it.
    pub fn new(blob: Blob, info: VideoInfo) -> Self {
        Self { blob, info, decoder: None, problem: None, retries: Retries::default(), created_at: Instant::now() }
    }

    fn decoder(&mut self) -> MediaResult<&mut Decoder> {
        let decoder = match self.decoder.take() {
            Some(decoder) => decoder,
            None => Decoder::start(&self.blob, self.info)?,
        };
        Ok(self.decoder.insert(decoder))
    }
}

impl FrameSource for Video {
    fn advance(&mut self, index: usize, timeout: Duration, deliver: &mut dyn FnMut(SourceFrame<'_>)) -> FrameStatus {
        let now = self.created_at.elapsed().as_secs_f64();
        if now < self.retries.retry_at() {
            return FrameStatus::Current;
        }
        match self.decoder().and_then(|decoder| decoder.advance(index, timeout, deliver)) {
            // The other layers must not wait for a decoder that has failed before.
            Ok(FrameStatus::NotReady) if self.problem.is_some() => FrameStatus::Late,
            Ok(status) => {
                self.problem = None;
                self.retries.record_success(now);
                status
            }
            Err(cause) => {
                self.decoder = None;
                self.retries.record_failure(now);
                self.problem = Some(format!("{}: {cause}", self.blob.name()));
                FrameStatus::Current
            }
        }
    }

    fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }
}

impl Decoder {
    fn start(blob: &Blob, info: VideoInfo) -> MediaResult<Self> {
        let memfd = File::from(memfd_create("walld-video", MemfdFlags::CLOEXEC).map_err(|error| error.to_string())?);
        let (file, range) = file_to_pass(blob)?;
        let helper = Helper::start(&Task::Video { range, info, gpu: video_gpu() }, &[file.as_fd(), memfd.as_fd()])?;
        Ok(Self { helper, memfd, pixels: Vec::new(), current: None, pending: None, reply_timeout: FIRST_REPLY_TIMEOUT })
    }

    fn advance(
        &mut self,
        index: usize,
        timeout: Duration,
        deliver: &mut dyn FnMut(SourceFrame<'_>),
    ) -> MediaResult<FrameStatus> {
        let began = Instant::now();
        let mut status = FrameStatus::NotReady;
        while self.pending.is_some() || self.current != Some(index) {
            let request = match self.pending {
                Some(request) => request,
                None => self.request(index)?,
            };
            let time_left = timeout.saturating_sub(began.elapsed()).min(self.reply_timeout);
            let Some(reply) = self.receive(time_left)? else {
                return if request.sent_at.elapsed() < self.reply_timeout { Ok(status) } else { Err(NO_REPLY.into()) };
            };
            self.pending = None;
            self.reply_timeout = REPLY_TIMEOUT;
            self.current = reply.is_current.then_some(request.index);
            if let Some(layout) = reply.layout {
                deliver(self.read_frame(layout)?);
                status = FrameStatus::Late;
            }
        }
        Ok(FrameStatus::Current)
    }

    fn request(&mut self, index: usize) -> MediaResult<Request> {
        if self.helper.socket().send(&index, &[]).is_err() {
            // The helper may have said why before it exited.
            return Err(self.receive(Duration::ZERO).err().unwrap_or_else(|| HELPER_LOST.into()));
        }
        Ok(*self.pending.insert(Request { index, sent_at: Instant::now() }))
    }

    fn receive(&self, timeout: Duration) -> MediaResult<Option<FrameReply>> {
        self.helper.socket().receive_within::<MediaResult<FrameReply>>(timeout).map_err(|_| HELPER_LOST)?.transpose()
    }

    fn read_frame(&mut self, layout: Nv12Layout) -> MediaResult<SourceFrame<'_>> {
        self.pixels.resize(checked_frame_len(&layout).ok_or(BROKEN_FRAME)?, 0);
        self.memfd.read_exact_at(&mut self.pixels, 0).map_err(|_| BROKEN_FRAME)?;
        let damage = Rect::from_size(layout.size.into());
        Ok(SourceFrame { layout: FrameLayout::Nv12(layout), damage, pixels: &self.pixels })
    }
}

/// Returns the length of a frame in bytes, or `None` for a layout that no honest helper would send.
fn checked_frame_len(layout: &Nv12Layout) -> Option<usize> {
    image::check_size(layout.size[0], layout.size[1]).ok()?;
    // The renderer writes the matrix into a shader, which would not compile with an infinite number in it.
    if !layout.rgb_matrix().iter().all(|row| row.is_finite())
        || layout.conversion.is_some_and(|conversion| !conversion.is_finite())
    {
        return None;
    }
    let plane_len = |plane: usize| {
        let padding = layout.stride(plane).checked_sub(layout.row_len(plane))?;
        (padding <= MAX_ROW_PADDING).then(|| layout.plane_len(plane))
    };
    (0..layout.plane_count()).map(plane_len).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layout_from_the_helper_is_checked_before_anything_is_allocated() {
        let good = Nv12Layout {
            size: [5, 3],
            strides: [8, 6],
            luma_weights: [0.2126, 0.0722],
            is_full_range: false,
            is_deep: false,
            has_alpha: false,
            conversion: None,
        };
        assert_eq!(checked_frame_len(&good), Some(3 * 8 + 2 * 6));
        for bad in [
            Nv12Layout { size: [0, 3], ..good },
            Nv12Layout { size: [5, u32::MAX], ..good },
            Nv12Layout { strides: [4, 6], ..good },
            Nv12Layout { strides: [8, 5], ..good },
            Nv12Layout { strides: [8, u32::MAX], ..good },
            Nv12Layout { luma_weights: [0.5, 0.5], ..good },
        ] {
            assert_eq!(checked_frame_len(&bad), None, "{bad:?}");
        }
    }
}
