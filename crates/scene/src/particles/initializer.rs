//! What a particle is born with. Its velocity is in the system's own space until all have run.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use walld_base::color::{from_hsv, shifted, to_hsv};
use walld_base::noise::{Random, fractal, simplex1, simplex3};
use walld_format::json::{JsonExt, Value};

use super::params::{Flags, Params, Response};
use super::remap::{Inheritance, Remap};
use super::{Particle, Step, mix, with_signs};

#[derive(Debug)]
pub enum Initializer {
    Lifetime(Range),
    Size(Range),
    Color(Range),
    Alpha(Range),
    Velocity(Range),
    Rotation(Range),
    Spin(Range),
    Turbulent {
        speed: [f32; 2],
        phase: [f32; 2],
        response: Response,
        forward: Vec3,
        right: Vec3,
        scale: f32,
        pace: f32,
        offset: f32,
    },
    /// The ends of hue, saturation and value, and how many hues there are.
    Hsv([Vec3; 2], f32),
    /// Colours in HSV, and how far each part may stray.
    ColorList(Vec<Vec3>, Vec3),
    Offset {
        reach: Vec3,
        sign: Vec3,
        scale: f32,
        pace: f32,
        octaves: u32,
    },
    PointVelocity(usize, [f32; 2]),
    Around {
        sequence: Sequence,
        point: usize,
        axis: Vec3,
        speed: [Vec3; 2],
    },
    Between {
        sequence: Sequence,
        points: [usize; 2],
        arc: Vec3,
        shrink: f32,
    },
    Remap(Remap),
    Inherit(Inheritance),
}

#[derive(Debug)]
pub struct Range {
    pub ends: [Vec3; 2],
    exponent: f32,
}

#[derive(Debug)]
pub struct Sequence {
    count: f32,
    bounds: Vec3,
    mirrors: bool,
    flags: Flags,
}

/// How many particles a system has made before this one: in all, and in this period of its emitter.
#[derive(Debug, Clone, Copy, Default)]
pub struct Births {
    pub total: u64,
    pub in_period: u64,
}

impl Initializer {
    pub fn read(name: &str, params: &Params) -> Option<Self> {
        let range = |least: Vec3, most: Vec3, axes| Range {
            ends: [params.vector_along("min", least, axes), params.vector_along("max", most, axes)],
            exponent: params.number("exponent", 1.0),
        };
        let numbers = |least, most| range(Vec3::splat(least), Vec3::splat(most), Vec3::ONE);
        let flat = Vec3::new(1.0, 1.0, 0.0);
        Some(match name {
            "lifetimerandom" => Self::Lifetime(numbers(0.0, 1.0)),
            "sizerandom" => Self::Size(numbers(5.0, 50.0)),
            "colorrandom" => Self::Color(numbers(0.0, 255.0)),
            "alpharandom" => Self::Alpha(numbers(0.05, 1.0)),
            "velocityrandom" => Self::Velocity(range(-32.0 * flat, 32.0 * flat, Vec3::ONE)),
            "rotationrandom" => Self::Rotation(range(Vec3::ZERO, TAU * Vec3::Z, Vec3::Z)),
            "angularvelocityrandom" => Self::Spin(range(-5.0 * Vec3::Z, 5.0 * Vec3::Z, Vec3::Z)),
            "turbulentvelocityrandom" => Self::Turbulent {
                speed: params.range("speed", [100.0, 250.0]),
                phase: params.range("phase", [0.0, 0.1]),
                response: params.response(),
                forward: params.vector("forward", Vec3::Y),
                right: params.vector("right", Vec3::Z).normalize_or(Vec3::Z),
                scale: params.number("scale", 1.0),
                pace: params.number("timescale", 1.0),
                offset: params.number("offset", 0.0),
            },
            "hsvcolorrandom" => {
                let parts = [("hue", 0.0), ("saturation", 0.5), ("value", 0.5)];
                let parts = parts.map(|(stem, least)| params.range(stem, [least, 1.0]));
                Self::Hsv([0, 1].map(|end| parts.map(|part| part[end]).into()), params.number("huesteps", 6.0).max(1.0))
            }
            "colorlist" => {
                let colors = params.field("colors").and_then(Value::as_array).into_iter().flatten();
                let colors = colors.filter_map(JsonExt::to_vector).map(|(rgb, _)| to_hsv(Vec3::from_slice(&rgb)));
                let noise = ["huenoise", "saturationnoise", "valuenoise"].map(|key| params.number(key, 0.0));
                Self::ColorList(colors.collect(), noise.into())
            }
            "positionoffsetrandom" => Self::Offset {
                reach: params.number("distance", 100.0) * params.vector("directions", flat),
                sign: params.vector("sign", Vec3::ZERO),
                scale: params.number("scale", 0.001),
                pace: params.number("timescale", 1.0),
                octaves: params.number("octaves", 6.0) as u32,
            },
            "inheritcontrolpointvelocity" => {
                Self::PointVelocity(params.point("controlpoint", 0), params.range("", [0.1, 0.2]))
            }
            "mapsequencearoundcontrolpoint" => Self::Around {
                sequence: Sequence::read(params),
                point: params.point("controlpoint", 0),
                axis: params.vector("axis", Vec3::Z).normalize_or(Vec3::Z),
                speed: params.vector_range("speed", [Vec3::ZERO; 2]),
            },
            "mapsequencebetweencontrolpoints" => Self::Between {
                sequence: Sequence::read(params),
                points: params.end_points(),
                arc: params.vector("arcdirection", Vec3::Y) * params.number("arcamount", 0.3),
                shrink: params.number("sizereductionamount", 0.9),
            },
            "remapinitialvalue" => Self::Remap(Remap::read(params, "maxlifetime")?),
            "inheritinitialvaluefromevent" => Self::Inherit(Inheritance::read(params, "setcolor")?),
            _ => return None,
        })
    }

