//! Reads the format, the time and the pixels of a decoded video sample.

use std::borrow::Cow;
use std::fs::File;
use std::os::unix::fs::FileExt;

use gst_video::prelude::*;
use gst_video::{VideoColorRange, VideoFormat, VideoFrameRef};
use walld_av::Nv12Layout;
use walld_av::protocol::MediaResult;
use walld_format::color::ColorConversion;

use crate::error::StringError;

/// Kr and Kb of BT.709, for a stream whose colour matrix is unknown.
const DEFAULT_LUMA_WEIGHTS: (f64, f64) = (0.2126, 0.0722);

pub fn format_of(sample: &gst::Sample) -> MediaResult<gst_video::VideoInfo> {
    gst_video::VideoInfo::from_caps(sample.caps().ok_or("a frame has no format")?).string_err()
}

pub fn conversion_of(format: &gst_video::VideoInfo) -> Option<ColorConversion> {
    let colorimetry = format.colorimetry();
    ColorConversion::from_cicp(colorimetry.primaries().to_iso() as u8, colorimetry.transfer().to_iso() as u8)
}

/// Returns the sample's time in the file, in seconds.
pub fn time_of(sample: &gst::Sample) -> Option<f64> {
    let segment = sample.segment()?.downcast_ref::<gst::ClockTime>()?;
    segment.to_stream_time(sample.buffer()?.pts()?).map(gst::ClockTime::seconds_f64)
}

/// Writes a sample in one of the formats that `open_video` asks for to the start of `memfd`, as NV12.
pub fn write_nv12(sample: &gst::Sample, memfd: &File) -> MediaResult<Nv12Layout> {
    let format = format_of(sample)?;
    let buffer = sample.buffer().ok_or("a frame has no pixels")?;
    let frame = VideoFrameRef::from_buffer_ref_readable(buffer, &format).string_err()?;
    let strides = frame.plane_stride();
    let plane = |index| frame.plane_data(index).string_err();
    let is_deep = format.comp_depth(0) > 8;
    let (mut chroma, chroma_stride) = match *strides {
        // Two chroma planes are interleaved here, so that the GPU reads two textures and not three.
        [luma_stride, blue_stride, red_stride, ref alpha @ ..]
            if blue_stride == red_stride && alpha.iter().all(|stride| *stride == luma_stride) =>
        {
            let interleave = if is_deep { interleave::<2> } else { interleave::<1> };
            (Cow::Owned(interleave(plane(1)?, plane(2)?)), 2 * blue_stride)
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
        is_deep,
        has_alpha: format.has_alpha(),
        conversion: conversion_of(&format),
    };
    let mut luma = Cow::Borrowed(plane(0)?);
    if is_deep {
        // A level of 10 bits is four times that of 8, except that the full range ends at 1023 and not at 1020.
        let white = if layout.is_full_range { 1023.0 } else { 1020.0 };
        let shift = if format.format() == VideoFormat::P01010le { 6 } else { 0 };
        to_half_floats(luma.to_mut(), shift, |level| level / white);
        to_half_floats(chroma.to_mut(), shift, |level| (level - 512.0) / white + 128.0 / 255.0);
    }
    memfd.write_all_at(&luma, 0).string_err()?;
    memfd.write_all_at(&chroma, layout.plane_len(0) as u64).string_err()?;
    if layout.has_alpha {
        memfd.write_all_at(plane(3)?, (layout.plane_len(0) + layout.plane_len(1)) as u64).string_err()?;
    }
    Ok(layout)
}

fn interleave<const SAMPLE_BYTES: usize>(blue: &[u8], red: &[u8]) -> Vec<u8> {
    let pairs = blue.as_chunks::<SAMPLE_BYTES>().0.iter().zip(red.as_chunks().0).map(|(&blue, &red)| [blue, red]);
    pairs.collect::<Vec<_>>().into_flattened().into_flattened()
}

/// Each sample has its 10 bits `shift` bits from the bottom.
fn to_half_floats(samples: &mut [u8], shift: u32, value_of: impl Fn(f32) -> f32) {
    let table: [_; 1024] = std::array::from_fn(|level| half::f16::from_f32(value_of(level as f32)).to_le_bytes());
    for sample in samples.as_chunks_mut().0 {
        *sample = table[usize::from(u16::from_le_bytes(*sample) >> shift) % table.len()];
    }
}
