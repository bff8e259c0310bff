//! How the sprites of a particle system are shaded.

use glam::Vec3;

use crate::render_state::{Blend, Sampling};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ParticleMaterial {
    pub texture: usize,
    pub sampling: Sampling,
    pub blend: Blend,
    /// Multiplies the colour.
    pub overbright: f32,
    /// The texture of a normal map, and how far that map displaces what lies behind the sprite.
    pub refraction: Option<(Option<usize>, f32)>,
    /// Remaps alpha: it rises smoothly from 0 at an alpha of `x` to an opacity of `z` at an alpha of `y`.
    pub cutout: Option<Vec3>,
}
