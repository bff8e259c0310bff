//! Finds out what walld must know about a video before it plays.

use walld_av::protocol::MediaResult;
use walld_format::video::VideoInfo;

use super::open::open_video;
use super::sample::format_of;
use crate::decode::MediaFile;

/// A file with a variable frame rate states none, and is sampled at this one.
const DEFAULT_FPS: f64 = 60.0;

pub fn probe(file: &MediaFile) -> MediaResult<VideoInfo> {
    let stream = open_video(file)?;
    let format = format_of(&stream.first_sample()?)?;
    let stated_fps = to_f64(format.fps());
    let fps = if (0.01..=1000.0).contains(&stated_fps) { stated_fps } else { DEFAULT_FPS };
    let duration = stream
        .duration()
        .filter(|seconds| *seconds > 0.0)
        .ok_or("it does not say how long it is; save it again as MP4 or WebM")?;
    Ok(VideoInfo {
        size: [format.width(), format.height()],
        pixel_aspect: to_f64(format.par()).clamp(0.1, 10.0) as f32,
        quarter_turns: match stream.orientation() {
            Some("rotate-90") => 1,
            Some("rotate-180") => 2,
            Some("rotate-270") => 3,
            _ => 0,
        },
        fps,
        // A sound track often runs on for part of a frame, so the count is rounded down unless it is almost whole.
        frames: ((duration * fps + 0.1) as usize).max(1),
        has_sound: stream.has_sound(),
    })
}

fn to_f64(fraction: gst::Fraction) -> f64 {
    f64::from(fraction.numer()) / f64::from(fraction.denom())
}
