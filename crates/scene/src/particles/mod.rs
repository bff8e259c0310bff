//! Particle systems, simulated on the CPU.
//!
//! A [`Definition`] is a parsed particle file. A [`System`] is one running instance of a definition, with its child
//! systems. The caller steps a system with a [`StepContext`], and turns it into sprites with a [`SpriteContext`].
//!
//! A system's particles lie in one array in the order of their birth, and so of their ids. All random numbers come from
//! a seeded generator, so a copy of a system behaves exactly like the original. Results depend on the order of the
//! calls to that generator.

mod audio_response;
mod children;
mod collision;
mod context;
mod control_points;
mod definition;
mod emission_mask;
mod emitter;
mod forces;
mod initializer;
mod material;
mod math;
mod operator;
mod orientation;
mod params;
mod particle;
mod remap;
mod renderer;
mod sequence;
mod spare_room;
mod sprites;
mod system;
mod trail;

pub use context::{Capacity, EmitterControl, Overrides, PlacedMask, Population, StepContext};
pub use control_points::CONTROL_POINTS;
pub use definition::Definition;
pub use emission_mask::EmissionMask;
pub use material::ParticleMaterial;
#[cfg(test)]
pub use particle::Particle;
pub use sprites::{SceneSprite, Sprite, SpriteBatch, SpriteContext};
pub use system::System;
