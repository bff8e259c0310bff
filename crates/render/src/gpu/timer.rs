//! Times frames on the GPU's own clock, for `walld bench`.

use anyhow::{Context, Result};

use super::Gpu;
use super::pipeline::buffer;

pub const FEATURES: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
const BYTES: usize = size_of::<[u64; 2]>();

pub struct Timer {
    stamps: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl Timer {
    /// `None` if the adapter cannot time.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let stamps = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        gpu.device.features().contains(FEATURES).then(|| Self {
            stamps: gpu.device.create_query_set(&stamps),
            resolved: buffer(gpu, BYTES, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC),
            readable: buffer(gpu, BYTES, wgpu::BufferUsages::MAP_READ),
        })
    }

    pub fn start(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.write_timestamp(&self.stamps, 0);
    }

    pub fn stop(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.write_timestamp(&self.stamps, 1);
        encoder.resolve_query_set(&self.stamps, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, BYTES as u64);
    }

    /// Waits for the last frame.
    pub fn seconds(&self, gpu: &Gpu) -> Result<f64> {
        self.readable.map_async(wgpu::MapMode::Read, .., |_| {});
        gpu.wait()?;
        let [start, stop]: [u64; 2] =
            bytemuck::pod_read_unaligned(&self.readable.get_mapped_range(..).context("cannot read the GPU's clock")?);
        self.readable.unmap();
        Ok(stop.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e9)
    }
}
