//! A scene's textures on the GPU.

use std::time::Duration;

use anyhow::{Result, bail};
use fast_image_resize::FilterType;
use futures_lite::future::block_on;
use glam::UVec2;
use image::RgbaImage;
use walld_av::{Movie, Patch, Progress};
use walld_format::pixels::{PixelFormat, Pixels};
use walld_format::tex::{Level, Tex, Variant};
use walld_format::{Blob, InFile, image as picture, pixels};
use walld_scene::{AlbumArt, Scene, SceneKind, TextureData};
use wgpu::TextureFormat;

use super::Gpu;
use super::ink::Ink;
use super::resize::{image_size, resize};
use super::video::GpuVideo;

const LOOKED_AT_SIDE: u32 = 1024;

/// How the channels of a texture make a colour. `color.wgsl` has the same numbers.
#[derive(Debug, Clone, Copy)]
pub enum Reading {
    Straight,
    Premultiplied,
    RedIsAlpha,
    GreyAndAlpha,
}

pub struct GpuTexture {
    reading: Reading,
    ink: Ink,
    pages: Vec<Page>,
    dropped_mips: u32,
    movie: Option<Movie>,
    video: Option<GpuVideo>,
    /// With its serial. It takes the place of all the pages.
    cover: Option<(usize, Page)>,
}

type Page = (wgpu::BindGroup, wgpu::Texture);

impl GpuTexture {
    /// Leaves out up to `unseen_mips` of its largest levels.
    pub fn upload(gpu: &Gpu, scene: &Scene, index: usize, unseen_mips: u32) -> Result<Self> {
        let (texture, mut ink, mut dropped_mips) = (&scene.textures[index], Ink::UNKNOWN, 0);
        let out_of_memory = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let (blob, mut movie, mut video) = (&texture.blob, None, None);
        let (reading, pages) = match &texture.data {
            TextureData::Tex { tex, variants } => {
                let reading = match tex.format {
                    PixelFormat::R8 | PixelFormat::Half(1) => Reading::RedIsAlpha,
                    PixelFormat::Rg8 | PixelFormat::Half(2) => Reading::GreyAndAlpha,
                    _ => Reading::Straight,
                };
                let mut look = |pixels: &Pixels| ink = Ink::of(&pixels.clone().into_rgba(), texture.region(0).1);
                let has_alpha = matches!(reading, Reading::Straight) && !texture.changes();
                dropped_mips = droppable(tex, unseen_mips);
                let upload = |levels: &Vec<_>| {
                    let levels = &levels[dropped_mips as usize..];
                    upload_page(gpu, blob, tex, (levels, variants), has_alpha.then_some(&mut look))
                };
                (reading, tex.pages.iter().map(upload).collect::<Result<_>>()?)
            }
            TextureData::Picture => {
                let mut image = picture::decode(blob).in_file(blob.name())?;
                ink = Ink::of(&image, texture.region(0).1);
                pixels::premultiply(&mut image);
                dropped_mips = unseen_mips.min(mip_count(image_size(&image)) - 1);
                for _ in 0..dropped_mips {
                    image = resize(&image, mip_size(image_size(&image), 1), FilterType::Hamming);
                }
                (Reading::Premultiplied, vec![upload_with_mips(gpu, image)])
            }
            &TextureData::Channel { flipped } => {
                let mut image = picture::decode(blob).in_file(blob.name())?;
                if flipped {
                    image::imageops::flip_vertical_in_place(&mut image);
                }
                (Reading::Straight, vec![upload_with_mips(gpu, image)])
            }
            TextureData::Fallback(look) => (Reading::Straight, vec![upload_with_mips(gpu, look.paint())]),
            &TextureData::Video(info) => {
                if info.upright_size().max_element() > gpu.largest_side() {
                    bail!("{}: this GPU plays videos of at most {} px a side", blob.name(), gpu.largest_side());
                }
                ink = Ink::OPAQUE;
                let picture = video.insert(GpuVideo::new(gpu, blob, info, scene.kind == SceneKind::Video)).picture();
                (Reading::Straight, vec![picture.unwrap_or(gpu.blank()).clone()])
            }
            TextureData::Movie(_) => {
                if texture.size.max_element() > gpu.largest_side() as f32 {
                    bail!("{}: this GPU plays animations of at most {} px a side", blob.name(), gpu.largest_side());
                }
                let page = create(gpu, TextureFormat::Rgba8Unorm, texture.size.as_uvec2(), 1);
                movie = Some(Movie::open(blob, texture.durations.len(), |patch| write_patch(gpu, &page, patch))?);
                (Reading::Premultiplied, vec![page])
            }
        };
        let pages = pages.into_iter().map(|page| bound(gpu, page)).collect();
        let ink = if texture.cover.is_some() { Ink::UNKNOWN } else { ink };
        let uploaded = Self { reading, ink, pages, dropped_mips, movie, video, cover: None };
        // Frees the staging copies now, or a scene would need twice its size to load.
        gpu.queue.submit([]);
        gpu.wait()?;
        if block_on(out_of_memory.pop()).is_some() {
            bail!("{}: the GPU has no memory left for it", blob.name());
        }
        Ok(uploaded)
    }

