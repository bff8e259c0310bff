//! One running particle system, and its step.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use walld_base::anim::Spectrum;
use walld_base::color::to_hsv;
use walld_base::noise::Random;

use super::children::{ChildSystem, LifeEvents, Trigger};
use super::context::{Capacity, Overrides, Population, StepContext, SystemStep};
use super::control_points::{CONTROL_POINTS, ControlPoint, PointInputs};
use super::definition::{Definition, WORLD_SPACE};
use super::emitter::{EmitterState, Spawn};
use super::operator::Operator;
use super::particle::{Particle, ParticleAttributes};
use super::renderer::Renderer;
use super::sequence::BirthCounts;
use super::spare_room::release_spare_room;
use super::trail::{Trail, update_trails};

/// All operators run over this many particles before the next ones are loaded, so that the particles stay in the cache.
const CHUNK_SIZE: usize = 128;
/// From this frame time on, the operators run twice per step, each time for half of the step.
const LONG_FRAME_TIME: f32 = 0.0499;
/// In longer frames than this, Wallpaper Engine shortens the time step of drag and forces.
const MAX_FULL_FORCE_FRAME_TIME: f32 = 0.025;
const FORCE_SHORTENING_EXPONENT: f32 = 0.7;
/// A colour override that is within one 8-bit level of the system's own colour has no effect.
const COLOR_TOLERANCE: f32 = 1.0 / 255.0;

#[derive(Debug, Clone, Default)]
pub struct System {
    pub(super) definition: usize,
    pub(crate) particles: Vec<Particle>,
    /// One trail for each particle, if the system has a `ropetrail` renderer.
    pub(super) trails: Vec<Trail>,
    /// The running instances of each of the definition's children. Empty until the first step.
    pub(super) children: Vec<Vec<ChildSystem>>,
    /// One state for each of the definition's emitters.
    pub(super) emitters: Vec<EmitterState>,
    /// Whether the system has stopped emitting, because the particle that it or its parent followed has died.
    pub(super) is_stopped: bool,
    /// The transform from the system's local space to the scene.
    pub(super) to_scene: Affine3A,
    pub(super) rng: Random,
    pub(super) points: [ControlPoint; CONTROL_POINTS],
    births: BirthCounts,
    age: f32,
}

/// What a child system sees of its parent.
#[derive(Clone, Copy)]
pub(super) struct Parent<'a> {
    pub system: &'a System,
    /// The particle that started the child. `None` for a static child.
    pub particle: Option<&'a Particle>,
    /// If set, the child's control points from this one on take the positions of the parent's particles.
    pub first_driven_point: Option<usize>,
    /// The parent's depth in the tree of systems. A layer's root system has the depth 1.
    pub depth: usize,
}

impl System {
    pub fn new(definition: usize, definitions: &[Arc<Definition>], seed: u32) -> Self {
        let emitters = vec![EmitterState::default(); definitions[definition].emitters.len()];
        Self { definition, emitters, rng: Random::new(seed), ..Self::default() }
    }

