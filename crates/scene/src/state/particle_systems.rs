//! Runs the particle system of each particle layer, and holds them all to the scene's limits.

use glam::{Mat4, Vec2};
use walld_base::anim::Spectrum;
use walld_base::limits;

use super::PlaybackCommand;
use super::layers::Layers;
use super::particle_memory::{max_particles, record_particles};
use super::rigs::Rigs;
use crate::model::Capsule;
use crate::particles::{Capacity, EmitterControl, PlacedMask, Population, StepContext, System};
use crate::scene::{ParticleLayer, Scene, SceneValues};
use crate::wall_clock::WallClock;

/// The cost of stepping a system without its particles, in units of the cost of one particle.
const SYSTEM_COST: usize = 20;
/// A scene's warm-up is cut short once it has cost this much.
const MAX_WARM_UP_COST: usize = 50_000_000;
/// The length of a warm-up step, in seconds.
const WARM_UP_STEP: f32 = 0.05;
/// A system with at least this `maxcount` warms up in longer steps.
const LARGE_SYSTEM_PARTICLES: f32 = 500.0;
const LARGE_SYSTEM_WARM_UP_STEP: f32 = 0.2;
/// In scene files older than this version, the colour override also multiplies the colour at birth.
const FIRST_VERSION_WITHOUT_BIRTH_TINT: f64 = 5.0;

#[derive(Debug, Clone, Default)]
pub(crate) struct ParticleSystems {
    /// Indexed by layer.
    layers: Vec<LayerParticles>,
    /// An upper bound on the number of living particles.
    count: usize,
    /// The most particles that were allowed in the last step.
    limit: usize,
}

#[derive(Debug, Clone, Default)]
struct LayerParticles {
    /// `None` until the layer's first step, and again after the layer is hidden or stopped.
    system: Option<System>,
    control: EmitterControl,
    /// Where the emission mask lay in the last step.
    mask_to_scene: Option<Mat4>,
}

/// What the particles read from the rest of the state.
pub(super) struct ParticleInputs<'a> {
    pub values: SceneValues<'a>,
    pub layers: &'a Layers,
    pub rigs: &'a Rigs,
    pub spectrum: &'a Spectrum,
    pub time: f64,
    pub wall_clock: WallClock,
    /// The pointer's position in the scene.
    pub cursor: Vec2,
}

impl ParticleSystems {
    pub fn grow(&mut self, layer_count: usize) {
        self.layers.resize(layer_count, LayerParticles::default());
    }

    pub fn reset_layer(&mut self, layer: usize) {
        self.layers[layer] = LayerParticles::default();
    }

    /// Drops the systems of hidden layers, so that they start from the beginning when they are shown again.
    pub fn clear_hidden(&mut self, layers: &Layers) {
        for (layer, particles) in self.layers.iter_mut().enumerate() {
            if !layers[layer].is_visible {
                particles.system = None;
                particles.mask_to_scene = None;
            }
        }
    }

    /// Runs the system of each visible layer for its `starttime`.
    pub(super) fn warm_up(&mut self, inputs: &ParticleInputs) {
        let scene = inputs.values.scene;
        let mut capacity = self.begin_step(scene);
        let mut total_cost = 0;
        for (layer_index, layer) in scene.particle_layers() {
            if !inputs.layers[layer_index].is_visible {
                continue;
            }
            let definition = &scene.particle_definitions[layer.definition];
            let is_large = definition.max_count >= LARGE_SYSTEM_PARTICLES;
            let step_seconds = if is_large { LARGE_SYSTEM_WARM_UP_STEP } else { WARM_UP_STEP };
            for _ in 0..(definition.warm_up_seconds / step_seconds).round() as usize {
                if total_cost > MAX_WARM_UP_COST || scene.cancel.is_cancelled() {
                    break;
                }
                let before = self.layer_population(layer_index);
                let context = StepContext {
                    scene_time: 0.0,
                    is_warming_up: true,
                    ..inputs.step_context(layer, self.layers[layer_index].control, step_seconds)
                };
                // A step only takes from the capacity. What dies in it is given back by counting again.
                self.step_layer(layer_index, layer, inputs, &context, &mut capacity.clone());
                let after = self.layer_population(layer_index);
                capacity.particles = (capacity.particles + before.particles).saturating_sub(after.particles);
                capacity.systems = (capacity.systems + before.systems).saturating_sub(after.systems);
                total_cost += cost_of(after);
            }
        }
        self.count = self.population(scene).particles;
        record_particles(scene, self.count);
    }

    pub(super) fn step(&mut self, inputs: &ParticleInputs, delta: f32) {
        let scene = inputs.values.scene;
        let mut capacity = self.begin_step(scene);
        for (layer_index, layer) in scene.particle_layers() {
            let context = inputs.step_context(layer, self.layers[layer_index].control, delta);
            self.step_layer(layer_index, layer, inputs, &context, &mut capacity);
        }
        self.count = self.limit - capacity.particles;
        record_particles(scene, self.count);
    }

    fn step_layer(
        &mut self,
        layer_index: usize,
        layer: &ParticleLayer,
        inputs: &ParticleInputs,
        context: &StepContext,
        capacity: &mut Capacity,
    ) {
        let scene = inputs.values.scene;
        let particles = &mut self.layers[layer_index];
        particles.control.extra_particles = 0;
        if inputs.layers[layer_index].is_visible && !scene.cancel.is_cancelled() {
            let seed = scene.layers[layer_index].id as u32;
            let system = particles
                .system
                .get_or_insert_with(|| System::new(layer.definition, &scene.particle_definitions, seed));
            let capsules = inputs.capsules(layer);
            let emission_mask = context.emission_mask.map(|mask| PlacedMask {
                previous_to_scene: particles.mask_to_scene.replace(mask.to_scene).unwrap_or(mask.to_scene),
                ..mask
            });
            system.step(
                &StepContext { capsules: &capsules, emission_mask, ..*context },
                inputs.layers[layer_index].to_scene,
                capacity,
            );
        }
    }