    pub fn clear(gpu: &Gpu) -> Self {
        let pages = vec![bound(gpu, upload_flat(gpu, &RgbaImage::new(1, 1)))];
        let (dropped_mips, movie, video, cover) = Default::default();
        Self { reading: Reading::Straight, ink: Ink::UNKNOWN, pages, dropped_mips, movie, video, cover }
    }

    pub fn dropped_mips(&self) -> u32 {
        self.dropped_mips
    }

    pub fn ink(&self) -> Ink {
        self.ink
    }

    /// False for a video before its first frame.
    pub fn has_picture(&self) -> bool {
        self.video.as_ref().is_none_or(GpuVideo::has_frame)
    }

    /// One that draws itself into the frame.
    pub fn direct_video(&self) -> Option<&GpuVideo> {
        self.video.as_ref().filter(|video| video.picture().is_none())
    }

    pub fn reading(&self) -> Reading {
        if self.cover.is_some() { Reading::Straight } else { self.reading }
    }

    pub fn page(&self, page: usize) -> &wgpu::BindGroup {
        &self.find_page(page).0
    }

    pub fn page_texture(&self, page: usize) -> &wgpu::Texture {
        &self.find_page(page).1
    }

    pub fn problem(&self) -> Option<&String> {
        self.video.as_ref()?.problem()
    }

    /// Brings a movie or a video to a frame. Other textures hold all their pages already.
    pub fn show(&mut self, gpu: &Gpu, frame: usize, patience: Duration) -> Progress {
        match (&mut self.movie, &mut self.video) {
            (Some(movie), _) => movie.seek(frame, patience, |patch| write_patch(gpu, &self.pages[0].1, patch)),
            (_, Some(video)) => video.show(gpu, frame, patience),
            _ => Progress::There,
        }
    }

    pub fn show_cover(&mut self, gpu: &Gpu, cover: Option<&AlbumArt>) {
        let kept = self.cover.take();
        self.cover = cover.map(|cover| {
            let upload = || (cover.serial, bound(gpu, upload_with_mips(gpu, cover.picture.clone())));
            kept.filter(|(serial, _)| *serial == cover.serial).unwrap_or_else(upload)
        });
    }

    fn find_page(&self, page: usize) -> &Page {
        self.cover.as_ref().map(|(_, page)| page).or(self.pages.get(page)).unwrap_or(&self.pages[0])
    }
}

fn bound(gpu: &Gpu, page: wgpu::Texture) -> Page {
    (gpu.pipeline.bind_texture(&page), page)
}

fn write_patch(gpu: &Gpu, page: &wgpu::Texture, patch: &Patch) {
    write(gpu, page, 0, patch.area.min, patch.area.size(), &patch.bytes);
}

/// Every page must have the level that becomes its first, and in whole blocks of a compressed format.
fn droppable(tex: &Tex, unseen_mips: u32) -> u32 {
    let block = packed_format(tex.format).map_or(1, |format| format.block_dimensions().0);
    let can_be_first = |levels: &Vec<Level>, index: u32| {
        let size = mip_size(UVec2::new(levels[0].width, levels[0].height), index);
        levels.get(index as usize).is_some_and(|level| size == UVec2::new(level.width, level.height))
            && size % block == UVec2::ZERO
    };
    (1..=unseen_mips.min(31)).rfind(|&index| tex.pages.iter().all(|levels| can_be_first(levels, index))).unwrap_or(0)
}