    /// Visits the system and all its descendants, each before its children.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        for child in self.children.iter().flatten() {
            child.system.visit(visit);
        }
    }

    /// Counts the system and all its descendants, and their particles.
    pub fn population(&self) -> Population {
        let mut population = Population::default();
        self.visit(&mut |system| {
            population.particles += system.particles.len();
            population.systems += 1;
        });
        population
    }

    /// Returns whether the system and its descendants have no particles, and will emit none while the arguments stay as
    /// they are.
    pub fn is_exhausted(
        &self,
        definitions: &[Arc<Definition>],
        overrides: &Overrides,
        spectrum: &Spectrum,
        is_paused: bool,
    ) -> bool {
        let definition = &definitions[self.definition];
        let will_emit = || {
            let count = definition.filter_overrides(*overrides).count;
            let mut emitters = definition.emitters.iter().zip(&self.emitters);
            emitters.any(|(emitter, state)| emitter.will_emit(state, count, spectrum))
        };
        let has_started_children = self.children.len() == definition.children.len();
        let mut children = self.children.iter().flatten();
        self.particles.is_empty()
            && has_started_children
            && (self.is_stopped || is_paused || !will_emit())
            && children.all(|child| child.system.is_exhausted(definitions, overrides, spectrum, is_paused))
    }

    /// Returns whether every emitter has a duration, and that duration is over.
    pub fn have_emitters_ended(&self, definitions: &[Arc<Definition>]) -> bool {
        let mut emitters = definitions[self.definition].emitters.iter().zip(&self.emitters);
        emitters.all(|(emitter, state)| emitter.has_ended(state))
    }

    /// Returns the transform from particle space to the scene.
    pub(super) fn particles_to_scene(&self, definitions: &[Arc<Definition>]) -> Affine3A {
        if definitions[self.definition].flags.has(WORLD_SPACE) { Affine3A::IDENTITY } else { self.to_scene }
    }

    /// Steps a layer's root system and all its descendants. Whatever is born is taken from `capacity`.
    pub fn step(&mut self, context: &StepContext, to_scene: Affine3A, capacity: &mut Capacity) {
        self.step_under(None, context, to_scene, capacity);
    }

    pub(super) fn step_under(
        &mut self,
        parent: Option<Parent>,
        context: &StepContext,
        to_scene: Affine3A,
        capacity: &mut Capacity,
    ) {
        let definition = &context.definitions[self.definition];
        self.to_scene = to_scene;
        let from_local = if definition.flags.has(WORLD_SPACE) { to_scene } else { Affine3A::IDENTITY };
        let inverse = self.particles_to_scene(context.definitions).inverse();
        // A layer that is scaled to nothing has no inverse.
        let from_scene = if inverse.is_finite() { inverse } else { Affine3A::IDENTITY };

        let has_aged = self.age > 0.0;
        let inputs = PointInputs { context, parent, from_local, from_scene, is_first_step: !has_aged };
        for (point_index, (point_definition, point)) in definition.points.iter().zip(&mut self.points).enumerate() {
            point_definition.update(point, point_index, &inputs);
        }

        let mut overrides = definition.filter_overrides(context.overrides);
        let color_shift = resolve_color_override(&mut overrides, definition, context.tints_at_birth);
        let seconds = context.frame_time * overrides.rate;
        let force_fraction = (MAX_FULL_FORCE_FRAME_TIME / context.frame_time).min(1.0).powf(FORCE_SHORTENING_EXPONENT);
        self.age += seconds;
        let points = self.points;
        let step = SystemStep {
            context,
            overrides,
            seconds,
            force_seconds: seconds * force_fraction,
            system_age: self.age,
            points: &points,
            from_local,
            from_scene,
            to_scene: self.particles_to_scene(context.definitions),
            color_shift,
            parent_particle: parent.and_then(|parent| parent.particle),
        };

        let extra_particles = if parent.is_none() { context.control.extra_particles } else { 0 };
        let events = self.advance_particles(definition, &step, extra_particles, capacity);
        if let Some(length) = definition.renderers.iter().find_map(Renderer::trail_length) {
            update_trails(&mut self.trails, &self.particles, length);
            release_spare_room(&mut self.trails);
        }
        let depth = parent.map_or(1, |parent| parent.depth + 1);
        self.step_children(context, &events, depth, capacity);
    }

    /// Ages the particles, removes the dead, emits new ones and runs the operators, all in one pass over the array.
    fn advance_particles(
        &mut self,
        definition: &Definition,
        step: &SystemStep,
        extra_particles: usize,
        capacity: &mut Capacity,
    ) -> LifeEvents {
        let is_long_frame = step.context.frame_time >= LONG_FRAME_TIME && !step.context.is_warming_up;
        let substep_count: u8 = if is_long_frame { 2 } else { 1 };
        let substep = SystemStep {
            seconds: step.seconds / f32::from(substep_count),
            force_seconds: step.force_seconds / f32::from(substep_count),
            ..*step
        };
        let run_operators = |particles: &mut [Particle]| {
            for _ in 0..substep_count {
                for particle in particles.iter_mut() {
                    particle.attributes = particle.initial_attributes;
                }
                for operator in &definition.operators {
                    operator.apply(particles, &substep);
                }
            }
        };
        let needs_all_particles = definition.operators.iter().any(Operator::needs_all_particles);
        let chunk_size = if needs_all_particles { usize::MAX } else { CHUNK_SIZE };
        let records_deaths = definition.children.iter().any(|child| child.trigger == Trigger::Death);

        // The survivors move to the front. The operators have run on those before `chunk_start`.
        let mut died = Vec::new();
        let mut survivors = 0;
        let mut chunk_start = 0;
        for particle in 0..self.particles.len() {
            let age = self.particles[particle].age + step.seconds;
            let lifetime = self.particles[particle].lifetime;
            if age < lifetime {
                self.particles[survivors] = Particle { age, life_fraction: age / lifetime, ..self.particles[particle] };
                survivors += 1;
            } else if records_deaths {
                died.push(self.particles[particle]);
            }
            if survivors - chunk_start == chunk_size {
                run_operators(&mut self.particles[chunk_start..survivors]);
                chunk_start = survivors;
            }
        }
        self.particles.truncate(survivors);

        if !self.is_stopped {
            self.emit(definition, step, extra_particles, capacity);
        }
        for chunk in self.particles[chunk_start..].chunks_mut(chunk_size) {
            run_operators(chunk);
        }
        release_spare_room(&mut self.particles);
        LifeEvents { first_born: survivors, died }
    }

    /// Runs the emitters. The first of them also emits `extra_particles`.
    fn emit(
        &mut self,
        definition: &Definition,
        step: &SystemStep,
        mut extra_particles: usize,
        capacity: &mut Capacity,
    ) {
        // A pause does not stop a child system that a particle has already started.
        let is_paused = step.context.control.is_paused && step.parent_particle.is_none();
        let max_count = (definition.max_count * step.overrides.count).ceil() as usize;
        for (emitter, state) in definition.emitters.iter().zip(&mut self.emitters) {
            let free = max_count.saturating_sub(self.particles.len()).min(capacity.particles);
            let due = if is_paused { 0 } else { emitter.step(state, step, free, &mut self.rng) };
            let count = due.saturating_add(std::mem::take(&mut extra_particles)).min(free);
            capacity.particles -= count;
            if state.period_began {
                self.births.in_period = 0;
            }
            for _ in 0..count {
                let Some(spawn) = emitter.spawn(step, &mut self.rng) else { break };
                self.particles.push(new_particle(spawn, definition, step, self.births, &mut self.rng));
                self.births.total += 1;
                self.births.in_period += 1;
            }
        }
    }
}

