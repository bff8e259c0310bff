//! Chooses among GStreamer's plugins, and names the package to install when one is missing.

use gst::prelude::*;
use gst::{ElementFactory, ElementFactoryType, Rank};
use walld_av::protocol::{CodecSupport, MediaResult};

use super::hardware::set_hardware_preferred;

/// Each GStreamer package, with the prefixes of the media types that it decodes. `libav` has the rest.
const PACKAGES: [(&str, &str); 4] = [
    ("plugins-base", "application/ogg audio/ogg video/ogg audio/x-vorbis audio/x-opus video/x-theora"),
    (
        "plugins-good",
        "video/quicktime audio/x-m4a video/x-matroska video/webm video/x-msvideo video/x-flv video/x-vp \
         audio/x-flac audio/x-wav application/x-id3",
    ),
    ("plugins-bad", "video/x-av1 video/mpegts video/x-ivf"),
    ("plugins-ugly", "video/x-ms-asf"),
];

const COMMON_CODECS: [(&str, &str); 4] =
    [("H.264", "video/x-h264"), ("H.265", "video/x-h265"), ("VP9", "video/x-vp9"), ("AV1", "video/x-av1")];

/// Lists the decoder that would be tried first for each common codec.
pub fn list_decoders() -> MediaResult<Vec<CodecSupport>> {
    set_hardware_preferred(true)?;
    let decoders = ElementFactory::factories_with_type(ElementFactoryType::DECODER, Rank::MARGINAL);
    let describe = |(codec, media_type): (&str, &str)| {
        let format = gst::Structure::new_empty(media_type);
        let caps = gst::Caps::from(format.clone());
        let best =
            decoders.iter().filter(|decoder| decoder.can_sink_any_caps(&caps)).max_by_key(|decoder| decoder.rank());
        CodecSupport {
            codec: codec.into(),
            decoder: best.map(|decoder| decoder.name().into()).ok_or_else(|| missing_decoder_message(&format)),
            is_hardware: best.is_some_and(|decoder| decoder.has_type(ElementFactoryType::HARDWARE)),
        }
    };
    Ok(COMMON_CODECS.map(describe).into())
}

/// Creates an element of the base plugins.
pub fn make_base_element(name: &str) -> MediaResult<gst::Element> {
    ElementFactory::make(name).build().map_err(|_| missing_message(name, "plugins-base"))
}

/// Returns whether an installed demuxer or decoder takes `caps`. A parser does not count.
pub fn has_decoder_for(caps: &gst::Caps) -> bool {
    let factories = ElementFactory::factories_with_type(ElementFactoryType::DECODABLE, Rank::MARGINAL);
    factories.iter().any(|factory| !factory.has_type(ElementFactoryType::PARSER) && factory.can_sink_any_caps(caps))
}

pub fn missing_decoder_message(format: &gst::StructureRef) -> String {
    let is_mp3 = format.name() == "audio/mpeg" && format.get("mpegversion") == Ok(1);
    let matches_format = |prefixes: &str| prefixes.split(' ').any(|prefix| format.name().starts_with(prefix));
    let has_libav = ElementFactory::find("avdec_h264").is_some_and(|decoder| decoder.rank() > Rank::NONE);
    let package = match PACKAGES.iter().find(|(_, prefixes)| matches_format(prefixes)) {
        Some((package, _)) => package,
        // With the decoder installed, what is missing is the parser that some containers need before it.
        None if format.name().starts_with("video/x-h26") && has_libav => "plugins-bad",
        None if is_mp3 => "plugins-good",
        None if format.get("systemstream") == Ok(true) => "plugins-bad",
        None => "libav",
    };
    missing_message(&format!("decoder for {}", format.name()), package)
}

fn missing_message(what: &str, package: &str) -> String {
    let on_fedora = match package {
        "libav" => "plugin-libav",
        "plugins-bad" => "plugins-bad-free",
        "plugins-ugly" => "plugins-ugly-free",
        other => other,
    };
    format!(
        "GStreamer has no {what}; install gstreamer1.0-{package} (gst-{package} on Arch, gstreamer1-{on_fedora} on Fedora)"
    )
}
