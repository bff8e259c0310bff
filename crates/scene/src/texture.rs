//! Textures as a scene sees them: their sizes and frames. The renderer decodes the pixels.

use glam::{Affine2, UVec2, Vec2, Vec4};
use walld_base::limits::MIB;
use walld_base::memory::Reservation;
use walld_format::image::{DecodeOptions, ImageInfo, MIN_REDUCED_SCALE, Scaling};
use walld_format::tex::{Tex, Variant};
use walld_format::video::VideoInfo;
use walld_format::{Blob, ErrorKind, image};

use crate::fallback_textures::FallbackTexture;
use crate::render_state::Sampling;

/// The memory that each pixel of a video takes: the YUV planes, the RGBA copy, and the frames that the decoder holds.
const VIDEO_BYTES_PER_PIXEL: u64 = 24;
/// The least that the process which decodes a video takes, however small the video is.
const VIDEO_DECODER_BYTES: u64 = 8 * MIB;
/// The RGBA images that the decoder of an animated image holds, beside its cache of one loop.
const ANIMATION_CANVASES: u64 = 2;
const MAX_ANIMATION_CACHE_BYTES: u64 = 32 * MIB;
/// The least that one page takes in a driver, however small it is.
const PAGE_BYTES: u64 = 4096;
/// A drawing has no size of its own to keep, so it gets only this much of the side that a picture may have.
const VECTOR_FRACTION: f32 = 0.125;
/// A texture that is being loaded exists as its file, as decoded pixels, and in a staging buffer.
const LOADING_COPIES: u64 = 3;

#[derive(Debug)]
pub struct Texture {
    pub blob: Blob,
    pub data: TextureData,
    /// The size of the image, or of one frame, in pixels.
    pub size: Vec2,
    pub sampling: Sampling,
    /// The seconds that each frame is shown for. Empty for a still texture.
    pub durations: Vec<f32>,
    /// If set, album art replaces the texture: that of the current song for 0, and of the previous song for 1.
    pub album_art_age: Option<usize>,
    /// How a still picture file is decoded.
    pub decoding: DecodeOptions,
    /// The memory that its decoder needs for a while, beside the pixels.
    pub(crate) decoder_bytes: u64,
    /// One region for each frame of a sprite sheet, or a single region for any other texture.
    regions: Vec<FrameRegion>,
    /// The memory that holds `blob`, if that is not on a disk.
    _blob_memory: Option<Reservation>,
}

#[derive(Debug)]
pub enum TextureData {
    /// A `.tex` file, with those of its variants that the user properties select.
    Tex {
        tex: Tex,
        variants: Vec<Variant>,
    },
    /// A still image file.
    Image,
    /// An image file that a shader samples as it is stored, without premultiplied alpha.
    StraightImage {
        flipped: bool,
    },
    Fallback(FallbackTexture),
    /// An animated picture. After `plays` loops it stays on its last frame.
    AnimatedImage {
        seconds: f64,
        plays: Option<u32>,
    },
    Video(VideoInfo),
}

/// Where one frame lies in a texture.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FrameRegion {
    pub page: usize,
    /// The transform from the unit square of the frame to that of the page.
    pub uv: Affine2,
}

impl FrameRegion {
    pub fn whole_page(page: usize) -> Self {
        Self { page, uv: Affine2::IDENTITY }
    }
}

impl Texture {
    /// A picture that can be scaled as it is read gets at most `max_side` pixels a side, and `max_bytes` if it can.
    pub(crate) fn from_image(blob: Blob, max_side: u32, max_bytes: u64) -> Result<Self, ErrorKind> {
        let ImageInfo { size, durations, plays, scaling, decoder_bytes_per_pixel } = image::probe(&blob)?;
        let size = UVec2::from(size);
        let seconds = durations.iter().copied().map(f64::from).sum();
        let data =
            if durations.is_empty() { TextureData::Image } else { TextureData::AnimatedImage { seconds, plays } };
        let decoder_bytes = size.as_u64vec2().element_product() * u64::from(decoder_bytes_per_pixel);
        let mut texture = Self { durations, decoder_bytes, ..Self::new(blob, data, size.as_vec2()) };
        let side_scale = max_side as f32 / texture.size.max_element();
        let min_scale = match scaling {
            Scaling::Fixed => 1.0,
            Scaling::Reducible => MIN_REDUCED_SCALE,
            Scaling::Vector => {
                texture.decoding.max_scale = side_scale * VECTOR_FRACTION;
                texture.decoding.max_scale * MIN_REDUCED_SCALE
            }
        };
        while texture.decoding.max_scale > min_scale
            && (texture.decoding.max_scale > side_scale || texture.bytes() + decoder_bytes > max_bytes)
        {
            texture.decoding.max_scale /= 2.0;
        }
        texture.decoding.shown_scale = texture.decoding.max_scale;
        Ok(texture)
    }

