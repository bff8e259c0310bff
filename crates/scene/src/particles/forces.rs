//! The operators that push particles around: with noise, relative to control points, or relative to each other.

use glam::Vec3;
use walld_base::noise::simplex3_of_each;

use super::audio_response::AudioResponse;
use super::context::SystemStep;
use super::math::{fraction_along, inverse_lerp, lerp_range};
use super::params::{Flags, Params};
use super::particle::Particle;

/// The noise of this many particles is computed together.
const NOISE_BATCH: usize = 64;

// The flags of `controlpointattract`.
const KILLS_NEAR_POINT: u32 = 1;
const CAPS_GAIN_AT_DISTANCE: u32 = 2;

// The flags of `vortex`.
/// Distances are measured from the axis, not from the centre.
const MEASURES_FROM_AXIS: u32 = 1;
const CANCELS_RADIAL_DRIFT: u32 = 2;
const PULLS_TO_RING: u32 = 4;

/// The flag of `boids`.
const CAPS_SPEED: u32 = 1;
/// Each boid looks at no more than this many others, so that the cost of a flock grows only linearly with its size.
const MAX_NEIGHBORS: usize = 128;

#[derive(Debug)]
pub enum Force {
    Turbulence(Turbulence),
    Attraction(Attraction),
    Vortex(Vortex),
    ReduceMovementNearPoint {
        point: usize,
        /// The inner and the outer distance.
        distances: [f32; 2],
        /// The fraction of the speed that is lost per second at each of those distances.
        reductions: [f32; 2],
    },
    CapVelocity {
        max_speed: f32,
    },
    MaintainDistanceToPoint {
        point: usize,
        distance: f32,
        /// The fraction of the error that is corrected per second. With 0 it is corrected at once.
        strength: f32,
    },
    /// Carries the particles along with the line between two control points.
    MaintainDistanceBetweenPoints {
        points: [usize; 2],
    },
    Boids(Boids),
}

#[derive(Debug, Clone, Copy)]
pub struct Turbulence {
    /// Scales the force along each axis.
    mask: Vec3,
    audio_response: AudioResponse,
    speed: [f32; 2],
    /// How far apart in the noise two particles at the same position can be.
    phase_spread: f32,
    noise_scale: f32,
    time_scale: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct Attraction {
    point: usize,
    strength: f32,
    /// The distance at which the force has fallen to 0.
    radius: f32,
    kill_radius: f32,
    flags: Flags,
}

#[derive(Debug)]
pub struct Vortex {
    point: usize,
    offset: Vec3,
    axis: Vec3,
    /// The inner and the outer distance.
    distances: [f32; 2],
    /// The tangential acceleration at each of those distances.
    speeds: [f32; 2],
    audio_response: AudioResponse,
    flags: Flags,
    /// The fraction of the radial drift that is cancelled.
    center_force: f32,
    ring_radius: f32,
    ring_width: f32,
    /// How far outside the ring's width its pull reaches.
    ring_pull_distance: f32,
    ring_pull_force: f32,
}

#[derive(Debug)]
pub struct Boids {
    separation_factor: f32,
    alignment_factor: f32,
    cohesion_factor: f32,
    /// Particles that are closer than this repel each other.
    separation_distance: f32,
    /// Particles that are closer than this align with and attract each other.
    neighbor_distance: f32,
    max_speed: f32,
}

impl Force {
    pub fn read(name: &str, params: &Params) -> Option<Self> {
        let point = || params.point("controlpoint", 0);
        let length = |key, in_2d, in_3d| params.number(key, params.by_scene(in_2d, in_3d));
        let distances = |in_2d, in_3d| params.pair(["distanceinner", "distanceouter"], params.by_scene(in_2d, in_3d));
        Some(match name {
            "turbulence" => Self::Turbulence(Turbulence {
                mask: params.vector("mask", [1.0, 1.0, params.by_scene(0.0, 1.0)]),
                audio_response: AudioResponse::read(params),
                speed: params.range("speed", params.by_scene([500.0, 1000.0], [1.0, 5.0])),
                phase_spread: params.number("phasemax", 0.0) - params.number("phasemin", 0.0),
                noise_scale: length("scale", 0.01, 0.5),
                time_scale: length("timescale", 20.0, 1.0),
            }),
            "controlpointattract" => {
                // Files have these keys, but Wallpaper Engine does not use them.
                params.mark_read(&["origin", "offset"]);
                Self::Attraction(Attraction {
                    point: point(),
                    strength: length("scale", 512.0, 20.0),
                    radius: length("threshold", 512.0, 5.0),
                    kill_radius: length("deletethreshold", 15.0, 0.5),
                    flags: params.flags(CAPS_GAIN_AT_DISTANCE, KILLS_NEAR_POINT | CAPS_GAIN_AT_DISTANCE),
                })
            }
            "vortex" | "vortex_v2" => Self::Vortex(Vortex {
                point: point(),
                offset: params.vector("offset", Vec3::ZERO),
                axis: params.vector("axis", Vec3::Z).normalize_or(Vec3::Z),
                distances: distances([500.0, 650.0], [1.0, 2.0]),
                speeds: params.pair(["speedinner", "speedouter"], [params.by_scene(2500.0, 1.0), 0.0]),
                audio_response: AudioResponse::read(params),
                flags: params.flags(0, MEASURES_FROM_AXIS | CANCELS_RADIAL_DRIFT | PULLS_TO_RING),
                center_force: params.number("centerforce", 1.0),
                ring_radius: length("ringradius", 300.0, 1.0),
                ring_width: length("ringwidth", 50.0, 0.2),
                ring_pull_distance: length("ringpulldistance", 50.0, 0.25),
                ring_pull_force: length("ringpullforce", 10.0, 0.05),
            }),
            "reducemovementnearcontrolpoint" => Self::ReduceMovementNearPoint {
                point: point(),
                distances: distances([100.0, 350.0], [0.5, 1.0]),
                reductions: params.pair(["reductioninner", "reductionouter"], [100.0, 0.0]),
            },
            "capvelocity" => Self::CapVelocity { max_speed: length("maxspeed", 100.0, 1.0).max(0.0) },
            "maintaindistancetocontrolpoint" => Self::MaintainDistanceToPoint {
                point: point(),
                distance: length("distance", 200.0, 1.0),
                strength: params.number("variablestrength", 0.0),
            },
            "maintaindistancebetweencontrolpoints" => {
                Self::MaintainDistanceBetweenPoints { points: params.end_points() }
            }
            "boids" => {
                let max_speed = length("maxspeed", 500.0, 1.0).max(0.0);
                Self::Boids(Boids {
                    separation_factor: params.number("separationfactor", 15.0),
                    alignment_factor: params.number("alignmentfactor", 1.0),
                    cohesion_factor: params.number("cohesionfactor", 2.0),
                    separation_distance: length("separationthreshold", 20.0, 0.02),
                    neighbor_distance: length("neighborthreshold", 50.0, 0.2),
                    max_speed: if params.flags(CAPS_SPEED, CAPS_SPEED).has(CAPS_SPEED) { max_speed } else { f32::MAX },
                })
            }
            _ => return None,
        })
    }

