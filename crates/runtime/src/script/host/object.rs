//! The objects that scripts can hold, and the numeric handles by which they hold them.
//!
//! A handle is `tag + TAG_COUNT * index + KEY_COUNT * generation`. The first two terms are the object's *key*. A new
//! layer can reuse the index of a destroyed one, and the generation tells the two apart.

use walld_scene::{AnimationLayerId, NodeId};

use super::Host;

/// Only the host creates objects, so the index in one is always valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Engine,
    Input,
    Storage,
    /// Something that walld does not implement, or something that has gone. Its methods do nothing.
    Stub,
    /// The scene, a layer, an effect, a material, an animation layer of the file, or a particle system's overrides.
    Node(NodeId),
    Animation {
        track: usize,
    },
    TextureAnimation {
        layer: usize,
    },
    Video {
        texture: usize,
    },
    /// An animation layer that a script has made.
    AnimationLayer {
        id: AnimationLayerId,
    },
}

// `js/api.js` repeats the handles of the objects that are globals.
const ENGINE_TAG: u64 = 0;
const INPUT_TAG: u64 = 1;
const STORAGE_TAG: u64 = 2;
const STUB_TAG: u64 = 3;
const NODE_TAG: u64 = 4;
const ANIMATION_TAG: u64 = 5;
const TEXTURE_ANIMATION_TAG: u64 = 6;
const VIDEO_TAG: u64 = 7;
const ANIMATION_LAYER_TAG: u64 = 8;
const TAG_COUNT: u64 = 16;
/// Scripts may make animation layers for ever, so their ids share this many keys.
const ANIMATION_LAYER_KEYS: u64 = 1024;

const KEY_COUNT: u64 = 1 << 28;
/// Generations wrap at this count, so that a handle fits exactly in a JavaScript number.
const GENERATION_COUNT: u64 = 1 << 24;

impl Object {
    /// Returns the handle without its generation. The engines cache their wrappers under this key, so that the
    /// wrapper of a new layer replaces that of the destroyed layer whose index it reuses.
    pub fn key(self) -> u64 {
        let (tag, index) = match self {
            Self::Engine => (ENGINE_TAG, 0),
            Self::Input => (INPUT_TAG, 0),
            Self::Storage => (STORAGE_TAG, 0),
            Self::Stub => (STUB_TAG, 0),
            Self::Node(node) => (NODE_TAG, node),
            Self::Animation { track } => (ANIMATION_TAG, track),
            Self::TextureAnimation { layer } => (TEXTURE_ANIMATION_TAG, layer),
            Self::Video { texture } => (VIDEO_TAG, texture),
            Self::AnimationLayer { id } => (ANIMATION_LAYER_TAG, id as usize % ANIMATION_LAYER_KEYS as usize),
        };
        tag + TAG_COUNT * index as u64
    }
}

impl Host {
    pub fn handle_of(&self, object: Object) -> u64 {
        let scene = &self.state.scene;
        let layer = match object {
            Object::Node(node) => scene.nodes[node].layer,
            Object::Animation { track } => scene.node_of(scene.tracks[track].slot).layer,
            Object::TextureAnimation { layer } => Some(layer),
            Object::AnimationLayer { id } => return object.key() + KEY_COUNT * (u64::from(id) / ANIMATION_LAYER_KEYS),
            _ => None,
        };
        let generation = layer.map_or(0, |layer| u64::from(scene.layers[layer].generation) % GENERATION_COUNT);
        object.key() + KEY_COUNT * generation
    }

    /// Returns the object that a handle names. Any number is safe: a forged or outdated handle gives a stub.
    pub fn resolve_handle(&self, handle: u64) -> Object {
        let scene = &self.state.scene;
        let is_video = |texture: usize| scene.textures.get(texture).is_some_and(|info| info.video().is_some());
        let object = match (handle % TAG_COUNT, (handle % KEY_COUNT / TAG_COUNT) as usize) {
            (ENGINE_TAG, _) => Object::Engine,
            (INPUT_TAG, _) => Object::Input,
            (STORAGE_TAG, _) => Object::Storage,
            (NODE_TAG, node) if node < scene.nodes.len() => Object::Node(node),
            (ANIMATION_TAG, track) if track < scene.tracks.len() => Object::Animation { track },
            (TEXTURE_ANIMATION_TAG, layer) if layer < scene.layers.len() => Object::TextureAnimation { layer },
            (VIDEO_TAG, texture) if is_video(texture) => Object::Video { texture },
            (ANIMATION_LAYER_TAG, key) => {
                let id = (handle / KEY_COUNT * ANIMATION_LAYER_KEYS + key as u64) as AnimationLayerId;
                self.state
                    .find_animation_layer(|animation| animation.id == id)
                    .map_or(Object::Stub, |_| Object::AnimationLayer { id })
            }
            _ => Object::Stub,
        };
        if self.handle_of(object) == handle { object } else { Object::Stub }
    }

    /// Returns the text that Lua's `tostring` gives for an object.
    pub fn describe_object(&self, object: Object) -> String {
        let scene = &self.state.scene;
        match object {
            Object::Engine => "Engine".into(),
            Object::Input => "Input".into(),
            Object::Storage => "Storage".into(),
            Object::Stub => "Inert".into(),
            Object::Node(node) => scene.nodes[node].path.clone(),
            Object::Animation { track } => format!("animation {}", scene.track_name(track)),
            Object::TextureAnimation { layer } => format!("TextureAnimation({layer})"),
            Object::Video { texture } => format!("Video({texture})"),
            Object::AnimationLayer { id } => format!("AnimationLayer({id})"),
        }
    }
}
