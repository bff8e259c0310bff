//! A colour texture, with an optional depth texture, that the items of a draw list are drawn into.

use glam::UVec2;
use walld_base::rect::Rect;
use wgpu::TextureUsages;

use super::device::Gpu;
use super::format::TargetFormat;
use super::pass::begin_pass_with_depth;
use super::textures::{BoundTexture, copy_area, default_view, texture_size};

/// A clone refers to the same textures.
#[derive(Clone)]
pub struct RenderTarget {
    format: TargetFormat,
    color: BoundTexture,
    color_view: wgpu::TextureView,
    depth_view: Option<wgpu::TextureView>,
}

impl RenderTarget {
    pub fn new(gpu: &Gpu, format: TargetFormat, size: UVec2) -> Self {
        let depth = format.depth.map(|depth| gpu.create_texture(depth, size, TextureUsages::RENDER_ATTACHMENT));
        Self::with_depth(gpu, format, size, depth.as_ref().map(default_view))
    }

    /// Returns another target of the same format and size, which shares this one's depth buffer.
    pub fn sibling(&self, gpu: &Gpu) -> Self {
        Self::with_depth(gpu, self.format, self.size(), self.depth_view.clone())
    }

    fn with_depth(gpu: &Gpu, format: TargetFormat, size: UVec2, depth_view: Option<wgpu::TextureView>) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let color = gpu.create_texture(format.color, size, usage);
        Self { format, color_view: default_view(&color), color: BoundTexture::new(gpu, color), depth_view }
    }

    pub fn format(&self) -> TargetFormat {
        self.format
    }

    pub fn size(&self) -> UVec2 {
        texture_size(&self.color.texture)
    }

    pub fn color(&self) -> &BoundTexture {
        &self.color
    }

    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        load: wgpu::LoadOp<wgpu::Color>,
        clears_depth: bool,
    ) -> wgpu::RenderPass<'a> {
        begin_pass_with_depth(encoder, &self.color_view, self.depth_view.as_ref(), load, clears_depth)
    }

    /// Copies a rectangle of colour from a target of the same format. Depth is not copied.
    pub fn copy_from(&self, encoder: &mut wgpu::CommandEncoder, source: &Self, rect: Rect) {
        copy_area(encoder, &source.color.texture, &self.color.texture, rect);
    }
}
