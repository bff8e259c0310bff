//! Times frames on the GPU's own clock, for `walld bench`.

use anyhow::{Context, Result};

use super::device::Gpu;

/// The size of the two timestamps.
const BYTES: usize = size_of::<[u64; 2]>();

pub struct GpuTimer {
    timestamps: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl GpuTimer {
    pub const FEATURES: wgpu::Features =
        wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

    /// Returns `None` if the device has no timestamp queries.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        gpu.device.features().contains(Self::FEATURES).then(|| Self {
            timestamps: gpu.device.create_query_set(&descriptor),
            resolved: gpu.create_buffer(BYTES, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC),
            readable: gpu.create_buffer(BYTES, wgpu::BufferUsages::MAP_READ),
        })
    }

    pub fn start(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.write_timestamp(&self.timestamps, 0);
    }

    pub fn stop(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.write_timestamp(&self.timestamps, 1);
        encoder.resolve_query_set(&self.timestamps, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, BYTES as u64);
    }

    /// Waits for the last frame, and returns the time between its `start` and `stop`.
    pub fn seconds(&self, gpu: &Gpu) -> Result<f64> {
        self.readable.map_async(wgpu::MapMode::Read, .., |_| {});
        gpu.wait()?;
        let [start, stop]: [u64; 2] =
            bytemuck::pod_read_unaligned(&self.readable.get_mapped_range(..).context("cannot read the GPU's clock")?);
        self.readable.unmap();
        Ok(stop.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e9)
    }
}
