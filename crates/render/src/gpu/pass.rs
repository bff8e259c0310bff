//! Begins render passes, and counts them for `walld bench`.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use walld_base::rect::Rect;
use wgpu::LoadOp;

/// The corners of a quad that is drawn as a triangle strip.
pub const QUAD_VERTICES: Range<u32> = 0..4;
pub const CLEAR_TRANSPARENT: LoadOp<wgpu::Color> = LoadOp::Clear(wgpu::Color::TRANSPARENT);
const FAR_DEPTH: f32 = 0.0;

static PASS_COUNT: AtomicU64 = AtomicU64::new(0);

/// Returns the number of render passes that this process has begun.
pub fn render_pass_count() -> u64 {
    PASS_COUNT.load(Relaxed)
}

/// Begins a pass that has only a colour attachment.
pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    load: LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    begin_pass_with_depth(encoder, color, None, load, false)
}

pub(super) fn begin_pass_with_depth<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: Option<&wgpu::TextureView>,
    load: LoadOp<wgpu::Color>,
    clears_depth: bool,
) -> wgpu::RenderPass<'a> {
    PASS_COUNT.fetch_add(1, Relaxed);
    let store = wgpu::StoreOp::Store;
    let depth_load = if clears_depth { LoadOp::Clear(FAR_DEPTH) } else { LoadOp::Load };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store },
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: depth_load, store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

pub fn set_scissor(pass: &mut wgpu::RenderPass, rect: Rect) {
    pass.set_scissor_rect(rect.min.x, rect.min.y, rect.size().x, rect.size().y);
}
