//! A scene as data, and one tick of it.
//!
//! [`import`] resolves a package into a [`Scene`], which only scripts change. A [`SceneState`] holds the
//! values and clocks of one showing of it, and turns them into a [`DrawList`].
//!
//! A tick runs the scene clock, the timelines, the shared texture clocks, the texture overrides, the
//! sounds, the spectrum, the camera and the particles, in that order. Scripts follow, from outside this module.

#[path = "media/album_art.rs"]
mod album_art;
#[path = "state/camera.rs"]
mod camera;
#[path = "scene/effects.rs"]
mod chain;
#[path = "build_draw_list/layers.rs"]
mod compose;
#[path = "draw_list/mod.rs"]
mod draw;
#[path = "state/media_inputs.rs"]
mod feeds;
#[path = "draw_list/geometry.rs"]
mod geometry;
#[path = "state/edit.rs"]
mod growth;
mod import;
#[path = "fallback_textures/mod.rs"]
mod lookalike;
#[path = "activity.rs"]
mod motion;
#[path = "media/now_playing.rs"]
mod now_playing;
mod particles;
pub mod properties;
mod scene;
#[path = "scene/shader.rs"]
mod shader;
#[path = "scene/slots.rs"]
mod slots;
#[path = "state/sounds.rs"]
mod sound;
#[path = "scene/uniform_source.rs"]
mod supply;
#[cfg(test)]
mod tests;
mod text;
mod texture;
#[path = "state/layers.rs"]
mod visibility;
#[path = "state/mod.rs"]
mod world;

pub use album_art::{AlbumArt, AlbumArtHistory};
pub use chain::{Effect, EffectChain, EffectDraw, Input, Pass, Step, StepDraw};
pub use draw::{Blend, DrawItem, DrawList, Fill, ItemId, RenderState, Sampling, SceneVersion};
pub use geometry::{Geometry, ScreenAnchor, bounds_of};
use glam::{Affine2, Mat4, Vec4};
pub use import::{ImportOptions, RuntimeImporter, VideoProbe, import};
pub use lookalike::FallbackTexture;
pub use now_playing::{NowPlaying, Playback, Song};
pub use particles::{Material, Sprite, SpriteBatch};
pub use scene::{
    Drawable, DrawableKind, Field, Layer, NodeId, NodeKind, Scene, SceneKind, SceneNode, ScriptBinding, Setting, Track,
};
pub use shader::{Channel, Pointer, Shader, ShaderInputs, ShaderPass};
pub use slots::{Kind, SlotId, SlotInfo, SlotValue, Slots};
pub use sound::{PlaybackCommand, SoundInstance, SoundLayer};
pub use supply::{Matrix, UniformSource};
pub use text::TextImage;
pub use texture::{Texture, TextureData};
pub use world::{Fired, SceneState};

/// From 0 at midnight to 1.
pub fn time_of_day() -> f64 {
    jiff::ZonedDateTime::now().time().duration_since(jiff::civil::Time::midnight()).as_secs_f64() / 86_400.0
}

/// The same map in three dimensions, where it leaves z alone.
pub fn lifted(Affine2 { matrix2, translation }: Affine2) -> Mat4 {
    let column = |vector: glam::Vec2, w| vector.extend(0.0).extend(w);
    Mat4::from_cols(column(matrix2.x_axis, 0.0), column(matrix2.y_axis, 0.0), Vec4::Z, column(translation, 1.0))
}