    fn new(blob: Blob, data: TextureData, size: Vec2) -> Self {
        Self {
            blob,
            data,
            size,
            sampling: Sampling::LINEAR_CLAMP,
            durations: Vec::new(),
            album_art_age: None,
            decoding: DecodeOptions::default(),
            decoder_bytes: 0,
            regions: vec![FrameRegion::whole_page(0)],
            _blob_memory: None,
        }
    }

    pub(crate) fn from_tex(blob: Blob, tex: Tex, variants: Vec<Variant>) -> Self {
        let mut regions = Vec::new();
        for frame in &tex.frames {
            let to_pixels = Affine2::from_cols(frame.x_axis.into(), frame.y_axis.into(), frame.origin.into());
            let uv = Affine2::from_scale(page_size(&tex, frame.page).recip()) * to_pixels;
            regions.push(FrameRegion { page: frame.page, uv });
        }
        let size = match (tex.frame_size, tex.frames.first()) {
            (Some(size), Some(_)) => UVec2::from(size).as_vec2(),
            (None, Some(frame)) => Vec2::new(Vec2::from(frame.x_axis).length(), Vec2::from(frame.y_axis).length()),
            (_, None) => UVec2::from(tex.image_size).as_vec2(),
        };
        if regions.is_empty() {
            // The page of a still texture may be padded on the right and at the bottom.
            let uv = Affine2::from_scale((size / page_size(&tex, 0)).min(Vec2::ONE));
            regions.push(FrameRegion { page: 0, uv });
        }
        let sampling = Sampling { nearest: tex.nearest, clamp: tex.clamp };
        let durations = tex.frames.iter().map(|frame| frame.seconds).collect();
        Self { sampling, durations, regions, ..Self::new(blob, TextureData::Tex { tex, variants }, size) }
    }

    /// A fallback with several frames plays them all in one second.
    pub(crate) fn from_fallback(name: &str, fallback: FallbackTexture) -> Self {
        let frame_count = fallback.grid.element_product();
        let cell_size = fallback.grid.as_vec2().recip();
        let region = |frame| {
            let corner = UVec2::new(frame % fallback.grid.x, frame / fallback.grid.x).as_vec2() * cell_size;
            FrameRegion { page: 0, uv: Affine2::from_scale_angle_translation(cell_size, 0.0, corner) }
        };
        Self {
            sampling: Sampling { nearest: false, clamp: !fallback.tiles },
            durations: if frame_count > 1 { vec![1.0 / frame_count as f32; frame_count as usize] } else { Vec::new() },
            regions: (0..frame_count).map(region).collect(),
            ..Self::new(Blob::from_static(name, &[]), TextureData::Fallback(fallback), fallback.size.as_vec2())
        }
    }

    pub(crate) fn from_video(blob: Blob, video: VideoInfo, sampling: Sampling) -> Self {
        Self { sampling, ..Self::new(blob, TextureData::Video(video), video.display_size()) }
    }

    pub(crate) fn with_blob_memory(self, memory: Reservation) -> Self {
        Self { _blob_memory: Some(memory), ..self }
    }

    /// Makes the texture a placeholder, whose first frame is shown until there is album art of this age.
    pub(crate) fn into_album_art_placeholder(mut self, age: usize) -> Self {
        // An animated image needs one duration for its first frame to be decoded.
        let frame_count = if matches!(self.data, TextureData::AnimatedImage { .. }) { 1 } else { 0 };
        self.durations.truncate(frame_count);
        Self { album_art_age: Some(age), ..self }
    }

