//! Systems that another starts: once, or for its particles as they are born and die.

use glam::{Affine3A, Vec3};
use walld_base::limits;

use super::params::{Flags, Params};
use super::system::{Parent, System};
use super::{Conditions, Definition, Particle, Room};
use crate::compose::local_transform;

const FEEDS_POINTS: u32 = 1;
const RESTARTS_WITH_PERIOD: u32 = 2;

#[derive(Debug)]
pub struct Child {
    pub definition: usize,
    pub trigger: Trigger,
    pub placement: Affine3A,
    pub most: usize,
    pub probability: f32,
    pub flags: Flags,
    pub first_point: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trigger {
    Static,
    Follow,
    Birth,
    Death,
}

#[derive(Debug, Clone)]
pub struct Offspring {
    pub system: System,
    /// The particle that started it, as it last was.
    origin: Option<Particle>,
}

pub(super) struct Events {
    /// The index of the first particle that was born in this step.
    pub first_born: usize,
    pub died: Vec<Particle>,
}

impl Child {
    pub fn read(definition: usize, params: &Params) -> Self {
        let vector = |key, default: Vec3| params.vector(key, default);
        Self {
            definition,
            trigger: match params.word("type", "static").as_str() {
                "eventfollow" => Trigger::Follow,
                "eventspawn" => Trigger::Birth,
                "eventdeath" => Trigger::Death,
                _ => Trigger::Static,
            },
            placement: local_transform(
                vector("origin", Vec3::ZERO),
                vector("angles", Vec3::ZERO),
                vector("scale", Vec3::ONE),
            ),
            most: params.number("maxcount", 10.0) as usize,
            probability: params.number("probability", 1.0),
            flags: params.flags(0),
            first_point: params.point("controlpointstartindex", 0),
        }
    }

    pub fn is_static(&self) -> bool {
        self.trigger == Trigger::Static
    }
}

impl Definition {
    pub(super) fn wants_deaths(&self) -> bool {
        self.children.iter().any(|child| child.trigger == Trigger::Death)
    }
}

impl System {
    pub(super) fn step_children(&mut self, conditions: &Conditions, events: &Events, depth: usize, room: &mut Room) {
        let definition = &conditions.definitions[self.definition];
        let (is_first_step, mut families) = (self.children.is_empty(), std::mem::take(&mut self.children));
        families.resize(definition.children.len(), Vec::new());
        let has_begun = self.emissions.iter().any(|emission| emission.has_begun);
        for (child, family) in definition.children.iter().zip(&mut families).filter(|_| depth < limits::PARTICLE_DEPTH)
        {
            let (origins, starts_alone) = match child.trigger {
                Trigger::Static => (&[][..], is_first_step),
                _ if conditions.is_warming => continue,
                Trigger::Death => (&events.died[..], false),
                Trigger::Follow | Trigger::Birth => (&self.particles[events.first_born..], false),
            };
            for origin in origins.iter().copied().map(Some).chain(starts_alone.then_some(None)) {
                if origin.is_none_or(|_| family.len() < child.most && self.random.unit() < child.probability)
                    && room.systems > 0
                {
                    room.systems -= 1;
                    family.push(Offspring {
                        system: System::new(child.definition, conditions.definitions, self.random.bits()),
                        origin,
                    });
                }
            }
            for offspring in family.iter_mut() {
                if has_begun && child.flags.has(RESTARTS_WITH_PERIOD) {
                    offspring.system.emissions.fill(Default::default());
                }
                self.step_child(child, offspring, conditions, depth, room);
            }
            family.retain(|offspring| child.is_static() || !offspring.system.is_over(conditions));
        }
        self.children = families;
    }

    fn step_child(
        &self,
        child: &Child,
        offspring: &mut Offspring,
        conditions: &Conditions,
        depth: usize,
        room: &mut Room,
    ) {
        let (mut anchor, Offspring { system, origin }) = (self.to_scene, offspring);
        match origin {
            Some(origin) => {
                match self.particles.binary_search_by_key(&origin.id, |particle| particle.id) {
                    _ if child.trigger != Trigger::Follow => {}
                    Ok(index) => *origin = self.particles[index],
                    Err(_) => system.is_stopped = true,
                }
                anchor.translation = self.space(conditions.definitions).transform_point3(origin.position).into();
            }
            None => system.is_stopped = self.is_stopped,
        }
        let fed_points = child.flags.has(FEEDS_POINTS).then_some(child.first_point);
        let parent = Parent { system: self, origin: origin.as_ref(), fed_points, depth };
        system.step(conditions, anchor * child.placement, Some(parent), room);
    }
}
