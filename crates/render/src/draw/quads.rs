//! Draws everything that the built-in quad shaders can: colours, textures, text, the background and the fade.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine2, UVec2};
use walld_base::options::Filter;
use walld_scene::{Blend, DrawItem, Fill, ItemId, Sampling, TextImage};

use super::context::FrameContext;
use crate::gpu::{
    BoundTexture, ChannelLayout, QUAD_VERTICES, QuadInstance, QuadShader, UNBLENDED, VertexBuffer, range_flag,
};
use crate::viewport::pixels_to_clip;

/// The instance that covers the target with the background colour.
const BACKGROUND: Range<usize> = 0..1;
/// The instance of the list's first item.
const FIRST_ITEM: usize = BACKGROUND.end;

#[derive(Default)]
pub struct QuadRenderer {
    /// The background, one quad for each item of the list, and the fade overlay.
    instances: Vec<QuadInstance>,
    buffer: VertexBuffer,
    texts: HashMap<ItemId, UploadedText>,
}

struct UploadedText {
    image: Arc<TextImage>,
    bind_group: wgpu::BindGroup,
}

impl QuadRenderer {
    /// Uploads the quads of a frame, and each text that has changed.
    pub fn upload(&mut self, context: FrameContext) {
        let FrameContext { resources, list, viewport, .. } = context;
        let gpu = &*resources.gpu;
        let background = viewport.background(&resources.scene, list).extend(1.0);
        let fade_overlay = viewport.theme.backdrop.with_w(1.0 - viewport.fade);
        self.instances.clear();
        self.instances.push(QuadInstance::fullscreen(background, Blend::Opaque as u32));
        self.instances.extend(list.items.iter().map(|item| instance(context, item)));
        self.instances.push(QuadInstance::fullscreen(fade_overlay, Blend::Translucent as u32));

        self.buffer.write(gpu, bytemuck::cast_slice(&self.instances));

        let mut old_texts = std::mem::take(&mut self.texts);
        for item in &list.items {
            let Fill::Text(image) = &item.fill else { continue };
            let text = old_texts.remove(&item.id).filter(|old| old.image == *image).unwrap_or_else(|| UploadedText {
                image: image.clone(),
                bind_group: gpu.bind_texture(&gpu.upload_image_with_mips(image.image.clone())),
            });
            self.texts.insert(item.id, text);
        }
    }

    /// Returns whether one call can draw both items.
    pub fn can_batch(first: &DrawItem, next: &DrawItem) -> bool {
        let bound_texture = |item: &DrawItem| match item.fill {
            Fill::Texture { texture, page, sampling, .. } => Some((texture, page, sampling)),
            _ => None,
        };
        let is_simple =
            |item: &DrawItem| item.effects.is_none() && matches!(item.fill, Fill::Solid | Fill::Texture { .. });
        is_simple(first)
            && is_simple(next)
            && bound_texture(first) == bound_texture(next)
            && (first.state.blend == Blend::Opaque) == (next.state.blend == Blend::Opaque)
    }

