//! The upper limits on what walld accepts from a package. Each is checked before the memory is allocated.

use std::time::Duration;

pub const MIB: u64 = 1024 * 1024;

/// The size of a JSON, script, shader or config file.
pub const TEXT_FILE_BYTES: u64 = 32 * MIB;
/// The memory that a JSON file may take once it is parsed, beyond [`JSON_GROWTH`] times its own size.
pub const JSON_BASE_BYTES: u64 = 64 * MIB;
pub const JSON_GROWTH: u64 = 16;
/// The depth of brackets, blocks or macro calls in JSON or a shader.
pub const NESTING: usize = 128;
pub const INCLUDE_DEPTH: usize = 32;
/// The objects in a `scene.json`.
pub const OBJECTS: usize = 20_000;
/// The width or height of a texture, a video or an animation, in pixels.
pub const IMAGE_SIDE: u32 = 16_384;
/// The width or height of a still picture, which may be a panorama.
pub const PICTURE_SIDE: u32 = 65_535;
pub const PICTURE_PIXELS: u64 = 1_000_000_000;
/// The time that the helper may take for one picture, or for one frame.
pub const PICTURE_DECODING: Duration = Duration::from_secs(30);
/// The default budget for all the memory that one scene causes.
pub const MEMORY_BUDGET: u64 = 2048 * MIB;
/// The heap of one script engine, if the scene's budget has that much left.
pub const SCRIPT_MEMORY: u64 = 128 * MIB;
/// The time that one call into a script may take.
pub const SCRIPT_CALLBACK: Duration = Duration::from_millis(100);
pub const SCRIPT_LOAD: Duration = Duration::from_secs(2);
/// The time that all of a scene's scripts may take in one tick.
pub const SCRIPT_TICK: Duration = Duration::from_millis(250);
/// The real time for all the scripts that start together.
pub const SCRIPT_SCENE_LOAD: Duration = Duration::from_secs(20);
/// The timers and tweens that a scene's scripts have running.
pub const SCRIPT_TASKS: usize = 10_000;
/// The tokens in a shader, both before and after its macros are expanded.
pub const SHADER_TOKENS: usize = 200_000;
/// The bytes in one token of a shader.
pub const SHADER_WORD: usize = 1024;
/// The depth of an expression's syntax tree.
pub const EXPRESSION_DEPTH: usize = 1000;
/// The scalar components of one array or struct.
pub const SHADER_VALUE_NUMBERS: usize = 65_536;
/// The functions that share one name.
pub const SHADER_OVERLOADS: usize = 256;
/// The operations in a shader, once every call is inlined.
pub const SHADER_STEPS: usize = 2_000_000;
/// The user properties that a shader can read. The smallest uniform buffer holds this many.
pub const SHADER_PROPERTIES: usize = 1024;
/// The distinct shader files in a scene.
pub const SHADERS: usize = 256;
pub const SHADER_HEADERS: usize = 256;
/// The scalar components that one stage of an effect's shader takes in or passes on.
pub const SHADER_VARYINGS: usize = 256;
/// The effect shaders in a scene. Each set of combos counts as one.
pub const PROGRAMS: usize = 1024;
/// The passes of all the effects in a scene.
pub const PASSES: usize = 20_000;
pub const EFFECT_BUFFERS: usize = 64;
/// The fields and constants of all the objects in a scene.
pub const VALUES: usize = 2_000_000;
/// The live particles in a scene. Further ones are not emitted.
pub const PARTICLES: usize = 500_000;
/// The sprites in a frame, divided evenly among the particles. A rope takes several for each particle.
pub const SPRITES: usize = 1_000_000;
/// The running particle systems in a scene, children included.
pub const PARTICLE_SYSTEMS: usize = 20_000;
/// The nesting of child particle systems.
pub const PARTICLE_DEPTH: usize = 8;
/// The emitters, initializers, operators, renderers or children of one system.
pub const PARTICLE_ELEMENTS: usize = 64;
/// The meshes in one model, and the materials that each may choose from.
pub const MESHES: usize = 1024;
/// The vertices of one mesh. They fit in the smallest buffer that a GPU must offer.
pub const MESH_VERTICES: usize = 2_000_000;
pub const MESH_INDICES: usize = 24_000_000;
/// The parts of one mesh, which a puppet reorders and clips.
pub const MESH_PARTS: usize = 4096;
pub const CLIPPING_MASKS: usize = 64;
/// The bones of one model, or the texture channels of a puppet. They fit in the smallest uniform buffer.
pub const BONES: usize = 192;
/// The blend shapes of one model.
pub const BLEND_SHAPES: usize = 1024;
/// The clips of one model, and its attachments.
pub const CLIPS: usize = 4096;
/// The lights of one kind that shine at once. Those nearest to the camera are chosen.
pub const LIGHTS: usize = 15;
/// The animation layers of one puppet or model.
pub const ANIMATION_LAYERS: usize = 256;

pub const FONT_BYTES: u64 = 64 * MIB;
/// The pixels in the image of one text layer. A larger text is rasterised at a lower resolution.
pub const TEXT_PIXELS: u64 = 4 << 20;
/// The characters in one text layer. Further ones are not drawn.
pub const TEXT_CHARACTERS: usize = 10_000;
/// The layers that scripts create, together with the file's layers that still exist.
pub const SCRIPTED_LAYERS: usize = 2048;
/// The size of what a scene's scripts store, as JSON.
pub const STORAGE_BYTES: usize = 100 * 1024;
/// The distinct sound files in a scene.
pub const SOUND_FILES: usize = 512;
/// The sounds that play at once. Further ones wait.
pub const VOICES: usize = 32;
/// The distinct videos in a scene. Each is decoded by a process of its own.
pub const VIDEOS: usize = 16;
/// The size of a video texture that is stored with LZ4, and so has to be held in memory.
pub const PACKED_VIDEO_BYTES: u64 = 256 * MIB;
/// The `[output]` sections in the config.
pub const OUTPUT_SECTIONS: usize = 1000;
/// The playback speed, as a multiple of real time.
pub const SPEED: f64 = 100.0;
/// The stack size of a thread that imports scenes. Parsers recurse as deep as the other limits allow.
pub const IMPORT_STACK: usize = 64 << 20;
