//! A scene with every name resolved to an index.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use walld_base::anim::{Timeline, Timing};
use walld_base::options::IdleBehavior;
use walld_format::bound::{ScriptProperties, UserBinding};
use walld_shader::effect::Program;

use super::particles::{Definition, ParticleLayer, Stencil};
use super::text::{Fonts, TextLayer};
use super::{Blend, DrawItem, EffectChain, Sampling, Shader, SlotId, SlotInfo, Slots, SoundLayer, Texture};
use crate::properties::Properties;

pub type NodeId = usize;

/// Scripts may add to its lists, but an index into one stays valid. What is large is shared between the copies.
#[derive(Debug, Clone, Default)]
pub struct Scene {
    /// Rises with each change that a script makes to it.
    pub edition: u64,
    /// In scene units. `None` for a scene that takes the shape of its output.
    pub size: Option<Vec2>,
    pub kind: SceneKind,
    pub idle: IdleBehavior,
    /// Of the buffer that it is drawn in, against the output. `None` for the output's own size.
    pub resolution_scale: Option<f32>,
    /// What its textures leave of the memory budget, in bytes.
    pub spare_memory: u64,
    /// In file order, then those that scripts have made.
    pub layers: Vec<Layer>,
    /// Without the destroyed ones.
    pub draw_order: Vec<usize>,
    pub parents_first: Vec<usize>,
    pub sounds: Vec<SoundLayer>,
    /// The first is the scene itself.
    pub owners: Vec<SceneNode>,
    /// By slot.
    pub sites: Vec<SlotInfo>,
    pub authored: Slots,
    pub tracks: Vec<Track>,
    pub textures: Vec<Arc<Texture>>,
    pub shaders: Vec<Arc<Shader>>,
    pub chains: Vec<EffectChain>,
    pub programs: Vec<Arc<Program>>,
    /// The layers whose image others read, each after those that it reads itself.
    pub read_layers: Vec<usize>,
    /// A chain.
    pub bloom: Option<usize>,
    pub particles: Vec<Arc<Definition>>,
    /// By texture.
    pub stencils: HashMap<usize, Arc<Stencil>>,
    pub fonts: Option<Fonts>,
    /// The most that the picture of one text layer may have.
    pub text_pixels: f32,
    pub traits: Traits,
    /// Of the scene file.
    pub version: f64,
    pub properties: Arc<Properties>,
    pub bindings: Vec<(SlotId, UserBinding)>,
    /// The keys of properties that choose textures, so that a change needs a fresh import.
    pub structural_properties: Vec<String>,
    pub scripts: Vec<ScriptBinding>,
    /// What the scene asks for and walld leaves out.
    pub gaps: Vec<String>,
}

/// What kind of wallpaper a scene was imported from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SceneKind {
    /// A scene file with layers.
    #[default]
    Layers,
    /// A colour, or a still or animated image. It is drawn without a GPU.
    Image,
    /// A video file, which plays with its sound.
    Video,
    /// A shader file, which is drawn over the theme's backdrop.
    Shader,
}

/// What holds for some effect or particle system, whether or not that is on show.
#[derive(Debug, Clone, Default)]
pub struct Traits {
    pub follows_time: bool,
    pub follows_pointer: bool,
    pub has_feedback: bool,
}

/// The settings that every scene has, in the order of their slots.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    ClearColor,
    Zoom,
    Fov,
    Bloom,
    Parallax,
    ParallaxAmount,
    ParallaxDelay,
    ParallaxMouse,
    Shake,
    ShakeSpeed,
    ShakeAmplitude,
    ShakeRoughness,
    AmbientColor,
    SkylightColor,
}

impl Setting {
    pub fn slot(self) -> SlotId {
        self as SlotId
    }
}

/// Something that has properties.
#[derive(Debug, Clone)]
pub struct SceneNode {
    pub kind: NodeKind,
    pub layer: Option<usize>,
    /// What the names of its sites start with, such as `objects/7/effects/0`.
    pub path: String,
    pub name: String,
    pub slots: Range<SlotId>,
    /// A layer's effects and materials, or an effect's materials.
    pub parts: Vec<NodeId>,
    pub tracks: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    Scene,
    Layer,
    ParticleOverrides,
    Effect,
    Material,
}

/// The fields that every layer has, in the order of their slots.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Origin,
    Angles,
    Scale,
    Visible,
    Size,
    Alignment,
    Color,
    Alpha,
    Brightness,
    Solid,
    DisablePropagation,
    SortOrder,
    ParallaxDepth,
}

#[derive(Debug, Clone)]
pub struct Layer {
    pub id: i64,
    pub owner: NodeId,
    pub parent: Option<usize>,
    pub first_slot: SlotId,
    /// `None` for a layer that draws nothing.
    pub surface: Option<Drawable>,
    pub chain: Option<usize>,
    pub is_destroyed: bool,
    /// How often a new layer has taken over its slots, after it was destroyed.
    pub reuses: u32,
}

