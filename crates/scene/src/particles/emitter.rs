//! When particles are born, and where.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use walld_base::anim::Spectrum;
use walld_base::noise::Random;

use super::params::{Params, Response};
use super::{Step, mix, with_signs};

const ONE_A_FRAME: u32 = 2;
const PERIODIC: u32 = 4;
const TAKES_COLOR: u32 = 0x10000;
const SCATTERS: u32 = 0x80000;

#[derive(Debug)]
pub struct Emitter {
    rate: f32,
    response: Response,
    burst: usize,
    delay: f32,
    /// 0 is endless.
    duration: f32,
    most_at_once: usize,
    period: Option<Period>,
    point: usize,
    origin: Vec3,
    speed: [f32; 2],
    directions: Vec3,
    shape: Shape,
}

#[derive(Debug)]
struct Period {
    emitting: [f32; 2],
    resting: [f32; 2],
    most: f32,
}

#[derive(Debug)]
enum Shape {
    Sphere { distance: [f32; 2], sign: Vec3, cone: f32 },
    Box([Vec3; 2]),
    Image { takes_color: bool, scatter: [Vec3; 2] },
}

#[derive(Debug, Clone, Default)]
pub struct Emission {
    age: f32,
    owed: f32,
    is_emitting: bool,
    /// Until it next starts or stops.
    phase_left: f32,
    in_period: usize,
    /// A period began in the last step.
    pub has_begun: bool,
}

impl Emitter {
    pub fn read(name: &str, params: &Params) -> Option<Self> {
        let shape = match name {
            "sphererandom" => Shape::Sphere {
                distance: params.range("distance", [0.0, 256.0]),
                sign: params.vector("sign", Vec3::ZERO),
                cone: params.number("cone", 0.0),
            },
            "boxrandom" => Shape::Box(params.vector_range("distance", [Vec3::ZERO, Vec3::new(256.0, 256.0, 0.0)])),
            "layerimage" => {
                let (flags, scatter) =
                    (params.flags(TAKES_COLOR), params.vector_range("offset", [Vec3::splat(-5.0), Vec3::splat(5.0)]));
                Shape::Image {
                    takes_color: flags.has(TAKES_COLOR),
                    scatter: scatter.map(|end| end * f32::from(flags.has(SCATTERS))),
                }
            }
            _ => return None,
        };
        let period = Period {
            emitting: params.pair(["minperiodicduration", "maxperiodicduration"], [2.0, 3.0]),
            resting: params.pair(["minperiodicdelay", "maxperiodicdelay"], [1.0, 2.0]),
            most: params.number("maxtoemitperperiod", 0.0),
        };
        Some(Self {
            rate: params.number("rate", 10.0).max(0.0),
            response: params.response(),
            burst: params.number("instantaneous", 0.0) as usize,
            delay: params.number("delay", 0.0),
            duration: params.number("duration", 0.0),
            most_at_once: if params.flags(0).has(ONE_A_FRAME) { 1 } else { usize::MAX },
            period: params.flags(0).has(PERIODIC).then_some(period),
            point: params.point("controlpoint", 0),
            origin: params.vector("origin", Vec3::ZERO),
            speed: params.range("speed", [0.0; 2]),
            directions: params.vector("directions", [1.0, 1.0, 0.0]),
            shape,
        })
    }

    /// Whether it will not emit again while the count override and the sound stay as they are.
    pub fn is_spent(&self, emission: &Emission, count: f32, spectrum: &Spectrum) -> bool {
        let will_burst = self.burst > 0 && (!emission.is_emitting || self.period.is_some());
        self.has_ended(emission) || !(self.rate * self.response.level(spectrum) * count > 0.0 || will_burst)
    }

    pub fn has_ended(&self, emission: &Emission) -> bool {
        self.duration > 0.0 && emission.age > self.delay + self.duration
    }

    /// How many are born in this step, with room for `room`.
    pub fn births(&self, emission: &mut Emission, step: &Step, room: usize, random: &mut Random) -> usize {
        emission.has_begun = false;
        if self.has_ended(emission) {
            return 0;
        }
        emission.age += step.seconds;
        if emission.age < self.delay {
            return 0;
        }
        emission.phase_left -= step.seconds;
        if emission.phase_left <= 0.0 {
            emission.is_emitting ^= true;
            (emission.has_begun, emission.in_period) = (emission.is_emitting, 0);
            emission.phase_left = self.period.as_ref().map_or(f32::INFINITY, |period| {
                let [least, most] = if emission.is_emitting { period.emitting } else { period.resting };
                mix(least, most, random.unit())
            });
        }
        if !emission.is_emitting || room == 0 {
            return 0;
        }
        let burst = if emission.has_begun { self.burst.min(room) } else { 0 };
        emission.owed = emission.owed.max(if burst > 0 { 0.0 } else { f32::MIN }) - burst as f32;
        emission.owed +=
            self.rate * self.response.level(step.conditions.spectrum) * step.overrides.count.max(0.0) * step.seconds;
        let due = emission.owed as usize;
        emission.owed -= due as f32;

        let cap = self.period.as_ref().filter(|period| period.most > 0.0);
        let left = cap.map_or(usize::MAX, |period| (period.most * step.overrides.count).ceil() as usize);
        let steady = due.min(self.most_at_once).min(left.saturating_sub(emission.in_period)).min(room - burst);
        emission.in_period += steady;
        burst + steady
    }

    /// A position among the particles, a velocity in the system's own space, and a colour.
    pub fn place(&self, step: &Step, random: &mut Random) -> Option<[Vec3; 3]> {
        let offset = match self.shape {
            Shape::Image { takes_color, scatter: [least, most] } => {
                let (stencil, to_scene) = step.conditions.stencil?;
                let (place, color) = stencil.pick(random)?;
                let position = step.from_scene.transform_point3(to_scene.transform_point3(place.extend(0.0)));
                return Some([
                    position + least + (most - least) * random.units(),
                    Vec3::ZERO,
                    if takes_color { color } else { Vec3::ONE },
                ]);
            }
            Shape::Sphere { distance: [least, most], sign, cone } => {
                let along = mix(-(PI * cone).cos(), 1.0, random.unit());
                let across = glam::Vec2::from_angle(TAU * random.unit()) * (1.0 - along * along).max(0.0).sqrt();
                let inside = Vec3::new(along, across.x, across.y) * random.unit().cbrt() * self.directions;
                let offset = inside.normalize_or_zero() * mix(least, most, inside.length());
                with_signs(offset, sign)
            }
            Shape::Box([least, most]) => {
                let inside = random.signed_units() * self.directions;
                Vec3::select(
                    inside.cmpeq(Vec3::ZERO),
                    inside,
                    inside.signum() * (least + (most - least) * inside.abs()),
                )
            }
        };
        let heading =
            offset.try_normalize().unwrap_or_else(|| (random.signed_units() * self.directions).normalize_or_zero());
        let point = &step.points[self.point];
        let position = point.position + step.at_birth.transform_vector3(self.origin + point.turn * offset);
        let speed = mix(self.speed[0], self.speed[1], random.unit()) * step.overrides.speed;
        Some([position, point.turn * heading * speed, Vec3::ONE])
    }
}
