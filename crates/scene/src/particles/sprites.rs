//! Turns particles into sprites. Every renderer makes quadrilaterals, so one instanced draw call can draw a batch.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::definition::{Definition, FrameMode, NO_FRAME_BLENDING, WORLD_SPACE};
use super::material::ParticleMaterial;
use super::math::lerp;
use super::particle::Particle;
use super::renderer::Ribbon;
use super::system::System;
use crate::texture::Texture;

/// A sprite is dropped if a corner's clip-space w is not above this, since it is then at or behind the camera.
const MIN_CLIP_W: f32 = 0.01;

#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sprite {
    /// The top left, top right, bottom left and bottom right corner, in the coordinates of the draw list.
    pub corners: [Vec2; 4],
    /// The colours at the top and at the bottom. Their alpha is not premultiplied.
    pub colors: [[f32; 4]; 2],
    /// The texture's v coordinate at the top and at the bottom.
    pub v_range: Vec2,
    /// The frame of the sprite sheet. The fractional part is the weight of the next frame.
    pub frame: f32,
}

/// A sprite for an effect pass to draw. It differs from a [`Sprite`] in two members.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SceneSprite {
    /// These are in the scene.
    pub corners: [Vec3; 4],
    pub colors: [[f32; 4]; 2],
    pub v_range: Vec2,
    /// The frame divided by the number of frames.
    pub sheet_fraction: f32,
}

/// Consecutive sprites that share a material.
#[derive(Debug, Clone, PartialEq)]
pub struct SpriteBatch {
    pub material: ParticleMaterial,
    pub sprites: Vec<Sprite>,
}

/// What the sprites of a system depend on, apart from the system itself.
pub struct SpriteContext<'a> {
    pub definitions: &'a [Arc<Definition>],
    pub textures: &'a [Arc<Texture>],
    /// The transform from the scene to the draw list, without perspective.
    pub orthographic: Mat4,
    /// The same transform with perspective.
    pub perspective: Mat4,
    /// The directions in the scene of the camera's own axes.
    pub camera_axes: Mat3,
    pub scene_size: Vec2,
    /// Shares the limit on sprites fairly among the systems, since a ribbon makes many sprites from each particle.
    pub max_sprites_per_particle: usize,
}

impl System {
    /// Returns the visible sprites of the system and all its descendants, in draw order. No batch is empty.
    pub fn sprite_batches(&self, context: &SpriteContext) -> Vec<SpriteBatch> {
        let mut batches = Vec::new();
        self.visit(&mut |system| {
            let Some(material) = context.definitions[system.definition].material else { return };
            if system.particles.is_empty() {
                return;
            }
            let mut batch = batches
                .pop_if(|last: &mut SpriteBatch| last.material == material)
                .unwrap_or(SpriteBatch { material, sprites: Vec::new() });
            batch.sprites.reserve(system.particles.len());
            system.append_sprites(context, Output::Projected(&mut batch.sprites));
            if !batch.sprites.is_empty() {
                batches.push(batch);
            }
        });
        batches
    }

    /// Returns the visible sprites of the system and all its descendants, keyed by their definition.
    pub fn scene_sprites(&self, context: &SpriteContext) -> BTreeMap<usize, Vec<SceneSprite>> {
        let mut sprites = BTreeMap::new();
        self.visit(&mut |system| {
            system.append_sprites(context, Output::InScene(sprites.entry(system.definition).or_default()))
        });
        sprites.retain(|_, sprites| !sprites.is_empty());
        sprites
    }

    fn append_sprites<'a>(&self, context: &SpriteContext<'a>, output: Output<'a>) {
        let definition = &context.definitions[self.definition];
        let Some(material) = definition.material else { return };
        let texture = &context.textures[material.texture];
        let camera = if definition.is_perspective() { context.perspective } else { context.orthographic };
        // In world space the layer's scale does not apply to positions, but it still applies to sizes.
        let size_scale = if definition.flags.has(WORLD_SPACE) {
            (self.to_scene.matrix3.x_axis.length() + self.to_scene.matrix3.y_axis.length()) / 2.0
        } else {
            1.0
        };
        let to_scene = self.particles_to_scene(context.definitions);
        let mut builder = SpriteBuilder {
            definition,
            to_scene,
            camera_axes: context.camera_axes,
            projection: camera * to_scene,
            size_scale,
            frame_aspect: texture.size.y / texture.size.x,
            frame_count: texture.durations.len(),
            scene_size: context.scene_size,
            budget: self.particles.len() * context.max_sprites_per_particle,
            output,
        };
        for renderer in &definition.renderers {
            renderer.draw(self, &mut builder);
        }
    }
}

enum Output<'a> {
    Projected(&'a mut Vec<Sprite>),
    InScene(&'a mut Vec<SceneSprite>),
}

/// A point that a ribbon passes through.
#[derive(Clone, Copy)]
pub(super) struct RibbonPoint {
    pub position: Vec3,
    pub color: Vec4,
    pub half_width: f32,
    /// The texture coordinate along the ribbon.
    pub v: f32,
}

impl RibbonPoint {
    pub fn new(particle: &Particle, v: f32) -> Self {
        let attributes = particle.attributes;
        let color = attributes.color.extend(attributes.alpha);
        Self { position: particle.position, color, half_width: attributes.size, v }
    }
}

/// The top or the bottom edge of a sprite, in particle space.
#[derive(Clone, Copy)]
struct Edge {
    left: Vec3,
    right: Vec3,
    color: Vec4,
    v: f32,
}

/// Projects the sprites of one system, and collects those that can be seen.
pub(super) struct SpriteBuilder<'a> {
    definition: &'a Definition,
    /// The transform from particle space to the scene.
    pub to_scene: Affine3A,
    pub camera_axes: Mat3,
    /// The transform from particle space to the draw list.
    projection: Mat4,
    size_scale: f32,
    /// The height of one frame of the texture, divided by its width.
    frame_aspect: f32,
    frame_count: usize,
    scene_size: Vec2,
    /// How many more sprites may be made. Those that cannot be seen count too.
    pub budget: usize,
    output: Output<'a>,
}

