//! One texture of a scene on the GPU.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use fast_image_resize::FilterType;
use futures_lite::future::block_on;
use image::RgbaImage;
use walld_av::{FrameSource, FrameStatus};
use walld_format::{InFile, pixels};
use walld_scene::{AlbumArt, Scene, SceneKind, Texture, TextureData};

use super::level_grid::LevelGrid;
use super::tex;
use crate::frames::{FrameTexture, open_source};
use crate::gpu::format::TargetFormat;
use crate::gpu::{BoundTexture, ChannelLayout, Gpu, mip_count, mip_size};
use crate::images::{AlphaBounds, image_size, resize};

pub struct GpuTexture {
    channels: ChannelLayout,
    alpha_bounds: AlphaBounds,
    /// A sprite sheet may have several pages. This is empty only if `stream` has an RGBA texture.
    pages: Vec<BoundTexture>,
    /// The number of its largest mip levels that were left out.
    skipped_mips: u32,
    stream: Option<Stream>,
    /// While there is album art, it takes the place of every page.
    album_art: Option<UploadedAlbumArt>,
    /// This is measured when a pass first needs it. It holds `None` if that has failed.
    pub(super) level_grid: OnceLock<Option<LevelGrid>>,
}

/// The frames of a texture that is decoded while it plays.
struct Stream {
    source: Box<dyn FrameSource>,
    frames: FrameTexture,
}

struct UploadedAlbumArt {
    serial: usize,
    page: BoundTexture,
}

impl GpuTexture {
    /// Decodes and uploads the scene's texture at `index`, without up to `skip_mips` of its largest levels.
    pub fn upload(gpu: &Gpu, scene: &Scene, index: usize, skip_mips: u32, frame_format: TargetFormat) -> Result<Self> {
        let texture = &scene.textures[index];
        let out_of_memory = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let mut uploaded = match &texture.data {
            TextureData::Tex { tex, variants } => {
                let uploaded = tex::upload(gpu, texture, tex, variants, skip_mips)?;
                Self {
                    alpha_bounds: uploaded.alpha_bounds,
                    skipped_mips: uploaded.skipped_mips,
                    ..Self::new(gpu, uploaded.channels, uploaded.pages)
                }
            }
            TextureData::Image => Self::upload_image(gpu, texture, skip_mips)?,
            &TextureData::StraightImage { flipped } => {
                let mut image = decode(texture)?;
                if flipped {
                    image::imageops::flip_vertical_in_place(&mut image);
                }
                Self::new(gpu, ChannelLayout::Straight, [gpu.upload_image_with_mips(image)])
            }
            TextureData::Fallback(fallback) => {
                Self::new(gpu, ChannelLayout::Straight, [gpu.upload_image_with_mips(fallback.paint())])
            }
            TextureData::AnimatedImage { .. } | TextureData::Video(_) => {
                Self::open_stream(gpu, scene, texture, skip_mips, frame_format)?
            }
        };
        if texture.album_art_age.is_some() {
            uploaded.alpha_bounds = AlphaBounds::UNKNOWN;
        }
        // This frees the staging copies, without which a scene would need twice its size to load.
        gpu.queue.submit([]);
        gpu.wait()?;
        if block_on(out_of_memory.pop()).is_some() {
            bail!("{}: the GPU has no memory left for it", texture.blob.name());
        }
        Ok(uploaded)
    }

    /// Returns a texture that stands in for one that could not be uploaded.
    pub fn transparent(gpu: &Gpu) -> Self {
        Self::new(gpu, ChannelLayout::Straight, [gpu.upload_image(&RgbaImage::new(1, 1))])
    }

    fn new(gpu: &Gpu, channels: ChannelLayout, pages: impl IntoIterator<Item = wgpu::Texture>) -> Self {
        Self {
            channels,
            alpha_bounds: AlphaBounds::UNKNOWN,
            pages: pages.into_iter().map(|page| BoundTexture::new(gpu, page)).collect(),
            skipped_mips: 0,
            stream: None,
            album_art: None,
            level_grid: OnceLock::new(),
        }
    }

    fn upload_image(gpu: &Gpu, texture: &Texture, skip_mips: u32) -> Result<Self> {
        let mut image = decode(texture)?;
        let (_, region) = texture.region(0);
        let alpha_bounds = AlphaBounds::scan(&image, region);
        pixels::premultiply(&mut image);
        let skipped_mips = skip_mips.min(mip_count(image_size(&image)) - 1);
        // The levels count from the file's own size, below which a panorama has been decoded already.
        let levels_done = texture.decoding.max_scale.recip().log2().ceil() as u32;
        for _ in levels_done..skipped_mips {
            image = resize(&image, mip_size(image_size(&image), 1), FilterType::Hamming);
        }
        let page = gpu.upload_image_with_mips(image);
        Ok(Self { alpha_bounds, skipped_mips, ..Self::new(gpu, ChannelLayout::Premultiplied, [page]) })
    }

