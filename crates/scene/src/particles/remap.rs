//! The elements that set an attribute of a particle from another value, or from the particle that started its system.
//!
//! Every value is a vector here. A scalar fills all three components when it is read, and is written from x.

use std::f32::consts::PI;

use glam::Vec3;
use walld_base::noise::{fractal, simplex1};

use super::context::SystemStep;
use super::math::fraction_along;
use super::params::{Flags, Params};
use super::particle::Particle;

// The flags of a remap element. Both clamp to 0..=1.
const CLAMPS_INPUT: u32 = 1;
const CLAMPS_OUTPUT: u32 = 2;

/// Multiplies a particle's `random`, so that each particle samples a different part of the noise.
const NOISE_SPREAD: f32 = 1000.0;

/// Reads the input from a particle, the step, and the positions of the element's two control points.
type InputFn = fn(&Particle, &SystemStep, [Vec3; 2]) -> Vec3;
/// Shapes the scaled input. It also gets the particle's `random` and the number of octaves.
type TransformFn = fn(f32, f32, u32) -> f32;

/// Normalizes an input over its range, shapes it, maps it to the output range, and combines it with an attribute.
#[derive(Debug)]
pub struct Remap {
    input: InputFn,
    points: [usize; 2],
    select_component: fn(Vec3) -> Vec3,
    input_range: [Vec3; 2],
    transform: Option<TransformFn>,
    transform_scale: f32,
    octaves: u32,
    output_range: [Vec3; 2],
    output: Attribute,
    /// Holds 1 for each component of the output that is changed, and 0 for the others.
    output_mask: Vec3,
    operation: Operation,
    flags: Flags,
}

/// Combines attributes of a particle with the same attributes of the parent's particle that started its system.
#[derive(Debug)]
pub struct Inheritance {
    operation: Operation,
    attributes: &'static [Attribute],
}

#[derive(Debug, Clone, Copy)]
enum Operation {
    Set,
    Add,
    Subtract,
    Multiply,
}

#[derive(Debug, Clone, Copy)]
enum Attribute {
    Lifetime,
    Size,
    Opacity,
    Color,
    Position,
    Velocity,
    Speed,
    Rotation,
    AngularVelocity,
}

impl Remap {
    pub fn read(params: &Params, default_input: &str) -> Option<Self> {
        params.mark_read(&["outputcontrolpoint0", "outputcontrolpoint1"]);
        let output = params.word("output", "size");
        let (operation, _) = Operation::parse_prefix(&params.word("operation", "multiply"))?;
        Some(Self {
            input: parse_input(&params.word("input", default_input))?,
            points: [params.point("inputcontrolpoint0", 0), params.point("inputcontrolpoint1", 1)],
            select_component: match params.word("inputcomponent", "all").as_str() {
                "x" => |value| Vec3::splat(value.x),
                "y" => |value| Vec3::splat(value.y),
                "z" => |value| Vec3::splat(value.z),
                "sum" => |value| Vec3::splat(value.element_sum()),
                "average" => |value| Vec3::splat(value.element_sum() / 3.0),
                "max" => |value| Vec3::splat(value.max_element()),
                "min" => |value| Vec3::splat(value.min_element()),
                _ => |value| value,
            },
            input_range: params.vector_range("inputrange", [Vec3::ZERO, Vec3::ONE]),
            transform: parse_transform(&params.word("transformfunction", "none")),
            transform_scale: params.number("transforminputscale", 2.0),
            octaves: params.number("transformoctaves", 3.0) as u32,
            output_range: params.vector_range("outputrange", [Vec3::ZERO, Vec3::ONE]),
            output: *Attribute::parse(&output)?.first()?,
            output_mask: match params.word("outputcomponent", "all").as_str() {
                "x" => Vec3::X,
                "y" => Vec3::Y,
                "z" => Vec3::Z,
                _ if matches!(output.as_str(), "rotation" | "angularspeed") => Vec3::Z,
                _ => Vec3::ONE,
            },
            operation,
            flags: params.flags(CLAMPS_INPUT, CLAMPS_INPUT | CLAMPS_OUTPUT),
        })
    }

    pub(super) fn apply(&self, particle: &mut Particle, step: &SystemStep) {
        let clamp_if =
            |flag, value: Vec3| if self.flags.has(flag) { value.clamp(Vec3::ZERO, Vec3::ONE) } else { value };

        let points = self.points.map(|point| step.points[point].position);
        let input = (self.select_component)((self.input)(particle, step, points));
        let [min, max] = self.input_range;
        let mut fraction =
            clamp_if(CLAMPS_INPUT, Vec3::select(min.cmpeq(max), Vec3::ZERO, (input - min) / (max - min)));
        if let Some(transform) = self.transform {
            fraction = fraction.map(|x| transform(x * self.transform_scale, particle.random, self.octaves));
        }

        let [min, max] = self.output_range;
        let value = clamp_if(CLAMPS_OUTPUT, min + (max - min) * fraction);
        let old = self.output.get(particle);
        self.output.set(particle, old + (self.operation.combine(old, value) - old) * self.output_mask);
    }
}

