//! A pipeline that decodes one stream of a file, only as fast as its samples are pulled.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use gst::prelude::*;
use gst::{ClockTime, MessageView, SeekFlags};
use gst_app::AppSink;
use walld_av::protocol::MediaResult;

use super::autoplug::{self, StreamInfo, Wanted};
use super::hardware::is_hardware_decoder;
use super::media_file::MediaFile;
use super::plugins::make_base_element;
use crate::error::StringError;

/// The timeout of each attempt to open a file. decodebin loses the error of a demuxer that fails while it is still
/// being plugged in, and then waits for ever. That is a race, so a second attempt mostly reports the cause.
const PREROLL_TIMEOUTS: [ClockTime; 2] = [ClockTime::from_seconds(3), ClockTime::from_seconds(12)];
const MAX_QUEUED_PACKETS: u32 = 64;
/// How often the bus is read during the wait for a sample.
const BUS_POLL_INTERVAL: ClockTime = ClockTime::from_mseconds(10);

pub struct Stream {
    pipeline: gst::Pipeline,
    sink: AppSink,
    info: Arc<StreamInfo>,
    orientation: Option<String>,
    is_looping: bool,
    latest_seek: Option<gst::Seqnum>,
    /// The end of this seek's segment may still be on the bus, and must not start another loop.
    previous_seek: Option<gst::Seqnum>,
    /// The seek to the next loop waits for the demuxer, which waits for samples to be pulled, so it needs a thread.
    rewind_thread: Option<JoinHandle<bool>>,
}

pub enum Pulled {
    Sample(gst::Sample),
    TimedOut,
    End,
}

impl Stream {
    /// Returns once the first sample is ready.
    ///
    /// `caps` describe raw audio or video, and `converters` name the elements that produce that from whatever the
    /// decoder gives. The decoder blocks while `max_queued` samples wait to be pulled.
    pub fn open(file: &MediaFile, converters: &[&str], caps: &str, max_queued: u32) -> MediaResult<Self> {
        for timeout in PREROLL_TIMEOUTS {
            let mut stream = Self::build(file, converters, caps, max_queued)?;
            stream.pipeline.set_state(gst::State::Paused).ok();
            if stream.read_bus(timeout)? {
                return Ok(stream);
            }
        }
        Err("it is damaged, or its decoder hangs".into())
    }

    /// Gives the frames of the video as they are stored.
    pub fn open_undecoded(file: &MediaFile) -> MediaResult<Self> {
        Self::open(file, &["identity"], "ANY", MAX_QUEUED_PACKETS)
    }

    fn build(file: &MediaFile, converters: &[&str], caps: &str, max_queued: u32) -> MediaResult<Self> {
        gst::init().string_err()?;
        let decodebin = make_base_element("decodebin")?;
        let converters = converters.iter().copied().map(make_base_element).collect::<MediaResult<Vec<_>>>()?;
        let sink = AppSink::builder()
            .caps(&caps.parse().string_err()?)
            .sync(false)
            .max_buffers(max_queued)
            .enable_last_sample(false)
            .build();
        let source = file.source_element();

        let pipeline = gst::Pipeline::new();
        let downstream = || converters.iter().chain([sink.upcast_ref()]);
        pipeline.add_many(downstream().chain([source.upcast_ref(), &decodebin])).string_err()?;
        gst::Element::link_many(downstream()).string_err()?;
        source.link(&decodebin).string_err()?;

        let wanted = match caps.split_once('/') {
            Some(("audio", _)) => Wanted::Sound,
            Some(_) => Wanted::Video,
            None => Wanted::UndecodedVideo,
        };
        let converter_pad = converters[0].static_pad("sink").ok_or("a converter has no input")?;
        let info = autoplug::connect(&decodebin, wanted, converter_pad);
        Ok(Self {
            pipeline,
            sink,
            info,
            orientation: None,
            is_looping: false,
            latest_seek: None,
            previous_seek: None,
            rewind_thread: None,
        })
    }

    pub fn first_sample(&self) -> MediaResult<gst::Sample> {
        self.sink.try_pull_preroll(ClockTime::ZERO).ok_or_else(|| "it holds nothing to play".into())
    }

    /// Returns the length of the file in seconds, if the file states it.
    pub fn duration(&self) -> Option<f64> {
        self.pipeline.query_duration().map(ClockTime::seconds_f64)
    }

    pub fn has_sound(&self) -> bool {
        self.info.has_sound.load(Relaxed)
    }

    pub fn is_quicktime(&self) -> bool {
        self.info.is_quicktime.load(Relaxed)
    }

    pub fn is_decoded_by_hardware(&self) -> bool {
        let elements = self.pipeline.iterate_recurse().into_iter().flatten();
        elements.filter_map(|element| element.factory()).any(|factory| is_hardware_decoder(&factory))
    }

