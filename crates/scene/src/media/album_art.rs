//! Loads the album art of the song that is playing.

use std::sync::Arc;

use glam::UVec2;
use image::RgbaImage;
use walld_format::{Blob, Error, ErrorKind, InFile, pixels};

use super::palette::Palette;

/// A file that is wider or taller than this is refused before it is decoded.
const MAX_FILE_SIDE: u32 = 8192;
/// An image that is wider or taller than this is scaled down.
const MAX_IMAGE_SIDE: u32 = 1024;

/// The album art of the current song, then that of the previous song.
pub type AlbumArtHistory = [Option<Arc<AlbumArt>>; 2];

#[derive(Debug)]
pub struct AlbumArt {
    /// Identifies the image. Serials start at 1, so that none equals the page of a placeholder texture.
    pub serial: usize,
    /// The pixels, composited over black so that they are opaque.
    pub image: RgbaImage,
    pub palette: Palette,
}

impl PartialEq for AlbumArt {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl AlbumArt {
    pub fn decode(blob: &Blob, serial: usize) -> Result<Self, Error> {
        let mut image = decode(blob).in_file(blob.name())?;
        let size = UVec2::from(image.dimensions());
        if size.max_element() > MAX_IMAGE_SIDE {
            let size = (size * MAX_IMAGE_SIDE / size.max_element()).max(UVec2::ONE);
            image = image::imageops::thumbnail(&image, size.x, size.y);
        }
        pixels::premultiply(&mut image);
        for pixel in image.pixels_mut() {
            pixel[3] = u8::MAX;
        }
        Ok(Self { serial, palette: Palette::from_image(&image), image })
    }
}

fn decode(blob: &Blob) -> Result<RgbaImage, ErrorKind> {
    let info = walld_format::image::probe(blob)?;
    if info.size.iter().any(|&side| side > MAX_FILE_SIDE) {
        return Err(ErrorKind::limit("as a cover, its size", format!("{MAX_FILE_SIDE} px a side")));
    }
    walld_format::image::decode(blob, Default::default())
}
