//! Creates and fills GPU buffers.

use super::device::Gpu;

impl Gpu {
    /// Creates a buffer that has `usage`, and that can be written or copied to.
    pub(crate) fn create_buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }
}

/// A vertex buffer that is created on the first write, and replaced when it is too small.
#[derive(Default)]
pub struct VertexBuffer(Option<wgpu::Buffer>);

impl VertexBuffer {
    pub fn write(&mut self, gpu: &Gpu, bytes: &[u8]) {
        self.0.take_if(|buffer| buffer.size() < bytes.len() as u64);
        let buffer = self
            .0
            .get_or_insert_with(|| gpu.create_buffer(bytes.len().next_power_of_two(), wgpu::BufferUsages::VERTEX));
        gpu.queue.write_buffer(buffer, 0, bytes);
    }

    /// Makes this the first vertex buffer of a pass. Does nothing before the first write.
    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        if let Some(buffer) = &self.0 {
            pass.set_vertex_buffer(0, buffer.slice(..));
        }
    }
}