    fn open_stream(
        gpu: &Gpu,
        scene: &Scene,
        texture: &Texture,
        skip_mips: u32,
        frame_format: TargetFormat,
    ) -> Result<Self> {
        let video = texture.video();
        let size = video.map_or(texture.size.as_uvec2(), |video| video.upright_size());
        let limit = gpu.max_texture_side();
        ensure!(
            size.max_element() <= limit,
            "{}: this GPU plays {} of at most {limit} px a side",
            texture.blob.name(),
            if video.is_some() { "videos" } else { "animations" },
        );
        let is_opaque = video.is_some_and(|video| !video.has_alpha);
        // No shader samples a video that is the whole wallpaper, so unless it blends it needs no RGBA texture.
        let is_direct = scene.kind == SceneKind::Video && is_opaque;
        // That texture has no mip levels, so a video is scaled down as it is converted.
        let skipped_mips = if video.is_some() && !is_direct { skip_mips.min(mip_count(size) - 1) } else { 0 };
        let orientation = video.map(|video| video.orientation).unwrap_or_default();
        let mut frames =
            FrameTexture::new(gpu, (!is_direct).then(|| mip_size(size, skipped_mips)), orientation, frame_format);
        let source = open_source(texture, &mut |frame| frames.receive(gpu, frame))?;
        Ok(Self {
            alpha_bounds: if is_opaque { AlphaBounds::OPAQUE } else { AlphaBounds::UNKNOWN },
            skipped_mips,
            stream: source.map(|source| Stream { source, frames }),
            ..Self::new(gpu, ChannelLayout::Premultiplied, is_direct.then(|| gpu.black_texture().clone()))
        })
    }

    pub fn skipped_mips(&self) -> u32 {
        self.skipped_mips
    }

    pub fn alpha_bounds(&self) -> AlphaBounds {
        self.alpha_bounds
    }

    pub fn channels(&self) -> ChannelLayout {
        if self.album_art.is_some() { ChannelLayout::Straight } else { self.channels }
    }

    /// Returns false until a frame source has delivered its first frame.
    pub fn has_pixels(&self) -> bool {
        self.stream.as_ref().is_none_or(|stream| stream.frames.has_frame())
    }

    /// Returns the frames of a source that has no page to sample, and so must draw itself.
    pub fn direct_frames(&self) -> Option<&FrameTexture> {
        self.stream.as_ref().map(|stream| &stream.frames).filter(|frames| frames.rgba().is_none())
    }

    /// Returns the page at `index`, or else the first. Album art and a source's latest frame stand for every page.
    pub fn page(&self, index: usize) -> &BoundTexture {
        if let Some(album_art) = &self.album_art {
            return &album_art.page;
        }
        let latest_frame = self.stream.as_ref().and_then(|stream| stream.frames.rgba());
        latest_frame.or(self.pages.get(index)).unwrap_or_else(|| &self.pages[0])
    }

    pub fn problem(&self) -> Option<&str> {
        self.stream.as_ref()?.source.problem()
    }

    /// Advances the frame source towards `frame`. A texture without a source holds all its pages already.
    pub fn advance(&mut self, gpu: &Gpu, frame: usize, timeout: Duration) -> FrameStatus {
        let Some(Stream { source, frames }) = &mut self.stream else { return FrameStatus::Current };
        source.advance(frame, timeout, &mut |frame| frames.receive(gpu, frame))
    }

    pub fn set_album_art(&mut self, gpu: &Gpu, album_art: Option<&AlbumArt>) {
        self.album_art.take_if(|uploaded| album_art.is_none_or(|wanted| wanted.serial != uploaded.serial));
        if let Some(album_art) = album_art {
            self.album_art.get_or_insert_with(|| UploadedAlbumArt {
                serial: album_art.serial,
                page: BoundTexture::new(gpu, gpu.upload_image_with_mips(album_art.image.clone())),
            });
        }
    }
}

fn decode(texture: &Texture) -> Result<RgbaImage> {
    Ok(walld_format::image::decode(&texture.blob, texture.decoding).in_file(texture.blob.name())?)
}
