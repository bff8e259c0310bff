//! What walld accepts from a package. Each limit is checked before the memory is allocated.

use std::time::Duration;

pub const MIB: u64 = 1024 * 1024;

/// A JSON, script, shader or config file.
pub const TEXT_FILE_BYTES: u64 = 32 * MIB;
pub const NESTING: usize = 128;
pub const INCLUDE_DEPTH: usize = 32;
pub const OBJECTS: usize = 20_000;
pub const IMAGE_SIDE: u32 = 16_384;
/// The default for a scene's textures and targets together.
pub const MEMORY_BUDGET: u64 = 2048 * MIB;
pub const SCRIPT_MEMORY: u64 = 128 * MIB;
pub const SCRIPT_CALLBACK: Duration = Duration::from_millis(100);
pub const SCRIPT_LOAD: Duration = Duration::from_secs(2);
/// Timers and tweens that a scene's scripts have running.
pub const SCRIPT_TASKS: usize = 10_000;
/// `[output]` sections in the config.
pub const OUTPUT_SECTIONS: usize = 1000;
pub const SPEED: f64 = 100.0;
