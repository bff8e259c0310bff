//! Gives walld the frames of a video that it asks for.

use std::borrow::Cow;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::{Duration, Instant};

use gst_video::prelude::*;
use gst_video::{VideoColorRange, VideoFrameRef};
use walld_av::Nv12Layout;
use walld_av::wire::{Answer, Delivery, Link, Source};
use walld_format::video::VideoInfo;

use crate::Told;
use crate::decode::stream::{Pulled, Stream, prefer_hardware};

const CAPS: &str = "video/x-raw, format={ NV12, I420 }";
const QUEUED_FRAMES: u32 = 2;
/// For a file that does not state its rate, since that varies.
const FINEST_FPS: f64 = 60.0;
/// In seconds. A frame further ahead is sought, and not reached through those before it.
const FARTHEST_WALK: f64 = 2.0;
/// A decoder that is too slow gives the frame it has got to by then, so that the picture still moves.
const LONGEST_WALK: Duration = Duration::from_millis(50);
/// A decoder that is asked for this long, and gives nothing, is stuck.
const LONGEST_DROUGHT: Duration = Duration::from_secs(15);
/// Red's and blue's shares of luma in BT.709.
const USUAL_WEIGHTS: (f64, f64) = (0.2126, 0.0722);

/// A hardware decoder may take a format and then refuse its size or profile.
fn open(source: &Source) -> Answer<Stream> {
    let (has_hardware, open) =
        (prefer_hardware(true)?, || Stream::open(source, &["videoconvert"], CAPS, QUEUED_FRAMES));
    open().or_else(|error| if has_hardware { prefer_hardware(false).and_then(|_| open()) } else { Err(error) })
}

fn format_of(sample: &gst::Sample) -> Answer<gst_video::VideoInfo> {
    gst_video::VideoInfo::from_caps(sample.caps().ok_or("a frame has no format")?).told()
}

pub fn probe(source: &Source) -> Answer<VideoInfo> {
    let stream = open(source)?;
    let (format, ratio) = (format_of(&stream.first_sample()?)?, |ratio: gst::Fraction| {
        f64::from(ratio.numer()) / f64::from(ratio.denom())
    });
    let fps = Some(ratio(format.fps())).filter(|fps| (0.01..=1000.0).contains(fps)).unwrap_or(FINEST_FPS);
    let duration = stream
        .duration()
        .filter(|seconds| *seconds > 0.0)
        .ok_or("it does not say how long it is; save it again as MP4 or WebM")?;
    Ok(VideoInfo {
        size: [format.width(), format.height()],
        pixel_aspect: ratio(format.par()).clamp(0.1, 10.0) as f32,
        quarter_turns: ["rotate-90", "rotate-180", "rotate-270"]
            .iter()
            .position(|turn| *turn == stream.orientation())
            .map_or(0, |index| index as u8 + 1),
        fps,
        // A sound track often runs on for part of a frame.
        frames: ((duration * fps + 0.1) as usize).max(1),
        has_sound: stream.has_sound(),
    })
}

pub fn serve(mut link: Link, source: &Source, info: VideoInfo, frames: &Path) {
    let mut reel = Reel::new(source, info, frames);
    while let Ok(frame) = link.receive() {
        let answer = reel.as_mut().map_err(|error| error.clone()).and_then(|reel| reel.deliver(frame));
        if link.send(&answer).is_err() {
            return;
        }
    }
}

/// Positions count frames, on through the loops.
struct Reel {
    stream: Stream,
    info: VideoInfo,
    frames: File,
    /// The time of the first frame, which need not be 0.
    start: f64,
    /// How far the deliveries have got. `None` before the first.
    reached: Option<usize>,
    /// Of the sample that was pulled last. `None` after a jump.
    pulled: Option<usize>,
    /// It was pulled, and is not due yet.
    waiting: Option<gst::Sample>,
    /// The time spent waiting since the last sample.
    drought: Duration,
}

impl Reel {
    fn new(source: &Source, info: VideoInfo, frames: &Path) -> Answer<Self> {
        let (mut stream, frames) = (open(source)?, File::options().write(true).open(frames).told()?);
        let start = time_of(&stream.first_sample()?).unwrap_or(0.0);
        stream.loops = true;
        stream.play()?;
        Ok(Self { stream, info, frames, start, reached: None, pulled: None, waiting: None, drought: Duration::ZERO })
    }

