//! Steers `decodebin`, so that it decodes one stream of the wanted kind and nothing else.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use gst::glib::translate::IntoGlib;
use gst::prelude::*;
use gst_video::{VideoColorRange, VideoColorimetry};

use super::plugins::{has_decoder_for, missing_decoder_message};
use super::threads::limit_threads;

/// No other container is opened, since a playlist such as HLS would reach the network.
const CONTAINERS: &str = "video/quicktime audio/x-m4a application/x-3gp video/x-matroska audio/x-matroska video/webm \
    audio/webm video/x-msvideo video/x-ms-asf video/mpegts application/ogg audio/ogg video/ogg application/x-id3 \
    application/x-apetag application/mxf application/x-yuv4mpeg application/vnd.rn-realmedia \
    video/x-flv";
/// The arguments of decodebin's autoplug signals are the bin, the pad and the caps.
const CAPS_ARGUMENT: usize = 2;

/// The stream that is wanted of a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Sound,
    Video,
    /// The video as it is stored, which gives the times of its frames at little cost.
    UndecodedVideo,
}

/// What decodebin's streaming threads find out about a file.
#[derive(Default)]
pub struct StreamInfo {
    pub has_sound: AtomicBool,
    pub is_quicktime: AtomicBool,
    /// The error message for the first stream that has no decoder.
    pub missing_decoder: OnceLock<String>,
}

/// Makes `decodebin` link its first stream of the wanted kind to `target`.
pub fn connect(decodebin: &gst::Element, wanted: Wanted, target: gst::Pad) -> Arc<StreamInfo> {
    // The frames of a video may be pictures, such as JPEG or PNG.
    let prefixes = if wanted == Wanted::Sound { &["audio/"][..] } else { &["video/", "image/"] };
    let is_of_kind = move |format: &str| prefixes.iter().any(|prefix| format.starts_with(prefix));
    let stream_info = Arc::<StreamInfo>::default();

    let info = stream_info.clone();
    decodebin.connect("autoplug-continue", false, move |arguments| {
        let caps = arguments[CAPS_ARGUMENT].get::<gst::Caps>().ok();
        let structure = caps.as_ref().and_then(|caps| caps.structure(0));
        let format = structure.map_or("", |format| format.name());
        let is_container = CONTAINERS.split_whitespace().any(|container| container == format)
            || structure.is_some_and(|format| format.get("systemstream") == Ok(true));
        info.has_sound.fetch_or(format.starts_with("audio/") && !is_container, Relaxed);
        info.is_quicktime.fetch_or(format == "video/quicktime", Relaxed);
        let needs_decoder = is_of_kind(format) && !format.ends_with("/x-raw") && wanted != Wanted::UndecodedVideo;
        Some((is_container || needs_decoder).to_value())
    });

    let info = stream_info.clone();
    decodebin.connect("unknown-type", false, move |arguments| {
        let caps = arguments[CAPS_ARGUMENT].get::<gst::Caps>().ok()?;
        // The signal also fires for a stream that ends before its first frame, where no decoder is missing.
        if !has_decoder_for(&caps) {
            info.missing_decoder.set(missing_decoder_message(caps.structure(0)?)).ok();
        }
        None
    });

    decodebin.connect("element-added", false, |arguments| {
        let element = arguments[1].get::<gst::Element>().ok()?;
        let is_decoder = element.factory()?.has_type(gst::ElementFactoryType::DECODER);
        let input = element.static_pad("sink").filter(|_| is_decoder)?;
        input.add_probe(gst::PadProbeType::EVENT_DOWNSTREAM, leave_range_to_decoder);
        input.add_probe(gst::PadProbeType::EVENT_DOWNSTREAM, limit_threads);
        None
    });

    // The gap before a video that starts late would count as its first frame.
    target.add_probe(gst::PadProbeType::EVENT_DOWNSTREAM, move |_, probe| {
        let is_gap = probe.event().is_some_and(|event| event.type_() == gst::EventType::Gap);
        if is_gap && wanted != Wanted::Sound { gst::PadProbeReturn::Drop } else { gst::PadProbeReturn::Ok }
    });

    decodebin.connect_pad_added(move |_, pad| {
        let is_wanted =
            |format: &str| is_of_kind(format) && (format.ends_with("/x-raw") || wanted == Wanted::UndecodedVideo);
        if pad.current_caps().is_some_and(|caps| caps.structure(0).is_some_and(|format| is_wanted(format.name())))
            && !target.is_linked()
        {
            pad.link(&target).ok();
        }
    });

    decodebin.connect_no_more_pads(move |decodebin| {
        if !decodebin.src_pads().iter().any(PadExt::is_linked) {
            gst::element_error!(
                decodebin,
                gst::StreamError::WrongType,
                ("it holds no {}", if wanted == Wanted::Sound { "sound" } else { "video" })
            );
        }
    });

    stream_info
}

/// The MP4 demuxer calls every video limited in range, and a decoder believes that over the stream's own flag. So that
/// claim is taken out of the caps.
fn leave_range_to_decoder(_: &gst::Pad, probe: &mut gst::PadProbeInfo) -> gst::PadProbeReturn {
    let without_range = |event: &gst::Event| {
        let gst::EventView::Caps(event) = event.view() else { return None };
        let format = event
            .caps()
            .structure(0)
            .filter(|format| ["video/x-h264", "video/x-h265"].contains(&format.name().as_str()))?;
        let stated: VideoColorimetry = format.get::<&str>("colorimetry").ok()?.parse().ok()?;
        // The library cannot write a colorimetry of which nothing is known.
        let open = format!(
            "0:{}:{}:{}",
            stated.matrix().into_glib(),
            stated.transfer().into_glib(),
            stated.primaries().into_glib()
        );
        let mut caps = event.caps_owned();
        caps.make_mut().set("colorimetry", open);
        (stated.range() == VideoColorRange::Range16_235).then(|| gst::event::Caps::new(&caps))
    };
    if let Some(event) = probe.event().and_then(without_range) {
        probe.data = Some(gst::PadProbeData::Event(event));
    }
    gst::PadProbeReturn::Ok
}
