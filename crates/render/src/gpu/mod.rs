//! The device, and the building blocks that all drawing uses.

mod adapter;
mod bindings;
mod buffers;
mod device;
mod fault;
pub mod format;
mod pass;
mod pipelines;
mod provider;
mod quad;
mod staging;
mod target;
mod textures;
mod timer;

pub use adapter::{GpuChoice, VideoCard, card_for_video};
pub use bindings::{PassBindings, SAMPLER_BINDING, SlotInput, TEXTURE_BINDING, UNIFORM_BINDING};
pub use buffers::VertexBuffer;
pub use device::Gpu;
pub use fault::GpuFault;
pub use pass::{CLEAR_TRANSPARENT, QUAD_VERTICES, begin_pass, render_pass_count, set_scissor};
pub use pipelines::{AlphaMode, PipelineKey, ShaderHandle, ShaderStage, VertexLayout};
pub use provider::DeviceProvider;
pub use quad::{COLOR_WGSL, ChannelLayout, QuadInstance, QuadPipelines, QuadShader, UNBLENDED, range_flag};
pub use staging::StagingBuffer;
pub use target::RenderTarget;
pub use textures::{BoundTexture, copy_area, default_view, mip_count, mip_size, texture_size};
pub use timer::GpuTimer;