impl Layer {
    /// One that draws nothing.
    pub fn new(id: i64, owner: NodeId, first_slot: SlotId) -> Self {
        Self { id, owner, parent: None, first_slot, surface: None, chain: None, is_destroyed: false, reuses: 0 }
    }

    pub fn slot(&self, field: Field) -> SlotId {
        self.first_slot + field as usize
    }

    pub fn face(&self) -> Option<&DrawableKind> {
        Some(&self.surface.as_ref()?.face)
    }

    pub fn texture(&self) -> Option<usize> {
        if let DrawableKind::Texture(texture) = self.face()? { Some(*texture) } else { None }
    }
}

#[derive(Debug, Clone, Default)]
pub enum DrawableKind {
    #[default]
    Flat,
    Texture(usize),
    Shader(usize),
    /// The scene behind the layer, for effects to work on.
    Behind,
    Text(Box<TextLayer>),
    Particles(Box<ParticleLayer>),
}

#[derive(Debug, Clone, Default)]
pub struct Drawable {
    pub face: DrawableKind,
    pub sampling: Sampling,
    /// Show the whole texture, padding included.
    pub uncropped: bool,
    pub blend: Blend,
    /// Covers the scene, whatever its transform.
    pub fullscreen: bool,
    pub is_perspective: bool,
    /// Only what its effects draw shows.
    pub starts_clear: bool,
    /// Constants of the material that multiply the layer's own.
    pub brightness: Option<SlotId>,
    pub alpha: Option<SlotId>,
}

/// A timeline on a slot.
#[derive(Debug, Clone)]
pub struct Track {
    pub slot: SlotId,
    pub name: Option<String>,
    pub timeline: Arc<Timeline>,
    pub timing: Timing,
    pub starts_paused: bool,
    /// The track whose playhead this one samples at: its parent, or itself.
    pub clock: usize,
    /// Some track samples at this one's playhead, so it advances.
    pub leads: bool,
    /// Its slot holds numbers. On any other it runs, and changes nothing.
    pub is_applied: bool,
    /// The timeline has more than one value, and they are applied.
    pub varies: bool,
}

/// A script on a slot.
#[derive(Debug, Clone)]
pub struct ScriptBinding {
    pub slot: SlotId,
    /// The path of a Lua script, or the site of a SceneScript.
    pub name: String,
    /// `None` for Lua.
    pub scene_script: Option<Arc<str>>,
    pub properties: ScriptProperties,
}

impl Scene {
    pub const SCENE: NodeId = 0;

    pub fn follows_theme(&self) -> bool {
        self.kind == SceneKind::Shader || self.shaders.iter().any(|shader| shader.reads.theme)
    }

    /// Whether a frame builds on the one before.
    pub fn has_feedback(&self) -> bool {
        self.traits.has_feedback || self.shaders.iter().any(|shader| shader.has_feedback)
    }

    /// Whether other layers read its image.
    pub fn is_read(&self, item: &DrawItem) -> bool {
        item.effects.as_ref().is_some_and(|draw| self.chains[draw.chain].is_read)
    }

    pub fn shows_covers(&self) -> bool {
        self.textures.iter().any(|texture| texture.cover.is_some())
    }

    pub fn site_name(&self, slot: SlotId) -> String {
        let site = &self.sites[slot];
        format!("{}/{}", self.owners[site.owner].path, site.key)
    }

    pub fn owner_of(&self, slot: SlotId) -> &SceneNode {
        &self.owners[self.sites[slot].owner]
    }

    pub fn parts(&self, whole: NodeId, kind: NodeKind) -> impl Iterator<Item = NodeId> {
        self.owners[whole].parts.iter().copied().filter(move |&part| self.owners[part].kind == kind)
    }

    pub fn find_slot(&self, owner: NodeId, key: &str) -> Option<SlotId> {
        self.owners[owner].slots.clone().find(|&slot| self.sites[slot].key.eq_ignore_ascii_case(key))
    }

    /// What a track goes by: its own name, or else the key of its property.
    pub fn track_name(&self, track: usize) -> &str {
        self.tracks[track].name.as_deref().unwrap_or(&self.sites[self.tracks[track].slot].key)
    }

    /// The first of `tracks` with that name, or else the first on a property with that key.
    pub fn find_track(&self, mut tracks: impl Iterator<Item = usize> + Clone, name: &str) -> Option<usize> {
        let by_name = tracks.clone().find(|&track| self.tracks[track].name.as_deref() == Some(name));
        by_name.or_else(|| tracks.find(|&track| self.sites[self.tracks[track].slot].key == name))
    }
}
