//! Textures as a scene sees them: sizes and frames. Pixels are decoded only when they are drawn.

use glam::{Affine2, UVec2, Vec2, Vec4};
use walld_format::tex::{Tex, Variant};
use walld_format::video::VideoInfo;
use walld_format::{Blob, ErrorKind, image};

use super::{FallbackTexture, Sampling};

#[derive(Debug)]
pub struct Texture {
    pub blob: Blob,
    pub data: TextureData,
    /// Of the picture, or of one frame, in pixels.
    pub size: Vec2,
    pub sampling: Sampling,
    /// Each frame's seconds. Empty for a still texture.
    pub durations: Vec<f32>,
    /// It gives way to the cover of what is playing, at 0, or to the one before.
    pub cover: Option<usize>,
    /// For each frame of a sheet, or the one picture: its page, and where the unit square lies on it.
    regions: Vec<(usize, Affine2)>,
}

#[derive(Debug)]
pub enum TextureData {
    Tex {
        tex: Tex,
        variants: Vec<Variant>,
    },
    Picture,
    /// A picture that a shader reads as it is stored, with straight alpha.
    Channel {
        flipped: bool,
    },
    Fallback(FallbackTexture),
    /// A GIF, APNG or WebP animation of this many seconds.
    Movie(f64),
    Video(VideoInfo),
}

impl Texture {
    pub fn from_picture(blob: Blob) -> Result<Self, ErrorKind> {
        let info = image::probe(&blob)?;
        let seconds = info.durations.iter().copied().map(f64::from).sum();
        Ok(Self {
            blob,
            data: if info.durations.is_empty() { TextureData::Picture } else { TextureData::Movie(seconds) },
            size: UVec2::new(info.width, info.height).as_vec2(),
            sampling: Sampling::SMOOTH,
            durations: info.durations,
            cover: None,
            regions: vec![(0, Affine2::IDENTITY)],
        })
    }

    pub fn from_tex(blob: Blob, tex: Tex, variants: Vec<Variant>) -> Self {
        let page_size = |page: usize| UVec2::new(tex.pages[page][0].width, tex.pages[page][0].height).as_vec2();
        let mut regions = Vec::new();
        for frame in &tex.frames {
            let in_pixels = Affine2::from_cols(frame.along_top.into(), frame.down_left.into(), frame.corner.into());
            regions.push((frame.page, Affine2::from_scale(page_size(frame.page).recip()) * in_pixels));
        }
        let size = match (tex.frame_size, tex.frames.first()) {
            (Some(size), Some(_)) => UVec2::from(size).as_vec2(),
            (None, Some(frame)) => {
                Vec2::new(Vec2::from(frame.along_top).length(), Vec2::from(frame.down_left).length())
            }
            (_, None) => UVec2::from(tex.image_size).as_vec2(),
        };
        if regions.is_empty() {
            regions.push((0, Affine2::from_scale((size / page_size(0)).min(Vec2::ONE))));
        }
        let sampling = Sampling { nearest: tex.nearest, clamp: tex.clamp };
        let durations = tex.frames.iter().map(|frame| frame.seconds).collect();
        Self { blob, data: TextureData::Tex { tex, variants }, size, sampling, durations, cover: None, regions }
    }

    pub fn from_look_alike(name: &str, look: FallbackTexture) -> Self {
        let (count, cell) = (look.grid.element_product(), look.grid.as_vec2().recip());
        let corner = |frame| UVec2::new(frame % look.grid.x, frame / look.grid.x).as_vec2() * cell;
        Self {
            blob: Blob::from_static(name, &[]),
            data: TextureData::Fallback(look),
            size: look.size.as_vec2(),
            sampling: Sampling { nearest: false, clamp: !look.tiles },
            durations: if count > 1 { vec![1.0 / count as f32; count as usize] } else { Vec::new() },
            cover: None,
            regions: (0..count)
                .map(|frame| (0, Affine2::from_scale_angle_translation(cell, 0.0, corner(frame))))
                .collect(),
        }
    }

    pub fn from_video(blob: Blob, video: VideoInfo, sampling: Sampling) -> Self {
        let (data, size, regions) = (TextureData::Video(video), video.shown_size(), vec![(0, Affine2::IDENTITY)]);
        Self { blob, data, size, sampling, durations: Vec::new(), cover: None, regions }
    }

    /// Its first frame stands in for a cover.
    pub fn until_cover(mut self, age: usize) -> Self {
        self.durations.truncate(matches!(self.data, TextureData::Movie(_)).into());
        Self { cover: Some(age), ..self }
    }

    /// The size of its first page, then its own.
    pub fn resolution(&self) -> Vec4 {
        let page = match &self.data {
            TextureData::Tex { tex, .. } => UVec2::new(tex.pages[0][0].width, tex.pages[0][0].height).as_vec2(),
            TextureData::Fallback(look) => (look.size * look.grid).as_vec2(),
            _ => self.size,
        };
        (page, self.size.min(page)).into()
    }

    pub fn is_animated(&self) -> bool {
        !self.durations.is_empty()
    }

    pub fn video(&self) -> Option<VideoInfo> {
        if let TextureData::Video(video) = self.data { Some(video) } else { None }
    }

    /// Its pixels come from outside while the scene plays.
    pub fn is_live(&self) -> bool {
        self.cover.is_some() || self.video().is_some()
    }

    pub fn changes(&self) -> bool {
        self.is_animated() || self.is_live()
    }

    /// The page that holds a frame (of a movie, the frame itself), and the map from the frame's unit square to the page's.
    pub fn region(&self, frame: usize) -> (usize, Affine2) {
        match self.data {
            TextureData::Movie(_) => (frame, Affine2::IDENTITY),
            _ => *self.regions.get(frame).unwrap_or(&self.regions[0]),
        }
    }

    /// What it takes on a GPU, mip levels included.
    pub fn bytes(&self) -> u64 {
        match &self.data {
            TextureData::Tex { tex, variants } => {
                let rgba = |width, height| 4 * u64::from(width) * u64::from(height);
                let bytes = |width, height| match tex.stays_packed() && variants.is_empty() {
                    true => tex.format.byte_len(width, height),
                    false => rgba(width, height),
                };
                tex.pages.iter().flatten().map(|level| bytes(level.width, level.height)).sum()
            }
            // The planes and the picture, and the frames that the decoder holds.
            TextureData::Video(video) => UVec2::from(video.size).as_u64vec2().element_product() * 24,
            _ => self.size.as_u64vec2().element_product() * self.regions.len() as u64 * 16 / 3,
        }
    }
}
