//! What is derived from each layer's slots: its visibility, its transform and its text image.

use std::ops::Index;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4Swizzles};

use super::camera::Camera;
use super::rigs::Rigs;
use crate::scene::{DrawableKind, LayerField, PassInput, Scene, SceneValues, SlotValue, Slots};
use crate::text::TextImage;
use crate::transform::{LocalRect, local_transform, parse_alignment, to_mat4};

#[derive(Debug, Clone, Default)]
pub(crate) struct Layers {
    /// Indexed by layer.
    states: Vec<LayerState>,
    is_visibility_stale: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct LayerState {
    /// Whether the layer and all its ancestors are visible.
    pub is_visible: bool,
    /// Whether an effect of a drawn layer samples this layer's image.
    pub is_sampled: bool,
    /// The transform from the layer's own space to the scene.
    pub to_scene: Affine3A,
    /// The part of `to_scene` that comes from the parallax.
    parallax: Vec2,
    pub text_image: Option<Arc<TextImage>>,
}

/// What the drawn layers read.
#[derive(Default)]
pub(super) struct Usage {
    /// A texture may be listed more than once.
    pub textures: Vec<usize>,
    pub spectrum: bool,
}

impl LayerState {
    /// Returns whether the layer is drawn, either into the frame or for another layer to sample.
    pub fn is_drawn(&self) -> bool {
        self.is_visible || self.is_sampled
    }

    /// Returns the transform to the scene as scripts and physics see it.
    pub fn without_parallax(&self) -> Affine3A {
        Affine3A::from_translation(-self.parallax.extend(0.0)) * self.to_scene
    }
}

impl Index<usize> for Layers {
    type Output = LayerState;

    #[inline]
    fn index(&self, layer: usize) -> &LayerState {
        &self.states[layer]
    }
}

impl Layers {
    pub fn grow(&mut self, layer_count: usize) {
        self.states.resize(layer_count, LayerState::default());
    }

    pub fn reset_layer(&mut self, layer: usize) {
        self.states[layer] = LayerState::default();
    }

    #[inline]
    pub fn invalidate_visibility(&mut self) {
        self.is_visibility_stale = true;
    }

    /// Works out which layers are drawn and returns what they read, or returns `None` if that cannot have changed.
    pub(super) fn update_visibility(&mut self, values: SceneValues) -> Option<Usage> {
        if !std::mem::take(&mut self.is_visibility_stale) {
            return None;
        }
        for &layer_index in &values.scene.parents_first {
            let layer = &values.scene.layers[layer_index];
            self.states[layer_index].is_visible = !layer.is_destroyed
                && values.slots.flag(layer.slot(LayerField::Visible))
                && layer.parent.is_none_or(|parent| self.states[parent].is_visible);
            self.states[layer_index].is_sampled = false;
        }
        Some(self.trace_usage(values))
    }

    /// Walks from the visible layers to the layers that their effects sample, and marks those as sampled.
    fn trace_usage(&mut self, SceneValues { scene, slots }: SceneValues) -> Usage {
        let mut usage = Usage::default();
        let mut pending: Vec<_> = (0..scene.layers.len()).filter(|&layer| self.states[layer].is_visible).collect();
        while let Some(layer_index) = pending.pop() {
            let layer = &scene.layers[layer_index];
            match layer.drawable_kind() {
                Some(DrawableKind::Particles(particles)) => {
                    usage.spectrum |= scene.particle_definitions[particles.definition].uses_spectrum;
                }
                Some(&DrawableKind::Shader(shader)) => usage.spectrum |= scene.shaders[shader].usage.spectrum,
                Some(&DrawableKind::Texture(texture)) => usage.textures.push(texture),
                _ => {}
            }
            let Some(chain) = layer.chain else { continue };
            for pass in scene.chains[chain].active_passes(slots) {
                usage.spectrum |= pass.uniform_sources.iter().any(|source| source.uses_spectrum());
                for input in pass.inputs {
                    match input {
                        PassInput::Texture(texture) => usage.textures.push(texture),
                        PassInput::Layer(source) => {
                            if !self.states[source].is_drawn() {
                                pending.push(source);
                            }
                            self.states[source].is_sampled = true;
                        }
                        _ => {}
                    }
                }
            }
        }
        usage
    }

