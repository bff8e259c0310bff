//! Receives frames into textures.

use glam::{UVec2, Vec2};
use walld_av::{FrameLayout, SourceFrame};
use walld_format::video::Orientation;

use super::nv12::{Nv12Planes, Nv12Target};
use crate::gpu::format::{self, TargetFormat};
use crate::gpu::{BoundTexture, Gpu, begin_pass, default_view, texture_size};

/// The latest frame of a source, on the GPU.
pub struct FrameTexture {
    /// The frame as premultiplied RGBA. `None` as long as the planes are drawn straight into the output's frame.
    rgba: Option<BoundTexture>,
    /// `None` unless the latest frame was NV12.
    planes: Option<Nv12Planes>,
    /// This applies only to NV12 frames.
    orientation: Orientation,
    frame_format: TargetFormat,
    has_frame: bool,
}

impl FrameTexture {
    /// With a `size`, the frames go into an RGBA texture that any shader can sample. Without one, NV12 frames are
    /// converted as they are drawn into an output's frame of `frame_format`, which saves a pass.
    pub fn new(gpu: &Gpu, size: Option<UVec2>, orientation: Orientation, frame_format: TargetFormat) -> Self {
        let rgba = size.map(|size| create_rgba(gpu, size));
        Self { rgba, planes: None, orientation, frame_format, has_frame: false }
    }

    /// Returns `None` if the frames must be drawn with `draw_direct`.
    pub fn rgba(&self) -> Option<&BoundTexture> {
        self.rgba.as_ref()
    }

    pub fn has_frame(&self) -> bool {
        self.has_frame
    }

    pub fn receive(&mut self, gpu: &Gpu, frame: SourceFrame) {
        // A source may change its size at any frame.
        if frame.layout.size().max_element() > gpu.max_texture_side() {
            return;
        }
        self.has_frame = true;
        match frame.layout {
            FrameLayout::Rgba { size } => {
                self.planes = None;
                self.rgba.take_if(|rgba| texture_size(&rgba.texture) != size);
                let rgba = self.rgba.get_or_insert_with(|| create_rgba(gpu, size));
                gpu.write_texture(&rgba.texture, 0, frame.damage, frame.pixels);
            }
            FrameLayout::Nv12(layout) => {
                let target =
                    if self.rgba.is_some() { Nv12Target::Texture } else { Nv12Target::Frame(self.frame_format) };
                self.planes.take_if(|planes| planes.layout() != layout);
                let planes = self.planes.get_or_insert_with(|| Nv12Planes::new(gpu, layout, self.orientation, target));
                planes.write(gpu, frame.pixels);
                if let Some(rgba) = &self.rgba {
                    let mut encoder = gpu.create_encoder();
                    let load = wgpu::LoadOp::Clear(wgpu::Color::BLACK);
                    let size = texture_size(&rgba.texture).as_vec2();
                    planes.draw(gpu, &mut begin_pass(&mut encoder, &default_view(&rgba.texture), load), 0, size);
                    gpu.submit(encoder);
                }
            }
        }
    }

    /// Draws the frame as the quad at `instance` in the pass's vertex buffer. Only for when `rgba` is `None`.
    pub fn draw_direct(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, instance: u32, shown_size: Vec2) {
        if let Some(planes) = &self.planes {
            planes.draw(gpu, pass, instance, shown_size);
        }
    }
}

fn create_rgba(gpu: &Gpu, size: UVec2) -> BoundTexture {
    let usage = wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::RENDER_ATTACHMENT;
    BoundTexture::new(gpu, gpu.create_texture(format::RGBA_IMAGE, size, usage))
}
