//! Operators, which change every particle in every step.

use std::f32::consts::TAU;

use glam::Vec3;
use walld_base::color::shift_hsv;

use super::collision::Collision;
use super::context::SystemStep;
use super::forces::Force;
use super::math::{inverse_lerp, lerp, lerp_range};
use super::params::Params;
use super::particle::Particle;
use super::remap::{Inheritance, Remap};

/// The flag of `movement` that keeps gravity from rotating with the layer.
const GRAVITY_IN_SCENE_SPACE: u32 = 1;

#[derive(Debug)]
pub struct Operator {
    operation: Operation,
    /// `None` if the operator acts at full strength throughout a particle's life.
    blend_window: Option<BlendWindow>,
}

/// The spans of a particle's life, as fractions, over which an operator fades in and out.
#[derive(Debug, Clone, Copy, PartialEq)]
struct BlendWindow {
    fade_in: [f32; 2],
    fade_out: [f32; 2],
}

#[derive(Debug)]
enum Operation {
    Movement {
        gravity: Vec3,
        drag: f32,
        is_gravity_in_scene_space: bool,
    },
    AngularMovement {
        force: Vec3,
        drag: f32,
    },
    /// Both times are fractions of the particle's life.
    AlphaFade {
        fade_in_end: f32,
        fade_out_start: f32,
    },
    SizeChange(Ramp),
    AlphaChange(Ramp),
    ColorChange(Ramp),
    OscillateAlpha(Oscillation),
    OscillateSize(Oscillation),
    OscillatePosition {
        oscillation: Oscillation,
        /// Scales the movement along each axis.
        mask: Vec3,
    },
    Force(Force),
    Collision(Collision),
    Remap(Remap),
    Inherit(Inheritance),
}

/// A factor that changes linearly over a span of a particle's life.
#[derive(Debug, Clone, Copy)]
struct Ramp {
    start: Vec3,
    end: Vec3,
    span: [f32; 2],
}

/// The ranges of a sine wave's parameters. A particle's `random` picks its place in all three.
#[derive(Debug, Clone, Copy)]
struct Oscillation {
    frequency: [f32; 2],
    phase: [f32; 2],
    scale: [f32; 2],
}

impl Operator {
    pub fn read(name: &str, params: &Params) -> Option<Self> {
        let operation = Operation::read(name, params)?;
        let window = BlendWindow {
            fade_in: params.pair(["blendinstart", "blendinend"], BlendWindow::WHOLE_LIFE.fade_in),
            fade_out: params.pair(["blendoutstart", "blendoutend"], BlendWindow::WHOLE_LIFE.fade_out),
        };
        Some(Self { operation, blend_window: (window != BlendWindow::WHOLE_LIFE).then_some(window) })
    }

    /// Returns whether the operator must be given all of a system's particles in one call.
    pub fn needs_all_particles(&self) -> bool {
        matches!(self.operation, Operation::Force(Force::Boids(_)))
    }

    /// Returns the colour that a `colorchange` operator starts from.
    pub fn start_color(&self) -> Option<Vec3> {
        if let Operation::ColorChange(ramp) = self.operation { Some(ramp.start) } else { None }
    }

    pub(super) fn apply(&self, particles: &mut [Particle], step: &SystemStep) {
        match self.blend_window {
            Some(window) if !self.needs_all_particles() => self.apply_blended(window, particles, step),
            _ => self.operation.apply(particles, step),
        }
    }

    /// Applies the operation to each particle alone, and blends the result with the particle as it was.
    fn apply_blended(&self, window: BlendWindow, particles: &mut [Particle], step: &SystemStep) {
        for particle in particles {
            let weight = window.weight(particle.life_fraction);
            if weight > 0.0 {
                let old = *particle;
                self.operation.apply(std::slice::from_mut(particle), step);
                particle.position = old.position.lerp(particle.position, weight);
                particle.velocity = old.velocity.lerp(particle.velocity, weight);
                particle.rotation = old.rotation.lerp(particle.rotation, weight);
                particle.angular_velocity = old.angular_velocity.lerp(particle.angular_velocity, weight);
                particle.attributes = old.attributes.lerp(particle.attributes, weight);
            }
        }
    }
}

impl BlendWindow {
    const WHOLE_LIFE: Self = Self { fade_in: [0.0; 2], fade_out: [1.0; 2] };

    fn weight(self, life_fraction: f32) -> f32 {
        // The epsilon gives a newborn particle the full weight when there is no fade-in.
        inverse_lerp(life_fraction + f32::EPSILON, self.fade_in) * (1.0 - inverse_lerp(life_fraction, self.fade_out))
    }
}

