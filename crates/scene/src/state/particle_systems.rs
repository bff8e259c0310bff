//! Where particles meet the rest of a world: its clock, its slots and its draw list.

use std::sync::Arc;

use glam::{Affine2, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};
use walld_base::anim::Spectrum;
use walld_base::limits;

use super::definition::{PERSPECTIVE, WORLD_SPACE};
use super::draw::Sheet;
use super::{CONTROL_POINTS, Conditions, Overrides, Room, SpriteBatch, System};
use crate::{DrawItem, DrawableKind, Fill, Geometry, NodeId, PlaybackCommand, Scene, SceneState, SlotId};

/// The first slots of a layer's `instanceoverride`. `colorn` and `POINT_OVERRIDES` follow them.
pub const OVERRIDES: [&str; 7] = ["alpha", "lifetime", "brightness", "size", "count", "speed", "rate"];
pub const POINT_OVERRIDES: [&str; CONTROL_POINTS] = [
    "controlpoint0",
    "controlpoint1",
    "controlpoint2",
    "controlpoint3",
    "controlpoint4",
    "controlpoint5",
    "controlpoint6",
    "controlpoint7",
];
/// Particles and systems stepped, after which a scene's warm-up is cut short.
const WARM_UP_WORK: usize = 50_000_000;
const WORK_OF_A_SYSTEM: usize = 20;

#[derive(Debug, Clone)]
pub struct ParticleLayer {
    definition: usize,
    /// The layer whose picture a `layerimage` emitter uses.
    pub image_layer: Option<usize>,
    first_override: SlotId,
    /// The file sets `colorn`, so that even white counts.
    states_color: bool,
    /// The older key, which runs up to 255.
    color_levels: Option<SlotId>,
    /// The file sets that point, so that even zero counts.
    states_offset: [bool; CONTROL_POINTS],
    angles: [Option<SlotId>; CONTROL_POINTS],
}

impl ParticleLayer {
    /// `states` tells whether the file has a key in `instanceoverride`.
    pub fn new(definition: usize, scene: &Scene, overrides: NodeId, states: impl Fn(&str) -> bool) -> Self {
        Self {
            definition,
            image_layer: None,
            first_override: scene.owners[overrides].slots.start,
            states_color: states("colorn"),
            color_levels: scene.find_slot(overrides, "color"),
            states_offset: POINT_OVERRIDES.map(states),
            angles: std::array::from_fn(|index| scene.find_slot(overrides, &format!("controlpointangle{index}"))),
        }
    }

    pub fn listens(&self, scene: &Scene) -> bool {
        scene.particles[self.definition].listens
    }
}

impl SceneState {
    /// Runs each system that is on show for its `starttime`.
    pub(crate) fn warm_particles(&mut self) {
        self.place_layers();
        let (scene, mut work) = (self.scene.clone(), 0);
        let mut room = self.room();
        for (index, layer) in scene.particle_layers() {
            let definition = &scene.particles[layer.definition];
            let seconds = if definition.max_count >= 500.0 { 0.2 } else { 0.05 };
            for _ in 0..(definition.warm_up / seconds).round() as usize {
                if work > WARM_UP_WORK || !self.layers[index].visible {
                    break;
                }
                let before = self.layers[index].particles.as_ref().map_or((0, 0), System::population);
                self.step_system(&scene, index, layer, (seconds, true), &mut room.clone());
                let after = self.layers[index].particles.as_ref().map_or((0, 0), System::population);
                room.particles = (room.particles + before.0).saturating_sub(after.0);
                room.systems = (room.systems + before.1).saturating_sub(after.1);
                work += after.0 + WORK_OF_A_SYSTEM * after.1;
            }
        }
        self.particle_count = self.population().0;
    }

