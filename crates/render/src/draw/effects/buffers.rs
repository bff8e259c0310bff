//! The buffers of one layer. Each is made when it is first needed, if the memory budget allows.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use glam::UVec2;
use walld_format::effect::{BufferFormat, BufferSize};
use walld_scene::EffectChain;

use super::programs::texture_format;
use crate::GpuResources;
use crate::pipeline::{begin_pass, whole_view};
use crate::textures::descriptor;

/// An image is drawn at its authored size unless it is shown at less than this share of that.
const WORTH_SHRINKING: f32 = 0.85;
/// How much larger than needed the image of a layer is made, once its scale has moved.
const SLACK: f32 = 1.15;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Image(usize),
    /// An effect, and one of its buffers.
    Own(usize, usize),
}

/// The images that a layer needs only while its passes run, by size. Layers take turns with them.
#[derive(Default)]
pub struct Scratch(HashMap<UVec2, Vec<wgpu::Texture>>);

impl Scratch {
    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|(size, images)| image_bytes(*size) * images.len() as u64).sum()
    }

    pub fn keep_sizes(&mut self, sizes: &HashSet<UVec2>) {
        self.0.retain(|size, _| sizes.contains(size));
    }
}

fn image_bytes(size: UVec2) -> u64 {
    size.as_u64vec2().element_product() * BufferFormat::Rgba8.texel_bytes()
}

#[derive(Default)]
pub struct Buffers {
    /// Borrowed, and not in use yet.
    spare: Vec<wgpu::Texture>,
    textures: HashMap<Key, wgpu::Texture>,
    /// Of the layer's image as it was authored, which is what its passes are told, and as it is drawn.
    authored: UVec2,
    size: UVec2,
    bytes: u64,
    most_bytes: u64,
}

impl Buffers {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Makes the image about as large as it is `shown`. Returns whether that has started the buffers afresh.
    pub fn fit(&mut self, authored: UVec2, shown: UVec2, most_bytes: u64) -> bool {
        let share = |size: UVec2, share: f32| (size.as_vec2() * share).ceil().as_uvec2().min(authored);
        let wanted =
            if share(shown, 1.0 / WORTH_SHRINKING) == authored { authored } else { shown.clamp(UVec2::ONE, authored) };
        let still_does = self.authored == authored
            && self.size.cmpge(wanted).all()
            && self.size.cmple(share(wanted, SLACK * SLACK)).all();
        if !still_does {
            // One that has changed its size once will likely do so again.
            let size = if self.authored == authored { share(wanted, SLACK) } else { wanted };
            *self = Self { authored, size, ..Self::default() };
        }
        self.most_bytes = most_bytes;
        !still_does
    }

    /// What is borrowed stays on the account of the scratch.
    pub fn borrow(&mut self, scratch: &mut Scratch) {
        self.spare = scratch.0.remove(&self.size).unwrap_or_default();
    }

    /// Hands on every image but those that are `needed` later.
    pub fn give_back(&mut self, scratch: &mut Scratch, needed: &[usize]) {
        let is_idle = |key: &Key, _: &mut _| matches!(key, Key::Image(image) if !needed.contains(image));
        self.spare.extend(self.textures.extract_if(is_idle).map(|(_, image)| image));
        let bytes = |texture: &wgpu::Texture| {
            u64::from(texture.width() * texture.height())
                * u64::from(texture.format().block_copy_size(None).unwrap_or(0))
        };
        self.bytes = self.textures.values().map(bytes).sum();
        scratch.0.insert(self.size, std::mem::take(&mut self.spare));
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn authored_size(&self, chain: &EffectChain, key: Key) -> UVec2 {
        match key {
            Key::Image(_) => self.authored,
            Key::Own(effect, buffer) => chain.effects[effect].buffers[buffer].size_for(self.authored),
        }
    }

    pub fn find(&self, key: Key) -> Option<&wgpu::Texture> {
        self.textures.get(&key)
    }

    pub fn get(
        &mut self,
        art: &GpuResources,
        encoder: &mut wgpu::CommandEncoder,
        chain: &EffectChain,
        key: Key,
    ) -> Result<&wgpu::Texture> {
        let authored = self.authored_size(chain, key);
        let vacant = match self.textures.entry(key) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        if let Some(image) = self.spare.pop_if(|_| matches!(key, Key::Image(_))) {
            return Ok(vacant.insert(image));
        }
        let (size, format, clear) = match key {
            Key::Image(_) => (self.size, BufferFormat::Rgba8, [0.0; 4]),
            Key::Own(effect, buffer) => {
                let buffer = &chain.effects[effect].buffers[buffer];
                let is_fixed = !matches!(buffer.size, BufferSize::Divided(1.0..));
                (if is_fixed { authored } else { authored.min(self.size) }, buffer.format, buffer.clear)
            }
        };
        let size = size.clamp(UVec2::ONE, UVec2::splat(art.gpu.largest_side()));
        self.bytes += size.as_u64vec2().element_product() * format.texel_bytes();
        ensure!(self.bytes <= self.most_bytes, "the buffers of its effects are over the limit of memory_budget");
        let texture = art.gpu.device.create_texture(&descriptor(
            texture_format(format),
            size,
            wgpu::TextureUsages::RENDER_ATTACHMENT,
        ));
        if clear != [0.0; 4] {
            let [r, g, b, a] = clear.map(f64::from);
            begin_pass(encoder, &whole_view(&texture), wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
        }
        Ok(vacant.insert(texture))
    }

    /// Buffers of different formats stay as they are, since each pass is built for the format of its target.
    pub fn swap(
        &mut self,
        art: &GpuResources,
        encoder: &mut wgpu::CommandEncoder,
        chain: &EffectChain,
        effect: usize,
        pair: [usize; 2],
    ) -> Result<()> {
        let [a, b] = pair.map(|buffer| Key::Own(effect, buffer));
        let (first, second) = (self.get(art, encoder, chain, a)?.clone(), self.get(art, encoder, chain, b)?.clone());
        if first.format() == second.format() {
            self.textures.extend([(a, second), (b, first)]);
        }
        Ok(())
    }
}