fn parse_input(name: &str) -> Option<InputFn> {
    Some(match name {
        "lifetimefraction" => |particle, _, _| Vec3::splat(particle.life_fraction),
        "maxlifetime" => |particle, _, _| Attribute::Lifetime.get(particle),
        "size" => |particle, _, _| Attribute::Size.get(particle),
        "opacity" => |particle, _, _| Attribute::Opacity.get(particle),
        "speed" => |particle, _, _| Attribute::Speed.get(particle),
        "rotation" => |particle, _, _| Vec3::splat(particle.rotation.z),
        "angularspeed" => |particle, _, _| Vec3::splat(particle.angular_velocity.z),
        "color" => |particle, _, _| particle.attributes.color,
        "position" => |particle, _, _| particle.position,
        "velocity" => |particle, _, _| particle.velocity,
        "runtime" => |_, step, _| Vec3::splat(step.context.scene_time),
        "timeofday" => |_, step, _| Vec3::splat(step.context.wall_clock.time_of_day() as f32),
        "particlesystemtime" | "layertime" => |_, step, _| Vec3::splat(step.system_age),
        "layerorigin" => |_, step, _| (step.to_scene * step.from_local).translation.into(),
        "controlpoint" => |_, _, [point, _]| point,
        "deltatocontrolpoint" => |particle, _, [point, _]| point - particle.position,
        "directiontocontrolpoint" => |particle, _, [point, _]| (point - particle.position).normalize_or_zero(),
        "distancetocontrolpoint" => |particle, _, [point, _]| Vec3::splat(point.distance(particle.position)),
        "positionbetweentwocontrolpoints" => |particle, _, ends| Vec3::splat(fraction_along(particle.position, ends)),
        _ => return None,
    })
}

fn parse_transform(name: &str) -> Option<TransformFn> {
    Some(match name {
        "sine" => |x, _, _| (1.0 - (PI * x).cos()) / 2.0,
        "square" => |x, _, _| x.rem_euclid(1.0).round(),
        "saw" => |x, _, _| x.rem_euclid(1.0),
        "triangle" => |x, _, _| 2.0 * (x - x.round()).abs(),
        "simplexnoise" => |x, random, _| 0.5 + simplex1(x + NOISE_SPREAD * random) / 2.0,
        "fbmnoise" => |x, random, octaves| {
            0.5 + fractal(octaves, |frequency| simplex1(x * frequency + NOISE_SPREAD * random)) / 2.0
        },
        _ => return None,
    })
}

impl Inheritance {
    /// The element's `input` is an operation followed by the attributes, such as `setcoloropacity`.
    pub fn read(params: &Params, default_input: &str) -> Option<Self> {
        let input = params.word("input", default_input);
        let (operation, attributes) = Operation::parse_prefix(&input)?;
        Some(Self { operation, attributes: Attribute::parse(attributes)? })
    }

    pub(super) fn apply(&self, particle: &mut Particle, step: &SystemStep) {
        let Some(parent_particle) = step.parent_particle else { return };
        for attribute in self.attributes {
            let value = self.operation.combine(attribute.get(particle), attribute.get(parent_particle));
            attribute.set(particle, value);
        }
    }
}

impl Operation {
    /// Returns the operation that a word starts with, and the rest of the word.
    fn parse_prefix(word: &str) -> Option<(Self, &str)> {
        let names = [
            ("set", Self::Set),
            ("remap", Self::Set),
            ("add", Self::Add),
            ("subtract", Self::Subtract),
            ("multiply", Self::Multiply),
        ];
        names.into_iter().find_map(|(name, operation)| Some((operation, word.strip_prefix(name)?)))
    }

    fn combine(self, old: Vec3, value: Vec3) -> Vec3 {
        match self {
            Self::Set => value,
            Self::Add => old + value,
            Self::Subtract => old - value,
            Self::Multiply => old * value,
        }
    }
}

impl Attribute {
    fn parse(name: &str) -> Option<&'static [Self]> {
        Some(match name {
            "maxlifetime" => &[Self::Lifetime],
            "size" => &[Self::Size],
            "opacity" => &[Self::Opacity],
            "color" => &[Self::Color],
            "coloropacity" => &[Self::Color, Self::Opacity],
            "position" => &[Self::Position],
            "velocity" => &[Self::Velocity],
            "speed" => &[Self::Speed],
            "rotation" => &[Self::Rotation],
            "angularspeed" | "angularvelocity" => &[Self::AngularVelocity],
            _ => return None,
        })
    }

    fn get(self, particle: &Particle) -> Vec3 {
        match self {
            Self::Lifetime => Vec3::splat(particle.lifetime),
            Self::Size => Vec3::splat(particle.attributes.size),
            Self::Opacity => Vec3::splat(particle.attributes.alpha),
            Self::Speed => Vec3::splat(particle.velocity.length()),
            Self::Color => particle.attributes.color,
            Self::Position => particle.position,
            Self::Velocity => particle.velocity,
            Self::Rotation => particle.rotation,
            Self::AngularVelocity => particle.angular_velocity,
        }
    }

    fn set(self, particle: &mut Particle, value: Vec3) {
        match self {
            Self::Lifetime => particle.lifetime = value.x,
            Self::Size => particle.attributes.size = value.x,
            Self::Opacity => particle.attributes.alpha = value.x,
            Self::Speed => particle.velocity = particle.velocity.normalize_or_zero() * value.x,
            Self::Color => particle.attributes.color = value,
            Self::Position => particle.position = value,
            Self::Velocity => particle.velocity = value,
            Self::Rotation => particle.rotation = value,
            Self::AngularVelocity => particle.angular_velocity = value,
        }
    }
}
