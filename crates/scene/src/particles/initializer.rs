//! Initializers, which set the values that a particle is born with.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};
use walld_base::color::{from_hsv, shift_hsv, to_hsv};
use walld_base::noise::{Random, fractal, simplex1, simplex2};
use walld_format::json::{JsonExt, Value};

use super::audio_response::AudioResponse;
use super::context::SystemStep;
use super::math::{XY, lerp_range};
use super::params::Params;
use super::particle::Particle;
use super::remap::{Inheritance, Remap};
use super::sequence::{BirthCounts, SequenceAroundPoint, SequenceBetweenPoints};

const MAX_OFFSET_OCTAVES: u32 = 8;

#[derive(Debug)]
pub enum Initializer {
    Lifetime(RandomRange),
    Size(RandomRange),
    /// The channels of the range run up to 255.
    Color(RandomRange),
    Alpha(RandomRange),
    Velocity(RandomRange),
    Rotation(RandomRange),
    AngularVelocity(RandomRange),
    TurbulentVelocity(TurbulentVelocity),
    HsvColor {
        min: Vec3,
        max: Vec3,
        /// The number of distinct hues.
        hue_steps: f32,
    },
    ColorList {
        hsv_colors: Vec<Vec3>,
        /// How far hue, saturation and value may each deviate from the chosen colour.
        hsv_noise: Vec3,
    },
    PositionOffset(PositionOffset),
    ControlPointVelocity {
        point: usize,
        /// The range of the fraction of the point's velocity that a particle takes on.
        fraction: [f32; 2],
    },
    AroundPoint(SequenceAroundPoint),
    BetweenPoints(SequenceBetweenPoints),
    Remap(Remap),
    Inherit(Inheritance),
}

#[derive(Debug, Clone, Copy)]
pub struct RandomRange {
    min: Vec3,
    max: Vec3,
    /// Each random fraction is raised to this power, so a value above 1 favours `min`.
    exponent: f32,
}

/// Adds a velocity whose direction swings with noise over time.
#[derive(Debug)]
pub struct TurbulentVelocity {
    speed: [f32; 2],
    phase: [f32; 2],
    audio_response: AudioResponse,
    forward: Vec3,
    /// The axis that `forward` is rotated about.
    axis: Vec3,
    /// The maximum rotation by noise, in half turns.
    amplitude: f32,
    time_scale: f32,
    angle_offset: f32,
}

/// Displaces a particle by noise that depends on its position and on the time.
#[derive(Debug)]
pub struct PositionOffset {
    amplitude: Vec3,
    sign: Vec3,
    noise_scale: f32,
    time_scale: f32,
    octaves: u32,
}

impl Initializer {
    pub fn read(name: &str, params: &Params) -> Option<Self> {
        // `axes` says which components a single number in the file stands for.
        let vectors = |min: Vec3, max: Vec3, axes| RandomRange {
            min: params.vector_along("min", min, axes),
            max: params.vector_along("max", max, axes),
            exponent: params.number("exponent", 1.0),
        };
        let numbers = |min, max| vectors(Vec3::splat(min), Vec3::splat(max), Vec3::ONE);
        let max_velocity = params.by_scene(32.0 * XY, Vec3::ONE);
        Some(match name {
            "lifetimerandom" => Self::Lifetime(numbers(0.0, 1.0)),
            "sizerandom" => Self::Size(numbers(params.by_scene(5.0, 0.001), params.by_scene(50.0, 1.0))),
            "colorrandom" => Self::Color(numbers(0.0, 255.0)),
            "alpharandom" => Self::Alpha(numbers(0.05, 1.0)),
            "velocityrandom" => Self::Velocity(vectors(-max_velocity, max_velocity, Vec3::ONE)),
            "rotationrandom" => Self::Rotation(vectors(Vec3::ZERO, TAU * Vec3::Z, Vec3::Z)),
            "angularvelocityrandom" => Self::AngularVelocity(vectors(-5.0 * Vec3::Z, 5.0 * Vec3::Z, Vec3::Z)),
            "turbulentvelocityrandom" => Self::TurbulentVelocity(TurbulentVelocity {
                speed: params.range("speed", params.by_scene([100.0, 250.0], [0.5, 1.0])),
                phase: params.range("phase", [0.0, 0.1]),
                audio_response: AudioResponse::read(params),
                forward: params.vector("forward", Vec3::Y),
                axis: params.vector("right", Vec3::Z).normalize_or(Vec3::Z),
                amplitude: params.number("scale", 1.0),
                time_scale: params.number("timescale", 1.0),
                angle_offset: params.number("offset", 0.0),
            }),
            "hsvcolorrandom" => {
                let [min_hue, max_hue] = params.range("hue", [0.0, 1.0]);
                let [min_saturation, max_saturation] = params.range("saturation", [0.5, 1.0]);
                let [min_value, max_value] = params.range("value", [0.5, 1.0]);
                Self::HsvColor {
                    min: Vec3::new(min_hue, min_saturation, min_value),
                    max: Vec3::new(max_hue, max_saturation, max_value),
                    hue_steps: params.number("huesteps", 6.0).max(1.0),
                }
            }
            "colorlist" => {
                let listed = params.field("colors").and_then(Value::as_array).into_iter().flatten();
                let colors = listed.filter_map(JsonExt::to_vector).map(|(rgb, _)| Vec3::from_slice(&rgb));
                Self::ColorList {
                    hsv_colors: colors.map(to_hsv).collect(),
                    hsv_noise: ["huenoise", "saturationnoise", "valuenoise"].map(|key| params.number(key, 0.0)).into(),
                }
            }
            "positionoffsetrandom" => Self::PositionOffset(PositionOffset {
                amplitude: params.number("distance", params.by_scene(100.0, 0.1))
                    * params.vector("directions", params.by_scene(XY, Vec3::ONE)),
                sign: params.vector("sign", Vec3::ZERO),
                noise_scale: params.number("scale", params.by_scene(0.001, 1.0)),
                time_scale: params.number("timescale", 1.0),
                octaves: (params.number("octaves", 6.0) as u32).min(MAX_OFFSET_OCTAVES),
            }),
            "inheritcontrolpointvelocity" => Self::ControlPointVelocity {
                point: params.point("controlpoint", 0),
                fraction: params.range("", [0.1, 0.2]),
            },
            "mapsequencearoundcontrolpoint" => Self::AroundPoint(SequenceAroundPoint::read(params)),
            "mapsequencebetweencontrolpoints" => Self::BetweenPoints(SequenceBetweenPoints::read(params)),
            "remapinitialvalue" => Self::Remap(Remap::read(params, "maxlifetime")?),
            "inheritinitialvaluefromevent" => Self::Inherit(Inheritance::read(params, "setcolor")?),
            _ => return None,
        })
    }

