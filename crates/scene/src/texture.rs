//! Textures as a scene sees them: their sizes and frames. The renderer decodes the pixels.

use glam::{Affine2, UVec2, Vec2, Vec4};
use walld_base::limits::MIB;
use walld_base::memory::Reservation;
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
    /// A GIF, APNG or WebP animation that lasts this many seconds.
    AnimatedImage(f64),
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
    pub(crate) fn from_image(blob: Blob) -> Result<Self, ErrorKind> {
        let info = image::probe(&blob)?;
        let seconds = info.durations.iter().copied().map(f64::from).sum();
        Ok(Self {
            blob,
            data: if info.durations.is_empty() { TextureData::Image } else { TextureData::AnimatedImage(seconds) },
            size: UVec2::new(info.width, info.height).as_vec2(),
            sampling: Sampling::LINEAR_CLAMP,
            durations: info.durations,
            album_art_age: None,
            regions: vec![FrameRegion::whole_page(0)],
            _blob_memory: None,
        })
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
        Self {
            blob,
            data: TextureData::Tex { tex, variants },
            size,
            sampling,
            durations,
            album_art_age: None,
            regions,
            _blob_memory: None,
        }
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
            blob: Blob::from_static(name, &[]),
            data: TextureData::Fallback(fallback),
            size: fallback.size.as_vec2(),
            sampling: Sampling { nearest: false, clamp: !fallback.tiles },
            durations: if frame_count > 1 { vec![1.0 / frame_count as f32; frame_count as usize] } else { Vec::new() },
            album_art_age: None,
            regions: (0..frame_count).map(region).collect(),
            _blob_memory: None,
        }
    }

    pub(crate) fn from_video(blob: Blob, video: VideoInfo, sampling: Sampling) -> Self {
        Self {
            blob,
            data: TextureData::Video(video),
            size: video.display_size(),
            sampling,
            durations: Vec::new(),
            album_art_age: None,
            regions: vec![FrameRegion::whole_page(0)],
            _blob_memory: None,
        }
    }

    pub(crate) fn with_blob_memory(self, memory: Reservation) -> Self {
        Self { _blob_memory: Some(memory), ..self }
    }

    /// Makes the texture a placeholder, whose first frame is shown until there is album art of this age.
    pub(crate) fn into_album_art_placeholder(mut self, age: usize) -> Self {
        // An animated image needs one duration for its first frame to be decoded.
        let frame_count = if matches!(self.data, TextureData::AnimatedImage(_)) { 1 } else { 0 };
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
            TextureData::AnimatedImage(_) => FrameRegion::whole_page(frame),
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
            TextureData::AnimatedImage(_) => {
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
        LOADING_COPIES * self.gpu_bytes()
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
            _ => self.size.as_u64vec2().element_product() * self.regions.len() as u64 * 16 / 3,
        }
    }
}

fn page_size(tex: &Tex, page: usize) -> Vec2 {
    let first_level = &tex.pages[page][0];
    UVec2::new(first_level.width, first_level.height).as_vec2()
}
