//! The imported scene: data in which every name has been resolved to an index.

mod camera_layer;
mod effects;
mod layer;
mod light_layer;
mod model_layer;
mod node;
mod particle_layer;
mod settings;
mod shader;
mod slots;
mod sound_layer;
mod text_layer;
mod track;
mod uniform_source;
mod values;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use camera_layer::{CAMERA_FIELDS, CameraLayer, CameraPath};
pub(crate) use effects::EFFECT_FIELDS;
pub use effects::{Effect, EffectChain, EffectPass, EffectStep, Parts, PassInput, PassShape};
use glam::Vec2;
pub(crate) use layer::LAYER_FIELDS;
pub use layer::{Drawable, DrawableKind, Layer, LayerField};
pub(crate) use light_layer::{LIGHT_FIELDS, LightField, LightKind, LightLayer, Lighting};
pub(crate) use model_layer::{ANIMATION_LAYER_FIELDS, ModelLayer};
pub use node::{NodeId, NodeKind, SceneNode, ScriptBinding};
pub(crate) use particle_layer::{ParticleLayer, override_fields};
pub(crate) use settings::SCENE_FIELDS;
pub use settings::SceneSetting;
pub use shader::{Channel, Shader, ShaderPass};
pub(crate) use slots::{BuiltInField, is_built_in};
pub use slots::{SlotId, SlotInfo, SlotKind, SlotValue, Slots};
pub use sound_layer::SoundLayer;
pub(crate) use sound_layer::{SOUND_FIELDS, SoundField, SoundMode};
pub(crate) use text_layer::{TEXT_FIELDS, TextLayer};
pub use track::Track;
pub(crate) use uniform_source::{CameraVector, LightArray};
pub use uniform_source::{MatrixKind, UniformSource};
pub(crate) use values::SceneValues;
use walld_base::cancel::CancelToken;
use walld_base::diagnostic::Diagnostic;
use walld_base::memory::{MemoryBudget, Reservation};
use walld_base::options::IdleBehavior;
use walld_format::ErrorKind;
use walld_format::bound::UserBinding;
use walld_format::camera::{CameraPose, KeyedPath};
use walld_format::lookups::Lookups;
use walld_format::wallpaper::{self, PlayerSettings};
use walld_shader::effect::Program;

use crate::model::Model;
use crate::particles::{Definition, EmissionMask};
use crate::properties::Properties;
use crate::text::Fonts;
use crate::texture::Texture;

