//! One running system, and its step.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{Affine3A, EulerRot, Quat, Vec3};
use walld_base::color::to_hsv;
use walld_base::noise::Random;

use super::children::{Events, Offspring};
use super::definition::{Definition, PointSource, WORLD_SPACE};
use super::emit::Emission;
use super::initialize::Births;
use super::{CONTROL_POINTS, Conditions, Look, Overrides, Particle, Point, Room, Step};

/// Every operator runs over this many particles before the next are fetched, while they are in the cache.
const CHUNK: usize = 128;
/// From this frame time on, the operators run twice, on half steps.
const LONG_FRAME: f32 = 0.0499;

#[derive(Debug, Clone, Default)]
pub struct System {
    pub(super) definition: usize,
    pub(super) particles: Vec<Particle>,
    /// For rope trails, by particle: where it has been, the latest first.
    pub(super) trails: Vec<Trail>,
    /// By child of the definition.
    pub(super) children: Vec<Vec<Offspring>>,
    pub(super) emissions: Vec<Emission>,
    pub(super) is_stopped: bool,
    pub(super) to_scene: Affine3A,
    pub(super) random: Random,
    points: [Point; CONTROL_POINTS],
    births: Births,
    age: f32,
}

#[derive(Debug, Clone)]
pub struct Trail {
    id: u64,
    /// With its age then.
    pub places: VecDeque<(Vec3, f32)>,
}

/// What a child sees of its parent.
#[derive(Clone, Copy)]
pub(super) struct Parent<'a> {
    pub system: &'a System,
    pub origin: Option<&'a Particle>,
    /// The first control point that stands for one of the parent's particles.
    pub fed_points: Option<usize>,
    pub depth: usize,
}

impl System {
    pub(super) fn new(definition: usize, definitions: &[Arc<Definition>], seed: u32) -> Self {
        let emissions = vec![Emission::default(); definitions[definition].emitters.len()];
        Self { definition, emissions, random: Random::new(seed), ..Self::default() }
    }

