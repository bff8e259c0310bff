//! The kept frame of one output. Only what changed in it is drawn again.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{Affine2, UVec2};
use image::RgbaImage;

use super::pipeline::{FRAME_FORMAT, QuadData, Shading, begin_pass, buffer};
use super::shaders::ShaderLayers;
use super::textures::{descriptor, extent, upload_flat};
use super::{Gpu, Overlay, Rect, Uploaded, View};
use crate::scene::{Blend, DrawList, Paint, Quad, Sampling};

pub struct Canvas {
    pub(super) frame: wgpu::Texture,
    pub(super) target: wgpu::TextureView,
    quad_buffer: wgpu::Buffer,
    quads: Vec<QuadData>,
    shaders: ShaderLayers,
    /// What the frame holds. Without a view, nothing that can be built on.
    drawn: (DrawList, Option<View>),
    damage: Vec<Rect>,
    pub(super) gpu: Arc<Gpu>,
}

/// Quads that follow each other and are drawn alike.
type Run = (Range<u32>, Option<(usize, usize, Sampling)>);

impl Canvas {
    pub fn new(gpu: Arc<Gpu>, size: UVec2) -> Result<Self> {
        let limit = gpu.largest_side();
        ensure!(size.max_element() <= limit, "{}×{} is over this GPU's limit of {limit} px a side", size.x, size.y);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let frame = gpu.device.create_texture(&descriptor(FRAME_FORMAT, size, usage));
        Ok(Self {
            target: frame.create_view(&wgpu::TextureViewDescriptor::default()),
            frame,
            quad_buffer: quad_buffer(&gpu, 16),
            quads: Vec::new(),
            shaders: ShaderLayers::default(),
            drawn: Default::default(),
            damage: Vec::new(),
            gpu,
        })
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.frame.width(), self.frame.height())
    }

    /// Makes the next draw a whole one, as it must be for another scene.
    pub fn invalidate(&mut self) {
        self.drawn.1 = None;
    }

    /// The pixels that the last draw touched.
    pub fn damage(&self) -> &[Rect] {
        &self.damage
    }

    /// Returns false, and leaves the GPU alone, if no pixel would change.
    pub fn draw(
        &mut self,
        art: &Uploaded,
        list: &DrawList,
        view: &View,
        mut overlay: Option<&mut Overlay>,
    ) -> Result<bool> {
        let whole = Rect::of_size(view.size);
        if self.drawn.1.as_ref() == Some(view) && overlay.is_none() {
            view.damage(&self.drawn.0, list, &mut self.damage);
        } else {
            self.damage = vec![whole];
        }
        self.drawn.0.copy_from(list);
        self.drawn.1 = overlay.is_none().then_some(*view);
        if self.damage.is_empty() {
            return Ok(false);
        }
        self.upload_quads(art, list, view, overlay.as_deref_mut());

        let area = view.scene_area(list);
        let load = if self.damage == [whole] { wgpu::LoadOp::Clear(wgpu::Color::BLACK) } else { wgpu::LoadOp::Load };
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        self.shaders.prepare(&mut encoder, art, list, view)?;
        let mut pass = begin_pass(&mut encoder, &self.target, load);
        pass.set_vertex_buffer(0, self.quad_buffer.slice(..));
        for rect in self.damage.iter().filter_map(|rect| rect.intersection(area)) {
            set_scissor(&mut pass, rect);
            self.draw_within(&mut pass, art, list, view, rect);
        }
        let veil = list.quads.len() as u32 + 1;
        for &rect in self.damage.iter().filter(|_| view.fade < 1.0) {
            set_scissor(&mut pass, rect);
            pass.set_pipeline(self.gpu.pipeline.get(Shading::Solid));
            pass.draw(0..4, veil..veil + 1);
        }
        if let Some((_, picture)) = overlay.and_then(|overlay| overlay.uploaded.as_ref()) {
            set_scissor(&mut pass, whole);
            pass.set_pipeline(self.gpu.pipeline.get(Shading::Outgoing));
            pass.set_bind_group(0, picture, &[]);
            pass.set_bind_group(1, self.gpu.pipeline.sampler(Sampling { nearest: false, clamp: true }), &[]);
            pass.draw(0..4, veil + 1..veil + 2);
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        Ok(true)
    }

    /// The buffer holds the background, the list's quads, the veil of a fade, and last the overlay.
    fn upload_quads(&mut self, art: &Uploaded, list: &DrawList, view: &View, overlay: Option<&mut Overlay>) {
        self.quads.clear();
        self.quads.push(QuadData::filling(view.background(&art.model, list).extend(1.0), [Blend::Opaque as u32, 0]));
        self.quads.extend(list.quads.iter().map(|quad| {
            let (uv, reading) = match quad.paint {
                Paint::Texture { texture, uv, .. } => (uv, art.textures[texture].reading as u32),
                Paint::Solid | Paint::Shader(_) => (Affine2::IDENTITY, 0),
            };
            QuadData::new(view.to_pixels() * quad.transform, view.size, uv, quad.tint, [quad.blend as u32, reading])
        }));
        self.quads.push(QuadData::filling(view.theme.backdrop.with_w(1.0 - view.fade), [Blend::Translucent as u32, 0]));
        if let Some(overlay) = overlay {
            self.quads.push(overlay.quad(view.size));
            if overlay.uploaded.as_ref().is_none_or(|(device, _)| *device != self.gpu.device) {
                let picture = self.gpu.pipeline.bind_texture(&upload_flat(&self.gpu, &overlay.picture));
                overlay.uploaded = Some((self.gpu.device.clone(), picture));
            }
        }
        let bytes = bytemuck::cast_slice(&self.quads);
        if self.quad_buffer.size() < bytes.len() as u64 {
            self.quad_buffer = quad_buffer(&self.gpu, self.quads.len().next_power_of_two());
        }
        self.gpu.queue.write_buffer(&self.quad_buffer, 0, bytes);
    }

    fn draw_within(&self, pass: &mut wgpu::RenderPass, art: &Uploaded, list: &DrawList, view: &View, rect: Rect) {
        let mut run: Run = (0..1, None);
        for (index, quad) in (1..).zip(&list.quads).filter(|(_, quad)| view.bounds(quad).intersection(rect).is_some()) {
            if let Paint::Shader(inputs) = quad.paint {
                self.draw_run(pass, art, std::mem::take(&mut run));
                self.shaders.draw(pass, &art.shaders[inputs.shader], quad);
            } else if run.0.end == index && run.1 == texture_of(quad) {
                run.0.end += 1;
            } else {
                self.draw_run(pass, art, std::mem::replace(&mut run, (index..index + 1, texture_of(quad))));
            }
        }
        self.draw_run(pass, art, run);
    }

    fn draw_run(&self, pass: &mut wgpu::RenderPass, art: &Uploaded, (quads, texture): Run) {
        if quads.is_empty() {
            return;
        }
        pass.set_pipeline(self.gpu.pipeline.get(if texture.is_some() { Shading::Textured } else { Shading::Solid }));
        if let Some((texture, page, sampling)) = texture {
            pass.set_bind_group(0, art.textures[texture].page(page), &[]);
            pass.set_bind_group(1, self.gpu.pipeline.sampler(sampling), &[]);
        }
        pass.draw(0..4, quads);
    }

    /// Waits for the GPU, and copies the frame from it.
    pub fn read(&self) -> Result<RgbaImage> {
        let size = self.size();
        let stride = (size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = buffer(&self.gpu, stride as usize * size.y as usize, wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        encoder.copy_texture_to_buffer(
            self.frame.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            extent(size),
        );
        self.gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        self.gpu.wait()?;
        ensure!(self.gpu.is_usable(), "the GPU failed to draw the frame");

        let mapped = buffer.get_mapped_range(..).context("cannot read the frame from the GPU")?;
        let mut image = RgbaImage::new(size.x, size.y);
        for (row, source) in image.rows_mut().zip(mapped.chunks_exact(stride as usize)) {
            row.zip(source.as_chunks().0).for_each(|(pixel, &[blue, green, red, _])| pixel.0 = [red, green, blue, 255]);
        }
        Ok(image)
    }
}

fn texture_of(quad: &Quad) -> Option<(usize, usize, Sampling)> {
    match quad.paint {
        Paint::Texture { texture, page, sampling, .. } => Some((texture, page, sampling)),
        Paint::Solid | Paint::Shader(_) => None,
    }
}

fn quad_buffer(gpu: &Gpu, quads: usize) -> wgpu::Buffer {
    buffer(gpu, quads * size_of::<QuadData>(), wgpu::BufferUsages::VERTEX)
}

fn set_scissor(pass: &mut wgpu::RenderPass, rect: Rect) {
    pass.set_scissor_rect(rect.min.x, rect.min.y, rect.size().x, rect.size().y);
}
