//! Pictures as large as the output: the frame, and the scene as it is under certain quads.

use std::collections::BTreeMap;

use glam::UVec2;

use super::damage::{Stretch, TOP};
use super::pipeline::{FRAME_FORMAT, whole_view};
use super::textures::{descriptor, extent};
use super::{Gpu, Rect};

/// For those that one output keeps.
const MOST_BYTES: u64 = 128 << 20;

#[derive(Clone)]
pub struct Sheet {
    pub texture: wgpu::Texture,
    pub target: wgpu::TextureView,
    pub picture: wgpu::BindGroup,
}

#[derive(Default)]
pub struct Sheets {
    /// By the end of the stretch that each holds.
    kept: BTreeMap<usize, Sheet>,
    /// The stretches that are not kept take turns with these.
    scratch: [Option<Sheet>; 2],
}

impl Sheet {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let usage =
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST;
        let texture = gpu.device.create_texture(&descriptor(FRAME_FORMAT, size, usage));
        Self { target: whole_view(&texture), picture: gpu.pipeline.bind_texture(&texture), texture }
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.texture.width(), self.texture.height())
    }

    pub fn copy_from(&self, encoder: &mut wgpu::CommandEncoder, source: &Self, rect: Rect) {
        let origin = wgpu::Origin3d { x: rect.min.x, y: rect.min.y, z: 0 };
        let [from, to] =
            [source, self].map(|sheet| wgpu::TexelCopyTextureInfo { origin, ..sheet.texture.as_image_copy() });
        encoder.copy_texture_to_texture(from, to, extent(rect.size()));
    }
}

impl Sheets {
    /// For each stretch but the last: where to draw it, and whether that still holds it from the last frame.
    pub fn assign(&mut self, gpu: &Gpu, size: UVec2, stretches: &[Stretch], may_keep: bool) -> Vec<(Sheet, bool)> {
        let most = if may_keep { (MOST_BYTES / 4 / size.as_u64vec2().element_product()).max(1) as usize } else { 0 };
        let ends = || stretches.iter().map(|stretch| stretch.end).filter(|&end| end != TOP);
        let mut spare: Vec<_> = self.kept.extract_if(.., |kept, _| ends().take(most).all(|end| end != *kept)).collect();
        let assign = |(index, end): (usize, usize)| {
            if index >= most {
                return (self.scratch[index % 2].get_or_insert_with(|| Sheet::new(gpu, size)).clone(), false);
            }
            let is_kept = self.kept.contains_key(&end);
            let another = || spare.pop().map_or_else(|| Sheet::new(gpu, size), |(_, sheet)| sheet);
            (self.kept.entry(end).or_insert_with(another).clone(), is_kept)
        };
        ends().enumerate().map(assign).collect()
    }
}