impl SpriteBuilder<'_> {
    #[inline]
    pub fn frame_of(&self, particle: &Particle) -> f32 {
        if self.frame_count <= 1 {
            return 0.0;
        }
        let count = self.frame_count as f32;
        match self.definition.frame_mode {
            FrameMode::Random => (particle.random * count).floor(),
            FrameMode::Sequence { plays } => {
                let frame = (particle.life_fraction * plays).rem_euclid(1.0) * count;
                // The last frame is held, and does not blend into the first.
                if self.definition.flags.has(NO_FRAME_BLENDING) { frame.floor() } else { frame.min(count - 1.0) }
            }
        }
    }

    /// Adds a sprite around a particle. `right` and `up` are its axes, before the particle's size scales them.
    #[inline]
    pub fn add_particle(&mut self, particle: &Particle, right: Vec3, up: Vec3) {
        let half_size = particle.attributes.size * self.size_scale / 2.0;
        let right = right * half_size;
        let up = up * half_size * self.frame_aspect;
        let center = particle.position;
        let color = particle.attributes.color.extend(particle.attributes.alpha);
        let top = Edge { left: center - right + up, right: center + right + up, color, v: 0.0 };
        let bottom = Edge { left: center - right - up, right: center + right - up, color, v: 1.0 };
        self.add_sprite(top, bottom, self.frame_of(particle));
    }

    /// Adds a strip of sprites along a Catmull-Rom spline through the points.
    pub fn add_ribbon(&mut self, points: &[RibbonPoint], ribbon: Ribbon, normal: Vec3, frame: f32) {
        let sprites_per_segment = ribbon.subdivision + 1;
        let mut previous_edge = None;
        for (segment, ends) in points.windows(2).enumerate().take(self.budget / sprites_per_segment) {
            let from = ends[0];
            let to = ends[1];
            let start_tangent = (to.position - points[segment.saturating_sub(1)].position) / 2.0;
            let end_tangent = (points[(segment + 2).min(points.len() - 1)].position - from.position) / 2.0;
            let chord = to.position - from.position;
            let quadratic = 3.0 * chord - 2.0 * start_tangent - end_tangent;
            let cubic = start_tangent + end_tangent - 2.0 * chord;

            // Each segment but the first starts at the edge that the one before it ended with.
            let first_edge = if segment == 0 { 0 } else { 1 };
            for edge_index in first_edge..=sprites_per_segment {
                let t = edge_index as f32 / sprites_per_segment as f32;
                let center = from.position + t * (start_tangent + t * (quadratic + t * cubic));
                let tangent = start_tangent + t * (2.0 * quadratic + 3.0 * t * cubic);
                let half_width = lerp(from.half_width, to.half_width, t);
                let sideways = normal.cross(tangent).normalize_or_zero() * half_width * self.size_scale;
                let edge = Edge {
                    left: center - sideways,
                    right: center + sideways,
                    color: from.color.lerp(to.color, t),
                    v: lerp(from.v, to.v, t) * ribbon.uv_scale,
                };
                if let Some(previous) = previous_edge.replace(edge) {
                    self.add_sprite(previous, edge, frame);
                }
            }
        }
    }

    #[inline]
    fn add_sprite(&mut self, top: Edge, bottom: Edge, frame: f32) {
        self.budget = self.budget.saturating_sub(1);
        let own_corners = [top.left, top.right, bottom.left, bottom.right];
        let clip = own_corners.map(|corner| self.projection * corner.extend(1.0));
        let corners = clip.map(|corner| corner.xy() / corner.w);
        let v_range = Vec2::new(top.v, bottom.v);

        let [a, b, c, d] = corners;
        let min = a.min(b).min(c).min(d);
        let max = a.max(b).max(c).max(d);
        let is_in_view = max.cmpgt(min.max(Vec2::ZERO)).all() && min.cmplt(self.scene_size).all();
        // A sum is finite only if all its terms are.
        let is_valid = clip.iter().all(|corner| corner.w > MIN_CLIP_W)
            && (a + b + c + d + v_range + frame).is_finite()
            && (top.color + bottom.color).is_finite();
        if !(is_in_view && is_valid && top.color.w.max(bottom.color.w) > 0.0) {
            return;
        }
        let colors = [top.color.into(), bottom.color.into()];
        match &mut self.output {
            Output::Projected(sprites) => sprites.push(Sprite { corners, colors, v_range, frame }),
            Output::InScene(sprites) => sprites.push(SceneSprite {
                corners: own_corners.map(|corner| self.to_scene.transform_point3(corner)),
                colors,
                v_range,
                sheet_fraction: frame / self.frame_count.max(1) as f32,
            }),
        }
    }
}