/// Decides how the colour override acts, and returns the shift in HSV that it causes.
///
/// If the definition has a colour of its own, the override shifts that colour. Otherwise it stays in `overrides`, and
/// multiplies each particle's colour at birth. With `tints_at_birth` it does both.
fn resolve_color_override(overrides: &mut Overrides, definition: &Definition, tints_at_birth: bool) -> Option<Vec3> {
    let color = overrides.color.take()?;
    let base_color = definition.base_color();
    if color.abs_diff_eq(base_color.unwrap_or(Vec3::ONE), COLOR_TOLERANCE) {
        return None;
    }
    if base_color.is_none() || tints_at_birth {
        overrides.color = Some(color);
    }
    Some(to_hsv(color) - to_hsv(base_color?))
}

#[inline]
fn new_particle(
    spawn: Spawn,
    definition: &Definition,
    step: &SystemStep,
    births: BirthCounts,
    rng: &mut Random,
) -> Particle {
    let overrides = &step.overrides;
    let color = spawn.color * overrides.color.unwrap_or(Vec3::ONE);
    let attributes = ParticleAttributes { color, alpha: 1.0, size: 0.5 };
    let mut particle = Particle {
        position: spawn.position,
        velocity: spawn.velocity,
        rotation: Vec3::ZERO,
        angular_velocity: Vec3::ZERO,
        age: 0.0,
        lifetime: 1.0,
        life_fraction: 0.0,
        attributes,
        initial_attributes: attributes,
        random: rng.next_f32(),
        id: births.total,
    };
    for initializer in &definition.initializers {
        initializer.apply(&mut particle, step, spawn.rotation, births, rng);
    }
    particle.initial_attributes = ParticleAttributes {
        color: particle.attributes.color * overrides.brightness,
        alpha: particle.attributes.alpha * overrides.alpha,
        size: particle.attributes.size,
    };
    particle.lifetime *= overrides.lifetime;

    particle
}
