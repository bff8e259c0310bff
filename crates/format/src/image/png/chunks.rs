//! Walks the chunks of a PNG file, to find its timing and whether it is whole, without decoding it.

use crate::binary::BinaryReader;
use crate::{Blob, ErrorKind};

const SIGNATURE_BYTES: u64 = 8;
const CHECKSUM_BYTES: u64 = 4;
const END_CHUNK: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

#[derive(Default)]
pub struct Chunks {
    /// Each frame's seconds. This is empty for a plain PNG, and for an APNG that breaks the rules, of which only the
    /// default image is shown.
    pub durations: Vec<f32>,
    pub plays: Option<u32>,
    /// Whether the default image is only for readers that know no APNG.
    pub has_fallback: bool,
    /// The length of the whole chunks, if the file lacks its end.
    unended_len: Option<u64>,
}

impl Chunks {
    /// A chunk is a big-endian length, a tag, the data and a checksum.
    pub fn read(blob: &Blob) -> Result<Self, ErrorKind> {
        let mut reader = BinaryReader::new(blob);
        let mut chunks = Self::default();
        let (mut frame_count, mut has_pixels, mut lacks_frame_data) = (None, false, false);
        let (mut next_number, mut is_in_order) = (0, true);
        reader.skip(SIGNATURE_BYTES)?;
        loop {
            let start = reader.position();
            let header = reader.array::<8>().ok().map(|[a, b, c, d, tag @ ..]| (u32::from_be_bytes([a, b, c, d]), tag));
            let (len, tag) = match header {
                Some((len, tag)) if u64::from(len) + CHECKSUM_BYTES <= reader.remaining() => (len, tag),
                Some((_, tag)) if [b"IDAT", b"fdAT"].contains(&&tag) => return Err(ErrorKind::truncated()),
                _ if !has_pixels || lacks_frame_data || frame_count > Some(chunks.durations.len() as u32) => {
                    return Err(ErrorKind::truncated());
                }
                _ => break chunks.unended_len = Some(start),
            };
            let end = reader.position() + u64::from(len) + CHECKSUM_BYTES;
            if matches!((&tag, len), (b"fcTL" | b"fdAT", 4..)) {
                is_in_order &= u32::from_be_bytes(reader.array()?) == next_number;
                next_number = next_number.wrapping_add(1);
            }
            match (&tag, len) {
                (b"IEND", _) => break,
                (b"acTL", 8) if !has_pixels => {
                    is_in_order &= frame_count.replace(u32::from_be_bytes(reader.array()?)).is_none();
                    chunks.plays = Some(u32::from_be_bytes(reader.array()?)).filter(|&plays| plays > 0);
                }
                (b"fcTL", 26) => {
                    is_in_order &= !std::mem::replace(&mut lacks_frame_data, true);
                    let [.., a, b, c, d, _dispose, _blend] = reader.array::<22>()?;
                    let denominator = Some(u16::from_be_bytes([c, d])).filter(|&number| number > 0).unwrap_or(100);
                    chunks.durations.push(f32::from(u16::from_be_bytes([a, b])) / f32::from(denominator));
                }
                (b"IDAT", _) => {
                    (chunks.has_fallback, has_pixels, lacks_frame_data) = (chunks.durations.is_empty(), true, false)
                }
                (b"fdAT", _) => lacks_frame_data = false,
                _ => {}
            }
            reader.skip(end - reader.position())?;
        }
        if !is_in_order || lacks_frame_data || frame_count != Some(chunks.durations.len() as u32) {
            chunks.durations.clear();
        }
        Ok(chunks)
    }

    /// Returns the file with the end that it may lack. If pixels are missing too, the decoder will say so.
    pub fn completed(&self, blob: &Blob) -> Result<Blob, ErrorKind> {
        self.unended_len.map_or(Ok(blob.clone()), |len| blob.slice(0, len)?.with_suffix(END_CHUNK))
    }
}