    /// Returns the value of `g_TextureNResolution`: the size of the first page, then the size of the image on it.
    pub fn resolution(&self) -> Vec4 {
        let page = match &self.data {
            TextureData::Tex { tex, .. } => page_size(tex, 0),
            TextureData::Fallback(fallback) => (fallback.size * fallback.grid).as_vec2(),
            _ => self.size,
        };
        (page, self.size.min(page)).into()
    }

    /// Returns whether the texture is a sprite sheet or an animated image.
    #[inline]
    pub fn is_animated(&self) -> bool {
        !self.durations.is_empty()
    }

    #[inline]
    pub fn video(&self) -> Option<VideoInfo> {
        if let TextureData::Video(video) = self.data { Some(video) } else { None }
    }

    /// Returns whether the pixels arrive during playback, as those of a video or of album art do.
    #[inline]
    pub fn is_external(&self) -> bool {
        self.album_art_age.is_some() || self.video().is_some()
    }

    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.is_animated() || self.is_external()
    }

    /// Each frame of an animated image counts as a page. A frame that does not exist gives the first one.
    #[inline]
    pub(crate) fn frame_region(&self, frame: usize) -> FrameRegion {
        match self.data {
            TextureData::AnimatedImage { .. } => FrameRegion::whole_page(frame),
            _ => *self.regions.get(frame).unwrap_or(&self.regions[0]),
        }
    }

    /// Returns the page that holds a frame, and the transform from the frame's unit square to the page's.
    #[inline]
    pub fn region(&self, frame: usize) -> (usize, Affine2) {
        let FrameRegion { page, uv } = self.frame_region(frame);
        (page, uv)
    }

    /// Estimates all the memory that the texture causes, here, in a decoder and on a GPU.
    pub fn bytes(&self) -> u64 {
        let frame_table_bytes = (size_of_val(&self.regions[..]) + size_of_val(&self.durations[..])) as u64;
        let (other_bytes, read_bytes) = match &self.data {
            TextureData::Tex { tex, .. } => (tex.table_bytes() + PAGE_BYTES * tex.pages.len() as u64, tex.read_bytes()),
            TextureData::AnimatedImage { .. } => {
                let frame_bytes = 4 * self.size.as_u64vec2().element_product();
                let cache_bytes = (frame_bytes * self.durations.len() as u64).min(MAX_ANIMATION_CACHE_BYTES);
                (PAGE_BYTES + ANIMATION_CANVASES * frame_bytes + cache_bytes, 0)
            }
            TextureData::Video(_) => (VIDEO_DECODER_BYTES, 0),
            _ => (PAGE_BYTES, self.blob.len()),
        };
        // A file that is far larger than its pixels may be read whole, which `loading_bytes` does not allow for.
        let excess_bytes = read_bytes.saturating_sub(self.loading_bytes());
        self.gpu_bytes() + frame_table_bytes + other_bytes + excess_bytes
    }

    /// Estimates the memory that is needed only while the texture is decoded and uploaded.
    pub fn loading_bytes(&self) -> u64 {
        LOADING_COPIES * self.gpu_bytes() + self.decoder_bytes
    }

    /// Estimates the bytes that the texture takes on a GPU, including its mip levels.
    fn gpu_bytes(&self) -> u64 {
        match &self.data {
            TextureData::Tex { tex, variants } => {
                let stays_compressed = tex.is_gpu_native() && variants.is_empty();
                let level_bytes = |width, height| {
                    if stays_compressed {
                        tex.format.byte_len(width, height)
                    } else {
                        4 * u64::from(width) * u64::from(height)
                    }
                };
                tex.pages.iter().flatten().map(|level| level_bytes(level.width, level.height)).sum()
            }
            TextureData::Video(video) => UVec2::from(video.size).as_u64vec2().element_product() * VIDEO_BYTES_PER_PIXEL,
            // A pixel takes four bytes, and the mip levels add a third.
            _ => {
                (self.size * self.decoding.max_scale).as_u64vec2().element_product() * self.regions.len() as u64 * 16
                    / 3
            }
        }
    }
}

fn page_size(tex: &Tex, page: usize) -> Vec2 {
    let first_level = &tex.pages[page][0];
    UVec2::new(first_level.width, first_level.height).as_vec2()
}
