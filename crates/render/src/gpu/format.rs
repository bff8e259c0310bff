//! Chooses texture formats, and works out the memory that they take.

use glam::UVec2;
use walld_format::effect::BufferFormat;
use walld_format::pixels::PixelFormat;
use walld_scene::Scene;
use wgpu::TextureFormat;

use super::device::Gpu;
use super::textures::extent;

/// The format in which frames are read back. Most swapchains have it too.
pub const DISPLAY: TextureFormat = TextureFormat::Bgra8Unorm;
/// The formats that a swapchain may have, the best first.
pub const SWAPCHAIN: [TextureFormat; 2] = [DISPLAY, TextureFormat::Rgba8Unorm];
/// The format of an `RgbaImage`.
pub const RGBA_IMAGE: TextureFormat = TextureFormat::Rgba8Unorm;
/// The formats of the luma plane and the chroma plane of an NV12 frame.
pub const NV12_PLANES: [TextureFormat; 2] = [TextureFormat::R8Unorm, TextureFormat::Rg8Unorm];
/// The same for a video of more than 8 bits. Unlike 16-bit integers, these can be filtered on every GPU.
pub const DEEP_NV12_PLANES: [TextureFormat; 2] = [TextureFormat::R16Float, TextureFormat::Rg16Float];
/// The format of the image that a layer's effects work on. With BGRA, Mesa 22's software driver would drop the
/// swizzles of simple shaders.
const EFFECT_IMAGE: TextureFormat = TextureFormat::Rgba8Unorm;
/// The format of the frames and the images of an HDR scene.
const HDR: TextureFormat = TextureFormat::Rgba16Float;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// The formats of a render target's attachments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TargetFormat {
    pub color: TextureFormat,
    pub depth: Option<TextureFormat>,
}

impl TargetFormat {
    /// A frame in this format is presented or read back with a plain copy.
    pub const DISPLAY: Self = Self::color_only(DISPLAY);

    pub const fn color_only(color: TextureFormat) -> Self {
        Self { color, depth: None }
    }

    /// Chooses the format that a scene's frames are drawn in. Every target of an output, and every pipeline that
    /// draws into one, follows this choice.
    pub fn for_scene(scene: &Scene) -> Self {
        Self { color: if scene.lighting.is_hdr { HDR } else { DISPLAY }, depth: scene.has_depth.then_some(DEPTH) }
    }

    /// Returns the format of the images that effects work on, for frames of this format.
    pub fn effect_image(self) -> TextureFormat {
        if self.color == HDR { HDR } else { EFFECT_IMAGE }
    }
}

/// Returns the memory that one mip level of `size` takes.
pub fn texture_bytes(format: TextureFormat, size: UVec2) -> u64 {
    format.theoretical_memory_footprint(extent(size))
}

/// Returns whether a format of a scene's textures holds only values from 0 to 1.
pub fn is_normalized(format: TextureFormat) -> bool {
    use TextureFormat::{Bc1RgbaUnorm, Bc2RgbaUnorm, Bc3RgbaUnorm, Bc7RgbaUnorm, R8Unorm, Rg8Unorm, Rgba8Unorm};
    matches!(format, Rgba8Unorm | Rg8Unorm | R8Unorm | Bc1RgbaUnorm | Bc2RgbaUnorm | Bc3RgbaUnorm | Bc7RgbaUnorm)
}

/// Returns the format of a buffer that an effect declares.
pub fn effect_buffer(format: BufferFormat) -> TextureFormat {
    match format {
        BufferFormat::Rgba8 => TextureFormat::Rgba8Unorm,
        BufferFormat::R8 => TextureFormat::R8Unorm,
        BufferFormat::Rg8 => TextureFormat::Rg8Unorm,
        BufferFormat::R16Float => TextureFormat::R16Float,
        BufferFormat::Rg16Float => TextureFormat::Rg16Float,
        BufferFormat::Rgba16Float => TextureFormat::Rgba16Float,
    }
}

/// Returns the format of a shader layer's buffers. Shaders keep positions and counters there, which need all 32 bits.
pub fn shader_buffer(gpu: &Gpu) -> TextureFormat {
    let usages = gpu.adapter.get_texture_format_features(TextureFormat::Rgba32Float).allowed_usages;
    let can_draw = usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT);
    let can_filter = gpu.device.features().contains(wgpu::Features::FLOAT32_FILTERABLE);
    if can_draw && can_filter { TextureFormat::Rgba32Float } else { TextureFormat::Rgba16Float }
}

/// Returns the format that holds the pixels of a `.tex` file as they are stored, or `None` if they become RGBA.
pub fn packed(format: PixelFormat) -> Option<TextureFormat> {
    Some(match format {
        PixelFormat::Rg8 => TextureFormat::Rg8Unorm,
        PixelFormat::R8 => TextureFormat::R8Unorm,
        PixelFormat::Bc1 => TextureFormat::Bc1RgbaUnorm,
        PixelFormat::Bc2 => TextureFormat::Bc2RgbaUnorm,
        PixelFormat::Bc3 => TextureFormat::Bc3RgbaUnorm,
        PixelFormat::Bc7 => TextureFormat::Bc7RgbaUnorm,
        _ => return None,
    })
}
