//! What happens to every particle in every step.

use std::f32::consts::TAU;

use glam::Vec3;
use walld_base::color::shifted;

use super::collide::Collision;
use super::params::Params;
use super::remap::{Inheritance, Remap};
use super::steer::Steering;
use super::{Look, Particle, Step, mix, progress};

#[derive(Debug)]
pub struct Operator {
    pub operation: Operation,
    /// The spans of life over which it fades in and out. `None` is at full strength throughout.
    window: Option<[[f32; 2]; 2]>,
}

#[derive(Debug)]
pub enum Operation {
    Move {
        gravity: Vec3,
        drag: f32,
        is_in_scene_axes: bool,
    },
    Turn {
        force: Vec3,
        drag: f32,
    },
    /// The points in life at which it has faded in, and starts to fade out.
    Fade([f32; 2]),
    ChangeSize(Change),
    ChangeAlpha(Change),
    ChangeColor(Change),
    WaverAlpha(Wave),
    WaverSize(Wave),
    WaverPosition(Wave, Vec3),
    Steer(Steering),
    Collide(Collision),
    Remap(Remap),
    Inherit(Inheritance),
}

#[derive(Debug, Clone, Copy)]
pub struct Change {
    pub values: [Vec3; 2],
    span: [f32; 2],
}

#[derive(Debug, Clone, Copy)]
pub struct Wave {
    frequency: [f32; 2],
    phase: [f32; 2],
    scale: [f32; 2],
}

impl Operator {
    pub fn read(name: &str, params: &Params) -> Option<Self> {
        let change = || Change {
            values: [params.vector("startvalue", Vec3::ONE), params.vector("endvalue", Vec3::ZERO)],
            span: params.pair(["starttime", "endtime"], [0.0, 1.0]),
        };
        let wave = |frequency, scale| Wave {
            frequency: params.range("frequency", frequency),
            phase: params.range("phase", [0.0, TAU]),
            scale: params.range("scale", scale),
        };
        let (push, drag) = (|key| params.vector(key, Vec3::ZERO), || params.number("drag", 0.0));
        let operation = match name {
            "movement" => {
                Operation::Move { gravity: push("gravity"), drag: drag(), is_in_scene_axes: params.flags(0).has(1) }
            }
            "angularmovement" => Operation::Turn { force: push("force"), drag: drag() },
            "alphafade" => Operation::Fade(params.pair(["fadeintime", "fadeouttime"], [0.5; 2])),
            "sizechange" => Operation::ChangeSize(change()),
            "alphachange" => Operation::ChangeAlpha(change()),
            "colorchange" => Operation::ChangeColor(change()),
            "oscillatealpha" => Operation::WaverAlpha(wave([1.0, 10.0], [0.0, 1.0])),
            "oscillatesize" => Operation::WaverSize(wave([1.0, 10.0], [0.8, 1.2])),
            "oscillateposition" => {
                Operation::WaverPosition(wave([1.0, 5.0], [0.0, 10.0]), params.vector("mask", [1.0, 1.0, 0.0]))
            }
            "remapvalue" => Operation::Remap(Remap::read(params, "lifetimefraction")?),
            "inheritvaluefromevent" => Operation::Inherit(Inheritance::read(params, "setcoloropacity")?),
            _ => match name.strip_prefix("collision") {
                Some(shape) => Operation::Collide(Collision::read(shape, params)?),
                None => Operation::Steer(Steering::read(name, params)?),
            },
        };
        let window = [
            params.pair(["blendinstart", "blendinend"], [0.0; 2]),
            params.pair(["blendoutstart", "blendoutend"], [1.0; 2]),
        ];
        Some(Self { operation, window: Some(window).filter(|&window| window != [[0.0; 2], [1.0; 2]]) })
    }

    /// Whether it must see all the particles at once.
    pub fn is_social(&self) -> bool {
        matches!(self.operation, Operation::Steer(Steering::Flock(_)))
    }

