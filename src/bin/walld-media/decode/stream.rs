//! One stream of a file, decoded by GStreamer only as fast as it is taken.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use gst::prelude::*;
use gst::{ClockTime, MessageView, SeekFlags};
use gst_app::{AppSink, AppSrc, AppSrcCallbacks, AppStreamType};
use walld_av::wire::{Answer, Source};

use crate::Told;

/// Nothing else is opened, since a playlist such as HLS would reach the network.
const CONTAINERS: &str = "video/quicktime audio/x-m4a application/x-3gp video/x-matroska audio/x-matroska video/webm \
    audio/webm video/x-msvideo video/x-ms-asf video/mpegts application/ogg audio/ogg video/ogg application/x-id3 \
    application/x-apetag";
/// The starts of formats' names, and the GStreamer package with their decoders. `libav` has the rest.
const PACKAGES: [(&str, &str); 4] = [
    ("plugins-base", "application/ogg audio/ogg video/ogg audio/x-vorbis audio/x-opus video/x-theora"),
    (
        "plugins-good",
        "video/quicktime audio/x-m4a video/x-matroska video/webm video/x-msvideo video/x-vp audio/x-flac audio/x-wav application/x-id3",
    ),
    ("plugins-bad", "video/x-av1 video/mpegts"),
    ("plugins-ugly", "video/x-ms-asf"),
];
/// decodebin loses the error of a demuxer that fails while it is still being plugged in, and then waits for ever.
/// That is a race, so a second try mostly tells the cause.
const SECONDS_TO_START: [u64; 2] = [3, 12];
/// How often the bus is read while a sample is awaited.
const GLANCE: ClockTime = ClockTime::from_mseconds(10);
const LARGEST_READ: u64 = 256 << 20;

pub struct Stream {
    pipeline: gst::Pipeline,
    sink: AppSink,
    findings: Arc<Findings>,
    /// With this the file loops without a gap: its seeks are of segments, and the end of one starts the next.
    pub loops: bool,
    /// Of the latest seek and the one before. The end of a segment that was left may still be on the bus.
    seeks: [Option<gst::Seqnum>; 2],
    /// The seek to the next loop waits for the demuxer, and that for samples to be pulled. So it has a thread.
    rewinding: Option<JoinHandle<bool>>,
}

#[derive(Default)]
struct Findings {
    has_sound: AtomicBool,
    missing: OnceLock<String>,
    orientation: OnceLock<String>,
}

pub enum Pulled {
    Sample(gst::Sample),
    Late,
    End,
}

/// Hardware decoders have a rank of none before GStreamer 1.24, and so are never picked.
pub fn prefer_hardware(prefers: bool) -> Answer<bool> {
    gst::init().told()?;
    let kind = gst::ElementFactoryType::DECODER | gst::ElementFactoryType::HARDWARE;
    let decoders = gst::ElementFactory::factories_with_type(kind, gst::Rank::NONE);
    for decoder in &decoders {
        if !prefers {
            decoder.set_rank(gst::Rank::NONE);
        } else if decoder.plugin_name().is_some_and(|plugin| plugin == "va") {
            decoder.set_rank(decoder.rank().max(gst::Rank::PRIMARY + 1));
        }
    }
    Ok(!decoders.is_empty())
}

impl Stream {
    /// `caps` are raw audio or video, which `converters` can make. Returns once the first sample is ready.
    pub fn open(source: &Source, converters: &[&str], caps: &str, queued: u32) -> Answer<Self> {
        for seconds in SECONDS_TO_START {
            let mut stream = Self::build(source, converters, caps, queued)?;
            stream.pipeline.set_state(gst::State::Paused).ok();
            if stream.read_bus(ClockTime::from_seconds(seconds))? {
                return Ok(stream);
            }
        }
        Err("it is damaged, or its decoder hangs".into())
    }

