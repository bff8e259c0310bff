//! Elements that set one value of a particle from another, or from the particle that started its system.

use std::f32::consts::PI;

use glam::Vec3;
use walld_base::noise::{fractal, simplex1};

use super::params::{Flags, Params};
use super::{Particle, Step, progress_along};

type Input = fn(&Particle, &Step, [Vec3; 2]) -> Vec3;
/// Of the scaled input, the particle's luck, and the count of octaves.
type Transform = fn(f32, f32, u32) -> f32;

#[derive(Debug)]
pub struct Remap {
    input: Input,
    points: [usize; 2],
    component: fn(Vec3) -> Vec3,
    input_range: [Vec3; 2],
    transform: Option<Transform>,
    scale: f32,
    octaves: u32,
    output_range: [Vec3; 2],
    output: Property,
    /// 1 for each component that it changes.
    mask: Vec3,
    operation: Operation,
    flags: Flags,
}

#[derive(Debug)]
pub struct Inheritance(Operation, &'static [Property]);

#[derive(Debug, Clone, Copy)]
enum Operation {
    Set,
    Add,
    Subtract,
    Multiply,
}

#[derive(Debug, Clone, Copy)]
enum Property {
    Lifetime,
    Size,
    Opacity,
    Color,
    Position,
    Velocity,
    Speed,
    Rotation,
    Spin,
}

impl Remap {
    pub fn read(params: &Params, default_input: &str) -> Option<Self> {
        params.ignore(&["outputcontrolpoint0", "outputcontrolpoint1"]);
        let output = params.word("output", "size");
        Some(Self {
            input: input(&params.word("input", default_input))?,
            points: [params.point("inputcontrolpoint0", 0), params.point("inputcontrolpoint1", 1)],
            component: match params.word("inputcomponent", "all").as_str() {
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
            transform: transform(&params.word("transformfunction", "none")),
            scale: params.number("transforminputscale", 2.0),
            octaves: params.number("transformoctaves", 3.0) as u32,
            output_range: params.vector_range("outputrange", [Vec3::ZERO, Vec3::ONE]),
            output: *Property::named(&output)?.first()?,
            mask: match params.word("outputcomponent", "all").as_str() {
                "x" => Vec3::X,
                "y" => Vec3::Y,
                "z" => Vec3::Z,
                _ if matches!(output.as_str(), "rotation" | "angularspeed") => Vec3::Z,
                _ => Vec3::ONE,
            },
            operation: Operation::starting(&params.word("operation", "multiply"))?.0,
            flags: params.flags(1),
        })
    }

    pub(super) fn apply(&self, particle: &mut Particle, step: &Step) {
        let value =
            (self.component)((self.input)(particle, step, self.points.map(|point| step.points[point].position)));
        let [least, most] = self.input_range;
        let share = Vec3::select(least.cmpeq(most), Vec3::ZERO, (value - least) / (most - least));
        let clamped = |bit, value: Vec3| if self.flags.has(bit) { value.clamp(Vec3::ZERO, Vec3::ONE) } else { value };
        let shaped =
            |share: f32| self.transform.map_or(share, |shape| shape(share * self.scale, particle.luck, self.octaves));
        let [least, most] = self.output_range;
        let (old, value) =
            (self.output.get(particle), clamped(2, least + (most - least) * clamped(1, share).map(shaped)));
        self.output.set(particle, old + (self.operation.of(old, value) - old) * self.mask);
    }
}

fn input(name: &str) -> Option<Input> {
    Some(match name {
        "lifetimefraction" => |particle, _, _| Vec3::splat(particle.progress),
        "maxlifetime" => |particle, _, _| Property::Lifetime.get(particle),
        "size" => |particle, _, _| Property::Size.get(particle),
        "opacity" => |particle, _, _| Property::Opacity.get(particle),
        "speed" => |particle, _, _| Property::Speed.get(particle),
        "rotation" => |particle, _, _| Vec3::splat(particle.rotation.z),
        "angularspeed" => |particle, _, _| Vec3::splat(particle.spin.z),
        "color" => |particle, _, _| particle.look.color,
        "position" => |particle, _, _| particle.position,
        "velocity" => |particle, _, _| particle.velocity,
        "runtime" => |_, step, _| Vec3::splat(step.conditions.scene_time),
        "timeofday" => |_, _, _| Vec3::splat(crate::time_of_day() as f32),
        "particlesystemtime" | "layertime" => |_, step, _| Vec3::splat(step.system_age),
        "layerorigin" => |_, step, _| (step.from_scene.inverse() * step.at_birth).translation.into(),
        "controlpoint" => |_, _, [point, _]| point,
        "deltatocontrolpoint" => |particle, _, [point, _]| point - particle.position,
        "directiontocontrolpoint" => |particle, _, [point, _]| (point - particle.position).normalize_or_zero(),
        "distancetocontrolpoint" => |particle, _, [point, _]| Vec3::splat(point.distance(particle.position)),
        "positionbetweentwocontrolpoints" => |particle, _, ends| Vec3::splat(progress_along(particle.position, ends)),
        _ => return None,
    })
}

fn transform(name: &str) -> Option<Transform> {
    Some(match name {
        "sine" => |y, _, _| (1.0 - (PI * y).cos()) / 2.0,
        "square" => |y, _, _| y.rem_euclid(1.0).round(),
        "saw" => |y, _, _| y.rem_euclid(1.0),
        "triangle" => |y, _, _| 2.0 * (y - y.round()).abs(),
        "simplexnoise" => |y, luck, _| 0.5 + simplex1(y + 1000.0 * luck) / 2.0,
        "fbmnoise" => |y, luck, octaves| 0.5 + fractal(octaves, |zoom| simplex1(y * zoom + 1000.0 * luck)) / 2.0,
        _ => return None,
    })
}

impl Inheritance {
    pub fn read(params: &Params, default: &str) -> Option<Self> {
        let name = params.word("input", default);
        let (operation, property) = Operation::starting(&name)?;
        Some(Self(operation, Property::named(property)?))
    }

    pub(super) fn apply(&self, particle: &mut Particle, step: &Step) {
        let Some(origin) = step.origin else { return };
        self.1
            .iter()
            .for_each(|property| property.set(particle, self.0.of(property.get(particle), property.get(origin))));
    }
}

impl Operation {
    /// Also gives the rest of the word.
    fn starting(word: &str) -> Option<(Self, &str)> {
        let all = [
            ("set", Self::Set),
            ("remap", Self::Set),
            ("add", Self::Add),
            ("subtract", Self::Subtract),
            ("multiply", Self::Multiply),
        ];
        all.into_iter().find_map(|(name, operation)| Some((operation, word.strip_prefix(name)?)))
    }

    fn of(self, old: Vec3, value: Vec3) -> Vec3 {
        match self {
            Self::Set => value,
            Self::Add => old + value,
            Self::Subtract => old - value,
            Self::Multiply => old * value,
        }
    }
}

impl Property {
    fn named(name: &str) -> Option<&'static [Self]> {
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
            "angularspeed" | "angularvelocity" => &[Self::Spin],
            _ => return None,
        })
    }

    fn get(self, particle: &Particle) -> Vec3 {
        match self {
            Self::Lifetime => Vec3::splat(particle.lifetime),
            Self::Size => Vec3::splat(particle.look.size),
            Self::Opacity => Vec3::splat(particle.look.alpha),
            Self::Speed => Vec3::splat(particle.velocity.length()),
            Self::Color => particle.look.color,
            Self::Position => particle.position,
            Self::Velocity => particle.velocity,
            Self::Rotation => particle.rotation,
            Self::Spin => particle.spin,
        }
    }

    fn set(self, particle: &mut Particle, value: Vec3) {
        match self {
            Self::Lifetime => particle.lifetime = value.x,
            Self::Size => particle.look.size = value.x,
            Self::Opacity => particle.look.alpha = value.x,
            Self::Speed => particle.velocity = particle.velocity.normalize_or_zero() * value.x,
            Self::Color => particle.look.color = value,
            Self::Position => particle.position = value,
            Self::Velocity => particle.velocity = value,
            Self::Rotation => particle.rotation = value,
            Self::Spin => particle.spin = value,
        }
    }
}