    fn deliver(&mut self, frame: usize) -> Answer<Delivery> {
        let VideoInfo { frames: count, fps, .. } = self.info;
        let ahead = |reached: usize| (frame % count + count - reached % count) % count;
        let near = self.reached.filter(|&reached| ahead(reached) as f64 <= FARTHEST_WALK * fps);
        let goal = near.map_or(frame % count, |reached| reached + ahead(reached));
        if near.is_none() {
            self.stream.jump(if goal == 0 { 0.0 } else { self.start + (goal as f64 + 0.5) / fps })?;
            (self.reached, self.pulled, self.waiting) = (Some(goal), None, None);
        }

        let (mut until, mut latest) = (Instant::now() + LONGEST_WALK, None);
        let is_there = loop {
            let is_first = self.pulled.is_none();
            let Some(sample) = self.waiting.take().map_or_else(|| self.pull(until), |sample| Ok(Some(sample)))? else {
                // After a jump there is nothing to show but the frame that was sought.
                if is_first {
                    until = Instant::now() + LONGEST_WALK;
                    continue;
                }
                break false;
            };
            let position = self.pulled.unwrap_or(goal);
            if position > goal && !is_first {
                self.waiting = Some(sample);
                break true;
            }
            (latest, self.reached) = (Some(sample), Some(position.min(goal)));
            if position >= goal || Instant::now() > until {
                break position >= goal;
            }
        };
        self.reached = self.reached.max(is_there.then_some(goal));
        Ok(Delivery { layout: latest.map(|sample| self.write(&sample)).transpose()?, is_there })
    }

    fn pull(&mut self, until: Instant) -> Answer<Option<gst::Sample>> {
        if self.drought > LONGEST_DROUGHT {
            return Err("its decoder has stopped giving frames".into());
        }
        let (began, pulled) = (Instant::now(), self.stream.pull(until)?);
        self.drought = if let Pulled::Sample(_) = pulled { Duration::ZERO } else { self.drought + began.elapsed() };
        let sample = match pulled {
            Pulled::Sample(sample) => sample,
            Pulled::Late => return Ok(None),
            // Some containers cannot be played in segments.
            Pulled::End => return self.stream.jump(0.0).map(|()| None),
        };
        let (count, last) = (self.info.frames, self.pulled.unwrap_or(0));
        // The frame that a jump lands in is cut to start there, half a frame late.
        let frame = time_of(&sample).map(|time| ((time - self.start) * self.info.fps + 0.4) as usize);
        let position = last - last % count + frame.unwrap_or(last % count + 1).min(count - 1);
        self.pulled = Some(if position < last { position + count } else { position });
        Ok(Some(sample))
    }

    fn write(&self, sample: &gst::Sample) -> Answer<Nv12Layout> {
        let (format, buffer) = (format_of(sample)?, sample.buffer().ok_or("a frame has no pixels")?);
        let frame = VideoFrameRef::from_buffer_ref_readable(buffer, &format).told()?;
        let (red, blue) = format.colorimetry().matrix().kr_kb().unwrap_or(USUAL_WEIGHTS);
        let (strides, plane) = (frame.plane_stride(), |index| frame.plane_data(index).told());
        // With the chroma in pairs, the GPU reads two textures and not three.
        let (chroma, chroma_stride) = match *strides {
            [_, blue_stride, red_stride] if blue_stride == red_stride => {
                let pairs = plane(1)?.iter().zip(plane(2)?).map(|(&blue, &red)| [blue, red]);
                (Cow::Owned(pairs.collect::<Vec<_>>().into_flattened()), 2 * blue_stride)
            }
            [_, stride] => (Cow::Borrowed(plane(1)?), stride),
            _ => return Err("its decoder gives frames of an unknown layout".into()),
        };
        let layout = Nv12Layout {
            size: [format.width(), format.height()],
            strides: [strides[0] as u32, chroma_stride as u32],
            weights: [red as f32, blue as f32],
            is_full_range: format.colorimetry().range() == VideoColorRange::Range0_255,
        };
        self.frames.write_all_at(plane(0)?, 0).told()?;
        self.frames.write_all_at(&chroma, layout.plane_len(0) as u64).told()?;
        Ok(layout)
    }
}

/// In seconds of the file.
fn time_of(sample: &gst::Sample) -> Option<f64> {
    let segment = sample.segment()?.downcast_ref::<gst::ClockTime>()?;
    segment.to_stream_time(sample.buffer()?.pts()?).map(gst::ClockTime::seconds_f64)
}