    pub(super) fn apply(&self, particle: &mut Particle, step: &Step, births: Births, random: &mut Random) {
        let (speed_override, time) = (step.overrides.speed, step.conditions.scene_time);
        let mut between = |[least, most]: [f32; 2]| mix(least, most, random.unit());
        match self {
            Self::Lifetime(range) => particle.lifetime = range.together(range.ends, random).x,
            Self::Size(range) => particle.look.size *= range.together(range.ends, random).x * step.overrides.size,
            Self::Alpha(range) => particle.look.alpha *= range.together(range.ends, random).x,
            Self::Color(range) => {
                particle.look.color *=
                    range.together(range.ends.map(|end| shifted(end / 255.0, step.color_shift)), random);
            }
            Self::Velocity(range) => particle.velocity += range.apart(random) * speed_override,
            Self::Rotation(range) => particle.rotation += range.apart(random),
            Self::Spin(range) => particle.spin += range.apart(random) * speed_override,
            &Self::Turbulent { speed, phase, response, forward, right, scale, pace, offset } => {
                let phase = between(phase) * response.level(step.conditions.spectrum);
                let angle = PI * scale * simplex1((time + phase) * pace * step.overrides.rate) + offset;
                particle.velocity += Quat::from_axis_angle(right, angle) * forward * between(speed) * speed_override;
            }
            &Self::Hsv([least, most], hues) => {
                let shares = random.units();
                particle.look.color *=
                    from_hsv(least + (most - least) * shares.with_x((shares.x * hues).floor() / hues));
            }
            Self::ColorList(colors, noise) => {
                if let Some(&color) = colors.get((random.unit() * colors.len() as f32) as usize) {
                    particle.look.color *= from_hsv(color + random.signed_units() * *noise);
                }
            }
            &Self::Offset { reach, sign, scale, pace, octaves } => {
                let at = |axis: f32| particle.position * scale + Vec3::new(31.7 * axis, 0.0, time * pace);
                let noise = Vec3::new(0.0, 1.0, 2.0).map(|axis| fractal(octaves, |zoom| simplex3(at(axis) * zoom)));
                particle.position += reach * with_signs(noise, sign);
            }
            &Self::PointVelocity(point, share) => {
                let movement = step.at_birth.inverse().transform_vector3(step.points[point].movement);
                particle.velocity += movement / step.seconds * between(share);
            }
            &Self::Around { ref sequence, point, axis, speed: [least, most] } => {
                let (centre, axis) = (step.points[point].position, step.points[point].turn * axis);
                let up = Vec3::Y.reject_from_normalized(axis).normalize_or(Vec3::Z);
                let outward = Quat::from_axis_angle(axis, -TAU * sequence.place(births.total, sequence.count)) * up;
                let offset = particle.position - centre;
                let radius = offset.reject_from_normalized(axis).length();
                particle.position = centre + offset.project_onto_normalized(axis) + outward * radius;
                let speed = (least + (most - least) * random.units()) * speed_override;
                particle.velocity += outward.cross(axis) * speed.x + outward * speed.y + axis * speed.z;
            }
            &Self::Between { ref sequence, points, arc, shrink } => {
                let has = |bit| sequence.flags.has(bit);
                let count = sequence.count * if has(16) { step.overrides.count } else { 1.0 };
                let index = if has(32) { births.in_period } else { births.total };
                let place = sequence.place_with_both_ends(index, count);
                let [start, end] = points.map(|point| step.points[point].position);
                let (bulge, along) = (1.0 - (2.0 * place - 1.0).powi(2), (end - start).normalize_or_zero());
                let narrowed = |bit| if has(bit) { bulge } else { 1.0 };
                let spread = particle.position - step.points[0].position;
                particle.position = start.lerp(end, place) + (spread - along * spread.dot(along)) * narrowed(1);
                particle.position += arc * f32::from(has(8)) * bulge * start.distance(end);
                particle.velocity *= narrowed(2);
                particle.look.size *= mix(1.0, narrowed(4), shrink);
            }
            Self::Remap(remap) => remap.apply(particle, step),
            Self::Inherit(inheritance) => inheritance.apply(particle, step),
        }
    }
}

impl Range {
    fn share(&self, random: &mut Random) -> f32 {
        if self.exponent == 1.0 { random.unit() } else { random.unit().powf(self.exponent) }
    }

    fn together(&self, [least, most]: [Vec3; 2], random: &mut Random) -> Vec3 {
        least.lerp(most, self.share(random))
    }

    fn apart(&self, random: &mut Random) -> Vec3 {
        self.ends[0] + (self.ends[1] - self.ends[0]) * Vec3::from([(); 3].map(|()| self.share(random)))
    }
}

impl Sequence {
    fn read(params: &Params) -> Self {
        Self {
            count: params.number("count", 32.0),
            bounds: params.vector("bounds", Vec3::Y),
            mirrors: params.word("limitbehavior", "") == "mirror",
            flags: params.flags(0),
        }
    }

    /// After `steps` it is at the far end, or back at the near one.
    fn place(&self, index: u64, steps: f32) -> f32 {
        let laps = (index as f64 / f64::from(steps.max(1.0)) % 2.0) as f32;
        mix(self.bounds.x, self.bounds.y, if self.mirrors { 1.0 - (laps - 1.0).abs() } else { laps.fract() })
    }

    fn place_with_both_ends(&self, index: u64, count: f32) -> f32 {
        let count = count.round().max(2.0);
        match self.mirrors {
            true => self.place(index, count - 1.0),
            false => mix(self.bounds.x, self.bounds.y, (index % count as u64) as f32 / (count - 1.0)),
        }
    }
}