    fn build(source: &Source, converters: &[&str], caps: &str, queued: u32) -> Answer<Self> {
        gst::init().told()?;
        let kind = if caps.starts_with("video/") { "video" } else { "audio" };
        let make = |name: &&str| gst::ElementFactory::make(name).build().map_err(|_| missing(name, "plugins-base"));
        let (decoder, converters) = (make(&"decodebin")?, converters.iter().map(make).collect::<Answer<Vec<_>>>()?);
        let sink = AppSink::builder()
            .caps(&caps.parse().told()?)
            .sync(false)
            .max_buffers(queued)
            .enable_last_sample(false)
            .build();
        let (pipeline, reader, findings) = (gst::Pipeline::new(), reader(source)?, Arc::<Findings>::default());
        let tail = || converters.iter().chain([sink.upcast_ref()]);
        pipeline.add_many(tail().chain([reader.upcast_ref(), &decoder])).told()?;
        gst::Element::link_many(tail()).and(reader.link(&decoder)).told()?;

        let found = findings.clone();
        decoder.connect("autoplug-continue", false, move |values| {
            let caps = values[2].get::<gst::Caps>().ok();
            let format = caps.as_ref().and_then(|caps| caps.structure(0)).map_or("", |format| format.name());
            let is_container = CONTAINERS.split(' ').any(|container| container == format);
            found.has_sound.fetch_or(format.starts_with("audio/") && !is_container, Relaxed);
            let is_wanted = format.starts_with(kind) || (kind, format) == ("video", "image/jpeg");
            Some((is_container || (is_wanted && !format.ends_with("/x-raw"))).to_value())
        });
        let found = findings.clone();
        decoder.connect("unknown-type", false, move |values| {
            let caps = values[2].get::<gst::Caps>().ok()?;
            // It also says so of a stream that ends before its first frame.
            let known =
                gst::ElementFactory::factories_with_type(gst::ElementFactoryType::DECODABLE, gst::Rank::MARGINAL);
            if !known
                .iter()
                .any(|known| !known.has_type(gst::ElementFactoryType::PARSER) && known.can_sink_any_caps(&caps))
            {
                found.missing.set(missing_codec(caps.structure(0)?)).ok();
            }
            None
        });
        let inlet = converters[0].static_pad("sink").ok_or("a converter has no input")?;
        decoder.connect_pad_added(move |_, pad| {
            let is_raw =
                |caps: gst::Caps| caps.structure(0).is_some_and(|format| *format.name() == format!("{kind}/x-raw"));
            if pad.current_caps().is_some_and(is_raw) && !inlet.is_linked() {
                pad.link(&inlet).ok();
            }
        });
        decoder.connect_no_more_pads(|decoder| {
            if !decoder.src_pads().iter().any(PadExt::is_linked) {
                gst::element_error!(decoder, gst::StreamError::WrongType, ("it holds no stream of the right kind"));
            }
        });

        Ok(Self { pipeline, sink, findings, loops: false, seeks: [None; 2], rewinding: None })
    }

    pub fn first_sample(&self) -> Answer<gst::Sample> {
        self.sink.try_pull_preroll(ClockTime::ZERO).ok_or_else(|| "it holds nothing to play".into())
    }

    pub fn duration(&self) -> Option<f64> {
        self.pipeline.query_duration().map(ClockTime::seconds_f64)
    }

    pub fn has_sound(&self) -> bool {
        self.findings.has_sound.load(Relaxed)
    }

    /// Such as `rotate-90`.
    pub fn orientation(&self) -> &str {
        self.findings.orientation.get().map_or("", String::as_str)
    }

    pub fn play(&self) -> Answer<()> {
        self.pipeline.set_state(gst::State::Playing).map(drop).told()
    }

    /// Drops what has been decoded ahead.
    pub fn jump(&mut self, seconds: f64) -> Answer<()> {
        while self.rewinding.as_ref().is_some_and(|thread| !thread.is_finished()) {
            self.sink.try_pull_sample(GLANCE);
        }
        let seek = self.seek(SeekFlags::FLUSH | SeekFlags::ACCURATE, seconds)?;
        seek().then_some(()).ok_or_else(|| "it cannot be rewound".into())
    }

