//! Finds out what walld must know about a video before it plays.

use std::time::{Duration, Instant};

use walld_av::protocol::MediaResult;
use walld_format::video::{Orientation, VideoInfo};

use super::open::open_video;
use super::sample::{conversion_of, format_of, time_of};
use crate::decode::{MediaFile, Pulled, Stream};

/// A file with a variable frame rate states none, and is sampled at this one.
const DEFAULT_FPS: f64 = 60.0;
/// This leaves time to reply before walld gives up on the probe.
const MAX_MEASURING_TIME: Duration = Duration::from_secs(12);

pub fn probe(file: &MediaFile) -> MediaResult<VideoInfo> {
    let stream = open_video(file)?;
    let first = stream.first_sample()?;
    let format = format_of(&first)?;
    let stated_fps = to_f64(format.fps());
    let fps = if (0.01..=1000.0).contains(&stated_fps) { stated_fps } else { DEFAULT_FPS };
    let start = time_of(&first).unwrap_or(0.0);
    // A file that starts late may count its length from zero or from its first frame. In an MP4, the timestamps of
    // reordered frames start late all the time, and its own time makes up for that.
    let stamp = first.buffer().and_then(|buffer| buffer.pts()).filter(|_| !stream.is_quicktime());
    let starts_late = stamp.map_or(start, |stamp| stamp.seconds_f64().max(start)) * fps > 0.5;
    // Without a stated length, a demuxer gives the time that it has read up to, which at first is next to none.
    let first_estimate = first.segment().and_then(|segment| segment.downcast_ref::<gst::ClockTime>()?.duration());
    let is_estimate = first_estimate.is_some_and(|length| length < gst::ClockTime::SECOND);
    let duration = match stream.duration().filter(|seconds| *seconds > 0.0) {
        Some(stated) if !starts_late && !is_estimate => stated,
        stated => measure_end(file, fps).map(|end| end - start).or_else(|error| stated.ok_or(error))?,
    };
    Ok(VideoInfo {
        size: [format.width(), format.height()],
        pixel_aspect: to_f64(format.par()).clamp(0.1, 10.0) as f32,
        orientation: stream.orientation().map(parse_orientation).unwrap_or_default(),
        fps,
        // A sound track often runs on for part of a frame, so the count is rounded down unless it is almost whole.
        frames: ((duration * fps + 0.1) as usize).max(1),
        has_sound: stream.has_sound(),
        has_alpha: format.has_alpha(),
        is_plain: !format.has_alpha() && format.comp_depth(0) == 8 && conversion_of(&format).is_none(),
        is_decoded_by_hardware: stream.is_decoded_by_hardware(),
    })
}

/// Returns the time at which the last frame ends. This reads the whole file, but decodes nothing.
fn measure_end(file: &MediaFile, fps: f64) -> MediaResult<f64> {
    let deadline = Instant::now() + MAX_MEASURING_TIME;
    let mut stream = Stream::open_undecoded(file)?;
    stream.play()?;
    let (mut latest, mut end) = (None, None);
    while Instant::now() < deadline {
        let sample = match stream.pull(deadline)? {
            Pulled::Sample(sample) => sample,
            Pulled::End => return end.ok_or_else(|| "its frames have no times; save it again as MP4 or WebM".into()),
            Pulled::TimedOut => break,
        };
        if let Some(time) = time_of(&sample).filter(|time| Some(*time) > latest) {
            let before_latest = latest.replace(time);
            // A last frame that does not say how long it lasts is as long as the one before.
            let stated = sample.buffer().and_then(|buffer| buffer.duration()).map(gst::ClockTime::seconds_f64);
            end = Some(time + stated.or(before_latest.map(|before| time - before)).unwrap_or(fps.recip()));
        }
    }
    Err("it does not say how long it is, and is too long to measure; save it again as MP4 or WebM".into())
}

/// The tag is like `rotate-90` or `flip-rotate-270`.
fn parse_orientation(tag: &str) -> Orientation {
    let degrees: u16 = tag.rsplit('-').next().and_then(|degrees| degrees.parse().ok()).unwrap_or(0);
    Orientation { is_mirrored: tag.starts_with("flip"), quarter_turns: (degrees / 90 % 4) as u8 }
}

fn to_f64(fraction: gst::Fraction) -> f64 {
    f64::from(fraction.numer()) / f64::from(fraction.denom())
}
