//! Plays a scene: runs its scripts, and decides when it ticks.

pub mod player;
pub mod script;
