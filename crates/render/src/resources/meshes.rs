//! Uploads the meshes of puppets and 3D models.

use walld_format::mdl::Mesh;
use wgpu::BufferUsages;

use crate::gpu::Gpu;

pub struct GpuMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl GpuMesh {
    /// Returns `None` for a mesh without triangles, since an empty buffer cannot be bound.
    pub fn upload(gpu: &Gpu, mesh: &Mesh) -> Option<Self> {
        let upload = |bytes: &[u8], usage| {
            let buffer = gpu.create_buffer(bytes.len(), usage);
            gpu.queue.write_buffer(&buffer, 0, bytes);
            buffer
        };
        (!mesh.indices.is_empty()).then(|| Self {
            vertices: upload(bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX),
            indices: upload(bytemuck::cast_slice(&mesh.indices), BufferUsages::INDEX),
        })
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}
