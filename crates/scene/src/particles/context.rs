//! The inputs and limits of one step.

use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec2, Vec3};
use walld_base::anim::Spectrum;

use super::control_points::{CONTROL_POINTS, ControlPoint};
use super::definition::Definition;
use super::emission_mask::EmissionMask;
use super::particle::Particle;
use crate::model::Capsule;
use crate::wall_clock::WallClock;

/// The values of a layer's `instanceoverride`. The numbers are factors.
#[derive(Debug, Clone, Copy)]
pub struct Overrides {
    pub alpha: f32,
    pub lifetime: f32,
    pub brightness: f32,
    pub size: f32,
    pub count: f32,
    pub speed: f32,
    /// The speed at which the system's time passes.
    pub rate: f32,
    pub color: Option<Vec3>,
    /// Replaces the offset that the definition gives each control point.
    pub point_offsets: [Option<Vec3>; CONTROL_POINTS],
    pub point_angles: [Vec3; CONTROL_POINTS],
}

/// What scripts have asked of a layer's emitters.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct EmitterControl {
    pub is_paused: bool,
    /// The number of particles to emit in the next step, even while paused.
    pub extra_particles: usize,
}

/// The mask that a `layerimage` emitter emits from, and where it lies.
#[derive(Clone, Copy)]
pub struct PlacedMask<'a> {
    pub mask: &'a EmissionMask,
    /// The transform from the mask's unit square to the scene.
    pub to_scene: Mat4,
    /// The same transform one step earlier.
    pub previous_to_scene: Mat4,
}

/// What all the systems of one layer share in one step.
#[derive(Clone, Copy)]
pub struct StepContext<'a> {
    pub definitions: &'a [Arc<Definition>],
    pub spectrum: &'a Spectrum,
    pub control: EmitterControl,
    pub overrides: Overrides,
    /// The length of the step in scene seconds, before the rate override.
    pub frame_time: f32,
    pub scene_time: f32,
    pub wall_clock: WallClock,
    pub scene_size: Vec2,
    /// The pointer's position in the scene.
    pub cursor: Vec3,
    pub emission_mask: Option<PlacedMask<'a>>,
    /// What a `collisionmodel` operator collides with, in the scene.
    pub capsules: &'a [Capsule],
    /// Whether the colour override multiplies the colour at birth even when the definition sets a colour.
    pub tints_at_birth: bool,
    /// Whether the step is part of the warm-up before the first frame.
    pub is_warming_up: bool,
}

/// What the emitters, initializers and operators of one system see in one step.
///
/// "Particle space" is the space that the particles' positions are in. It is the scene for a system in world space, and
/// otherwise the system's local space.
pub(super) struct SystemStep<'a> {
    pub context: &'a StepContext<'a>,
    /// The layer's overrides, without those that the system ignores.
    pub overrides: Overrides,
    pub seconds: f32,
    /// The time step for drag and forces. It is shorter than `seconds` at low frame rates.
    pub force_seconds: f32,
    pub system_age: f32,
    pub points: &'a [ControlPoint; CONTROL_POINTS],
    /// The transform from the system's local space to particle space.
    pub from_local: Affine3A,
    /// The transform from the scene to particle space.
    pub from_scene: Affine3A,
    /// The transform from particle space to the scene.
    pub to_scene: Affine3A,
    /// What the colour override adds to hue, saturation and value.
    pub color_shift: Option<Vec3>,
    /// The particle of the parent system that started this system.
    pub parent_particle: Option<&'a Particle>,
}

/// How many more particles and systems the scene's limits allow.
#[derive(Debug, Clone, Copy)]
pub struct Capacity {
    pub particles: usize,
    pub systems: usize,
}

/// How many particles and systems are alive.
#[derive(Debug, Clone, Copy, Default)]
pub struct Population {
    pub particles: usize,
    pub systems: usize,
}