    /// Draws items that `can_batch` accepts. An item with effects fills the target with the image that they start from.
    pub fn draw_batch(&self, pass: &mut wgpu::RenderPass, context: FrameContext, items: Range<usize>) {
        let Some(item) = context.list.items[items.clone()].first() else { return };
        let instances = FIRST_ITEM + items.start..FIRST_ITEM + items.end;
        let texture = match item.fill {
            Fill::Texture { texture, page, sampling, .. } => {
                let texture = &context.resources.textures[texture];
                if let Some(frames) = texture.direct_frames() {
                    self.buffer.bind(pass);
                    let shown_size = (context.viewport.item_to_pixels(item).matrix2 * glam::Vec2::ONE).abs();
                    frames.draw_direct(&context.resources.gpu, pass, instances.start as u32, shown_size);
                    return;
                }
                let is_pixel_art =
                    context.viewport.look.filter == Filter::Nearest && context.viewport.scale.min_element() >= 1.0;
                Some((
                    &texture.page(page).bind_group,
                    Sampling { nearest: sampling.nearest || is_pixel_art, ..sampling },
                ))
            }
            Fill::Text(_) => self.texts.get(&item.id).map(|text| (&text.bind_group, Sampling::LINEAR_CLAMP)),
            Fill::Framebuffer => context.scene_texture().map(|scene| (&scene.bind_group, Sampling::LINEAR_CLAMP)),
            _ => None,
        };
        let is_opaque = item.state.blend == Blend::Opaque;
        let shader = match (&item.effects, texture) {
            (Some(_), None) => QuadShader::SolidEffectInput,
            (Some(_), Some(_)) => QuadShader::TexturedEffectInput,
            (None, None) if is_opaque => QuadShader::SolidOpaque,
            (None, Some(_)) if is_opaque => QuadShader::TexturedOpaque,
            (None, None) => QuadShader::Solid,
            (None, Some(_)) => QuadShader::Textured,
        };
        self.draw(pass, context, shader, texture, instances);
    }

    pub fn draw_background(&self, pass: &mut wgpu::RenderPass, context: FrameContext) {
        self.draw(pass, context, QuadShader::SolidOpaque, None, BACKGROUND);
    }

    /// Blends a premultiplied image over the whole target.
    pub fn composite(&self, pass: &mut wgpu::RenderPass, context: FrameContext, image: &BoundTexture) {
        // The shader uses only the position of the background's quad.
        self.draw(pass, context, QuadShader::Composite, Some((&image.bind_group, Sampling::LINEAR_CLAMP)), BACKGROUND);
    }

    /// Fades the scene to the backdrop colour.
    pub fn draw_fade(&self, pass: &mut wgpu::RenderPass, context: FrameContext) {
        let overlay = FIRST_ITEM + context.list.items.len();
        self.draw(pass, context, QuadShader::Solid, None, overlay..overlay + 1);
    }

    fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        context: FrameContext,
        shader: QuadShader,
        texture: Option<(&wgpu::BindGroup, Sampling)>,
        instances: Range<usize>,
    ) {
        pass.set_pipeline(context.resources.quad_pipeline(shader));
        self.buffer.bind(pass);
        if let Some((texture, sampling)) = texture {
            pass.set_bind_group(0, texture, &[]);
            pass.set_bind_group(1, &context.resources.gpu.sampler(sampling).bind_group, &[]);
        }
        pass.draw(QUAD_VERTICES, instances.start as u32..instances.end as u32);
    }
}

fn instance(FrameContext { resources, viewport, .. }: FrameContext, item: &DrawItem) -> QuadInstance {
    let (uv, channels) = match &item.fill {
        &Fill::Texture { texture, uv, .. } => (uv, resources.textures[texture].channels()),
        // Such text is white even where it is transparent, or an effect's filtering would give the letters dark edges.
        Fill::Text(text) if text.baked_color.is_none() => (Affine2::IDENTITY, ChannelLayout::RedIsAlpha),
        Fill::Text(_) => (Affine2::IDENTITY, ChannelLayout::Premultiplied),
        Fill::Framebuffer => {
            let pixels_to_uv = Affine2::from_scale(viewport.size.as_vec2().recip());
            (pixels_to_uv * viewport.item_to_pixels(item), ChannelLayout::Straight)
        }
        _ => (Affine2::IDENTITY, ChannelLayout::Straight),
    };
    let range = range_flag(&resources.scene);
    if item.effects.is_some() {
        return QuadInstance::new(pixels_to_clip(UVec2::ONE), uv, item.tint, UNBLENDED + range, channels);
    }
    let to_clip = pixels_to_clip(viewport.size) * viewport.item_to_pixels(item);
    QuadInstance::new(to_clip, uv, item.tint, item.state.blend as u32 + range, channels)
}
