//! Imports a wallpaper as a scene, advances the scene in time, and builds its draw list.
//!
//! [`import`] resolves a package into a [`Scene`], which only scripts change afterwards. A [`SceneState`] holds the
//! values and clocks of one playback of the scene, and turns them into a [`DrawList`].
//!
//! The modules form layers. Each uses only modules that are listed before it:
//!
//! 1. `render_state`, `transform`, `wall_clock`, `media`, `properties`, `fallback_textures` and `texture` hold plain
//!    values.
//! 2. `model` poses puppets and 3D models, `particles` simulates particle systems and `text` rasterizes text. None of
//!    them knows what a scene is.
//! 3. `scene` is the imported data, and `draw_list` is the data that a renderer consumes.
//! 4. `state` holds what changes during playback, and runs a tick.
//! 5. `build_draw_list` reads a state, and `activity` decides whether time alone can still change its draw list.
//!    `intro` decides whether it has settled.
//! 6. `import` makes a scene from files, and adds layers to it for scripts.

mod activity;
mod build_draw_list;
mod draw_list;
mod fallback_textures;
mod import;
mod intro;
mod media;
mod model;
mod particles;
pub mod properties;
mod render_state;
mod scene;
mod state;
#[cfg(test)]
mod tests;
mod text;
mod texture;
mod transform;
mod wall_clock;

pub use draw_list::{
    DrawItem, DrawList, EffectDraw, Fill, Geometry, ItemId, Pointer, Projection, SceneVersion, ScreenAnchor,
    ShaderInputs, StepDraw, StepGeometry, bounds_of,
};
pub use fallback_textures::FallbackTexture;
pub use import::{ImportOptions, RuntimeImporter, SCENE_SHAPE, VideoProbe, import};
pub use media::{AlbumArt, AlbumArtHistory, NowPlaying, PlaybackStatus, Song};
pub use model::{AnimationControls, AnimationLayer, AnimationLayerId, AnimationOptions, Clip, Model, Rig};
pub use particles::{ParticleMaterial, SceneSprite, Sprite, SpriteBatch};
pub use render_state::{Blend, Cull, Depth, RenderState, Sampling};
pub use scene::{
    Channel, Drawable, DrawableKind, Effect, EffectChain, EffectPass, EffectStep, Layer, LayerField, MatrixKind,
    NodeId, NodeKind, PassInput, PassShape, Scene, SceneKind, SceneNode, SceneSetting, ScriptBinding, Shader,
    ShaderPass, SlotId, SlotInfo, SlotKind, SlotValue, Slots, SoundLayer, Track, UniformSource,
};
pub use state::{FiredClipEvent, FiredEvent, PlaybackCommand, SceneState, SoundInstance};
pub use text::TextImage;
pub use texture::{Texture, TextureData};
pub use transform::to_mat4;
pub use wall_clock::WallClock;