    /// Returns the middle of the range of a `colorrandom` initializer.
    pub fn mean_color(&self) -> Option<Vec3> {
        if let Self::Color(range) = self { Some(range.min.midpoint(range.max) / 255.0) } else { None }
    }

    /// `rotation` is that of the emitter's control point.
    pub(super) fn apply(
        &self,
        particle: &mut Particle,
        step: &SystemStep,
        rotation: Quat,
        births: BirthCounts,
        rng: &mut Random,
    ) {
        let from_emitter = |velocity| step.from_local.transform_vector3(rotation * velocity);
        match self {
            Self::Lifetime(range) => particle.lifetime = range.sample_line(rng).x,
            Self::Size(range) => particle.attributes.size *= range.sample_line(rng).x * step.overrides.size,
            Self::Alpha(range) => particle.attributes.alpha *= range.sample_line(rng).x,
            Self::Color(range) => {
                let [min, max] = [range.min, range.max].map(|end| shift_hsv(end / 255.0, step.color_shift));
                particle.attributes.color *= RandomRange { min, max, ..*range }.sample_line(rng);
            }
            Self::Velocity(range) => particle.velocity += from_emitter(range.sample_box(rng) * step.overrides.speed),
            Self::Rotation(range) => particle.rotation += range.sample_box(rng),
            Self::AngularVelocity(range) => particle.angular_velocity += range.sample_box(rng) * step.overrides.speed,
            Self::TurbulentVelocity(turbulence) => particle.velocity += from_emitter(turbulence.sample(step, rng)),
            &Self::HsvColor { min, max, hue_steps } => {
                let mut fractions = rng.next_vec3();
                fractions.x = (fractions.x * hue_steps).floor() / hue_steps;
                particle.attributes.color *= from_hsv(min + (max - min) * fractions);
            }
            Self::ColorList { hsv_colors, hsv_noise } => {
                if let Some(&hsv) = hsv_colors.get((rng.next_f32() * hsv_colors.len() as f32) as usize) {
                    particle.attributes.color *= from_hsv(hsv + rng.next_signed_vec3() * *hsv_noise);
                }
            }
            Self::PositionOffset(offset) => particle.position += offset.at(particle.position, step.context.scene_time),
            &Self::ControlPointVelocity { point, fraction } => {
                particle.velocity += step.points[point].movement / step.seconds * lerp_range(fraction, rng.next_f32());
            }
            Self::AroundPoint(sequence) => sequence.apply(particle, step, births, rng),
            Self::BetweenPoints(sequence) => sequence.apply(particle, step, births),
            Self::Remap(remap) => remap.apply(particle, step),
            Self::Inherit(inheritance) => inheritance.apply(particle, step),
        }
    }
}

impl RandomRange {
    fn random_fraction(&self, rng: &mut Random) -> f32 {
        if self.exponent == 1.0 { rng.next_f32() } else { rng.next_f32().powf(self.exponent) }
    }

    /// Returns a random point on the line from `min` to `max`.
    fn sample_line(&self, rng: &mut Random) -> Vec3 {
        self.min.lerp(self.max, self.random_fraction(rng))
    }

    /// Returns a random point in the box from `min` to `max`.
    fn sample_box(&self, rng: &mut Random) -> Vec3 {
        let fractions = Vec3::new(self.random_fraction(rng), self.random_fraction(rng), self.random_fraction(rng));
        self.min + (self.max - self.min) * fractions
    }
}

impl TurbulentVelocity {
    fn sample(&self, step: &SystemStep, rng: &mut Random) -> Vec3 {
        let phase = lerp_range(self.phase, rng.next_f32()) * self.audio_response.factor(step.context.spectrum);
        let noise = simplex1((step.context.scene_time + phase) * self.time_scale * step.overrides.rate);
        let angle = PI * self.amplitude * noise + self.angle_offset;
        let speed = lerp_range(self.speed, rng.next_f32());
        Quat::from_axis_angle(self.axis, angle) * self.forward * speed * step.overrides.speed
    }
}

impl PositionOffset {
    fn at(&self, position: Vec3, time: f32) -> Vec3 {
        let Vec3 { x, y, z } = position * self.noise_scale;
        let time = time * self.time_scale;
        let noise = |point: Vec2| fractal(self.octaves, |frequency| simplex2(point * frequency));
        let offset =
            self.amplitude * Vec3::from([Vec2::new(x, time), Vec2::new(time, y), Vec2::new(z, -time)].map(noise));
        offset.abs() * self.sign + offset * (1.0 - self.sign.abs())
    }
}
