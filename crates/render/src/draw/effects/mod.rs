//! Runs the effect chains of a scene's layers on one output.
//!
//! A layer keeps its buffers, and runs its chain again only from the first effect that reads something new. The buffers
//! are about as large as the layer is shown, but the shaders are told the authored sizes.

mod buffers;
mod cache;
mod encode;
mod geometry;
mod job;
mod state;
mod uniforms;

use std::collections::HashMap;

use anyhow::Result;
use buffers::TexturePool;
use cache::CacheKey;
use job::ChainJob;
use state::ChainState;
use walld_scene::EffectDraw;

use super::context::FrameContext;
use super::quads::QuadRenderer;
use crate::resources::GpuResources;

#[derive(Default)]
pub struct EffectRenderer {
    /// Keyed by the index of the chain in its scene.
    chains: HashMap<usize, ChainState>,
    pool: TexturePool,
    /// The memory that the chains' own buffers take, without the pool.
    bytes: u64,
    /// The memory that the buffers of the output's shader layers take in this frame.
    shader_bytes: u64,
}

impl EffectRenderer {
    /// Frees the chains that have left the list, and draws the images that other layers read. An image that itself
    /// reads the scene has to wait for its segment.
    pub fn begin_frame(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        context: FrameContext,
        quads: &QuadRenderer,
        shader_bytes: u64,
    ) -> Result<()> {
        self.shader_bytes = shader_bytes;
        let items = &context.list.items;
        let item_of_chain: HashMap<_, _> =
            items.iter().enumerate().filter_map(|(index, item)| Some((item.effects.as_ref()?.chain, index))).collect();
        self.chains.retain(|chain, _| item_of_chain.contains_key(chain));
        self.bytes = self.chains.values().map(|state| state.buffers.bytes()).sum();
        self.pool.retain_sizes(&self.chains.values().map(|state| state.buffers.image_size()).collect());

        let scene = &context.resources.scene;
        for &layer in &scene.sampled_layers {
            if let Some(&index) = scene.layers[layer].chain.and_then(|chain| item_of_chain.get(&chain))
                && !items[index].reads_framebuffer()
            {
                self.prepare(encoder, context, quads, index)?;
            }
        }
        Ok(())
    }

    /// Runs the offscreen passes of the item at `index`, as far as they are stale, and readies the others for `draw`.
    /// Does nothing for an item without effects.
    pub fn prepare(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        context: FrameContext,
        quads: &QuadRenderer,
        index: usize,
    ) -> Result<()> {
        let Some(draw) = &context.list.items[index].effects else { return Ok(()) };
        let mut state = self.chains.remove(&draw.chain).unwrap_or_default();
        let job = ChainJob::new(context, quads, index, draw, &self.chains);
        let steps = job.runnable_steps();
        let (offscreen_steps, frame_steps) = steps.split_at(job.offscreen_count(&steps));
        let Some(first_in_frame) = frame_steps.first() else {
            self.bytes -= state.buffers.bytes();
            return Ok(());
        };

        let others_bytes = self.bytes - state.buffers.bytes();
        let max_bytes = context
            .resources
            .scene
            .buffer_memory()
            .saturating_sub(others_bytes + self.pool.bytes() + self.shader_bytes);
        if state.buffers.resize(job.authored_size(), job.needed_size(), max_bytes) {
            state.cache_key = None;
        }
        let key = CacheKey::new(job, offscreen_steps);
        let unchanged = state.cache_key.take().and_then(|old| key.unchanged_steps(&old, job));
        let is_current = unchanged == Some(offscreen_steps.len()) && state.checkpoint.is_some();
        if !is_current {
            state.buffers.borrow_from(&mut self.pool);
            state.run_offscreen_steps(encoder, job, &steps[..=offscreen_steps.len()], unchanged)?;
            let needed = state.images_needed_after(first_in_frame);
            state.buffers.return_to(&mut self.pool, &needed);
        }
        state.cache_key = Some(key);
        state.prepare_frame_draws(encoder, job, frame_steps)?;
        self.bytes = others_bytes + state.buffers.bytes();
        self.chains.insert(draw.chain, state);
        Ok(())
    }

    /// Draws a chain's last passes into the frame.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, resources: &GpuResources, draw: &EffectDraw) {
        if draw.is_shown
            && let Some(state) = self.chains.get(&draw.chain)
        {
            state.draw_into_frame(pass, resources);
        }
    }

    /// Makes every chain run again, as it must when a texture has changed and the draw list has not.
    pub fn invalidate(&mut self) {
        for state in self.chains.values_mut() {
            state.cache_key = None;
        }
    }

    /// Returns the memory that the buffers of all chains take.
    pub fn bytes(&self) -> u64 {
        self.bytes + self.pool.bytes()
    }

    /// Returns how often a chain's offscreen passes have run.
    #[cfg(test)]
    pub fn runs(&self, chain: usize) -> u64 {
        self.chains[&chain].runs
    }
}
