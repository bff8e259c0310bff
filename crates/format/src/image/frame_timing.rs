//! Reads the frame durations of a GIF, APNG or WebP file without decoding its frames.

use image::ImageFormat;

use super::header::check_size;
use crate::binary::BinaryReader;
use crate::{Blob, ErrorKind};

/// Browsers show a frame of 10 ms or less for [`FALLBACK_SECONDS`], and files are made to look right in browsers.
const MIN_SECONDS: f32 = 0.0105;
const FALLBACK_SECONDS: f32 = 0.1;

/// Returns each frame's seconds. A still image has one frame or none.
pub fn frame_durations(blob: &Blob, format: Option<ImageFormat>) -> Result<Vec<f32>, ErrorKind> {
    let mut durations = match format {
        Some(ImageFormat::Gif) => gif_durations(blob)?,
        Some(ImageFormat::Png) => apng_durations(blob)?,
        Some(ImageFormat::WebP) => webp_durations(blob)?,
        _ => Vec::new(),
    };
    for seconds in &mut durations {
        if *seconds < MIN_SECONDS {
            *seconds = FALLBACK_SECONDS;
        }
    }
    Ok(durations)
}

fn gif_durations(blob: &Blob) -> Result<Vec<f32>, ErrorKind> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(blob.reader()).map_err(ErrorKind::invalid)?;
    let mut durations = Vec::new();
    while let Some(frame) = decoder.next_frame_info().map_err(ErrorKind::invalid)? {
        check_size(u32::from(frame.width).max(1), u32::from(frame.height).max(1))?;
        durations.push(f32::from(frame.delay) / 100.0);
    }
    Ok(durations)
}

/// Reads the `fcTL` chunks. A PNG chunk is a big-endian length, a tag, the data and a checksum.
fn apng_durations(blob: &Blob) -> Result<Vec<f32>, ErrorKind> {
    const SIGNATURE_BYTES: u64 = 8;
    const CHECKSUM_BYTES: u64 = 4;
    const FRAME_CONTROL_BYTES: usize = 26;
    let mut reader = BinaryReader::new(blob);
    let mut durations = Vec::new();
    reader.skip(SIGNATURE_BYTES)?;
    while reader.remaining() > 0 {
        let len = u64::from(u32::from_be_bytes(reader.array()?));
        match &reader.array()? {
            b"IEND" => break,
            b"fcTL" if len == FRAME_CONTROL_BYTES as u64 => {
                let [.., a, b, c, d, _dispose, _blend] = reader.array::<FRAME_CONTROL_BYTES>()?;
                let numerator = u16::from_be_bytes([a, b]);
                let denominator = match u16::from_be_bytes([c, d]) {
                    0 => 100,
                    denominator => denominator,
                };
                durations.push(f32::from(numerator) / f32::from(denominator));
                reader.skip(CHECKSUM_BYTES)?
            }
            _ => reader.skip(len + CHECKSUM_BYTES)?,
        };
    }
    Ok(durations)
}

/// Reads the `ANMF` chunks. A RIFF chunk is a tag, a little-endian length, and the data padded to an even length.
fn webp_durations(blob: &Blob) -> Result<Vec<f32>, ErrorKind> {
    const TAG_BYTES: u64 = 4;
    const CHUNK_HEADER_BYTES: u64 = 8;
    const FRAME_HEADER_BYTES: usize = 16;
    let mut reader = BinaryReader::new(blob);
    let mut durations = Vec::new();
    // The file is one `RIFF` chunk, whose data starts with the tag `WEBP`.
    reader.skip(TAG_BYTES)?;
    let end = CHUNK_HEADER_BYTES + u64::from(reader.u32()?);
    reader.skip(TAG_BYTES)?;
    while reader.position() + CHUNK_HEADER_BYTES <= end {
        let tag = reader.array()?;
        let mut len = u64::from(reader.u32()?).next_multiple_of(2);
        if &tag == b"ANMF" && len >= FRAME_HEADER_BYTES as u64 {
            let [.., low, middle, high, _flags] = reader.array::<FRAME_HEADER_BYTES>()?;
            let milliseconds = u32::from_le_bytes([low, middle, high, 0]);
            durations.push(milliseconds as f32 / 1000.0);
            len -= FRAME_HEADER_BYTES as u64;
        }
        reader.skip(len.min(end.saturating_sub(reader.position())))?;
    }
    Ok(durations)
}
