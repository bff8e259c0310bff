//! What happens to a scene's picture after it has been drawn: flips, tiles, bars, blur, colours and transitions.
//!
//! `plan` works out the geometry. `cpu` and `gpu` carry it out, and give the same pixels.

mod blur;
mod colors;
mod cpu;
mod gpu;
mod plan;
mod transition;

pub use gpu::{PostProcessor, PostShaders};
pub use plan::PostProcess;
pub use transition::OutgoingFrame;
