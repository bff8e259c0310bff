//! Operators that push particles about: by noise, by control points, or by each other.

use glam::{Vec3, Vec3Swizzles};
use walld_base::noise::simplex3;

use super::params::{Flags, Params, Response};
use super::{Particle, Step, mix, progress, progress_along};

/// Each looks at no more than this many others, so that a large flock costs no more than its size.
const MOST_NEIGHBOURS: usize = 128;

#[derive(Debug)]
pub enum Steering {
    Turbulence { mask: Vec3, response: Response, speed: [f32; 2], phase: f32, scale: f32, pace: f32 },
    Attract { point: usize, strength: f32, reach: f32, kills_within: f32, flags: Flags },
    Vortex(Vortex),
    SlowDown { point: usize, distances: [f32; 2], reduction: [f32; 2] },
    CapSpeed(f32),
    KeepDistance { point: usize, distance: f32, strength: f32 },
    Ride([usize; 2]),
    Flock(Flock),
}

#[derive(Debug)]
pub struct Vortex {
    point: usize,
    offset: Vec3,
    axis: Vec3,
    distances: [f32; 2],
    speeds: [f32; 2],
    response: Response,
    flags: Flags,
    centre_force: f32,
    /// Radius, width, the distance over which it pulls, and the force.
    ring: [f32; 4],
}

#[derive(Debug)]
pub struct Flock {
    /// Separation, alignment and cohesion.
    factors: [f32; 3],
    too_close: f32,
    sight: f32,
    top_speed: f32,
}

impl Steering {
    pub fn read(name: &str, params: &Params) -> Option<Self> {
        let point = || params.point("controlpoint", 0);
        let distances = |defaults| params.pair(["distanceinner", "distanceouter"], defaults);
        let number = |(key, default)| params.number(key, default);
        Some(match name {
            "turbulence" => Self::Turbulence {
                mask: params.vector("mask", [1.0, 1.0, 0.0]),
                response: params.response(),
                speed: params.range("speed", [500.0, 1000.0]),
                phase: params.number("phasemax", 0.0) - params.number("phasemin", 0.0),
                scale: params.number("scale", 0.01),
                pace: params.number("timescale", 20.0),
            },
            "controlpointattract" => {
                params.ignore(&["origin", "offset"]);
                let [strength, reach, kills_within] =
                    [("scale", 512.0), ("threshold", 512.0), ("deletethreshold", 15.0)].map(number);
                Self::Attract { point: point(), strength, reach, kills_within, flags: params.flags(2) }
            }
            "vortex" | "vortex_v2" => Self::Vortex(Vortex {
                point: point(),
                offset: params.vector("offset", Vec3::ZERO),
                axis: params.vector("axis", Vec3::Z).normalize_or(Vec3::Z),
                distances: distances([500.0, 650.0]),
                speeds: params.pair(["speedinner", "speedouter"], [2500.0, 0.0]),
                response: params.response(),
                flags: params.flags(0),
                centre_force: params.number("centerforce", 1.0),
                ring: [("ringradius", 300.0), ("ringwidth", 50.0), ("ringpulldistance", 50.0), ("ringpullforce", 10.0)]
                    .map(number),
            }),
            "reducemovementnearcontrolpoint" => Self::SlowDown {
                point: point(),
                distances: distances([100.0, 350.0]),
                reduction: params.pair(["reductioninner", "reductionouter"], [100.0, 0.0]),
            },
            "capvelocity" => Self::CapSpeed(params.number("maxspeed", 100.0).max(0.0)),
            "maintaindistancetocontrolpoint" => {
                let [distance, strength] = [("distance", 200.0), ("variablestrength", 0.0)].map(number);
                Self::KeepDistance { point: point(), distance, strength }
            }
            "maintaindistancebetweencontrolpoints" => Self::Ride(params.end_points()),
            "boids" => Self::Flock(Flock {
                factors: [("separationfactor", 15.0), ("alignmentfactor", 1.0), ("cohesionfactor", 2.0)].map(number),
                too_close: params.number("separationthreshold", 20.0),
                sight: params.number("neighborthreshold", 50.0),
                top_speed: Some(params.number("maxspeed", 500.0).max(0.0))
                    .filter(|_| params.flags(1).has(1))
                    .unwrap_or(f32::MAX),
            }),
            _ => return None,
        })
    }

