//! Reads `.tex` files, which hold a header, pages of mip levels, and the frames of a sprite sheet.
//!
//! [`Tex::read`] reads only the tables, so that sizes can be checked before any pixel is decoded.

mod decode;
mod level;
#[cfg(test)]
mod tests;

pub use level::MipLevel;
use walld_base::text;

use crate::binary::BinaryReader;
use crate::json::{self, JsonExt};
use crate::pixels::PixelFormat;
use crate::schema::bound::UserBinding;
use crate::{Blob, ErrorKind};

// The bits of the header's flags.
const NEAREST: u32 = 0x1;
const CLAMP: u32 = 0x2;
const ANIMATED: u32 = 0x4;
const VIDEO: u32 = 0x20;
const VOLUME: u32 = 0x40;
/// This bit and the next three say which channels of a mask have been painted.
const FIRST_PAINTED_CHANNEL: u32 = 0x10_0000;

// The smallest size of each kind of record, which bounds how many a file can hold.
const MIN_PAGE_BYTES: u64 = 4;
const MIN_VARIANT_BYTES: u64 = 13;
const FRAME_BYTES: u64 = 32;

const MAX_VARIANT_JSON_BYTES: u64 = 64 * 1024;

#[derive(Debug, Clone)]
pub struct Tex {
    /// The format that the levels decode to.
    pub format: PixelFormat,
    /// The number that the file gives its format, which shaders see as `TEXnFORMAT`.
    pub format_number: u32,
    pub nearest: bool,
    pub clamp: bool,
    /// Whether the red, green, blue and alpha of a mask are in use.
    pub painted_channels: [bool; 4],
    /// Whether the first level is a whole MP4 file.
    pub is_video: bool,
    /// The size of the image without its padding.
    pub image_size: [u32; 2],
    pub variants: Vec<Variant>,
    /// There is at least one page, and each has at least one level.
    pub pages: Vec<Vec<MipLevel>>,
    /// The frames of a sprite sheet. The list is empty for a still texture.
    pub frames: Vec<SheetFrame>,
    pub frame_size: Option<[u32; 2]>,
    /// Whether each level is a whole image file, such as a PNG, and not raw pixels.
    is_image_file: bool,
}

/// A set of patches that a user property switches on.
#[derive(Debug, Clone)]
pub struct Variant {
    /// Only the first variant of a group whose condition holds applies.
    pub group: u32,
    pub condition: Option<UserBinding>,
    id: u32,
    blend: u32,
}

/// A frame of a sprite sheet, in pixels of its page's first level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SheetFrame {
    pub page: usize,
    pub seconds: f32,
    /// The frame's top-left corner.
    pub origin: [f32; 2],
    /// The vector along the frame's top edge.
    pub x_axis: [f32; 2],
    /// The vector down the frame's left edge.
    pub y_axis: [f32; 2],
}

impl Tex {
    pub fn read(blob: &Blob) -> Result<Self, ErrorKind> {
        let reader = &mut BinaryReader::new(blob);
        read_tag(reader, "TEXV", 5..=5)?;
        read_tag(reader, "TEXI", 1..=1)?;
        let format = reader.u32()?;
        let flags = reader.u32()?;
        // The padded size is skipped, since a level's own size says how the level was stored.
        reader.skip(8)?;
        let image_size = [reader.u32()?, reader.u32()?];
        // The depth of a volume and a preview colour follow, and neither is used.
        reader.skip(if flags & VOLUME == 0 { 4 } else { 8 })?;

        let version = read_tag(reader, "TEXB", 1..=4)?;
        let page_count = reader.count(MIN_PAGE_BYTES)?;
        // From version 3 on, a codec number follows, which is -1 for raw pixels.
        let is_image_file = version >= 3 && reader.i32()? >= 0;
        let variants = if version >= 4 { read_variants(reader)? } else { Vec::new() };
        let layout = level::LevelLayout { version, has_depth: flags & VOLUME != 0, has_patches: !variants.is_empty() };
        let pages: Vec<_> = (0..page_count).map(|_| level::read_page(reader, layout)).collect::<Result<_, _>>()?;
        if pages.is_empty() {
            return Err(ErrorKind::invalid("it holds no picture"));
        }

        let mut tex = Self {
            format: if is_image_file { PixelFormat::Rgba8 } else { pixel_format(format)? },
            format_number: format,
            nearest: flags & NEAREST != 0,
            clamp: flags & CLAMP != 0,
            painted_channels: std::array::from_fn(|channel| flags & (FIRST_PAINTED_CHANNEL << channel) != 0),
            is_video: flags & VIDEO != 0,
            image_size,
            variants,
            pages,
            frames: Vec::new(),
            frame_size: None,
            is_image_file,
        };
        if !tex.is_video {
            tex.check_decompressed_lens()?;
        }
        if flags & ANIMATED != 0 {
            tex.read_frames(reader)?;
        }
        Ok(tex)
    }

