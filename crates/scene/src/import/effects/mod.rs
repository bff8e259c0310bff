//! Imports effects: from effect files, through materials and their shaders, to the chains that layers draw with.

mod chain;
mod composite;
mod effect;
mod inputs;
mod pass;
mod programs;

pub use composite::Composite;
pub use inputs::PassScope;
pub use programs::ProgramCache;
