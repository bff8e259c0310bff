//! A video, frame by frame. Its helper decodes only as far ahead as is asked for.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create};
use walld_base::rect::Rect;
use walld_format::video::VideoInfo;
use walld_format::{Blob, ErrorKind, image};

use super::frame_source::{FrameSource, FrameStatus};
use crate::frame::{FrameLayout, Nv12Layout, SourceFrame};
use crate::helper::{ENDED, Helper, Lent, path_of};
use crate::protocol::{Answer, Delivery, Task};

/// The first start on a machine also lists all of GStreamer's plugins.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const STUCK: &str = "its decoder does not answer";
const MOST_PADDING: u32 = 4096;

/// Decodes the first frame, so a missing codec shows here.
pub fn probe_video(blob: &Blob) -> Result<VideoInfo, ErrorKind> {
    let ask = || -> Answer<VideoInfo> {
        let lent = Lent::new(blob)?;
        let mut helper = Helper::start(&Task::Probe(lent.source.clone()))?;
        helper.link.receive_within(LONGEST_WAIT).map_err(|_| ENDED)?.ok_or(STUCK)?
    };
    let info = ask().map_err(ErrorKind::broken)?;
    image::check_size(info.size[0], info.size[1])?;
    let is_sound = info.frames > 0 && info.fps.is_normal() && info.fps > 0.0 && info.pixel_aspect > 0.0;
    is_sound.then_some(info).ok_or_else(|| ErrorKind::broken("it has no frames"))
}

pub struct Video {
    blob: Blob,
    info: VideoInfo,
    /// `None` until a frame is wanted, and after a failure.
    decoder: Option<Decoder>,
    pub(crate) problem: Option<String>,
}

struct Decoder {
    helper: Helper,
    frames: File,
    pixels: Vec<u8>,
    shown: Option<usize>,
    /// The frame that has been asked for, and when.
    asked: Option<(usize, Instant)>,
    _source: Lent,
}

impl Video {
    pub fn new(blob: Blob, info: VideoInfo) -> Self {
        Self { blob, info, decoder: None, problem: None }
    }
}

impl FrameSource for Video {
    fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    fn advance(&mut self, frame: usize, patience: Duration, apply: &mut dyn FnMut(SourceFrame<'_>)) -> FrameStatus {
        if self.problem.is_some() {
            return FrameStatus::Current;
        }
        let decoder = self.decoder.take().map_or_else(|| Decoder::start(&self.blob, self.info), Ok);
        decoder.and_then(|decoder| self.decoder.insert(decoder).seek(frame, patience, apply)).unwrap_or_else(|cause| {
            (self.decoder, self.problem) = (None, Some(format!("{}: {cause}", self.blob.name())));
            FrameStatus::Current
        })
    }
}

impl Decoder {
    fn start(blob: &Blob, info: VideoInfo) -> Answer<Self> {
        let frames = File::from(memfd_create("walld-video", MemfdFlags::CLOEXEC).map_err(|error| error.to_string())?);
        let lent = Lent::new(blob)?;
        let helper = Helper::start(&Task::Video { source: lent.source.clone(), info, frames: path_of(&frames) })?;
        Ok(Self { helper, frames, pixels: Vec::new(), shown: None, asked: None, _source: lent })
    }

    fn seek(
        &mut self,
        frame: usize,
        patience: Duration,
        apply: &mut dyn FnMut(SourceFrame<'_>),
    ) -> Answer<FrameStatus> {
        let (start, mut progress) = (Instant::now(), FrameStatus::NotReady);
        while self.asked.is_some() || self.shown != Some(frame) {
            if self.asked.is_none() {
                self.helper.link.send(&frame).map_err(|_| self.last_words())?;
            }
            let (asked, since) = *self.asked.get_or_insert_with(|| (frame, Instant::now()));
            let left = patience.saturating_sub(start.elapsed()).min(LONGEST_WAIT);
            let Some(answer) = self.helper.link.receive_within::<Answer<Delivery>>(left).map_err(|_| ENDED)? else {
                return if since.elapsed() < LONGEST_WAIT { Ok(progress) } else { Err(STUCK.into()) };
            };
            let Delivery { layout, is_there } = answer?;
            (self.asked, self.shown) = (None, is_there.then_some(asked));
            if let Some(layout) = layout {
                self.read(&layout).ok_or("its decoder sent a broken frame")?;
                let layout = FrameLayout::Nv12(layout);
                apply(SourceFrame { layout, damage: Rect::of_size(layout.size()), pixels: &self.pixels });
                progress = FrameStatus::Late;
            }
        }
        Ok(FrameStatus::Current)
    }

    fn last_words(&mut self) -> String {
        let answer = self.helper.link.receive_within::<Answer<Delivery>>(Duration::ZERO);
        answer.ok().flatten().and_then(Result::err).unwrap_or_else(|| ENDED.into())
    }

    fn read(&mut self, layout: &Nv12Layout) -> Option<()> {
        image::check_size(layout.size[0], layout.size[1]).ok()?;
        let len = |plane: usize| {
            let padding = layout.strides[plane].checked_sub(layout.row_len(plane))?;
            (padding <= MOST_PADDING).then(|| layout.plane_len(plane))
        };
        self.pixels.resize(len(0)? + len(1)?, 0);
        self.frames.read_exact_at(&mut self.pixels, 0).ok()
    }
}