    /// It and all that descend from it, parents first.
    pub(super) fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children.iter().flatten().for_each(|child| child.system.visit(visit));
    }

    /// No particle is left, and none will come.
    pub(super) fn is_over(&self, conditions: &Conditions) -> bool {
        let definition = &conditions.definitions[self.definition];
        let count = conditions.overrides.heeded_by(definition).count;
        let is_spent = || {
            definition
                .emitters
                .iter()
                .zip(&self.emissions)
                .all(|(emitter, state)| emitter.is_spent(state, count, conditions.spectrum))
        };
        self.particles.is_empty()
            && self.children.len() == definition.children.len()
            && (self.is_stopped || conditions.emitting.is_paused || is_spent())
            && self.children.iter().flatten().all(|child| child.system.is_over(conditions))
    }

    /// Each of its emitters has a duration, and that is over.
    pub(super) fn has_finished(&self, definitions: &[Arc<Definition>]) -> bool {
        let mut emitters = definitions[self.definition].emitters.iter().zip(&self.emissions);
        emitters.all(|(emitter, state)| emitter.has_ended(state))
    }

    /// From the space of its particles to the scene.
    pub(super) fn space(&self, definitions: &[Arc<Definition>]) -> Affine3A {
        if definitions[self.definition].flags.has(WORLD_SPACE) { Affine3A::IDENTITY } else { self.to_scene }
    }

    pub(super) fn step(
        &mut self,
        conditions: &Conditions,
        to_scene: Affine3A,
        parent: Option<Parent>,
        room: &mut Room,
    ) {
        let definition = &conditions.definitions[self.definition];
        let overrides = conditions.overrides.heeded_by(definition);
        let seconds = conditions.frame_time * overrides.rate;
        self.to_scene = to_scene;
        let from_scene =
            Some(self.space(conditions.definitions).inverse()).filter(Affine3A::is_finite).unwrap_or_default();
        let at_birth = if definition.flags.has(WORLD_SPACE) { to_scene } else { Affine3A::IDENTITY };
        self.move_points(conditions, [at_birth, from_scene], parent);
        self.age += seconds;

        let (points, own_color) = (self.points, definition.own_color());
        let color = overrides.color.filter(|color| !color.abs_diff_eq(own_color.unwrap_or(Vec3::ONE), 1.0 / 255.0));
        let step = Step {
            conditions,
            overrides: Overrides {
                color: color.filter(|_| own_color.is_none() || conditions.tints_at_birth),
                ..overrides
            },
            seconds,
            force_seconds: seconds * (0.025 / conditions.frame_time).min(1.0).powf(0.7),
            system_age: self.age,
            points: &points,
            at_birth,
            from_scene,
            color_shift: color.zip(own_color).map(|(wanted, own)| to_hsv(wanted) - to_hsv(own)),
            origin: parent.and_then(|parent| parent.origin),
        };
        let events = self.advance_particles(
            definition,
            &step,
            if parent.is_none() { conditions.emitting.extra } else { 0 },
            room,
        );
        self.extend_trails(definition);
        self.step_children(conditions, &events, parent.map_or(1, |parent| parent.depth + 1), room);
    }

    /// Ages, removes, emits and operates, in one pass over the array.
    fn advance_particles(&mut self, definition: &Definition, step: &Step, extra: usize, room: &mut Room) -> Events {
        let rounds = if step.conditions.frame_time >= LONG_FRAME && !step.conditions.is_warming { 2_u8 } else { 1 };
        let [seconds, force_seconds] = [step.seconds, step.force_seconds].map(|whole| whole / f32::from(rounds));
        let round = Step { seconds, force_seconds, ..*step };
        let operate = |particles: &mut [Particle]| {
            for _ in 0..rounds {
                particles.iter_mut().for_each(|particle| particle.look = particle.born);
                definition.operators.iter().for_each(|operator| operator.apply(particles, &round));
            }
        };
        let chunk = if definition.operators.iter().any(|operator| operator.is_social()) { usize::MAX } else { CHUNK };

        let (mut died, wants_deaths, mut kept, mut operated) = (Vec::new(), definition.wants_deaths(), 0, 0);
        for index in 0..self.particles.len() {
            let (age, lifetime) = (self.particles[index].age + step.seconds, self.particles[index].lifetime);
            if age < lifetime {
                self.particles[kept] = Particle { age, progress: age / lifetime, ..self.particles[index] };
                kept += 1;
            } else if wants_deaths {
                died.push(self.particles[index]);
            }
            if kept - operated == chunk {
                operate(&mut self.particles[operated..kept]);
                operated = kept;
            }
        }
        self.particles.truncate(kept);
        self.emit(definition, step, extra, room);
        self.particles[operated..].chunks_mut(chunk).for_each(operate);
        Events { first_born: kept, died }
    }

    fn move_points(&mut self, conditions: &Conditions, [at_birth, from_scene]: [Affine3A; 2], parent: Option<Parent>) {
        for (index, source) in conditions.definitions[self.definition].points.iter().enumerate() {
            let offset = conditions.overrides.offsets[index].unwrap_or(source.offset);
            let from_parent = |parent: Parent, position| {
                (from_scene * parent.system.space(conditions.definitions)).transform_point3(position)
            };
            let fed = parent.and_then(|parent| {
                Some((parent, parent.system.particles.get(index.checked_sub(parent.fed_points?)?)?))
            });
            let position = match (fed, parent.filter(|_| source.flags.has(PointSource::FROM_PARENT))) {
                (Some((parent, particle)), _) => from_parent(parent, particle.position),
                (_, Some(parent)) => match parent.system.points[source.parents_point].position {
                    position if source.flags.has(PointSource::UNCONVERTED) => position,
                    position => from_parent(parent, position),
                },
                _ if source.flags.has(PointSource::CURSOR) => from_scene.transform_point3(conditions.cursor + offset),
                _ if source.flags.has(PointSource::IN_SCENE) && index > 0 => from_scene.transform_point3(offset),
                _ => at_birth.transform_point3(offset),
            };
            let movement = if self.age > 0.0 { position - self.points[index].position } else { Vec3::ZERO };
            let [x, y, z] = conditions.overrides.angles[index].to_array();
            let turn = if [x, y, z] == [0.0; 3] { Quat::IDENTITY } else { Quat::from_euler(EulerRot::ZYX, z, y, x) };
            self.points[index] = Point { position, movement, turn };
        }
    }

    /// The first emitter also makes `extra` particles.
    fn emit(&mut self, definition: &Definition, step: &Step, mut extra: usize, room: &mut Room) {
        // What a particle has started goes on.
        let is_paused = step.conditions.emitting.is_paused && step.origin.is_none();
        let (overrides, most) = (&step.overrides, (definition.max_count * step.overrides.count).ceil() as usize);
        for (emitter, emission) in definition.emitters.iter().zip(&mut self.emissions).filter(|_| !self.is_stopped) {
            let free = most.saturating_sub(self.particles.len()).min(room.particles);
            let due = if is_paused { 0 } else { emitter.births(emission, step, free, &mut self.random) };
            let count = due.saturating_add(std::mem::take(&mut extra)).min(free);
            room.particles -= count;
            if emission.has_begun {
                self.births.in_period = 0;
            }
            for _ in 0..count {
                let Some([position, velocity, color]) = emitter.place(step, &mut self.random) else { break };
                let look = Look { color: color * overrides.color.unwrap_or(Vec3::ONE), alpha: 1.0, size: 0.5 };
                let mut particle = Particle {
                    position,
                    velocity,
                    rotation: Vec3::ZERO,
                    spin: Vec3::ZERO,
                    age: 0.0,
                    lifetime: 1.0,
                    progress: 0.0,
                    look,
                    born: look,
                    luck: self.random.unit(),
                    id: self.births.total,
                };
                for initializer in &definition.initializers {
                    initializer.apply(&mut particle, step, self.births, &mut self.random);
                }
                let Look { color, alpha, size } = particle.look;
                particle.born = Look { color: color * overrides.brightness, alpha: alpha * overrides.alpha, size };
                particle.lifetime *= overrides.lifetime;
                particle.velocity = step.at_birth.transform_vector3(particle.velocity);
                self.particles.push(particle);
                self.births = Births { total: self.births.total + 1, in_period: self.births.in_period + 1 };
            }
        }
    }

    fn extend_trails(&mut self, definition: &Definition) {
        let Some((segments, seconds)) = definition.renderers.iter().find_map(|renderer| renderer.trail()) else {
            return;
        };
        let mut living = self.particles.iter().peekable();
        self.trails.retain(|trail| living.next_if(|particle| particle.id == trail.id).is_some());
        self.trails.extend(living.map(|particle| Trail { id: particle.id, places: VecDeque::new() }));
        for (particle, Trail { places, .. }) in self.particles.iter().zip(&mut self.trails) {
            if places.front().is_none_or(|(_, then)| particle.age - then >= seconds / segments as f32) {
                places.truncate(segments);
                places.push_front((particle.position, particle.age));
            }
        }
    }
}

impl Overrides {
    fn heeded_by(self, definition: &Definition) -> Self {
        let unless = |bit, value| if definition.flags.has(bit) { 1.0 } else { value };
        Self {
            color: self.color.filter(|_| !definition.flags.has(8)),
            speed: unless(16, self.speed),
            count: unless(32, self.count),
            lifetime: unless(64, self.lifetime),
            size: unless(128, self.size),
            ..self
        }
    }
}