/// Everything that was imported from a wallpaper.
///
/// Scripts may append to the lists, but an index into a list stays valid. An edit copies the scene if a draw list still
/// refers to it, so large members are behind an `Arc`.
#[derive(Debug, Clone, Default)]
pub struct Scene {
    /// Increases with each edit that a script makes.
    pub revision: u64,
    /// The size in scene units, or `None` if the scene takes the shape of its output.
    pub size: Option<Vec2>,
    /// Whether a camera looks into the scene in perspective. The size is then that of the screen.
    pub is_3d: bool,
    /// Whether the scene's frames need a depth buffer.
    pub has_depth: bool,
    pub lighting: Lighting,
    pub kind: SceneKind,
    pub title: Option<String>,
    pub idle: IdleBehavior,
    pub player: PlayerSettings,
    pub depends_on: wallpaper::Dependencies,
    /// For a scene that is only a picture, the texture of a second one that lies over it, and its opacity.
    pub overlay: Option<(usize, f32)>,
    /// A picture that can stand in for the scene where it cannot be drawn.
    pub preview: Option<PathBuf>,
    /// The files that the import and the scripts have looked for.
    pub lookups: Lookups,
    /// The size to render at, as a fraction of the output's size. `None` renders at the output's size.
    pub resolution_scale: Option<f32>,
    /// Counts all the memory that the scene causes. Every version of the scene shares it, as it does the next two.
    pub memory: MemoryBudget,
    /// What the particles have taken at most.
    pub(crate) particle_memory: Arc<Reservation>,
    /// Stops long work on the scene, such as its import, its scripts or the decoding of its textures.
    pub cancel: CancelToken,
    /// The part of `memory` that is set aside for the buffers of effects.
    pub(crate) effect_bytes: u64,
    /// The layers of the file in their order, followed by those that scripts have created.
    pub layers: Vec<Layer>,
    /// The layers from back to front, without the destroyed ones.
    pub draw_order: Vec<usize>,
    /// All layers, ordered so that each comes after its parent.
    pub(crate) parents_first: Vec<usize>,
    pub sounds: Vec<SoundLayer>,
    pub(crate) lights: Vec<LightLayer>,
    pub(crate) cameras: Vec<CameraLayer>,
    /// The pose of the scene's own camera, which a 2D scene ignores.
    pub(crate) camera_pose: CameraPose,
    /// These move the scene's own camera, one after the other.
    pub(crate) camera_paths: Arc<[KeyedPath]>,
    /// Indexed by [`NodeId`]. The first node is the scene itself.
    pub nodes: Vec<SceneNode>,
    /// Indexed by [`SlotId`].
    pub slot_infos: Vec<SlotInfo>,
    /// The value that the file gives each slot.
    pub(crate) authored: Slots,
    pub tracks: Vec<Track>,
    pub textures: Vec<Arc<Texture>>,
    pub shaders: Vec<Arc<Shader>>,
    pub models: Vec<Arc<Model>>,
    pub chains: Vec<EffectChain>,
    pub programs: Vec<Arc<Program>>,
    /// The layers whose image the effects of other layers sample. Each comes after the layers that it samples itself.
    pub sampled_layers: Vec<usize>,
    pub(crate) bloom_chain: Option<usize>,
    pub particle_definitions: Vec<Arc<Definition>>,
    /// Keyed by texture.
    pub(crate) emission_masks: HashMap<usize, Arc<EmissionMask>>,
    /// `None` if the scene has no text, since loading the system's fonts is slow.
    pub(crate) fonts: Option<Fonts>,
    /// The most pixels that the image of one text layer may have.
    pub(crate) max_text_pixels: f32,
    pub(crate) dependencies: Dependencies,
    /// The format version that the scene file states.
    pub(crate) file_version: f64,
    pub properties: Arc<Properties>,
    /// The slots that take their value from a user property.
    pub(crate) property_bindings: Vec<(SlotId, UserBinding)>,
    /// The keys of the properties that choose textures. Changing one of them requires a new import.
    pub structural_properties: Vec<String>,
    pub scripts: Vec<ScriptBinding>,
    /// Describes each feature that the scene asks for and walld leaves out.
    pub gaps: Vec<String>,
    /// Those of the gaps that come from a missing or broken file.
    pub failures: Vec<String>,
    /// Describes what walld draws, but otherwise than Wallpaper Engine does.
    pub approximated: Vec<String>,
    /// The places at which the author has slipped.
    pub hints: Vec<Diagnostic>,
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
    /// A web page. Its scene holds only its properties, and a browser draws it.
    Page,
}

/// What any of a scene's effects or particle systems depends on, whether or not it is visible.
#[derive(Debug, Clone, Default)]
pub(crate) struct Dependencies {
    pub uses_time: bool,
    pub uses_wall_clock: bool,
    pub uses_pointer: bool,
    pub has_feedback: bool,
    pub has_trails: bool,
    pub has_planar_reflection: bool,
}

impl Scene {
    /// The node that holds the scene's settings.
    pub const ROOT: NodeId = 0;

    /// Returns the size of the scene. A scene without a size is the unit square.
    #[inline]
    pub(crate) fn extent(&self) -> Vec2 {
        self.size.unwrap_or(Vec2::ONE)
    }

    /// Fails once the scene's load has been cancelled.
    pub fn check_cancelled(&self) -> Result<(), ErrorKind> {
        if self.cancel.is_cancelled() { Err(ErrorKind::Cancelled) } else { Ok(()) }
    }

    /// Returns the memory that the buffers of effects and shader layers may take on one output.
    pub fn buffer_memory(&self) -> u64 {
        self.memory.available() + self.effect_bytes
    }

    /// Returns the factors that mirror a direction, if the scene is mirrored.
    pub(crate) fn mirror(&self) -> Vec2 {
        Vec2::new(if self.player.is_mirrored { -1.0 } else { 1.0 }, 1.0)
    }

