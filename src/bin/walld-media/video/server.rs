//! Serves the frames of a video that walld asks for.

use std::fs::File;
use std::time::{Duration, Instant};

use walld_av::HelperSocket;
use walld_av::protocol::{FrameReply, MediaResult};
use walld_format::video::VideoInfo;

use super::open::open_video;
use super::sample::{time_of, write_nv12};
use crate::decode::{MediaFile, Pulled, Stream};

/// A frame that is further ahead is reached by a seek, and not by decoding the frames before it.
const MAX_DECODE_AHEAD_SECONDS: f64 = 2.0;
/// A decoder that is too slow replies with the frame that it has reached by then, so that the video still moves.
const REPLY_INTERVAL: Duration = Duration::from_millis(50);
/// A decoder that is waited on for this long, and gives no frame, is stuck.
const MAX_STALL_TIME: Duration = Duration::from_secs(15);

/// Replies to each frame index until the socket closes. If the file cannot be opened, that error is every reply.
pub fn serve(socket: &HelperSocket, file: &MediaFile, info: VideoInfo, memfd: File) {
    let mut server = VideoServer::new(file, info, memfd);
    while let Ok(index) = socket.receive() {
        let reply = match &mut server {
            Ok(server) => server.reply_to(index),
            Err(error) => Err(error.clone()),
        };
        if socket.send(&reply, &[]).is_err() {
            return;
        }
    }
}

/// A frame's *index* wraps at the end of the video. Its *position* keeps counting through the loops.
struct VideoServer<'a> {
    file: &'a MediaFile,
    stream: Stream,
    info: VideoInfo,
    memfd: File,
    /// The time of the first frame in seconds, which need not be 0.
    start_time: f64,
    /// The position that the replies have reached. `None` before the first.
    served_position: Option<usize>,
    /// The position of the sample that was pulled last. `None` after a seek.
    pulled_position: Option<usize>,
    /// The sample that was pulled last, if it is not due yet.
    early_sample: Option<gst::Sample>,
    /// The latest sample that is due, if no reply has had it yet.
    unsent_sample: Option<gst::Sample>,
    /// The position that the last seek was for. The frames on the way there are not shown.
    seek_position: usize,
    /// Whether the last seek was an accurate one, which drops the frames before its time.
    may_have_overshot: bool,
    /// The time spent waiting for the decoder since its last sample.
    stall_time: Duration,
}

impl<'a> VideoServer<'a> {
    fn new(file: &'a MediaFile, info: VideoInfo, memfd: File) -> MediaResult<Self> {
        let mut stream = open_video(file)?;
        let start_time = time_of(&stream.first_sample()?).unwrap_or(0.0);
        stream.enable_looping();
        stream.play()?;
        Ok(Self {
            file,
            stream,
            info,
            memfd,
            start_time,
            served_position: None,
            pulled_position: None,
            early_sample: None,
            unsent_sample: None,
            seek_position: 0,
            may_have_overshot: false,
            stall_time: Duration::ZERO,
        })
    }

    fn reply_to(&mut self, index: usize) -> MediaResult<FrameReply> {
        let index = index % self.info.frames;
        let target = match self.nearby_position(index) {
            Some(position) => position,
            None => {
                self.seek(index, Stream::seek)?;
                self.may_have_overshot = index > 0;
                index
            }
        };

        let mut deadline = Instant::now() + REPLY_INTERVAL;
        let is_current = loop {
            let is_first_since_seek = self.pulled_position.is_none();
            let Some(sample) = self.next_sample(deadline)? else {
                // After a seek there is no earlier frame to fall back on.
                if is_first_since_seek {
                    deadline = Instant::now() + REPLY_INTERVAL;
                    continue;
                }
                break false;
            };
            let position = self.pulled_position.unwrap_or(target);
            if std::mem::take(&mut self.may_have_overshot) && position > target {
                // The frame that is held at that time has an earlier timestamp, and so was dropped.
                self.seek(index, Stream::seek_to_keyframe)?;
                continue;
            }
            if position > target && !is_first_since_seek {
                self.early_sample = Some(sample);
                break true;
            }
            self.unsent_sample = Some(sample);
            self.served_position = self.served_position.max(Some(position.min(target)));
            if position >= target || Instant::now() > deadline {
                break position >= target;
            }
        };
        if is_current {
            self.served_position = self.served_position.max(Some(target));
        }
        let has_arrived = is_current || self.pulled_position >= Some(self.seek_position);
        let layout =
            self.unsent_sample.take_if(|_| has_arrived).map(|sample| write_nv12(&sample, &self.memfd)).transpose()?;
        Ok(FrameReply { layout, is_current })
    }

    /// Returns the next position of frame `index`, if that is close enough to decode up to.
    fn nearby_position(&self, index: usize) -> Option<usize> {
        let served = self.served_position?;
        let count = self.info.frames;
        let distance = (index + count - served % count) % count;
        (distance as f64 <= MAX_DECODE_AHEAD_SECONDS * self.info.fps).then_some(served + distance)
    }

    /// Seeks to the middle of frame `index`, where rounding cannot select a neighbour. Positions restart at `index`.
    fn seek(&mut self, index: usize, seek: fn(&mut Stream, f64) -> MediaResult<()>) -> MediaResult<()> {
        let seconds = if index == 0 { 0.0 } else { self.start_time + (index as f64 + 0.5) / self.info.fps };
        seek(&mut self.stream, seconds).or_else(|_| self.reopen())?;
        self.seek_position = index;
        self.unsent_sample = None;
        self.served_position = Some(index);
        self.pulled_position = None;
        self.early_sample = None;
        Ok(())
    }

    /// A file that cannot be sought in is decoded from its start again.
    fn reopen(&mut self) -> MediaResult<()> {
        self.stream = open_video(self.file)?;
        self.stream.play()
    }

    /// Returns the next sample, if one comes by `deadline`, and leaves its position in `pulled_position`.
    fn next_sample(&mut self, deadline: Instant) -> MediaResult<Option<gst::Sample>> {
        if let Some(sample) = self.early_sample.take() {
            return Ok(Some(sample));
        }
        if self.stall_time > MAX_STALL_TIME {
            return Err("its decoder has stopped giving frames".into());
        }
        let began = Instant::now();
        let pulled = self.stream.pull(deadline)?;
        self.stall_time += began.elapsed();
        match pulled {
            Pulled::Sample(sample) => {
                self.stall_time = Duration::ZERO;
                self.pulled_position = Some(self.position_of(&sample));
                Ok(Some(sample))
            }
            Pulled::TimedOut => Ok(None),
            // Some containers cannot be played in segments, and so do not loop by themselves.
            Pulled::End => self.stream.seek(0.0).or_else(|_| self.reopen()).map(|()| None),
        }
    }

    /// Returns the position of the sample that follows the one at `pulled_position`.
    fn position_of(&self, sample: &gst::Sample) -> usize {
        let count = self.info.frames;
        let previous = self.pulled_position.unwrap_or(0);
        let index = match time_of(sample) {
            // The frame that a seek lands in is clipped to start there, half a frame late, and must round down.
            Some(time) => ((time - self.start_time) * self.info.fps + 0.4) as usize,
            None => previous % count + 1,
        };
        let position = previous - previous % count + index.min(count - 1);
        // A small step back is an odd timestamp, and no new loop.
        let has_looped = position < previous && (index == 0 || 2 * (previous - position) > count);
        if has_looped { position + count } else { position.max(previous) }
    }
}