    /// Returns whether the picture may have changed.
    pub(crate) fn step_particles(&mut self, seconds: f32) -> bool {
        if self.scene.particles.is_empty() {
            return false;
        }
        self.place_layers();
        let (scene, mut room) = (self.scene.clone(), self.room());
        for (index, layer) in scene.particle_layers() {
            self.step_system(&scene, index, layer, (seconds, false), &mut room);
        }
        self.particle_count = limits::PARTICLES - room.particles;
        self.has_overflowed |= room.particles == 0;
        self.particle_count > 0
    }

    /// About how many timelines cost as much as a step of all the particles.
    pub fn particle_work(&self) -> usize {
        let (particles, systems) = self.population();
        particles + WORK_OF_A_SYSTEM * systems
    }

    pub(crate) fn particles_go_on(&self, index: usize, layer: &ParticleLayer) -> bool {
        let conditions = self.conditions(&self.scene, &self.spectrum, index, layer, (0.0, false));
        let state = &self.layers[index];
        state.emitting.extra > 0 || state.particles.as_ref().is_none_or(|system| !system.is_over(&conditions))
    }

    pub(crate) fn steer_particles(&mut self, index: usize, order: PlaybackCommand) {
        let (state, definitions) = (&mut self.layers[index], &self.scene.particles);
        let was_paused = std::mem::replace(&mut state.emitting.is_paused, order != PlaybackCommand::Play);
        let is_cleared = state.particles.take_if(|system| match order {
            PlaybackCommand::Play => system.has_finished(definitions),
            PlaybackCommand::Pause => false,
            PlaybackCommand::Stop => !was_paused || system.population().0 > 0,
        });
        self.revision += u64::from(is_cleared.is_some() || was_paused != state.emitting.is_paused);
    }

    pub(crate) fn is_emitting(&self, index: usize) -> bool {
        let state = &self.layers[index];
        matches!(self.scene.layers[index].face(), Some(DrawableKind::Particles(_)))
            && !state.emitting.is_paused
            && state.particles.as_ref().is_none_or(|system| !system.has_finished(&self.scene.particles))
    }

    /// They are born in the next tick.
    pub fn emit_particles(&mut self, index: usize, count: usize) {
        let emitting = &mut self.layers[index].emitting;
        emitting.extra = emitting.extra.saturating_add(count);
        self.revision += 1;
    }