/// `look` gets the first level that is small enough to be looked through quickly, or else the last.
fn upload_page(
    gpu: &Gpu,
    blob: &Blob,
    tex: &Tex,
    (levels, variants): (&[Level], &[Variant]),
    mut look: Option<impl FnMut(&Pixels)>,
) -> Result<wgpu::Texture> {
    let decode = |level| tex.decode(blob, level, variants).in_file(blob.name());
    let size = UVec2::new(levels[0].width, levels[0].height);
    if size.max_element() > gpu.largest_side() {
        return Ok(upload_with_mips(gpu, decode(&levels[0])?.into_rgba()));
    }
    let packed = packed_format(tex.format).filter(|format| {
        tex.stays_packed() && variants.is_empty() && gpu.device.features().contains(format.required_features())
    });
    let halves =
        |(index, level): &(usize, &Level)| UVec2::new(level.width, level.height) == mip_size(size, *index as u32);
    let count = levels.iter().enumerate().take_while(halves).count().min(mip_count(size) as usize);

    let texture = create(gpu, packed.unwrap_or(TextureFormat::Rgba8Unorm), size, count as u32);
    for (index, level) in (0..).zip(&levels[..count]) {
        let pixels = decode(level)?;
        let pixels = if packed.is_some() { pixels } else { Pixels::from(pixels.into_rgba()) };
        write(gpu, &texture, index, UVec2::ZERO, mip_size(size, index), &pixels.bytes);
        if let Some(mut look) =
            look.take_if(|_| level.width.max(level.height) <= LOOKED_AT_SIDE || index as usize + 1 == count)
        {
            look(&pixels);
        }
    }
    Ok(texture)
}

fn packed_format(format: PixelFormat) -> Option<TextureFormat> {
    Some(match format {
        PixelFormat::Rg8 => TextureFormat::Rg8Unorm,
        PixelFormat::R8 => TextureFormat::R8Unorm,
        PixelFormat::Bc1 => TextureFormat::Bc1RgbaUnorm,
        PixelFormat::Bc2 => TextureFormat::Bc2RgbaUnorm,
        PixelFormat::Bc3 => TextureFormat::Bc3RgbaUnorm,
        PixelFormat::Bc7 => TextureFormat::Bc7RgbaUnorm,
        _ => return None,
    })
}

pub fn upload_with_mips(gpu: &Gpu, mut image: RgbaImage) -> wgpu::Texture {
    let size = image_size(&image).min(UVec2::splat(gpu.largest_side()));
    let texture = create(gpu, TextureFormat::Rgba8Unorm, size, mip_count(size));
    for level in 0..mip_count(size) {
        if image_size(&image) != mip_size(size, level) {
            image = resize(&image, mip_size(size, level), FilterType::Hamming);
        }
        write(gpu, &texture, level, UVec2::ZERO, image_size(&image), &image);
    }
    texture
}

pub fn upload_flat(gpu: &Gpu, image: &RgbaImage) -> wgpu::Texture {
    let texture = create(gpu, TextureFormat::Rgba8Unorm, image_size(image), 1);
    write(gpu, &texture, 0, UVec2::ZERO, image_size(image), image);
    texture
}

fn mip_count(size: UVec2) -> u32 {
    size.max_element().ilog2() + 1
}

fn mip_size(size: UVec2, level: u32) -> UVec2 {
    (size >> level).max(UVec2::ONE)
}

pub fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

pub fn descriptor(format: TextureFormat, size: UVec2, usage: wgpu::TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

pub fn create(gpu: &Gpu, format: TextureFormat, size: UVec2, mip_level_count: u32) -> wgpu::Texture {
    let flat = descriptor(format, size, wgpu::TextureUsages::COPY_DST);
    gpu.device.create_texture(&wgpu::TextureDescriptor { mip_level_count, ..flat })
}

pub fn write(gpu: &Gpu, texture: &wgpu::Texture, mip_level: u32, corner: UVec2, size: UVec2, bytes: &[u8]) {
    if bytes.is_empty() {
        return;
    }
    let rows = size.y.div_ceil(texture.format().block_dimensions().1);
    let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 };
    let target = wgpu::TexelCopyTextureInfo { texture, mip_level, origin, aspect: wgpu::TextureAspect::All };
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some((bytes.len() / rows as usize) as u32), ..Default::default() };
    gpu.queue.write_texture(target, bytes, layout, extent(size).physical_size(texture.format()));
}
