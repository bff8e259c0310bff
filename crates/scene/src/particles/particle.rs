//! One particle.

use glam::Vec3;

use super::math::lerp;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Particle {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The angle about each axis, in radians.
    pub rotation: Vec3,
    pub angular_velocity: Vec3,
    pub age: f32,
    pub lifetime: f32,
    /// The fraction of the lifetime that has passed.
    pub life_fraction: f32,
    pub attributes: ParticleAttributes,
    /// What `attributes` is reset to before the operators run in each step.
    pub initial_attributes: ParticleAttributes,
    /// A random number from 0 to 1 that stays the same for the particle's whole life.
    pub random: f32,
    /// The number of particles that the system emitted before this one.
    pub id: u64,
}

/// The values that operators derive anew in each step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ParticleAttributes {
    pub color: Vec3,
    pub alpha: f32,
    pub size: f32,
}

impl Particle {
    /// Makes the next step remove the particle.
    #[inline]
    pub(super) fn kill(&mut self) {
        self.age = self.lifetime;
    }
}

impl ParticleAttributes {
    #[inline]
    pub(super) fn lerp(self, other: Self, weight: f32) -> Self {
        Self {
            color: self.color.lerp(other.color, weight),
            alpha: lerp(self.alpha, other.alpha, weight),
            size: lerp(self.size, other.size, weight),
        }
    }
}