    fn population(&self) -> (usize, usize) {
        let systems = self.scene.particle_layers().filter_map(|(index, _)| self.layers[index].particles.as_ref());
        systems.map(System::population).fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1))
    }

    fn room(&self) -> Room {
        let (particles, systems) = self.population();
        Room {
            particles: limits::PARTICLES.saturating_sub(particles),
            systems: limits::PARTICLE_SYSTEMS.saturating_sub(systems),
        }
    }

    fn step_system(&mut self, scene: &Scene, index: usize, layer: &ParticleLayer, step: (f32, bool), room: &mut Room) {
        let (conditions, state) = (self.conditions(scene, &self.spectrum, index, layer, step), &mut self.layers[index]);
        state.emitting.extra = 0;
        if state.visible {
            let system = state
                .particles
                .get_or_insert_with(|| System::new(layer.definition, &scene.particles, scene.layers[index].id as u32));
            system.step(&conditions, state.to_scene, None, room);
        }
    }

    fn conditions<'m>(
        &self,
        scene: &'m Scene,
        spectrum: &'m Spectrum,
        index: usize,
        layer: &ParticleLayer,
        (frame_time, is_warming): (f32, bool),
    ) -> Conditions<'m> {
        let vector = |slot| self.drawn(slot).xyz();
        let [alpha, lifetime, brightness, size, count, speed, rate] =
            std::array::from_fn(|index| vector(layer.first_override + index).x);
        let color = Some(vector(layer.first_override + OVERRIDES.len()))
            .filter(|&color| layer.states_color || color != Vec3::ONE);
        Conditions {
            definitions: &scene.particles,
            spectrum,
            emitting: self.layers[index].emitting,
            overrides: Overrides {
                alpha,
                lifetime,
                brightness,
                size,
                count,
                speed,
                rate: rate.max(0.01),
                color: color.or(layer.color_levels.map(|slot| vector(slot) / 255.0)),
                offsets: std::array::from_fn(|index| {
                    Some(vector(layer.first_override + OVERRIDES.len() + 1 + index))
                        .filter(|&offset| layer.states_offset[index] || offset != Vec3::ZERO)
                }),
                angles: layer.angles.map(|slot| slot.map_or(Vec3::ZERO, vector)),
            },
            frame_time,
            scene_time: if is_warming { 0.0 } else { self.clock.time() as f32 },
            scene_size: self.extent(),
            cursor: self.unproject(self.cursor()).extend(0.0),
            stencil: layer
                .image_layer
                .and_then(|index| Some((&**scene.stencils.get(&scene.layers[index].texture()?)?, self.outline(index)))),
            tints_at_birth: scene.version < 5.0,
            is_warming,
        }
    }

    /// Its place is the box around all the sprites.
    pub(crate) fn particle_quad(&self, id: usize, index: usize) -> Option<DrawItem> {
        let (scene, mut batches) = (&*self.scene, Vec::<SpriteBatch>::new());
        self.layers[index].particles.as_ref()?.visit(&mut |system| {
            let definition = &scene.particles[system.definition];
            let Some(mut material) = definition.material.filter(|_| !system.particles.is_empty()) else { return };
            material.sampling.clamp &= !definition.renderers.iter().any(|renderer| renderer.tiles());
            let mut batch = batches
                .pop_if(|last| last.material == material)
                .unwrap_or(SpriteBatch { material, sprites: Vec::new() });
            batch.sprites.reserve(system.particles.len());
            let (texture, axes) = (&scene.textures[material.texture], system.to_scene.matrix3);
            let mut sheet = Sheet {
                definition,
                projection: self.projection(definition.flags.has(PERSPECTIVE))
                    * Mat4::from(system.space(&scene.particles)),
                size_scale: if definition.flags.has(WORLD_SPACE) {
                    (axes.x_axis.length() + axes.y_axis.length()) / 2.0
                } else {
                    1.0
                },
                aspect: texture.size.y / texture.size.x,
                frame_count: texture.durations.len(),
                extent: self.extent(),
                left: system.particles.len() * (limits::SPRITES / self.particle_count.max(1)),
                sprites: &mut batch.sprites,
            };
            definition.renderers.iter().for_each(|renderer| renderer.draw(system, &mut sheet));
            batches.extend(Some(batch).filter(|batch| !batch.sprites.is_empty()));
        });
        let corners = batches.iter().flat_map(|batch| &batch.sprites).flat_map(|sprite| sprite.corners);
        let (least, greatest) =
            corners.fold((Vec2::MAX, Vec2::MIN), |(least, greatest), corner| (least.min(corner), greatest.max(corner)));
        let (least, greatest) = (least.max(Vec2::ZERO), greatest.min(self.extent()));
        let bounds = Affine2::from_scale_angle_translation(greatest - least, 0.0, least);
        (!batches.is_empty()).then(|| DrawItem {
            id,
            geometry: Geometry::Sprites { bounds, batches: Arc::new(batches) },
            tint: Vec4::ONE,
            fill: Fill::Materials,
            ..DrawItem::default()
        })
    }
}

impl Scene {
    pub(crate) fn particle_layers(&self) -> impl Iterator<Item = (usize, &ParticleLayer)> {
        let layers = self.layers.iter().enumerate().filter(|_| !self.particles.is_empty());
        layers.filter_map(|(index, layer)| match &layer.surface.as_ref()?.face {
            DrawableKind::Particles(particles) => Some((index, &**particles)),
            _ => None,
        })
    }
}

impl System {
    /// The particles and the systems, with all that descend from it.
    fn population(&self) -> (usize, usize) {
        let mut sum = (0, 0);
        self.visit(&mut |system| sum = (sum.0 + system.particles.len(), sum.1 + 1));
        sum
    }
}