    /// Returns whether the scene has no background of its own, and so lies over the theme's backdrop.
    pub fn lies_over_backdrop(&self) -> bool {
        self.kind != SceneKind::Layers && !self.layers.is_empty()
    }

    /// Whether a picture is transparent anywhere is known only once it has been decoded.
    pub fn uses_theme(&self) -> bool {
        let has_alpha = |texture: &Arc<Texture>| texture.video().is_some_and(|video| video.has_alpha);
        (self.kind == SceneKind::Video && self.textures.iter().any(has_alpha))
            || self.kind == SceneKind::Shader
            || self.shaders.iter().any(|shader| shader.usage.theme)
    }

    /// Returns whether an effect or a shader layer reads the time.
    pub(crate) fn uses_time(&self) -> bool {
        self.dependencies.uses_time || self.shaders.iter().any(|shader| shader.usage.time)
    }

    /// Returns whether an effect or a shader layer reads the time of day.
    pub fn uses_wall_clock(&self) -> bool {
        self.dependencies.uses_wall_clock || self.shaders.iter().any(|shader| shader.usage.date)
    }

    /// Returns whether an effect or a shader layer reads what it drew in the previous frame.
    pub fn has_feedback(&self) -> bool {
        self.dependencies.has_feedback || self.shaders.iter().any(|shader| shader.has_feedback)
    }

    pub fn uses_album_art(&self) -> bool {
        self.textures.iter().any(|texture| texture.album_art_age.is_some())
    }

    /// Returns the name that messages and traces use for a slot, such as `objects/7/alpha`.
    pub fn slot_path(&self, slot: SlotId) -> String {
        let info = &self.slot_infos[slot];
        format!("{}/{}", self.nodes[info.node].path, info.key)
    }

    #[inline]
    pub fn node_of(&self, slot: SlotId) -> &SceneNode {
        &self.nodes[self.slot_infos[slot].node]
    }

    /// Returns the children of a node that are of one kind.
    pub fn child_nodes(&self, node: NodeId, kind: NodeKind) -> impl Iterator<Item = NodeId> {
        self.nodes[node].children.iter().copied().filter(move |&child| self.nodes[child].kind == kind)
    }

    /// Finds a node's slot by its key, ignoring case.
    pub fn find_slot(&self, node: NodeId, key: &str) -> Option<SlotId> {
        self.nodes[node].slots.clone().find(|&slot| self.slot_infos[slot].key.eq_ignore_ascii_case(key))
    }

    /// Returns the model of a puppet or of a 3D object.
    pub fn model_of(&self, layer: usize) -> Option<&Model> {
        Some(&self.models[self.layers[layer].model.as_ref()?.model])
    }

    /// Returns the index of the first of a layer's attachments that has exactly this name.
    pub fn find_attachment(&self, layer: usize, name: &str) -> Option<usize> {
        self.model_of(layer)?.attachments.iter().position(|attachment| attachment.name == name)
    }

    /// Returns the track's own name, or else the key of its slot.
    pub fn track_name(&self, track: usize) -> &str {
        self.tracks[track].name.as_deref().unwrap_or(&self.slot_infos[self.tracks[track].slot].key)
    }

    /// Returns the first of `tracks` that has this name, or else the first whose slot has the name as its key.
    pub fn find_track(&self, mut tracks: impl Iterator<Item = usize> + Clone, name: &str) -> Option<usize> {
        let by_name = tracks.clone().find(|&track| self.tracks[track].name.as_deref() == Some(name));
        by_name.or_else(|| tracks.find(|&track| self.slot_infos[self.tracks[track].slot].key == name))
    }

    /// Returns each particle layer with its index among all layers.
    pub(crate) fn particle_layers(&self) -> impl Iterator<Item = (usize, &ParticleLayer)> {
        // A scene without particles need not be searched.
        let layers = if self.particle_definitions.is_empty() { &[][..] } else { &self.layers };
        layers.iter().enumerate().filter_map(|(layer_index, layer)| match layer.drawable_kind()? {
            DrawableKind::Particles(particles) => Some((layer_index, &**particles)),
            _ => None,
        })
    }
}
