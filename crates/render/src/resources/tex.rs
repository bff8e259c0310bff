//! Uploads the pages of a `.tex` file, with their mip levels, and compressed where the device allows.

use anyhow::Result;
use glam::{Affine2, UVec2};
use walld_base::rect::Rect;
use walld_format::pixels::{PixelFormat, Pixels};
use walld_format::tex::{MipLevel, Tex, Variant};
use walld_format::{Blob, InFile};
use walld_scene::Texture;

use crate::gpu::{ChannelLayout, Gpu, format, mip_count, mip_size};
use crate::images::AlphaBounds;

/// The alpha bounds come from the first mip level that is at most this large, which is quick to scan.
const MAX_SCANNED_SIDE: u32 = 1024;

pub struct UploadedTex {
    pub pages: Vec<wgpu::Texture>,
    pub channels: ChannelLayout,
    pub alpha_bounds: AlphaBounds,
    pub skipped_mips: u32,
}

/// Uploads `tex`, which is the data of `texture`, without up to `skip_mips` of its largest levels.
pub fn upload(gpu: &Gpu, texture: &Texture, tex: &Tex, variants: &[Variant], skip_mips: u32) -> Result<UploadedTex> {
    let channels = match tex.format {
        PixelFormat::R8 | PixelFormat::Half(1) => ChannelLayout::RedIsAlpha,
        PixelFormat::Rg8 | PixelFormat::Half(2) => ChannelLayout::GreyAndAlpha,
        _ => ChannelLayout::Straight,
    };
    let (_, region) = texture.region(0);
    let has_fixed_alpha = channels == ChannelLayout::Straight && !texture.is_dynamic();
    let mut uploader = PageUploader {
        gpu,
        blob: &texture.blob,
        tex,
        variants,
        region_to_scan: has_fixed_alpha.then_some(region),
        alpha_bounds: AlphaBounds::UNKNOWN,
    };
    let skipped_mips = skippable_mips(tex, skip_mips);
    let pages =
        tex.pages.iter().map(|levels| uploader.upload(&levels[skipped_mips as usize..])).collect::<Result<_>>()?;
    Ok(UploadedTex { pages, channels, alpha_bounds: uploader.alpha_bounds, skipped_mips })
}

/// Returns how many of the `wanted` levels can be left out. Every page must have the level that becomes its first, and
/// that level must consist of whole blocks of a compressed format.
fn skippable_mips(tex: &Tex, wanted: u32) -> u32 {
    let block_side = format::packed(tex.format).map_or(1, |format| format.block_dimensions().0);
    let can_start_at = |levels: &[MipLevel], index: u32| {
        let size = mip_size(level_size(&levels[0]), index);
        levels.get(index as usize).is_some_and(|level| level_size(level) == size) && size % block_side == UVec2::ZERO
    };
    (1..=wanted.min(u32::BITS - 1))
        .rfind(|&index| tex.pages.iter().all(|levels| can_start_at(levels, index)))
        .unwrap_or(0)
}

struct PageUploader<'a> {
    gpu: &'a Gpu,
    blob: &'a Blob,
    tex: &'a Tex,
    variants: &'a [Variant],
    /// The part of a page that is not padding. `None` if the alpha bounds are not wanted.
    region_to_scan: Option<Affine2>,
    alpha_bounds: AlphaBounds,
}

impl PageUploader<'_> {
    fn upload(&mut self, levels: &[MipLevel]) -> Result<wgpu::Texture> {
        let gpu = self.gpu;
        let size = level_size(&levels[0]);
        if size.max_element() > gpu.max_texture_side() {
            return Ok(gpu.upload_image_with_mips(self.decode(&levels[0])?.into_rgba()));
        }
        let packed = format::packed(self.tex.format).filter(|format| {
            self.tex.is_gpu_native()
                && self.variants.is_empty()
                && gpu.device.features().contains(format.required_features())
        });
        // The GPU takes levels only for as long as each is half the one before.
        let is_regular = |(index, level): &(u32, &MipLevel)| level_size(level) == mip_size(size, *index);
        let count = (0..mip_count(size)).zip(levels).take_while(is_regular).count() as u32;

        let texture = gpu.create_mipmapped(packed.unwrap_or(format::RGBA_IMAGE), size, count);
        let mut region_to_scan = self.region_to_scan;
        for (index, level) in (0..count).zip(levels) {
            let pixels = self.decode(level)?;
            let pixels = if packed.is_some() { pixels } else { Pixels::from(pixels.into_rgba()) };
            gpu.write_texture(&texture, index, Rect::from_size(level_size(level)), &pixels.bytes);
            let is_small_or_last = level_size(level).max_element() <= MAX_SCANNED_SIDE || index + 1 == count;
            if is_small_or_last && let Some(region) = region_to_scan.take() {
                self.alpha_bounds = AlphaBounds::scan(&pixels.into_rgba(), region);
            }
        }
        Ok(texture)
    }

    fn decode(&self, level: &MipLevel) -> Result<Pixels> {
        Ok(self.tex.decode(self.blob, level, self.variants).in_file(self.blob.name())?)
    }
}

fn level_size(level: &MipLevel) -> UVec2 {
    UVec2::new(level.width, level.height)
}
