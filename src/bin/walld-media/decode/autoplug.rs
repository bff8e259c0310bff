//! Steers `decodebin`, so that it decodes one stream of the wanted kind and nothing else.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use gst::prelude::*;

use super::plugins::{has_decoder_for, missing_decoder_message};

/// No other container is opened, since a playlist such as HLS would reach the network.
const CONTAINERS: &str = "video/quicktime audio/x-m4a application/x-3gp video/x-matroska audio/x-matroska video/webm \
    audio/webm video/x-msvideo video/x-ms-asf video/mpegts application/ogg audio/ogg video/ogg application/x-id3 \
    application/x-apetag";
/// The arguments of decodebin's autoplug signals are the bin, the pad and the caps.
const CAPS_ARGUMENT: usize = 2;

/// What decodebin's streaming threads find out about a file.
#[derive(Default)]
pub struct StreamInfo {
    pub has_sound: AtomicBool,
    /// The error message for the first stream that has no decoder.
    pub missing_decoder: OnceLock<String>,
}

/// Makes `decodebin` link its first raw stream of `kind`, which is `"video"` or `"audio"`, to `target`.
pub fn connect(decodebin: &gst::Element, kind: &'static str, target: gst::Pad) -> Arc<StreamInfo> {
    let stream_info = Arc::<StreamInfo>::default();

    let info = stream_info.clone();
    decodebin.connect("autoplug-continue", false, move |arguments| {
        let caps = arguments[CAPS_ARGUMENT].get::<gst::Caps>().ok();
        let format = caps.as_ref().and_then(|caps| caps.structure(0)).map_or("", |format| format.name());
        let is_container = CONTAINERS.split(' ').any(|container| container == format);
        info.has_sound.fetch_or(format.starts_with("audio/") && !is_container, Relaxed);
        let is_wanted = format.starts_with(kind) || (kind == "video" && format == "image/jpeg");
        Some((is_container || (is_wanted && !format.ends_with("/x-raw"))).to_value())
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

    let raw_format = format!("{kind}/x-raw");
    decodebin.connect_pad_added(move |_, pad| {
        let is_raw = |caps: gst::Caps| caps.structure(0).is_some_and(|format| *format.name() == raw_format);
        if pad.current_caps().is_some_and(is_raw) && !target.is_linked() {
            pad.link(&target).ok();
        }
    });

    decodebin.connect_no_more_pads(|decodebin| {
        if !decodebin.src_pads().iter().any(PadExt::is_linked) {
            gst::element_error!(decodebin, gst::StreamError::WrongType, ("it holds no stream of the right kind"));
        }
    });

    stream_info
}
