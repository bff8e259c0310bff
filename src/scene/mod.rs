//! A scene as data, and one tick of it.
//!
//! [`import`] resolves a package into a [`Model`], which never changes. A [`World`] holds the
//! values and clocks of one showing of it, and turns them into a [`DrawList`].
//!
//! A tick runs the scene clock, the timelines, the shared texture clocks and the texture overrides,
//! in that order. Scripts follow, from outside this module.

mod compose;
mod draw;
mod import;
mod model;
mod shader;
mod slots;
#[cfg(test)]
mod tests;
mod texture;
mod world;

pub use draw::{Blend, DrawList, Paint, Quad, Sampling};
pub use import::{ImportOptions, import};
pub use model::{Attachment, Field, Layer, Model, Owner, OwnerId, OwnerKind, Surface, Track};
pub use shader::{Channel, Pointer, Shader, ShaderInputs, ShaderPass};
pub use slots::{Kind, Site, SlotId, SlotValue, Slots};
pub use texture::{Texture, TextureData};
pub use world::{Fired, World};
