//! Child systems, which a system starts once, or for each of its particles as that is born or dies.

use glam::{Affine3A, Vec3};
use walld_base::limits;

use super::context::{Capacity, StepContext};
use super::emitter::EmitterState;
use super::params::{Flags, Params};
use super::particle::Particle;
use super::system::{Parent, System};
use crate::transform::local_transform;

// The flags of a child.
/// The child's control points take the positions of the parent's particles.
const PARTICLES_DRIVE_POINTS: u32 = 1;
/// The child's emitters restart whenever an emitter of the parent begins a period.
const RESTARTS_WITH_PERIOD: u32 = 2;

/// One entry of a particle file's `children`.
#[derive(Debug)]
pub struct Child {
    pub definition: usize,
    pub trigger: Trigger,
    /// The child's transform relative to the parent system, or to the particle that started it.
    transform: Affine3A,
    max_instances: usize,
    /// The chance that a particle starts an instance.
    probability: f32,
    flags: Flags,
    first_driven_point: usize,
}

/// What starts an instance of a child.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trigger {
    /// One instance starts with the parent.
    Static,
    /// An instance starts with each particle, moves with it, and stops emitting when it dies.
    Follow,
    /// An instance starts where each particle is born.
    Birth,
    /// An instance starts where each particle dies.
    Death,
}

/// One running instance of a child.
#[derive(Debug, Clone)]
pub struct ChildSystem {
    pub system: System,
    /// A copy of the particle that started the instance. For a follower it is updated while the particle lives.
    parent_particle: Option<Particle>,
}

/// The births and deaths of one step.
pub(super) struct LifeEvents {
    /// The particles from this index on were born in the step.
    pub first_born: usize,
    /// Deaths are recorded only if a child is triggered by them.
    pub died: Vec<Particle>,
}

impl Child {
    pub fn read(definition: usize, params: &Params) -> Self {
        Self {
            definition,
            trigger: match params.word("type", "static").as_str() {
                "eventfollow" => Trigger::Follow,
                "eventspawn" => Trigger::Birth,
                "eventdeath" => Trigger::Death,
                _ => Trigger::Static,
            },
            transform: local_transform(
                params.vector("origin", Vec3::ZERO),
                params.vector("angles", Vec3::ZERO),
                params.vector("scale", Vec3::ONE),
            ),
            max_instances: params.number("maxcount", 10.0) as usize,
            probability: params.number("probability", 1.0),
            flags: params.flags(0, PARTICLES_DRIVE_POINTS | RESTARTS_WITH_PERIOD),
            first_driven_point: params.point("controlpointstartindex", 0),
        }
    }

    pub fn is_static(&self) -> bool {
        self.trigger == Trigger::Static
    }
}

impl System {
    /// Starts, steps and removes the instances of each child. `depth` is this system's depth in the tree.
    pub(super) fn step_children(
        &mut self,
        context: &StepContext,
        events: &LifeEvents,
        depth: usize,
        capacity: &mut Capacity,
    ) {
        let definition = &context.definitions[self.definition];
        let is_first_step = self.children.is_empty();
        self.children.resize(definition.children.len(), Vec::new());
        if depth >= limits::PARTICLE_DEPTH {
            return;
        }
        let period_began = self.emitters.iter().any(|emitter| emitter.period_began);

        // The instances are taken out while they step, since each of them borrows this system as its parent.
        let mut children = std::mem::take(&mut self.children);
        for (child, instances) in definition.children.iter().zip(&mut children) {
            if context.is_warming_up && !child.is_static() {
                continue;
            }
            self.start_instances(child, instances, is_first_step, events, context, capacity);
            for instance in instances.iter_mut() {
                if period_began && child.flags.has(RESTARTS_WITH_PERIOD) {
                    instance.system.emitters.fill(EmitterState::default());
                }
                self.step_instance(child, instance, context, depth, capacity);
            }
            if !child.is_static() {
                let StepContext { definitions, overrides, spectrum, control, .. } = context;
                instances.retain(|instance| {
                    !instance.system.is_exhausted(definitions, overrides, spectrum, control.is_paused)
                });
            }
        }
        self.children = children;
    }

    fn start_instances(
        &mut self,
        child: &Child,
        instances: &mut Vec<ChildSystem>,
        is_first_step: bool,
        events: &LifeEvents,
        context: &StepContext,
        capacity: &mut Capacity,
    ) {
        let triggering_particles = match child.trigger {
            Trigger::Static => &[][..],
            Trigger::Death => &events.died,
            Trigger::Follow | Trigger::Birth => &self.particles[events.first_born..],
        };
        for &particle in triggering_particles {
            if instances.len() < child.max_instances && self.rng.next_f32() < child.probability && capacity.systems > 0
            {
                capacity.systems -= 1;
                let system = System::new(child.definition, context.definitions, self.rng.next_u32());
                instances.push(ChildSystem { system, parent_particle: Some(particle) });
            }
        }
        if child.is_static() && is_first_step && capacity.systems > 0 {
            capacity.systems -= 1;
            let system = System::new(child.definition, context.definitions, self.rng.next_u32());
            instances.push(ChildSystem { system, parent_particle: None });
        }
    }

    fn step_instance(
        &self,
        child: &Child,
        instance: &mut ChildSystem,
        context: &StepContext,
        depth: usize,
        capacity: &mut Capacity,
    ) {
        let ChildSystem { system, parent_particle } = instance;
        let mut anchor = self.to_scene;
        if let Some(particle) = parent_particle {
            if child.trigger == Trigger::Follow {
                match self.particles.binary_search_by_key(&particle.id, |other| other.id) {
                    Ok(position) => *particle = self.particles[position],
                    Err(_) => system.is_stopped = true,
                }
            }
            anchor.translation =
                self.particles_to_scene(context.definitions).transform_point3(particle.position).into();
        } else {
            system.is_stopped = self.is_stopped;
        }
        let parent = Parent {
            system: self,
            particle: parent_particle.as_ref(),
            first_driven_point: child.flags.has(PARTICLES_DRIVE_POINTS).then_some(child.first_driven_point),
            depth,
        };
        system.step_under(Some(parent), context, anchor * child.transform, capacity);
    }
}
