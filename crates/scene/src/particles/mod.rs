//! Particle systems: what a file defines, one step of it, and its sprites.
//!
//! Particles lie in one flat array, in the order of their birth, and so of their ids.

mod children;
#[path = "collision.rs"]
mod collide;
mod definition;
#[path = "sprites.rs"]
mod draw;
#[path = "emitter.rs"]
mod emit;
#[path = "initializer.rs"]
mod initialize;
#[path = "../state/particle_systems.rs"]
mod layer;
#[path = "operator.rs"]
mod operate;
mod params;
mod remap;
#[path = "forces.rs"]
mod steer;
#[path = "emission_mask.rs"]
mod stencil;
mod system;
#[cfg(test)]
#[path = "../tests/particles/mod.rs"]
mod tests;

use std::sync::Arc;

pub use definition::{Definition, Material};
pub use draw::{Sprite, SpriteBatch};
use glam::{Affine3A, Vec2, Vec3};
pub use layer::{OVERRIDES, POINT_OVERRIDES, ParticleLayer};
pub use stencil::Stencil;
pub use system::System;
use walld_base::anim::Spectrum;

pub const CONTROL_POINTS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
struct Particle {
    position: Vec3,
    velocity: Vec3,
    rotation: Vec3,
    spin: Vec3,
    age: f32,
    lifetime: f32,
    /// The share of its life that has passed.
    progress: f32,
    look: Look,
    /// What `look` is set back to before the operators run.
    born: Look,
    /// From 0 to 1, and the same all its life.
    luck: f32,
    id: u64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Look {
    color: Vec3,
    alpha: f32,
    size: f32,
}

/// A layer's `instanceoverride`.
#[derive(Debug, Clone, Copy)]
struct Overrides {
    alpha: f32,
    lifetime: f32,
    brightness: f32,
    size: f32,
    count: f32,
    speed: f32,
    rate: f32,
    color: Option<Vec3>,
    offsets: [Option<Vec3>; CONTROL_POINTS],
    angles: [Vec3; CONTROL_POINTS],
}

/// What scripts have asked of a layer's emitters.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Emitting {
    is_paused: bool,
    /// To be born in the next step, paused or not.
    extra: usize,
}

/// What all the systems of one layer share in one step.
#[derive(Clone, Copy)]
struct Conditions<'a> {
    definitions: &'a [Arc<Definition>],
    spectrum: &'a Spectrum,
    emitting: Emitting,
    overrides: Overrides,
    frame_time: f32,
    scene_time: f32,
    scene_size: Vec2,
    cursor: Vec3,
    /// With the map from its unit square to the scene.
    stencil: Option<(&'a Stencil, glam::Mat4)>,
    /// In a scene of an old version, the colour override is also the colour at birth.
    tints_at_birth: bool,
    is_warming: bool,
}

/// What the elements of one system see in one step.
struct Step<'a> {
    conditions: &'a Conditions<'a>,
    /// The layer's, without those that the system ignores.
    overrides: Overrides,
    seconds: f32,
    /// Stands for `seconds` in drag and forces, and is shorter at low frame rates.
    force_seconds: f32,
    system_age: f32,
    points: &'a [Point; CONTROL_POINTS],
    /// From the system's own space to that of its particles.
    at_birth: Affine3A,
    /// From the scene to the space of its particles.
    from_scene: Affine3A,
    /// What the colour override adds to hue, saturation and value.
    color_shift: Option<Vec3>,
    /// The particle of the parent that started this system.
    origin: Option<&'a Particle>,
}

/// A control point, in the space of the particles.
#[derive(Debug, Clone, Copy, Default)]
struct Point {
    position: Vec3,
    /// Since the step before.
    movement: Vec3,
    turn: glam::Quat,
}

/// What a scene may still make.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    particles: usize,
    systems: usize,
}

fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// How far `value` has come between two ends, from 0 to 1. With no room between them it is a step.
fn progress(value: f32, [start, end]: [f32; 2]) -> f32 {
    if end == start { f32::from(value > start) } else { ((value - start) * (end - start).recip()).clamp(0.0, 1.0) }
}

/// How far `position` has come along a line, from 0 to 1.
fn progress_along(position: Vec3, [start, end]: [Vec3; 2]) -> f32 {
    progress((position - start).dot(end - start), [0.0, start.distance_squared(end)])
}

/// An axis whose sign is 0 keeps its own.
fn with_signs(vector: Vec3, signs: Vec3) -> Vec3 {
    Vec3::select(signs.cmpeq(Vec3::ZERO), vector, vector.copysign(signs))
}