    pub(super) fn apply(&self, particles: &mut [Particle], step: &Step) {
        let Some([rise, fall]) = self.window.filter(|_| !self.is_social()) else {
            return self.operation.apply(particles, step);
        };
        for particle in particles {
            let (old, weight) = (
                *particle,
                progress(particle.progress + f32::EPSILON, rise) * (1.0 - progress(particle.progress, fall)),
            );
            if weight > 0.0 {
                self.operation.apply(std::slice::from_mut(particle), step);
                particle.position = old.position.lerp(particle.position, weight);
                particle.velocity = old.velocity.lerp(particle.velocity, weight);
                particle.rotation = old.rotation.lerp(particle.rotation, weight);
                particle.spin = old.spin.lerp(particle.spin, weight);
                particle.look = Look {
                    color: old.look.color.lerp(particle.look.color, weight),
                    alpha: mix(old.look.alpha, particle.look.alpha, weight),
                    size: mix(old.look.size, particle.look.size, weight),
                };
            }
        }
    }
}

impl Operation {
    fn apply(&self, particles: &mut [Particle], step: &Step) {
        let (seconds, speed) = (step.seconds, step.overrides.speed);
        let kept = |drag: f32| 1.0 - (drag * step.force_seconds).min(1.0);
        let each = particles.iter_mut();
        match *self {
            Self::Move { gravity, drag, is_in_scene_axes } => {
                let gravity = if is_in_scene_axes { step.from_scene.transform_vector3(gravity) } else { gravity };
                let (gain, kept) = (gravity * speed * seconds, kept(drag));
                each.for_each(|particle| {
                    particle.position += (particle.velocity + gain) * seconds;
                    particle.velocity = (particle.velocity + gain) * kept;
                });
            }
            Self::Turn { force, drag } => {
                let (gain, kept) = (force * speed * seconds, kept(drag));
                each.for_each(|particle| {
                    particle.rotation += (particle.spin + gain) * seconds;
                    particle.spin = (particle.spin + gain) * kept;
                });
            }
            Self::Fade([faded_in, fades_out]) => {
                let [rise, fall] = [faded_in, 1.0 - fades_out].map(|span| span.max(0.0).recip());
                // `min` also takes the place of 0 × ∞.
                each.for_each(|particle| {
                    particle.look.alpha *=
                        (particle.progress * rise).min(1.0) * ((1.0 - particle.progress) * fall).min(1.0)
                });
            }
            Self::ChangeSize(change) => {
                each.for_each(|particle| particle.look.size *= change.at(particle).x * step.overrides.size)
            }
            Self::ChangeAlpha(change) => each.for_each(|particle| particle.look.alpha *= change.at(particle).x),
            Self::ChangeColor(change) => {
                let change = Change { values: change.values.map(|color| shifted(color, step.color_shift)), ..change };
                each.for_each(|particle| particle.look.color *= change.at(particle));
            }
            Self::WaverAlpha(wave) => each.for_each(|particle| particle.look.alpha *= wave.factor(particle)),
            Self::WaverSize(wave) => each.for_each(|particle| particle.look.size *= wave.factor(particle)),
            Self::WaverPosition(wave, mask) => each.for_each(|particle| {
                let [frequency, phase, reach] = wave.pick(particle);
                let shift = |time: f32| (frequency * speed * time).sin() - (frequency * speed * (time - seconds)).sin();
                let (across, up) = (shift(particle.age + phase), shift(particle.age + phase + TAU * particle.luck));
                particle.position += mask * reach * Vec3::new(across, up, across);
            }),
            Self::Steer(ref steering) => steering.apply(particles, step),
            Self::Collide(ref collision) => each.for_each(|particle| collision.apply(particle, step)),
            Self::Remap(ref remap) => each.for_each(|particle| remap.apply(particle, step)),
            Self::Inherit(ref inheritance) => each.for_each(|particle| inheritance.apply(particle, step)),
        }
    }
}

impl Change {
    fn at(&self, particle: &Particle) -> Vec3 {
        self.values[0] + (self.values[1] - self.values[0]) * progress(particle.progress, self.span)
    }
}

impl Wave {
    fn pick(&self, particle: &Particle) -> [f32; 3] {
        [self.frequency, self.phase, self.scale].map(|[least, most]| mix(least, most, particle.luck))
    }

    fn factor(&self, particle: &Particle) -> f32 {
        let [frequency, phase, peak] = self.pick(particle);
        mix(self.scale[0], peak, (1.0 + (frequency * (particle.age + phase)).sin()) / 2.0)
    }
}
