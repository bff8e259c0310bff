//! Textures as a scene sees them: their sizes and frames. The renderer decodes the pixels.

use glam::{Affine2, UVec2, Vec2, Vec4};
use walld_format::tex::{Tex, Variant};
use walld_format::video::VideoInfo;
use walld_format::{Blob, ErrorKind, image};

use crate::fallback_textures::FallbackTexture;
use crate::render_state::Sampling;

/// The memory that each pixel of a video takes: the YUV planes, the RGBA copy, and the frames that the decoder holds.
const VIDEO_BYTES_PER_PIXEL: u64 = 24;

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
        Self { blob, data: TextureData::Tex { tex, variants }, size, sampling, durations, album_art_age: None, regions }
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
        }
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

    /// Estimates the bytes that the texture takes on a GPU, including its mip levels.
    pub fn bytes(&self) -> u64 {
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