    pub(super) fn apply(&self, particles: &mut [Particle], step: &SystemStep) {
        match *self {
            Self::Turbulence(turbulence) => turbulence.apply(particles, step),
            Self::Attraction(attraction) => attraction.apply(particles, step),
            Self::Vortex(ref vortex) => vortex.apply(particles, step),
            Self::ReduceMovementNearPoint { point, distances, reductions } => {
                for particle in particles {
                    let fraction = inverse_lerp(particle.position.distance(step.points[point].position), distances);
                    particle.velocity *= 1.0 - (lerp_range(reductions, fraction) * step.seconds).clamp(0.0, 1.0);
                }
            }
            Self::CapVelocity { max_speed } => {
                for particle in particles {
                    particle.velocity = particle.velocity.clamp_length_max(max_speed);
                }
            }
            Self::MaintainDistanceToPoint { point, distance, strength } => {
                let point = step.points[point];
                let correction = if strength > 0.0 { (strength * step.seconds).min(1.0) } else { 1.0 };
                for particle in particles {
                    let carried = particle.position + point.movement;
                    let target = point.position + (carried - point.position).normalize_or_zero() * distance;
                    particle.position = carried.lerp(target, correction);
                }
            }
            Self::MaintainDistanceBetweenPoints { points } => {
                let [start, end] = points.map(|point| step.points[point]);
                let previous_line = [start.position - start.movement, end.position - end.movement];
                for particle in particles {
                    let fraction = fraction_along(particle.position, previous_line);
                    particle.position += start.movement.lerp(end.movement, fraction);
                }
            }
            Self::Boids(ref boids) => boids.apply(particles, step),
        }
    }
}

/// Returns the factor that turns an acceleration into this step's change of velocity.
fn acceleration_scale(step: &SystemStep) -> f32 {
    step.force_seconds * step.overrides.speed
}

impl Turbulence {
    fn apply(self, particles: &mut [Particle], step: &SystemStep) {
        let mask = self.mask * self.audio_response.factor(step.context.spectrum);
        if mask == Vec3::ZERO {
            return;
        }
        let scale = acceleration_scale(step);
        let drift = step.context.scene_time * self.time_scale * step.overrides.rate;
        for batch in particles.chunks_mut(NOISE_BATCH) {
            let mut points = [[0.0; NOISE_BATCH]; 3];
            for (index, particle) in batch.iter().enumerate() {
                let point = (particle.position + particle.random * self.phase_spread + drift) * self.noise_scale;
                [points[0][index], points[1][index], points[2][index]] = point.to_array();
            }
            // Noise is the main cost of a step, so an axis that is masked out does not compute it.
            let [x, y, z] = points.each_ref().map(|coordinates| &coordinates[..]);
            let mut noise = [[0.0; NOISE_BATCH]; 3];
            for (axis, rotated) in [[x, y, z], [z, x, y], [y, z, x]].into_iter().enumerate() {
                if mask[axis] != 0.0 {
                    simplex3_of_each(rotated, &mut noise[axis][..batch.len()]);
                }
            }
            for (index, particle) in batch.iter_mut().enumerate() {
                let direction = mask * Vec3::new(noise[0][index], noise[1][index], noise[2][index]);
                particle.velocity += direction * lerp_range(self.speed, particle.random) * scale;
            }
        }
    }
}

impl Attraction {
    fn apply(self, particles: &mut [Particle], step: &SystemStep) {
        let center = step.points[self.point].position;
        let scale = acceleration_scale(step);
        for particle in particles {
            let (direction, distance) = (center - particle.position).normalize_and_length();
            if distance < self.radius && distance > 0.0 {
                let gain = self.strength * (1.0 - distance / self.radius) * scale;
                let gain = if self.flags.has(CAPS_GAIN_AT_DISTANCE) { gain.min(distance) } else { gain };
                particle.velocity += direction * gain;
            }
            if self.flags.has(KILLS_NEAR_POINT) && distance < self.kill_radius {
                particle.kill();
            }
        }
    }
}

impl Vortex {
    fn apply(&self, particles: &mut [Particle], step: &SystemStep) {
        let audio_factor = self.audio_response.factor(step.context.spectrum);
        let point = &step.points[self.point];
        let axis = point.rotation * self.axis;
        for particle in particles {
            let mut offset = particle.position - point.position - self.offset;
            if self.flags.has(MEASURES_FROM_AXIS) {
                offset -= axis * offset.dot(axis);
            }
            let outward = offset.normalize_or_zero();
            let distance = offset.length();

            // The falloff is 0 where the inner speed applies, and 1 where the outer speed does.
            let mut falloff = inverse_lerp(distance, self.distances);
            if self.flags.has(PULLS_TO_RING) {
                let pull_range = [self.ring_width, self.ring_width + self.ring_pull_distance];
                falloff = inverse_lerp((distance - self.ring_radius).abs(), pull_range);
                let pull =
                    if falloff > 0.0 { (1.0 - falloff) * self.ring_pull_force * distance * step.seconds } else { 0.0 };
                particle.velocity += outward * pull.copysign(self.ring_radius - distance);
            }

            let speed = lerp_range(self.speeds, falloff) * audio_factor * step.overrides.speed;
            particle.velocity += outward.cross(axis) * speed * step.force_seconds;

            if self.flags.has(CANCELS_RADIAL_DRIFT) {
                let next_offset = offset + particle.velocity * step.seconds;
                let drift = next_offset.normalize_or_zero() * (next_offset.length() - distance);
                particle.velocity -= drift / step.seconds * self.center_force;
            }
        }
    }
}

impl Boids {
    fn apply(&self, particles: &mut [Particle], step: &SystemStep) {
        let scale = acceleration_scale(step);
        for particle in 0..particles.len() {
            let velocity = particles[particle].velocity + self.acceleration(particles, particle) * scale;
            particles[particle].velocity = velocity.clamp_length_max(self.max_speed);
        }
    }

    fn acceleration(&self, particles: &[Particle], particle_index: usize) -> Vec3 {
        let particle = &particles[particle_index];
        let stride = particles.len().div_ceil(MAX_NEIGHBORS);
        let mut separation = Vec3::ZERO;
        let mut too_close_count = 0.0_f32;
        let mut flocking = Vec3::ZERO;
        let mut neighbor_count = 0.0_f32;
        for other in particles.iter().skip(particle_index % stride).step_by(stride) {
            if other.id == particle.id {
                continue;
            }
            let offset = other.position - particle.position;
            let distance = offset.length();
            if distance < self.separation_distance && distance > 0.0 {
                separation -= offset * (self.separation_distance / distance - 1.0);
                too_close_count += 1.0;
            }
            if distance < self.neighbor_distance {
                flocking +=
                    self.alignment_factor * (other.velocity - particle.velocity) + self.cohesion_factor * offset;
                neighbor_count += 1.0;
            }
        }
        self.separation_factor * separation / too_close_count.max(1.0) + flocking / neighbor_count.max(1.0)
    }
}