    pub(super) fn apply(&self, particles: &mut [Particle], step: &Step) {
        let impulse = step.force_seconds * step.overrides.speed;
        let each = particles.iter_mut();
        match *self {
            Self::Turbulence { mask, response, speed, phase, scale, pace } => {
                let mask = mask * response.level(step.conditions.spectrum);
                each.take_while(|_| mask != Vec3::ZERO).for_each(|particle| {
                    let at = (particle.position
                        + particle.luck * phase
                        + step.conditions.scene_time * pace * step.overrides.rate)
                        * scale;
                    let noise = |weight: f32, at| if weight == 0.0 { 0.0 } else { weight * simplex3(at) };
                    let push = Vec3::new(noise(mask.x, at), noise(mask.y, at.zxy()), noise(mask.z, at.yzx()));
                    particle.velocity += push * mix(speed[0], speed[1], particle.luck) * impulse;
                });
            }
            Self::Attract { point, strength, reach, kills_within, flags } => each.for_each(|particle| {
                let (towards, distance) = (step.points[point].position - particle.position).normalize_and_length();
                if distance < reach && distance > 0.0 {
                    let gain = strength * (1.0 - distance / reach) * impulse;
                    particle.velocity += towards * if flags.has(2) { gain.min(distance) } else { gain };
                }
                if flags.has(1) && distance < kills_within {
                    particle.age = particle.lifetime;
                }
            }),
            Self::Vortex(ref vortex) => {
                let level = vortex.response.level(step.conditions.spectrum);
                each.for_each(|particle| vortex.apply(particle, level, step));
            }
            Self::SlowDown { point, distances, reduction } => each.for_each(|particle| {
                let share = progress(particle.position.distance(step.points[point].position), distances);
                particle.velocity *= 1.0 - (mix(reduction[0], reduction[1], share) * step.seconds).clamp(0.0, 1.0);
            }),
            Self::CapSpeed(most) => {
                each.for_each(|particle| particle.velocity = particle.velocity.clamp_length_max(most))
            }
            Self::KeepDistance { point, distance, strength } => each.for_each(|particle| {
                let (centre, moved) = (step.points[point].position, particle.position + step.points[point].movement);
                let goal = centre + (moved - centre).normalize_or_zero() * distance;
                particle.position =
                    moved.lerp(goal, if strength > 0.0 { (strength * step.seconds).min(1.0) } else { 1.0 });
            }),
            Self::Ride(points) => {
                let [start, end] = points.map(|point| step.points[point]);
                let (from, to) = (start.position - start.movement, end.position - end.movement);
                each.for_each(|particle| {
                    let share = progress_along(particle.position, [from, to]);
                    particle.position += start.movement.lerp(end.movement, share);
                });
            }
            Self::Flock(ref flock) => (0..particles.len()).for_each(|index| {
                let velocity = particles[index].velocity + flock.pull(particles, index) * impulse;
                particles[index].velocity = velocity.clamp_length_max(flock.top_speed);
            }),
        }
    }
}

impl Vortex {
    fn apply(&self, particle: &mut Particle, level: f32, step: &Step) {
        let point = &step.points[self.point];
        let (axis, offset) = (point.turn * self.axis, particle.position - point.position - self.offset);
        let offset = if self.flags.has(1) { offset - axis * offset.dot(axis) } else { offset };
        let (outward, distance) = (offset.normalize_or_zero(), offset.length());
        let mut share = progress(distance, self.distances);
        if self.flags.has(4) {
            let [radius, width, pull_distance, pull] = self.ring;
            share = progress((distance - radius).abs(), [width, width + pull_distance]);
            let pull = if share > 0.0 { (1.0 - share) * pull * distance * step.seconds } else { 0.0 };
            particle.velocity += outward * pull.copysign(radius - distance);
        }
        let speed = mix(self.speeds[0], self.speeds[1], share) * level * step.overrides.speed;
        particle.velocity += outward.cross(axis) * speed * step.force_seconds;
        if self.flags.has(2) {
            let next = offset + particle.velocity * step.seconds;
            particle.velocity -=
                next.normalize_or_zero() * (next.length() - distance) / step.seconds * self.centre_force;
        }
    }
}

impl Flock {
    fn pull(&self, particles: &[Particle], index: usize) -> Vec3 {
        let (own, stride) = (&particles[index], particles.len().div_ceil(MOST_NEIGHBOURS));
        let (mut apart, mut crowd, mut together, mut seen) = (Vec3::ZERO, 0.0_f32, Vec3::ZERO, 0.0_f32);
        for other in particles.iter().skip(index % stride).step_by(stride).filter(|other| other.id != own.id) {
            let (offset, gap) = (other.position - own.position, other.position.distance(own.position));
            if gap < self.too_close && gap > 0.0 {
                (apart, crowd) = (apart - offset * (self.too_close / gap - 1.0), crowd + 1.0);
            }
            if gap < self.sight {
                together += self.factors[1] * (other.velocity - own.velocity) + self.factors[2] * offset;
                seen += 1.0;
            }
        }
        self.factors[0] * apart / crowd.max(1.0) + together / seen.max(1.0)
    }
}