    /// Returns whether a layer has particles, or will emit some while its overrides and the spectrum stay as they are.
    pub fn can_change(
        &self,
        layer_index: usize,
        layer: &ParticleLayer,
        values: SceneValues,
        spectrum: &Spectrum,
    ) -> bool {
        let LayerParticles { system, control, .. } = &self.layers[layer_index];
        let Some(system) = system else { return true };
        control.extra_particles > 0
            || !system.is_exhausted(
                &values.scene.particle_definitions,
                &layer.overrides(values),
                spectrum,
                control.is_paused,
            )
    }

    /// Carries out a script's command, and returns whether that changed anything.
    pub fn control(&mut self, layer: usize, command: PlaybackCommand, scene: &Scene) -> bool {
        let LayerParticles { system, control, .. } = &mut self.layers[layer];
        let was_paused = std::mem::replace(&mut control.is_paused, command != PlaybackCommand::Play);
        let dropped = system.take_if(|system| match command {
            // Dropping a finished system makes the next step start it again.
            PlaybackCommand::Play => system.have_emitters_ended(&scene.particle_definitions),
            PlaybackCommand::Pause => false,
            PlaybackCommand::Stop => !was_paused || system.population().particles > 0,
        });
        dropped.is_some() || was_paused != control.is_paused
    }

    pub fn is_emitting(&self, layer: usize, scene: &Scene) -> bool {
        let LayerParticles { system, control, .. } = &self.layers[layer];
        !control.is_paused
            && system.as_ref().is_none_or(|system| !system.have_emitters_ended(&scene.particle_definitions))
    }

    pub fn emit(&mut self, layer: usize, count: usize) {
        let control = &mut self.layers[layer].control;
        control.extra_particles = control.extra_particles.saturating_add(count);
    }

    pub fn system(&self, layer: usize) -> Option<&System> {
        self.layers[layer].system.as_ref()
    }

    /// Returns an upper bound on the number of living particles.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Returns the limit on the number of particles, if the last step reached it.
    pub fn reached_limit(&self) -> Option<usize> {
        (self.count >= self.limit).then_some(self.limit)
    }

    /// Returns how many sprites each particle may have. There are fewer in all if the limit on particles is lower.
    pub fn max_sprites_per_particle(&self) -> usize {
        (limits::SPRITES / limits::PARTICLES * self.limit / self.count.max(1)).max(1)
    }

    /// Estimates the cost of one step, in units of the cost of one particle.
    pub fn cost(&self, scene: &Scene) -> usize {
        cost_of(self.population(scene))
    }

    fn layer_population(&self, layer: usize) -> Population {
        self.system(layer).map(System::population).unwrap_or_default()
    }

    fn population(&self, scene: &Scene) -> Population {
        let mut total = Population::default();
        for (layer, _) in scene.particle_layers() {
            let population = self.layer_population(layer);
            total.particles += population.particles;
            total.systems += population.systems;
        }
        total
    }

    /// Sets the limit for the step that begins, and returns what may still be born in it.
    fn begin_step(&mut self, scene: &Scene) -> Capacity {
        let population = self.population(scene);
        self.limit = max_particles(scene);
        Capacity {
            particles: self.limit.saturating_sub(population.particles),
            // A system takes about as much memory as a particle is counted for.
            systems: limits::PARTICLE_SYSTEMS.min(self.limit).saturating_sub(population.systems),
        }
    }
}

impl<'a> ParticleInputs<'a> {
    fn step_context(&self, layer: &ParticleLayer, control: EmitterControl, frame_time: f32) -> StepContext<'a> {
        let scene = self.values.scene;
        StepContext {
            definitions: &scene.particle_definitions,
            spectrum: self.spectrum,
            control,
            overrides: layer.overrides(self.values),
            frame_time,
            scene_time: self.time as f32,
            wall_clock: self.wall_clock,
            scene_size: scene.extent(),
            cursor: self.cursor.extend(0.0),
            emission_mask: layer.image_layer.and_then(|image_layer| self.emission_mask(image_layer)),
            tints_at_birth: scene.file_version < FIRST_VERSION_WITHOUT_BIRTH_TINT,
            is_warming_up: false,
            capsules: &[],
        }
    }

    fn capsules(&self, layer: &ParticleLayer) -> Vec<Capsule> {
        let rigs = layer
            .collision_layers
            .iter()
            .filter_map(|&other| Some((self.rigs.get(other)?, self.layers[other].to_scene)));
        rigs.flat_map(|(rig, to_scene)| rig.capsules(to_scene)).collect()
    }

    fn emission_mask(&self, image_layer: usize) -> Option<PlacedMask<'a>> {
        let scene = self.values.scene;
        let mask = scene.emission_masks.get(&scene.layers[image_layer].texture()?)?;
        let to_scene = self.layers.quad_to_scene(image_layer, self.values);
        Some(PlacedMask { mask, to_scene, previous_to_scene: to_scene })
    }
}

fn cost_of(population: Population) -> usize {
    population.particles + SYSTEM_COST * population.systems
}
