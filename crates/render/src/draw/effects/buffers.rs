//! The textures of one effect chain. Each is created when it is first needed, if the memory budget allows.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use glam::UVec2;
use walld_format::effect::BufferSize;
use walld_scene::EffectChain;
use wgpu::TextureUsages;

use crate::gpu::{begin_pass, default_view, format, texture_size};
use crate::resources::GpuResources;

/// An image is drawn at its authored size unless it is shown at less than this fraction of that.
const SHRINK_THRESHOLD: f32 = 0.85;
/// How much larger than needed a layer's image is made, once the layer's scale has changed.
const HEADROOM: f32 = 1.15;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BufferId {
    /// One of the textures that hold the layer's image between passes.
    Image(usize),
    /// A buffer that an effect declares.
    Effect { effect: usize, buffer: usize },
}

/// The images that chains need only while their passes run, keyed by size. All chains of an output share them.
#[derive(Default)]
pub struct TexturePool(HashMap<UVec2, Vec<wgpu::Texture>>);

impl TexturePool {
    pub fn bytes(&self) -> u64 {
        self.0.values().flatten().map(bytes_of).sum()
    }

    pub fn retain_sizes(&mut self, sizes: &HashSet<UVec2>) {
        self.0.retain(|size, _| sizes.contains(size));
    }
}

#[derive(Default)]
pub struct ChainBuffers {
    textures: HashMap<BufferId, wgpu::Texture>,
    /// Images from the pool that are not in use yet.
    borrowed: Vec<wgpu::Texture>,
    /// The size that the shaders are told the layer's image has.
    authored_size: UVec2,
    /// The size that the layer's image is drawn at.
    image_size: UVec2,
    bytes: u64,
    max_bytes: u64,
}

impl ChainBuffers {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn image_size(&self) -> UVec2 {
        self.image_size
    }

    /// Makes the image about as large as is `needed`. Returns whether all textures were dropped for that.
    pub fn resize(&mut self, authored: UVec2, needed: UVec2, max_bytes: u64) -> bool {
        let scaled = |size: UVec2, factor: f32| (size.as_vec2() * factor).ceil().as_uvec2().min(authored);
        let is_worth_shrinking = scaled(needed, 1.0 / SHRINK_THRESHOLD) != authored;
        let wanted = if is_worth_shrinking { needed.clamp(UVec2::ONE, authored) } else { authored };
        let still_fits = self.authored_size == authored
            && self.image_size.cmpge(wanted).all()
            && self.image_size.cmple(scaled(wanted, HEADROOM * HEADROOM)).all();
        if !still_fits {
            // A layer whose scale has changed once will likely change it again.
            let image_size = if self.authored_size == authored { scaled(wanted, HEADROOM) } else { wanted };
            *self = Self { authored_size: authored, image_size, ..Self::default() };
        }
        self.max_bytes = max_bytes;
        !still_fits
    }

    /// Takes the pool's images of this chain's size. `max_bytes` already allows for them, so `bytes` leaves them out.
    pub fn borrow_from(&mut self, pool: &mut TexturePool) {
        self.borrowed = pool.0.remove(&self.image_size).unwrap_or_default();
    }

    /// Puts every image but the `needed` ones into the pool.
    pub fn return_to(&mut self, pool: &mut TexturePool, needed: &[Option<BufferId>]) {
        let is_free = |id: &BufferId, _: &mut _| matches!(id, BufferId::Image(_)) && !needed.contains(&Some(*id));
        self.borrowed.extend(self.textures.extract_if(is_free).map(|(_, image)| image));
        self.bytes = self.textures.values().map(bytes_of).sum();
        pool.0.insert(self.image_size, std::mem::take(&mut self.borrowed));
    }

    pub fn authored_size(&self, chain: &EffectChain, id: BufferId) -> UVec2 {
        match id {
            BufferId::Image(_) => self.authored_size,
            BufferId::Effect { effect, buffer } => chain.effects[effect].buffers[buffer].size_for(self.authored_size),
        }
    }

    pub fn get(&self, id: BufferId) -> Option<&wgpu::Texture> {
        self.textures.get(&id)
    }

    pub fn get_or_create(
        &mut self,
        resources: &GpuResources,
        encoder: &mut wgpu::CommandEncoder,
        chain: &EffectChain,
        id: BufferId,
    ) -> Result<&wgpu::Texture> {
        let gpu = &resources.gpu;
        let authored = self.authored_size(chain, id);
        let vacant = match self.textures.entry(id) {
            Entry::Occupied(existing) => return Ok(existing.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let (size, texture_format, clear) = match id {
            BufferId::Image(_) => match self.borrowed.pop() {
                Some(image) => return Ok(vacant.insert(image)),
                None => (self.image_size, resources.frame_format.effect_image(), [0.0; 4]),
            },
            BufferId::Effect { effect, buffer } => {
                let buffer = &chain.effects[effect].buffers[buffer];
                let shrinks_with_image = matches!(buffer.size, BufferSize::Divided(1.0..));
                let size = if shrinks_with_image { authored.min(self.image_size) } else { authored };
                (size, format::effect_buffer(buffer.format), buffer.clear)
            }
        };
        let size = size.clamp(UVec2::ONE, UVec2::splat(gpu.max_texture_side()));
        self.bytes += format::texture_bytes(texture_format, size);
        ensure!(self.bytes <= self.max_bytes, "the buffers of its effects are over the limit of memory_budget");
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let texture = gpu.create_texture(texture_format, size, usage);
        if clear != [0.0; 4] {
            fill(encoder, &texture, clear);
        }
        Ok(vacant.insert(texture))
    }

    /// Swaps two buffers, unless their formats differ: each pass's pipeline is built for the format of its target.
    pub fn swap(
        &mut self,
        resources: &GpuResources,
        encoder: &mut wgpu::CommandEncoder,
        chain: &EffectChain,
        [a, b]: [BufferId; 2],
    ) -> Result<()> {
        let first = self.get_or_create(resources, encoder, chain, a)?.clone();
        let second = self.get_or_create(resources, encoder, chain, b)?.clone();
        if first.format() == second.format() {
            self.textures.extend([(a, second), (b, first)]);
        }
        Ok(())
    }
}

fn bytes_of(texture: &wgpu::Texture) -> u64 {
    format::texture_bytes(texture.format(), texture_size(texture))
}

pub fn fill(encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture, color: [f32; 4]) {
    let [r, g, b, a] = color.map(f64::from);
    begin_pass(encoder, &default_view(texture), wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
}