    pub fn pull(&mut self, until: Instant) -> Answer<Pulled> {
        loop {
            self.read_bus(ClockTime::ZERO)?;
            let left = ClockTime::try_from(until.saturating_duration_since(Instant::now())).unwrap_or(GLANCE);
            match self.sink.try_pull_sample(left.min(GLANCE)) {
                Some(sample) => return Ok(Pulled::Sample(sample)),
                None if self.sink.is_eos() => return self.read_bus(ClockTime::ZERO).map(|_| Pulled::End),
                None if left.is_zero() => return Ok(Pulled::Late),
                None => {}
            }
        }
    }

    fn seek(&mut self, flags: SeekFlags, seconds: f64) -> Answer<impl FnOnce() -> bool + use<>> {
        let flags = if self.loops { flags | SeekFlags::SEGMENT } else { flags };
        let start = ClockTime::try_from(Duration::from_secs_f64(seconds)).told()?;
        let seek = gst::event::Seek::new(1.0, flags, gst::SeekType::Set, start, gst::SeekType::None, ClockTime::NONE);
        self.seeks = [Some(seek.seqnum()), self.seeks[0]];
        // From the sink alone, or each stream of the file would get it. And from its pad: the element would hold its
        // state lock while the seek waits for the demuxer, so it could not start to play and let the demuxer go on.
        let inlet = self.sink.static_pad("sink").ok_or("the sink has no input")?;
        Ok(move || inlet.push_event(seek))
    }

    /// Returns true as soon as the pipeline has its first sample, and false once nothing has come for `patience`.
    fn read_bus(&mut self, patience: ClockTime) -> Answer<bool> {
        while let Some(message) = self.pipeline.bus().and_then(|bus| bus.timed_pop(patience)) {
            match message.view() {
                MessageView::Error(error) => {
                    return Err(self.findings.missing.get().cloned().unwrap_or_else(|| error.error().to_string()));
                }
                MessageView::SegmentDone(_) if Some(message.seqnum()) != self.seeks[1] => {
                    self.rewinding = Some(std::thread::spawn(self.seek(SeekFlags::empty(), 0.0)?));
                }
                MessageView::Tag(tags) => {
                    let orientation = tags.tags().get::<gst::tags::ImageOrientation>().map(|tag| tag.get().to_owned());
                    orientation.map(|orientation| self.findings.orientation.set(orientation));
                }
                MessageView::AsyncDone(_) if !patience.is_zero() => return Ok(true),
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

fn reader(&Source { ref path, start, len }: &Source) -> Answer<AppSrc> {
    let (file, position) = (File::open(path).told()?, Arc::new(AtomicU64::new(0)));
    let sought = position.clone();
    let read = move |source: &AppSrc, wanted: u32| {
        let at = position.load(Relaxed).min(len);
        let mut bytes = vec![0; u64::from(wanted).min(len - at).min(LARGEST_READ) as usize];
        position.store(at + bytes.len() as u64, Relaxed);
        match !bytes.is_empty() && file.read_exact_at(&mut bytes, start + at).is_ok() {
            true => source.push_buffer(gst::Buffer::from_mut_slice(bytes)).ok(),
            false => source.end_of_stream().ok(),
        };
    };
    let seek = move |_: &AppSrc, to| {
        sought.store(to, Relaxed);
        true
    };
    let callbacks = AppSrcCallbacks::builder().need_data(read).seek_data(seek).build();
    Ok(AppSrc::builder().stream_type(AppStreamType::RandomAccess).size(len as i64).callbacks(callbacks).build())
}

fn missing_codec(format: &gst::StructureRef) -> String {
    let is_mp3 = format.name() == "audio/mpeg" && format.get("mpegversion") == Ok(1);
    let has_it = |(_, starts): &&(&str, &str)| starts.split(' ').any(|start| format.name().starts_with(start));
    let package =
        PACKAGES.iter().find(has_it).map_or(if is_mp3 { "plugins-good" } else { "libav" }, |(package, _)| package);
    missing(&format!("decoder for {}", format.name()), package)
}

fn missing(what: &str, package: &str) -> String {
    let on_fedora = if package == "libav" { "plugin-libav" } else { package };
    format!(
        "GStreamer has no {what}; install gstreamer1.0-{package} (gst-{package} on Arch, gstreamer1-{on_fedora} on Fedora)"
    )
}
