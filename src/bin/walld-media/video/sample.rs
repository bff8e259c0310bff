//! Reads the format, the time and the pixels of a decoded video sample.

use std::borrow::Cow;
use std::fs::File;
use std::os::unix::fs::FileExt;

use gst_video::prelude::*;
use gst_video::{VideoColorRange, VideoFrameRef};
use walld_av::Nv12Layout;
use walld_av::protocol::MediaResult;
use walld_format::color::ColorConversion;

use crate::error::StringError;

/// Kr and Kb of BT.709, for a stream whose colour matrix is unknown.
const DEFAULT_LUMA_WEIGHTS: (f64, f64) = (0.2126, 0.0722);

pub fn format_of(sample: &gst::Sample) -> MediaResult<gst_video::VideoInfo> {
    gst_video::VideoInfo::from_caps(sample.caps().ok_or("a frame has no format")?).string_err()
}

/// Returns the sample's time in the file, in seconds.
pub fn time_of(sample: &gst::Sample) -> Option<f64> {
    let segment = sample.segment()?.downcast_ref::<gst::ClockTime>()?;
    segment.to_stream_time(sample.buffer()?.pts()?).map(gst::ClockTime::seconds_f64)
}

/// Writes an NV12, I420 or A420 sample to the start of `memfd`, as NV12.
pub fn write_nv12(sample: &gst::Sample, memfd: &File) -> MediaResult<Nv12Layout> {
    let format = format_of(sample)?;
    let buffer = sample.buffer().ok_or("a frame has no pixels")?;
    let frame = VideoFrameRef::from_buffer_ref_readable(buffer, &format).string_err()?;
    let strides = frame.plane_stride();
    let plane = |index| frame.plane_data(index).string_err();
    let (chroma, chroma_stride) = match *strides {
        // The two chroma planes of I420 are interleaved here, so that the GPU reads two textures and not three.
        [luma_stride, blue_stride, red_stride, ref alpha @ ..]
            if blue_stride == red_stride && alpha.iter().all(|stride| *stride == luma_stride) =>
        {
            let pairs = plane(1)?.iter().zip(plane(2)?).map(|(&blue, &red)| [blue, red]);
            (Cow::Owned(pairs.collect::<Vec<_>>().into_flattened()), 2 * blue_stride)
        }
        [_, stride] => (Cow::Borrowed(plane(1)?), stride),
        _ => return Err("its decoder gives frames of an unknown layout".into()),
    };
    let colorimetry = format.colorimetry();
    let (kr, kb) = colorimetry.matrix().kr_kb().unwrap_or(DEFAULT_LUMA_WEIGHTS);
    let layout = Nv12Layout {
        size: [format.width(), format.height()],
        strides: [strides[0] as u32, chroma_stride as u32],
        luma_weights: [kr as f32, kb as f32],
        is_full_range: colorimetry.range() == VideoColorRange::Range0_255,
        has_alpha: format.has_alpha(),
        conversion: ColorConversion::from_cicp(
            colorimetry.primaries().to_iso() as u8,
            colorimetry.transfer().to_iso() as u8,
        ),
    };
    memfd.write_all_at(plane(0)?, 0).string_err()?;
    memfd.write_all_at(&chroma, layout.plane_len(0) as u64).string_err()?;
    if layout.has_alpha {
        memfd.write_all_at(plane(3)?, (layout.plane_len(0) + layout.plane_len(1)) as u64).string_err()?;
    }
    Ok(layout)
}
