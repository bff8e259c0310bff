//! Creates textures, and writes images into them.

use fast_image_resize::FilterType;
use glam::UVec2;
use image::RgbaImage;
use walld_base::rect::Rect;
use wgpu::{TextureFormat, TextureUsages};

use super::device::Gpu;
use super::format;
use crate::images::{image_size, resize};

/// A texture with the bind group through which the built-in shaders sample it.
#[derive(Clone)]
pub struct BoundTexture {
    pub texture: wgpu::Texture,
    pub bind_group: wgpu::BindGroup,
}

impl BoundTexture {
    pub fn new(gpu: &Gpu, texture: wgpu::Texture) -> Self {
        Self { bind_group: gpu.bind_texture(&texture), texture }
    }
}

impl Gpu {
    /// Creates a texture of one mip level that has `usage`, and that shaders can sample.
    pub(crate) fn create_texture(&self, format: TextureFormat, size: UVec2, usage: TextureUsages) -> wgpu::Texture {
        self.device.create_texture(&descriptor(format, size, usage))
    }

    /// Creates a texture for `write_texture` to fill.
    pub(crate) fn create_mipmapped(&self, format: TextureFormat, size: UVec2, mip_level_count: u32) -> wgpu::Texture {
        let descriptor = descriptor(format, size, TextureUsages::COPY_DST);
        self.device.create_texture(&wgpu::TextureDescriptor { mip_level_count, ..descriptor })
    }

    /// Creates a texture whose mip levels are drawn into.
    pub(crate) fn create_mipmapped_target(
        &self,
        format: TextureFormat,
        size: UVec2,
        mip_level_count: u32,
    ) -> wgpu::Texture {
        let descriptor = descriptor(format, size, TextureUsages::RENDER_ATTACHMENT);
        self.device.create_texture(&wgpu::TextureDescriptor { mip_level_count, ..descriptor })
    }

    /// Writes `area` of a mip level. The rows in `bytes` may be padded, all to the same length.
    pub(crate) fn write_texture(&self, texture: &wgpu::Texture, mip_level: u32, area: Rect, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        let (_, block_height) = texture.format().block_dimensions();
        let bytes_per_row = bytes.len() / area.size().y.div_ceil(block_height) as usize;
        let origin = wgpu::Origin3d { x: area.min.x, y: area.min.y, z: 0 };
        let target = wgpu::TexelCopyTextureInfo { texture, mip_level, origin, aspect: wgpu::TextureAspect::All };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes_per_row as u32), ..Default::default() };
        self.queue.write_texture(target, bytes, layout, extent(area.size()).physical_size(texture.format()));
    }

    /// Uploads an image as a texture of one mip level.
    pub(crate) fn upload_image(&self, image: &RgbaImage) -> wgpu::Texture {
        let size = image_size(image);
        let texture = self.create_mipmapped(format::RGBA_IMAGE, size, 1);
        self.write_texture(&texture, 0, Rect::from_size(size), image);
        texture
    }

    /// Uploads an image with all its mip levels. An image that is too large for the device is shrunk.
    pub(crate) fn upload_image_with_mips(&self, mut image: RgbaImage) -> wgpu::Texture {
        let size = image_size(&image).min(UVec2::splat(self.max_texture_side()));
        let texture = self.create_mipmapped(format::RGBA_IMAGE, size, mip_count(size));
        for level in 0..mip_count(size) {
            let level_size = mip_size(size, level);
            if image_size(&image) != level_size {
                image = resize(&image, level_size, FilterType::Hamming);
            }
            self.write_texture(&texture, level, Rect::from_size(level_size), &image);
        }
        texture
    }
}

fn descriptor(format: TextureFormat, size: UVec2, usage: TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

pub fn default_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}

/// Copies the same pixels from one texture to another of the same format.
pub fn copy_area(encoder: &mut wgpu::CommandEncoder, from: &wgpu::Texture, to: &wgpu::Texture, area: Rect) {
    let origin = wgpu::Origin3d { x: area.min.x, y: area.min.y, z: 0 };
    let [from, to] = [from, to].map(|texture| wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() });
    encoder.copy_texture_to_texture(from, to, extent(area.size()));
}

pub fn texture_size(texture: &wgpu::Texture) -> UVec2 {
    UVec2::new(texture.width(), texture.height())
}

pub(super) fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

/// Returns the number of levels in a full mip chain.
pub fn mip_count(size: UVec2) -> u32 {
    size.max_element().ilog2() + 1
}

pub fn mip_size(size: UVec2, level: u32) -> UVec2 {
    (size >> level).max(UVec2::ONE)
}
