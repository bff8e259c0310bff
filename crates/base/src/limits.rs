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
/// Words and symbols in a shader, before and after its macros are expanded.
pub const SHADER_TOKENS: usize = 200_000;
pub const SHADER_WORD: usize = 1024;
/// Operators on the way from the top of an expression down to a value.
pub const EXPRESSION_DEPTH: usize = 1000;
/// Numbers in one array or struct.
pub const SHADER_VALUE_NUMBERS: usize = 65_536;
pub const SHADER_OVERLOADS: usize = 256;
/// Operations in a shader, once every call is inlined.
pub const SHADER_STEPS: usize = 2_000_000;
/// User properties that can reach a shader: what the smallest uniform buffer holds.
pub const SHADER_PROPERTIES: usize = 1024;
/// Different shader files in a scene.
pub const SHADERS: usize = 256;
pub const SHADER_HEADERS: usize = 256;
/// Numbers that one stage of an effect's shader takes in or passes on.
pub const SHADER_VARYINGS: usize = 256;
/// Effect shaders in a scene. Each set of combos counts.
pub const PROGRAMS: usize = 1024;
/// Passes of all the effects in a scene.
pub const PASSES: usize = 20_000;
pub const EFFECT_BUFFERS: usize = 64;
/// Fields and constants of all the objects in a scene.
pub const VALUES: usize = 2_000_000;
/// Live ones in a scene. The rest are not emitted.
pub const PARTICLES: usize = 500_000;
/// In a frame, shared out by particle. A rope takes several for each.
pub const SPRITES: usize = 1_000_000;
/// Running ones in a scene, children included.
pub const PARTICLE_SYSTEMS: usize = 20_000;
pub const PARTICLE_DEPTH: usize = 8;
/// Emitters, initializers, operators, renderers or children of one system.
pub const PARTICLE_ELEMENTS: usize = 64;
pub const FONT_BYTES: u64 = 64 * MIB;
/// In the picture of one text layer. A larger text is drawn less sharply.
pub const TEXT_PIXELS: u64 = 4 << 20;
/// In one text layer. The rest are not drawn.
pub const TEXT_CHARACTERS: usize = 10_000;
/// Layers that scripts make, together with those of the file that are left.
pub const SCRIPTED_LAYERS: usize = 2048;
/// What the scripts of a scene store, as JSON.
pub const STORAGE_BYTES: usize = 100 * 1024;
/// Different ones in a scene.
pub const SOUND_FILES: usize = 512;
/// Sounds at once. The rest wait their turn.
pub const VOICES: usize = 32;
/// Different ones in a scene. Each is decoded by a process of its own.
pub const VIDEOS: usize = 16;
/// A video texture that is stored with LZ4, and so has to be held in memory.
pub const PACKED_VIDEO_BYTES: u64 = 256 * MIB;
/// `[output]` sections in the config.
pub const OUTPUT_SECTIONS: usize = 1000;
pub const SPEED: f64 = 100.0;
/// For a thread that imports: parsers and compilers recurse, as deep as the other limits let them.
pub const IMPORT_STACK: usize = 64 << 20;