    pub fn update_transforms(&mut self, values: SceneValues, camera: Camera, rigs: &Rigs) {
        for &layer_index in &values.scene.parents_first {
            let layer = &values.scene.layers[layer_index];
            let field = |field| values.vector(layer.slot(field)).xyz();
            let mut transform =
                local_transform(field(LayerField::Origin), field(LayerField::Angles), field(LayerField::Scale));
            if let Some(parent) = layer.parent {
                if let Some(attachment) = layer.attachment
                    && let Some(rig) = rigs.get(parent)
                {
                    transform = rig.attachment(attachment) * transform;
                }
                transform = self.states[parent].to_scene * transform;
                self.states[layer_index].parallax = self.states[parent].parallax;
            } else {
                let offset =
                    camera.parallax_offset(values, transform.translation.xy(), field(LayerField::ParallaxDepth).xy());
                transform.translation += offset.extend(0.0).to_vec3a();
                self.states[layer_index].parallax = offset;
            }
            self.states[layer_index].to_scene = transform;
        }
    }

    /// Rasterizes a text layer again if its style has changed, and writes the size of the text to the layer's slot.
    pub fn update_text(&mut self, layer_index: usize, scene: &Scene, slots: &mut Slots) {
        let layer = &scene.layers[layer_index];
        let Some(DrawableKind::Text(text)) = layer.drawable_kind() else { return };
        let Some(fonts) = &scene.fonts else { return };
        let values = SceneValues::new(scene, slots);
        let style = text.style(values);
        let color = values.vector(layer.slot(LayerField::Color)).xyz();
        let cached = &mut self.states[layer_index].text_image;
        if cached.as_ref().is_some_and(|image| image.matches(&style, color)) || scene.cancel.is_cancelled() {
            return;
        }
        let image = fonts.rasterize(&text.font, style, color, scene.max_text_pixels, &scene.memory);
        slots.set(layer.slot(LayerField::Size), SlotValue::from_vec2(image.bounds.size));
        *cached = Some(image.into());
    }

    /// Returns the rectangle that a layer's quad covers in the layer's own space.
    pub fn quad_rect(&self, layer_index: usize, values: SceneValues) -> LocalRect {
        if let Some(text_image) = &self.states[layer_index].text_image {
            return text_image.rect;
        }
        let layer = &values.scene.layers[layer_index];
        let size = values.vector(layer.slot(LayerField::Size)).xy();
        let alignment = parse_alignment(values.slots.text(layer.slot(LayerField::Alignment)));
        LocalRect { top_left: size * (Vec2::new(-1.0, 1.0) - alignment) / 2.0, size }
    }

    /// Returns the transform from the unit square to a layer's quad in the scene.
    pub fn quad_to_scene(&self, layer: usize, values: SceneValues) -> Mat4 {
        Mat4::from(self.states[layer].to_scene) * to_mat4(self.quad_rect(layer, values).transform())
    }

    /// Returns where a line meets a layer, from the layer's top left corner, and whether that is inside the layer.
    pub fn hit_test(&self, layer: usize, [origin, direction]: [Vec3; 2], values: SceneValues) -> (Vec2, bool) {
        let state = &self.states[layer];
        let rect = match &state.text_image {
            Some(text_image) => text_image.bounds,
            None => self.quad_rect(layer, values),
        };
        let quad = Mat4::from(state.to_scene) * to_mat4(rect.transform());
        let from_scene = Mat4::from_cols(quad.x_axis, quad.y_axis, direction.extend(0.0), quad.w_axis).inverse();
        let in_unit_square = from_scene.transform_point3(origin).xy();
        let is_inside = in_unit_square.cmpge(Vec2::ZERO).all() && in_unit_square.cmple(Vec2::ONE).all();
        (in_unit_square * rect.size, is_inside)
    }
}
