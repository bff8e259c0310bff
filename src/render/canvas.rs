//! The kept frame of one output. Only what changed in it is drawn again.

use std::ops::Range;
use std::sync::{Arc, Weak};

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::RgbaImage;

use super::chains::Chains;
use super::particles::Particles;
use super::pipeline::{FRAME_FORMAT, begin_pass, buffer, whole_view};
use super::quads::Quads;
use super::shaders::ShaderLayers;
use super::textures::{descriptor, extent};
use super::{Gpu, Overlay, Rect, Uploaded, View};
use crate::scene::{DrawList, Paint};

pub struct Canvas {
    pub(super) frame: wgpu::Texture,
    pub(super) target: wgpu::TextureView,
    pub(super) layers: Layers,
    /// What the frame holds. Without a view, nothing that can be built on.
    drawn: (DrawList, Option<View>),
    damage: Vec<Rect>,
    pub(super) gpu: Arc<Gpu>,
}

/// What an output keeps for the layers of one scene.
#[derive(Default)]
pub(super) struct Layers {
    scene: Weak<()>,
    late_frames: u64,
    quads: Quads,
    shaders: ShaderLayers,
    pub chains: Chains,
    particles: Particles,
}

/// What one draw is made from.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub art: &'a Uploaded,
    pub list: &'a DrawList,
    pub view: &'a View,
    pub quads: &'a Quads,
}

impl Canvas {
    pub fn new(gpu: Arc<Gpu>, size: UVec2) -> Result<Self> {
        let limit = gpu.largest_side();
        ensure!(size.max_element() <= limit, "{}×{} is over this GPU's limit of {limit} px a side", size.x, size.y);
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let frame = gpu.device.create_texture(&descriptor(FRAME_FORMAT, size, usage));
        Ok(Self {
            target: whole_view(&frame),
            frame,
            layers: Layers::default(),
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
        if self.layers.scene.as_ptr() != Arc::as_ptr(&art.scene) {
            self.layers = Layers { scene: Arc::downgrade(&art.scene), ..Layers::default() };
        }
        if std::mem::replace(&mut self.layers.late_frames, art.late_frames) != art.late_frames {
            self.layers.chains.invalidate();
            self.invalidate();
        }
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
        let Layers { quads, shaders, chains, particles, .. } = &mut self.layers;
        quads.upload(art, list, view, overlay.as_deref_mut());
        let (frame, area) = (Frame { art, list, view, quads }, view.scene_area(list));
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        shaders.prepare(&mut encoder, art, list, view)?;
        chains.begin(&mut encoder, frame)?;
        particles.prepare(frame);

        // The frame is drawn in stretches. Each but the first starts with a quad that reads what is there by then.
        let readers = || (0..list.quads.len()).filter(|&index| list.quads[index].reads_scene());
        let starts = [None].into_iter().chain(readers().map(Some));
        for (reader, end) in starts.zip(readers().chain([list.quads.len()])) {
            let stretch = reader.unwrap_or(0)..end;
            if reader.is_some() {
                quads.copy_scene(&mut encoder, &self.frame);
            }
            stretch.clone().try_for_each(|index| chains.prepare(&mut encoder, frame, index))?;

            let is_fresh = reader.is_none() && self.damage == [whole];
            let load = if is_fresh { wgpu::LoadOp::Clear(wgpu::Color::BLACK) } else { wgpu::LoadOp::Load };
            let pass = &mut begin_pass(&mut encoder, &self.target, load);
            for rect in self.damage.iter().filter_map(|rect| rect.intersection(area)) {
                set_scissor(pass, rect);
                if reader.is_none() {
                    quads.draw_background(pass, art);
                }
                draw_within(pass, frame, (shaders, chains, particles), stretch.clone(), rect);
            }
            for &rect in self.damage.iter().filter(|_| end == list.quads.len()) {
                set_scissor(pass, rect);
                frame.draw_veils(pass, overlay.as_deref());
            }
        }
        self.gpu.queue.submit([encoder.finish()]);
        Ok(true)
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

fn draw_within(
    pass: &mut wgpu::RenderPass,
    frame @ Frame { art, list, view, .. }: Frame,
    (shaders, chains, particles): (&ShaderLayers, &Chains, &Particles),
    stretch: Range<usize>,
    rect: Rect,
) {
    let mut run = 0..0;
    for index in stretch.filter(|&index| view.bounds(&list.quads[index]).intersection(rect).is_some()) {
        let quad = &list.quads[index];
        if run.end == index && !run.is_empty() && Quads::are_alike(&list.quads[run.start], quad) {
            run.end += 1;
            continue;
        }
        frame.draw_quads(pass, std::mem::take(&mut run));
        match (&quad.paint, &quad.chain) {
            (_, Some(chain)) => chains.draw(pass, chain),
            (Paint::Shader(inputs), _) => shaders.draw(pass, &art.shaders[inputs.shader], quad),
            (Paint::Particles(_), _) => particles.draw(pass, art, quad),
            _ => run = index..index + 1,
        }
    }
    frame.draw_quads(pass, run);
}

fn set_scissor(pass: &mut wgpu::RenderPass, rect: Rect) {
    pass.set_scissor_rect(rect.min.x, rect.min.y, rect.size().x, rect.size().y);
}