impl Operation {
    fn read(name: &str, params: &Params) -> Option<Self> {
        let ramp = || Ramp {
            start: params.vector("startvalue", Vec3::ONE),
            end: params.vector("endvalue", Vec3::ZERO),
            span: params.pair(["starttime", "endtime"], [0.0, 1.0]),
        };
        let oscillation = |default_frequency, default_scale| Oscillation {
            frequency: params.range("frequency", default_frequency),
            phase: params.range("phase", [0.0, TAU]),
            scale: params.range("scale", default_scale),
        };
        Some(match name {
            "movement" => Self::Movement {
                gravity: params.vector("gravity", Vec3::ZERO),
                drag: params.number("drag", 0.0),
                is_gravity_in_scene_space: params.flags(0, GRAVITY_IN_SCENE_SPACE).has(GRAVITY_IN_SCENE_SPACE),
            },
            "angularmovement" => {
                Self::AngularMovement { force: params.vector("force", Vec3::ZERO), drag: params.number("drag", 0.0) }
            }
            "alphafade" => Self::AlphaFade {
                fade_in_end: params.number("fadeintime", 0.5),
                fade_out_start: params.number("fadeouttime", 0.5),
            },
            "sizechange" => Self::SizeChange(ramp()),
            "alphachange" => Self::AlphaChange(ramp()),
            "colorchange" => Self::ColorChange(ramp()),
            "oscillatealpha" => Self::OscillateAlpha(oscillation([1.0, 10.0], [0.0, 1.0])),
            "oscillatesize" => Self::OscillateSize(oscillation([1.0, 10.0], [0.8, 1.2])),
            "oscillateposition" => Self::OscillatePosition {
                oscillation: oscillation([1.0, 5.0], [0.0, params.by_scene(10.0, 0.5)]),
                mask: params.vector("mask", [1.0, 1.0, 0.0]),
            },
            "remapvalue" => Self::Remap(Remap::read(params, "lifetimefraction")?),
            "inheritvaluefromevent" => Self::Inherit(Inheritance::read(params, "setcoloropacity")?),
            _ => match name.strip_prefix("collision") {
                Some(shape) => Self::Collision(Collision::read(shape, params)?),
                None => Self::Force(Force::read(name, params)?),
            },
        })
    }

    /// The loops are inside the arms, so that the match is not repeated for every particle.
    fn apply(&self, particles: &mut [Particle], step: &SystemStep) {
        let seconds = step.seconds;
        let speed = step.overrides.speed;
        let damping_for = |drag: f32| 1.0 - (drag * step.force_seconds).min(1.0);
        match *self {
            Self::Movement { gravity, drag, is_gravity_in_scene_space } => {
                let gravity =
                    if is_gravity_in_scene_space { step.from_scene.transform_vector3(gravity) } else { gravity };
                let gain = gravity * speed * seconds;
                let damping = damping_for(drag);
                for particle in particles {
                    particle.position += (particle.velocity + gain) * seconds;
                    particle.velocity = (particle.velocity + gain) * damping;
                }
            }
            Self::AngularMovement { force, drag } => {
                let gain = force * speed * seconds;
                let damping = damping_for(drag);
                for particle in particles {
                    particle.rotation += (particle.angular_velocity + gain) * seconds;
                    particle.angular_velocity = (particle.angular_velocity + gain) * damping;
                }
            }
            Self::AlphaFade { fade_in_end, fade_out_start } => {
                let in_slope = fade_in_end.max(0.0).recip();
                let out_slope = (1.0 - fade_out_start).max(0.0).recip();
                for particle in particles {
                    // A fade that takes no time has an infinite slope. `min` turns the NaN of 0 × ∞ into 1.
                    let faded_in = (particle.life_fraction * in_slope).min(1.0);
                    let faded_out = ((1.0 - particle.life_fraction) * out_slope).min(1.0);
                    particle.attributes.alpha *= faded_in * faded_out;
                }
            }
            Self::SizeChange(ramp) => {
                for particle in particles {
                    particle.attributes.size *= ramp.factor(particle).x * step.overrides.size;
                }
            }
            Self::AlphaChange(ramp) => {
                for particle in particles {
                    particle.attributes.alpha *= ramp.factor(particle).x;
                }
            }
            Self::ColorChange(Ramp { start, end, span }) => {
                let ramp =
                    Ramp { start: shift_hsv(start, step.color_shift), end: shift_hsv(end, step.color_shift), span };
                for particle in particles {
                    particle.attributes.color *= ramp.factor(particle);
                }
            }
            Self::OscillateAlpha(oscillation) => {
                for particle in particles {
                    particle.attributes.alpha *= oscillation.factor(particle);
                }
            }
            Self::OscillateSize(oscillation) => {
                for particle in particles {
                    particle.attributes.size *= oscillation.factor(particle);
                }
            }
            Self::OscillatePosition { oscillation, mask } => {
                for particle in particles {
                    particle.position += oscillation.displacement(particle, mask, speed, seconds);
                }
            }
            Self::Force(ref force) => force.apply(particles, step),
            Self::Collision(ref collision) => {
                for particle in particles {
                    collision.apply(particle, step);
                }
            }
            Self::Remap(ref remap) => {
                for particle in particles {
                    remap.apply(particle, step);
                }
            }
            Self::Inherit(ref inheritance) => {
                for particle in particles {
                    inheritance.apply(particle, step);
                }
            }
        }
    }
}

impl Ramp {
    #[inline]
    fn factor(&self, particle: &Particle) -> Vec3 {
        self.start + (self.end - self.start) * inverse_lerp(particle.life_fraction, self.span)
    }
}

impl Oscillation {
    /// Returns a factor that swings between the minimum scale and the particle's own peak.
    #[inline]
    fn factor(&self, particle: &Particle) -> f32 {
        let frequency = lerp_range(self.frequency, particle.random);
        let phase = lerp_range(self.phase, particle.random);
        let peak = lerp_range(self.scale, particle.random);
        lerp(self.scale[0], peak, (1.0 + (frequency * (particle.age + phase)).sin()) / 2.0)
    }

    /// Returns how far the wave has moved a particle in the last `seconds`. Along y the wave has another phase.
    #[inline]
    fn displacement(&self, particle: &Particle, mask: Vec3, speed: f32, seconds: f32) -> Vec3 {
        let frequency = lerp_range(self.frequency, particle.random) * speed;
        let phase = lerp_range(self.phase, particle.random);
        let amplitude = lerp_range(self.scale, particle.random);
        let change_at = |time: f32| (frequency * time).sin() - (frequency * (time - seconds)).sin();
        let x = change_at(particle.age + phase);
        let y = change_at(particle.age + phase + TAU * particle.random);
        mask * amplitude * Vec3::new(x, y, x)
    }
}
