//! Gives a software decoder only the threads that its video needs, since each one holds several frames in memory.

use gst::prelude::*;

/// The pixels a second that one thread decodes with time to spare: 1080p at 30 frames a second, in H.264.
const PIXEL_RATE_OF_THREAD: f64 = 1920.0 * 1088.0 * 30.0;
/// Any other codec is taken to cost this many times as much.
const COST_OF_OTHER_CODECS: f64 = 2.0;
const UNSTATED_FPS: f64 = 60.0;

/// Sets the threads of one of FFmpeg's decoders, as its format arrives. It must see that before the decoder does.
pub fn limit_threads(pad: &gst::Pad, probe: &mut gst::PadProbeInfo) -> gst::PadProbeReturn {
    let is_ffmpeg = |decoder: &gst::Element| decoder.factory().is_some_and(|kind| kind.name().starts_with("avdec_"));
    if let Some(gst::EventView::Caps(event)) = probe.event().map(|event| event.view())
        && let Some(needed) = event.caps().structure(0).and_then(needed_threads)
        && let Some(decoder) = pad.parent_element().filter(is_ffmpeg)
        && decoder.has_property("max-threads")
        && std::thread::available_parallelism().is_ok_and(|cores| (needed as usize) < cores.get())
    {
        decoder.set_property("max-threads", needed);
    }
    gst::PadProbeReturn::Ok
}

fn needed_threads(format: &gst::StructureRef) -> Option<i32> {
    let pixels = f64::from(format.get::<i32>("width").ok()?) * f64::from(format.get::<i32>("height").ok()?);
    let rate = format.get::<gst::Fraction>("framerate").ok().filter(|rate| rate.numer() > 0);
    let fps = rate.map_or(UNSTATED_FPS, |rate| f64::from(rate.numer()) / f64::from(rate.denom()));
    let cost = if format.name() == "video/x-h264" { 1.0 } else { COST_OF_OTHER_CODECS };
    Some(((cost * pixels * fps / PIXEL_RATE_OF_THREAD).ceil() as i32).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threads_follow_the_size_the_rate_and_the_codec() {
        gst::init().unwrap();
        for (format, threads) in [
            ("video/x-h264, width=1920, height=1080, framerate=30/1", Some(1)),
            ("video/x-h264, width=1920, height=1080, framerate=0/1", Some(2)),
            ("video/x-h265, width=3840, height=2160, framerate=60/1", Some(16)),
            ("video/x-h264", None),
        ] {
            assert_eq!(needed_threads(&format.parse::<gst::Structure>().unwrap()), threads, "{format}");
        }
    }
}