    /// Returns whether the levels can be uploaded to a GPU as they are stored, without conversion to RGBA8.
    pub fn is_gpu_native(&self) -> bool {
        use PixelFormat::{Bc1, Bc2, Bc3, Bc7, R8, Rg8, Rgba8};
        let side = self.format.block_side();
        let whole_blocks = self.pages.iter().all(|levels| levels[0].width % side == 0 && levels[0].height % side == 0);
        matches!(self.format, Rgba8 | Rg8 | R8 | Bc1 | Bc2 | Bc3 | Bc7) && whole_blocks
    }

    /// Returns the memory that the tables take.
    pub fn table_bytes(&self) -> u64 {
        let levels = self.pages.iter().flatten();
        let level_bytes: usize = levels.map(|level| size_of::<MipLevel>() + size_of_val(&level.patches[..])).sum();
        let conditions = self.variants.iter().filter_map(|variant| variant.condition.as_ref());
        let condition_bytes: usize =
            conditions.map(|binding| binding.key.len() + binding.condition.as_ref().map_or(0, String::len)).sum();
        (level_bytes + condition_bytes + size_of_val(&self.variants[..]) + size_of_val(&self.frames[..])) as u64
    }

    fn read_frames(&mut self, reader: &mut BinaryReader) -> Result<(), ErrorKind> {
        let version = read_tag(reader, "TEXS", 1..=3)?;
        let count = reader.count(FRAME_BYTES)?;
        if version == 3 {
            self.frame_size = Some([reader.u32()?, reader.u32()?]);
        }
        let number =
            |reader: &mut BinaryReader| if version == 1 { reader.i32().map(|n| n as f32) } else { reader.f32() };
        let pair = |reader: &mut BinaryReader| Ok::<_, ErrorKind>([number(reader)?, number(reader)?]);
        for index in 0..count {
            let page = reader.u32()? as usize;
            let seconds = reader.f32()?;
            if page >= self.pages.len() || !seconds.is_finite() {
                return Err(ErrorKind::invalid(format!("frame {index} has no page or no duration")));
            }
            let origin = pair(reader)?;
            let x_axis = pair(reader)?;
            let y_axis = pair(reader)?;
            self.frames.push(SheetFrame { page, seconds, origin, x_axis, y_axis });
        }
        Ok(())
    }
}

/// Reads a tag such as `TEXB0003`, and returns its version.
fn read_tag(reader: &mut BinaryReader, name: &str, known: std::ops::RangeInclusive<u32>) -> Result<u32, ErrorKind> {
    let offset = reader.position();
    let bytes = reader.array::<9>()?;
    let version = str::from_utf8(&bytes[..8]).ok().and_then(|tag| tag.strip_prefix(name)?.parse().ok());
    match version {
        Some(version) if known.contains(&version) => Ok(version),
        Some(version) => Err(ErrorKind::Unsupported(format!("texture version {name}{version:04}"))),
        None => Err(ErrorKind::invalid(format!("this is not a texture: {name} is missing at byte {offset}"))),
    }
}

fn read_variants(reader: &mut BinaryReader) -> Result<Vec<Variant>, ErrorKind> {
    let count = reader.count(MIN_VARIANT_BYTES)?;
    let read = |_| {
        let group = reader.u32()?;
        let id = reader.u32()?;
        let blend = reader.u32()?;
        let option = json::parse(&text::decode(&reader.until_nul(MAX_VARIANT_JSON_BYTES)?)).unwrap_or_default();
        Ok(Variant { group, id, blend, condition: option.field("condition").and_then(UserBinding::read) })
    };
    (0..count).map(read).collect()
}

fn pixel_format(number: u32) -> Result<PixelFormat, ErrorKind> {
    Ok(match number {
        0 => PixelFormat::Rgba8,
        1 => PixelFormat::Rgb8,
        2 => PixelFormat::Rgb565,
        3 => PixelFormat::Etc1,
        4 => PixelFormat::Bc3,
        5 => PixelFormat::Etc2Rgba,
        6 => PixelFormat::Bc2,
        7 => PixelFormat::Bc1,
        8 => PixelFormat::Rg8,
        9 => PixelFormat::R8,
        10 => PixelFormat::Half(2),
        11 => PixelFormat::Half(1),
        12 => PixelFormat::Bc7,
        13 => PixelFormat::Rgb10A2,
        14 => PixelFormat::Half(4),
        15 => PixelFormat::Half(3),
        _ => return Err(ErrorKind::Unsupported(format!("texture format {number}"))),
    })
}
