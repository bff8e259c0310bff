//! The initializers that place successive particles at successive positions around or between control points.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use walld_base::noise::Random;

use super::context::SystemStep;
use super::math::{lerp, lerp_range};
use super::params::{Flags, Params};
use super::particle::Particle;

// The flags of `mapsequencebetweencontrolpoints`. To taper a value is to scale it down towards both ends of the line.
const TAPERS_SPREAD: u32 = 1;
const TAPERS_VELOCITY: u32 = 2;
const TAPERS_SIZE: u32 = 4;
const ADDS_ARC: u32 = 8;
const USES_COUNT_OVERRIDE: u32 = 16;
const RESTARTS_EACH_PERIOD: u32 = 32;
const ALL_FLAGS: u32 = 2 * RESTARTS_EACH_PERIOD - 1;

// The flags of `mapsequencearoundcontrolpoint`.
const CIRCLE_USES_COUNT_OVERRIDE: u32 = 1;
const CIRCLE_RESTARTS_EACH_PERIOD: u32 = 2;

/// How many particles a system has emitted before the one that is being initialized.
#[derive(Debug, Clone, Copy, Default)]
pub struct BirthCounts {
    pub total: u64,
    /// The count since an emitter last began a period.
    pub in_period: u64,
}

/// Maps the number of a particle to a fraction of a circle or a line.
#[derive(Debug)]
struct Sequence {
    /// The number of particles in one run through the sequence.
    count: f32,
    /// The fractions at which the sequence starts and ends.
    bounds: [f32; 2],
    /// Whether the sequence turns back at its end. Otherwise it starts again.
    mirrors: bool,
}

#[derive(Debug)]
pub struct SequenceAroundPoint {
    sequence: Sequence,
    point: usize,
    axis: Vec3,
    /// The range of the speed along the circle in x, away from the axis in y, and along the axis in z.
    speed: [Vec3; 2],
    flags: Flags,
}

#[derive(Debug)]
pub struct SequenceBetweenPoints {
    sequence: Sequence,
    points: [usize; 2],
    /// How far the middle of the arc lies from the line, as a fraction of the line's length.
    arc: Vec3,
    /// How strongly the size is tapered, from 0 to 1.
    size_reduction: f32,
    flags: Flags,
}

impl Sequence {
    fn read(params: &Params) -> Self {
        Self {
            count: params.number("count", 32.0),
            bounds: params.vector("bounds", Vec3::Y).truncate().into(),
            mirrors: params.word("limitbehavior", "") == "mirror",
        }
    }

    /// After `steps` particles, a mirrored sequence is at its end, and any other is back at its start.
    fn fraction(&self, birth_number: u64, steps: f32) -> f32 {
        let laps = (birth_number as f64 / f64::from(steps.max(1.0)) % 2.0) as f32;
        lerp_range(self.bounds, if self.mirrors { 1.0 - (laps - 1.0).abs() } else { laps.fract() })
    }

    /// Like [`fraction`](Self::fraction), but `count` particles include one at the start and one at the end.
    fn fraction_inclusive(&self, birth_number: u64, count: f32) -> f32 {
        let count = count.round().max(2.0);
        if self.mirrors {
            self.fraction(birth_number, count - 1.0)
        } else {
            lerp_range(self.bounds, (birth_number % count as u64) as f32 / (count - 1.0))
        }
    }
}

impl SequenceAroundPoint {
    pub fn read(params: &Params) -> Self {
        Self {
            sequence: Sequence::read(params),
            point: params.point("controlpoint", 0),
            axis: params.vector("axis", Vec3::Z).normalize_or(Vec3::Z),
            speed: params.vector_range("speed", [Vec3::ZERO; 2]),
            flags: params.flags(0, CIRCLE_USES_COUNT_OVERRIDE | CIRCLE_RESTARTS_EACH_PERIOD),
        }
    }

    /// Rotates a particle about the axis to its place on the circle, keeping its distance from the axis.
    pub(super) fn apply(&self, particle: &mut Particle, step: &SystemStep, births: BirthCounts, rng: &mut Random) {
        let center = step.points[self.point].position;
        let axis = step.points[self.point].rotation * self.axis;
        let up = Vec3::Y.reject_from_normalized(axis).normalize_or(Vec3::Z);
        let count =
            self.sequence.count * if self.flags.has(CIRCLE_USES_COUNT_OVERRIDE) { step.overrides.count } else { 1.0 };
        let birth_number = if self.flags.has(CIRCLE_RESTARTS_EACH_PERIOD) { births.in_period } else { births.total };
        let angle = -TAU * self.sequence.fraction(birth_number, count);
        let outward = Quat::from_axis_angle(axis, angle) * up;
        let offset = particle.position - center;
        let radius = offset.reject_from_normalized(axis).length();
        particle.position = center + offset.project_onto_normalized(axis) + outward * radius;

        let [min, max] = self.speed;
        let speed = (min + (max - min) * rng.next_vec3()) * step.overrides.speed;
        particle.velocity +=
            step.from_local.transform_vector3(outward.cross(axis) * speed.x + outward * speed.y + axis * speed.z);
    }
}

impl SequenceBetweenPoints {
    pub fn read(params: &Params) -> Self {
        Self {
            sequence: Sequence::read(params),
            points: params.end_points(),
            arc: params.vector("arcdirection", Vec3::Y) * params.number("arcamount", 0.3),
            size_reduction: params.number("sizereductionamount", 0.9),
            flags: params.flags(0, ALL_FLAGS),
        }
    }

    /// Moves a particle to its place on the line, keeping the sideways spread that the emitter gave it.
    pub(super) fn apply(&self, particle: &mut Particle, step: &SystemStep, births: BirthCounts) {
        let count = self.sequence.count * if self.flags.has(USES_COUNT_OVERRIDE) { step.overrides.count } else { 1.0 };
        let birth_number = if self.flags.has(RESTARTS_EACH_PERIOD) { births.in_period } else { births.total };
        let fraction = self.sequence.fraction_inclusive(birth_number, count);
        // This parabola is 0 at both ends of the line and 1 in its middle.
        let parabola = 1.0 - (2.0 * fraction - 1.0).powi(2);
        let taper = |flag| if self.flags.has(flag) { parabola } else { 1.0 };

        let [start, end] = self.points.map(|point| step.points[point].position);
        let direction = (end - start).normalize_or_zero();
        let spread = particle.position - step.points[0].position;
        let sideways_spread = spread - direction * spread.dot(direction);
        particle.position = start.lerp(end, fraction) + sideways_spread * taper(TAPERS_SPREAD);
        particle.position += self.arc * f32::from(self.flags.has(ADDS_ARC)) * parabola * start.distance(end);
        particle.velocity *= taper(TAPERS_VELOCITY);
        particle.attributes.size *= lerp(1.0, taper(TAPERS_SIZE), self.size_reduction);
    }
}
