//! `.tex`: a header, pages of mip levels, and the frames of a sprite sheet.
//!
//! [`Tex::read`] reads only the tables, so that sizes can be checked before any pixel is decoded.

mod level;
#[cfg(test)]
mod tests;

pub use level::Level;
use walld_base::text;

use crate::binary::Fields;
use crate::json::{self, JsonExt};
use crate::pixels::PixelFormat;
use crate::schema::bound::UserBinding;
use crate::{Blob, ErrorKind};

const NEAREST: u32 = 0x1;
const CLAMP: u32 = 0x2;
const ANIMATED: u32 = 0x4;
const VIDEO: u32 = 0x20;
const VOLUME: u32 = 0x40;

#[derive(Debug, Clone)]
pub struct Tex {
    /// What its levels decode to.
    pub format: PixelFormat,
    /// As the file numbers it.
    pub format_number: u32,
    pub nearest: bool,
    pub clamp: bool,
    /// Its first level is a whole MP4 file.
    pub is_video: bool,
    /// The picture without its padding.
    pub image_size: [u32; 2],
    pub variants: Vec<Variant>,
    /// There is at least one page, and each has at least one level.
    pub pages: Vec<Vec<Level>>,
    pub frames: Vec<Frame>,
    pub frame_size: Option<[u32; 2]>,
    /// Each level is a whole image file.
    encoded: bool,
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
pub struct Frame {
    pub page: usize,
    pub seconds: f32,
    pub corner: [f32; 2],
    pub along_top: [f32; 2],
    pub down_left: [f32; 2],
}

impl Tex {
    pub fn read(blob: &Blob) -> Result<Self, ErrorKind> {
        let fields = &mut Fields::new(blob);
        tag(fields, "TEXV", 5..=5)?;
        tag(fields, "TEXI", 1..=1)?;
        let (format, flags) = (fields.u32()?, fields.u32()?);
        // The padded size is of no use: a level's own size says how it was stored.
        fields.skip(8)?;
        let image_size = [fields.u32()?, fields.u32()?];
        fields.skip(if flags & VOLUME == 0 { 4 } else { 8 })?;

        let version = tag(fields, "TEXB", 1..=4)?;
        let page_count = fields.count(4)?;
        let encoded = version >= 3 && fields.i32()? >= 0;
        let variants = if version >= 4 { read_variants(fields)? } else { Vec::new() };
        let layout = level::Layout { version, volume: flags & VOLUME != 0, patched: !variants.is_empty() };
        let pages: Vec<_> = (0..page_count).map(|_| level::read_page(fields, layout)).collect::<Result<_, _>>()?;
        if pages.is_empty() {
            return Err(ErrorKind::broken("it holds no picture"));
        }

        let mut tex = Self {
            format: if encoded { PixelFormat::Rgba8 } else { pixel_format(format)? },
            format_number: format,
            nearest: flags & NEAREST != 0,
            clamp: flags & CLAMP != 0,
            is_video: flags & VIDEO != 0,
            image_size,
            variants,
            pages,
            frames: Vec::new(),
            frame_size: None,
            encoded,
        };
        if flags & ANIMATED != 0 {
            tex.read_frames(fields)?;
        }
        Ok(tex)
    }

    /// Whether a GPU can take its levels as they are stored.
    pub fn stays_packed(&self) -> bool {
        use PixelFormat::{Bc1, Bc2, Bc3, Bc7, R8, Rg8, Rgba8};
        let side = self.format.block().0;
        let whole_blocks = self.pages.iter().all(|levels| levels[0].width % side == 0 && levels[0].height % side == 0);
        matches!(self.format, Rgba8 | Rg8 | R8 | Bc1 | Bc2 | Bc3 | Bc7) && whole_blocks
    }

    fn read_frames(&mut self, fields: &mut Fields) -> Result<(), ErrorKind> {
        let version = tag(fields, "TEXS", 1..=3)?;
        let count = fields.count(32)?;
        if version == 3 {
            self.frame_size = Some([fields.u32()?, fields.u32()?]);
        }
        let number = |fields: &mut Fields| if version == 1 { fields.i32().map(|n| n as f32) } else { fields.f32() };
        let pair = |fields: &mut Fields| Ok::<_, ErrorKind>([number(fields)?, number(fields)?]);
        for index in 0..count {
            let (page, seconds) = (fields.u32()? as usize, fields.f32()?);
            if page >= self.pages.len() || !seconds.is_finite() {
                return Err(ErrorKind::broken(format!("frame {index} has no page or no duration")));
            }
            let (corner, along_top, down_left) = (pair(fields)?, pair(fields)?, pair(fields)?);
            self.frames.push(Frame { page, seconds, corner, along_top, down_left });
        }
        Ok(())
    }
}

/// Reads a tag such as `TEXB0003`, and returns its version.
fn tag(fields: &mut Fields, name: &str, known: std::ops::RangeInclusive<u32>) -> Result<u32, ErrorKind> {
    let offset = fields.position();
    let bytes = fields.array::<9>()?;
    let version = str::from_utf8(&bytes[..8]).ok().and_then(|tag| tag.strip_prefix(name)?.parse().ok());
    match version {
        Some(version) if known.contains(&version) => Ok(version),
        Some(version) => Err(ErrorKind::Unsupported(format!("texture version {name}{version:04}"))),
        None => Err(ErrorKind::broken(format!("this is not a texture: {name} is missing at byte {offset}"))),
    }
}

fn read_variants(fields: &mut Fields) -> Result<Vec<Variant>, ErrorKind> {
    let count = fields.count(13)?;
    let read = |_| {
        let (group, id, blend) = (fields.u32()?, fields.u32()?, fields.u32()?);
        let option = json::parse(&text::decode(&fields.until_nul(64 * 1024)?)).unwrap_or_default();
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
