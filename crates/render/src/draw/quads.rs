//! The plain quads of one output, and the pictures of its texts.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine2, UVec2};
use walld_scene::{Blend, DrawItem, DrawList, Fill, Sampling, TextImage};

use super::paint::Frame;
use super::pipeline::{QuadData, Shading, write_growing};
use super::textures::{Reading, upload_flat, upload_with_mips};
use super::{GpuResources, OutgoingFrame, Viewport};

/// Beside `Blend` in `color.wgsl`: the image that a chain starts from.
const UNBLENDED: u32 = 3;

#[derive(Default)]
pub struct Quads {
    /// The background, the list's quads, the veil of a fade, and last the overlay.
    data: Vec<QuadData>,
    buffer: Option<wgpu::Buffer>,
    /// By the id of the quad.
    texts: HashMap<usize, (Arc<TextImage>, wgpu::BindGroup)>,
}

impl Quads {
    pub fn upload(
        &mut self,
        art: &GpuResources,
        list: &DrawList,
        view: &Viewport,
        overlay: Option<&mut OutgoingFrame>,
    ) {
        let gpu = &*art.gpu;
        self.data.clear();
        self.data.push(QuadData::filling(view.background(&art.scene, list).extend(1.0), [Blend::Opaque as u32, 0]));
        self.data.extend(list.items.iter().map(|quad| data(art, view, quad)));
        self.data.push(QuadData::filling(view.theme.backdrop.with_w(1.0 - view.fade), [Blend::Translucent as u32, 0]));
        if let Some(overlay) = overlay {
            self.data.push(overlay.quad(view.size));
            if overlay.uploaded.as_ref().is_none_or(|(device, _)| *device != gpu.device) {
                let picture = gpu.pipeline.bind_texture(&upload_flat(gpu, &overlay.picture));
                overlay.uploaded = Some((gpu.device.clone(), picture));
            }
        }
        write_growing(gpu, &mut self.buffer, bytemuck::cast_slice(&self.data));

        let mut old_texts = std::mem::take(&mut self.texts);
        for quad in &list.items {
            let Fill::Text(lettering) = &quad.fill else { continue };
            let upload =
                || (lettering.clone(), gpu.pipeline.bind_texture(&upload_with_mips(gpu, lettering.picture.clone())));
            self.texts
                .insert(quad.id, old_texts.remove(&quad.id).filter(|(old, _)| old == lettering).unwrap_or_else(upload));
        }
    }

    /// Whether one call can draw both.
    pub fn are_alike(first: &DrawItem, next: &DrawItem) -> bool {
        let source = |quad: &DrawItem| match quad.fill {
            _ if quad.effects.is_some() => None,
            Fill::Texture { texture, page, sampling, .. } => Some(Some((texture, page, sampling))),
            Fill::Solid => Some(None),
            _ => None,
        };
        source(first).is_some()
            && source(first) == source(next)
            && (first.state.blend == Blend::Opaque) == (next.state.blend == Blend::Opaque)
    }

    pub fn draw_background(&self, pass: &mut wgpu::RenderPass, art: &GpuResources) {
        self.draw(pass, art, Shading::SolidOpaque, None, 0..1);
    }

    /// A premultiplied picture, over the whole output.
    pub fn lay_over(&self, pass: &mut wgpu::RenderPass, art: &GpuResources, picture: &wgpu::BindGroup) {
        self.draw(pass, art, Shading::AsStored, Some((picture, Sampling::SMOOTH)), 0..1);
    }

    fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        art: &GpuResources,
        shading: Shading,
        picture: Option<(&wgpu::BindGroup, Sampling)>,
        entries: Range<usize>,
    ) {
        let Some(buffer) = &self.buffer else { return };
        pass.set_pipeline(art.gpu.pipeline.get(shading));
        pass.set_vertex_buffer(0, buffer.slice(..));
        if let Some((picture, sampling)) = picture {
            pass.set_bind_group(0, picture, &[]);
            pass.set_bind_group(1, art.gpu.pipeline.sampler(sampling), &[]);
        }
        pass.draw(0..4, entries.start as u32..entries.end as u32);
    }
}

impl Frame<'_> {
    /// Quads of the list that are alike. One with a chain fills the target with the image that the chain starts from.
    pub fn draw_quads(&self, pass: &mut wgpu::RenderPass, run: Range<usize>) {
        let Some(quad) = self.list.items[run.clone()].first() else { return };
        if let (Fill::Texture { texture, .. }, Some(buffer)) = (&quad.fill, &self.quads.buffer)
            && let Some(video) = self.art.textures[*texture].direct_video()
        {
            pass.set_vertex_buffer(0, buffer.slice(..));
            return video.draw(pass, run.start as u32 + 1);
        }
        let picture = match quad.fill {
            Fill::Texture { texture, page, sampling, .. } => Some((self.art.textures[texture].page(page), sampling)),
            Fill::Text(_) => self.quads.texts.get(&quad.id).map(|(_, picture)| (picture, Sampling::SMOOTH)),
            Fill::Behind => self.below.map(|(sheet, _)| (&sheet.picture, Sampling::SMOOTH)),
            _ => None,
        };
        let shading = match (&quad.effects, picture) {
            (None, None) if quad.state.blend == Blend::Opaque => Shading::SolidOpaque,
            (None, Some(_)) if quad.state.blend == Blend::Opaque => Shading::TexturedOpaque,
            (None, None) => Shading::Solid,
            (None, Some(_)) => Shading::Textured,
            (Some(_), None) => Shading::SolidImage,
            (Some(_), Some(_)) => Shading::TexturedImage,
        };
        self.quads.draw(pass, self.art, shading, picture, run.start + 1..run.end + 1);
    }

    /// What lies over the scene: its fade, and the scene before it.
    pub fn draw_veils(&self, pass: &mut wgpu::RenderPass, overlay: Option<&OutgoingFrame>) {
        let veil = self.list.items.len() + 1;
        if self.view.fade < 1.0 {
            self.quads.draw(pass, self.art, Shading::Solid, None, veil..veil + 1);
        }
        if let Some((_, picture)) = overlay.and_then(|overlay| overlay.uploaded.as_ref()) {
            self.quads.draw(pass, self.art, Shading::Outgoing, Some((picture, Sampling::SMOOTH)), veil + 1..veil + 2);
        }
    }
}

fn data(art: &GpuResources, view: &Viewport, quad: &DrawItem) -> QuadData {
    let (uv, reading) = match quad.fill {
        Fill::Texture { texture, uv, .. } => (uv, art.textures[texture].reading()),
        // White even where it is clear, or an effect's filtering would give the letters dark edges.
        Fill::Text(ref lettering) if lettering.color.is_none() => (Affine2::IDENTITY, Reading::RedIsAlpha),
        Fill::Text(_) => (Affine2::IDENTITY, Reading::Premultiplied),
        Fill::Behind => (Affine2::from_scale(view.size.as_vec2().recip()) * view.place(quad), Reading::Straight),
        _ => (Affine2::IDENTITY, Reading::Straight),
    };
    match quad.effects {
        Some(_) => QuadData::new(Affine2::IDENTITY, UVec2::ONE, uv, quad.tint, [UNBLENDED, reading as u32]),
        None => QuadData::new(view.place(quad), view.size, uv, quad.tint, [quad.state.blend as u32, reading as u32]),
    }
}