    /// Returns the file's orientation tag, such as `rotate-90`.
    pub fn orientation(&self) -> Option<&str> {
        self.orientation.as_deref()
    }

    /// Makes the file loop without a gap from the next seek on: seeks then play a segment, whose end starts the next.
    pub fn enable_looping(&mut self) {
        self.is_looping = true;
    }

    pub fn play(&self) -> MediaResult<()> {
        self.pipeline.set_state(gst::State::Playing).string_err()?;
        Ok(())
    }

    /// Seeks accurately, and drops what has been decoded ahead.
    pub fn seek(&mut self, seconds: f64) -> MediaResult<()> {
        self.flush_and_seek(SeekFlags::ACCURATE, seconds)
    }

    /// Does the same, but gives every frame from the last keyframe on.
    pub fn seek_to_keyframe(&mut self, seconds: f64) -> MediaResult<()> {
        self.flush_and_seek(SeekFlags::KEY_UNIT | SeekFlags::SNAP_BEFORE, seconds)
    }

    fn flush_and_seek(&mut self, flags: SeekFlags, seconds: f64) -> MediaResult<()> {
        while self.rewind_thread.as_ref().is_some_and(|thread| !thread.is_finished()) {
            self.sink.try_pull_sample(BUS_POLL_INTERVAL);
        }
        let send_seek = self.prepare_seek(SeekFlags::FLUSH | flags, seconds)?;
        if send_seek() { Ok(()) } else { Err("it cannot be rewound".into()) }
    }

    pub fn pull(&mut self, deadline: Instant) -> MediaResult<Pulled> {
        loop {
            self.read_bus(ClockTime::ZERO)?;
            let time_left = deadline.saturating_duration_since(Instant::now());
            let time_left = ClockTime::try_from(time_left).unwrap_or(BUS_POLL_INTERVAL);
            match self.sink.try_pull_sample(time_left.min(BUS_POLL_INTERVAL)) {
                Some(sample) => return Ok(Pulled::Sample(sample)),
                // An error also ends the stream, so the bus is read once more.
                None if self.sink.is_eos() => return self.read_bus(ClockTime::ZERO).map(|_| Pulled::End),
                None if time_left.is_zero() => return Ok(Pulled::TimedOut),
                None => {}
            }
        }
    }

    /// Returns a function that sends the seek, blocks until the demuxer has taken it, and returns whether it worked.
    fn prepare_seek(&mut self, flags: SeekFlags, seconds: f64) -> MediaResult<impl FnOnce() -> bool + use<>> {
        let flags = if self.is_looping { flags | SeekFlags::SEGMENT } else { flags };
        let start = ClockTime::try_from(Duration::from_secs_f64(seconds)).string_err()?;
        let seek = gst::event::Seek::new(1.0, flags, gst::SeekType::Set, start, gst::SeekType::None, ClockTime::NONE);
        self.previous_seek = self.latest_seek.replace(seek.seqnum());
        // The pipeline would send the seek to each stream of the file. The sink element would hold its state lock while
        // the seek waits for the demuxer, so it could not start to play and let the demuxer go on. Its pad does neither.
        let pad = self.sink.static_pad("sink").ok_or("the sink has no input")?;
        Ok(move || pad.push_event(seek))
    }

    /// Handles messages until none has come for `timeout`, and then returns false. Unless `timeout` is zero, it returns
    /// true as soon as the pipeline has its first sample.
    fn read_bus(&mut self, timeout: ClockTime) -> MediaResult<bool> {
        while let Some(message) = self.pipeline.bus().and_then(|bus| bus.timed_pop(timeout)) {
            match message.view() {
                MessageView::Error(error) if error.error().matches(gst::StreamError::TypeNotFound) => {
                    return Err(
                        "its bytes are of no kind of picture, video or sound that walld knows; it may be damaged"
                            .into(),
                    );
                }
                MessageView::Error(error) => {
                    return Err(self.info.missing_decoder.get().cloned().unwrap_or_else(|| error.error().to_string()));
                }
                MessageView::SegmentDone(_) if Some(message.seqnum()) != self.previous_seek => {
                    self.rewind_thread = Some(std::thread::spawn(self.prepare_seek(SeekFlags::empty(), 0.0)?));
                }
                MessageView::Tag(tags) if self.orientation.is_none() => {
                    self.orientation = tags.tags().get::<gst::tags::ImageOrientation>().map(|tag| tag.get().to_owned());
                }
                MessageView::AsyncDone(_) if !timeout.is_zero() => return Ok(true),
                _ => {}
            }
        }
        Ok(false)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.pipeline.set_state(gst::State::Null).ok();
    }
}
