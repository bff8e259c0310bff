//! Lists the methods of each kind of object, and dispatches calls to them. Indices count from 0 in every language.

mod animation_layers;
mod bones;
mod engine;
mod layer;
mod node;
mod playback;
mod scene;

use animation_layers::ANIMATION_LAYER_METHODS;
use bones::BONE_METHODS;
use walld_scene::{NodeId, NodeKind};

use super::object::Object;
use super::value::Value;
use super::{Host, HostResult, stubs};

/// No method takes more than three arguments. Those that a script leaves out are `Nil`.
pub type Arguments = [Value; 3];

const ENGINE_METHODS: &[&str] = &[
    "setTimeout",
    "setInterval",
    "tween",
    "registerAudioBuffers",
    "registerAsset",
    "isPortrait",
    "isLandscape",
    "isWallpaper",
    "isDesktopDevice",
    "isScreensaver",
    "isMobileDevice",
    "isRunningInEditor",
];
const STORAGE_METHODS: &[&str] = &["get", "set", "delete", "clear"];
const NODE_METHODS: &[&str] = &["getAnimation", "tween"];
const SCENE_METHODS: &[&str] = &[
    "getLayer",
    "getLayerByID",
    "getLayerCount",
    "getLayerIndex",
    "enumerateLayers",
    "createLayer",
    "destroyLayer",
    "sortLayer",
    "getInitialLayerConfig",
    "getCameraTransforms",
    "setCameraTransforms",
];
const LAYER_METHODS: &[&str] = &[
    "getTextureAnimation",
    "getVideoTexture",
    "getParent",
    "getChildren",
    "setParent",
    "getEffect",
    "getEffectCount",
    "getTransformMatrix",
    "rotateObjectSpace",
    "lookAt",
    "lookAtYaw",
    "emitParticles",
];
const EFFECT_METHODS: &[&str] = &["getMaterial", "getMaterialCount", "setMaterialProperty", "executeMaterialFunction"];
const PLAYBACK_METHODS: &[&str] = &["play", "pause", "stop", "isPlaying"];
const FRAME_METHODS: &[&str] = &["getFrame", "setFrame"];
const VIDEO_METHODS: &[&str] = &["getCurrentTime", "setCurrentTime"];
const END_METHODS: &[&str] = &["addEndedCallback"];

impl Host {
    /// Returns the names of an object's methods.
    ///
    /// Each engine implements the timers, `tween` and `addEndedCallback` itself, since those take functions.
    /// It also keeps the buffers that `registerAudioBuffers` returns, and refills them by calling that again.
    pub fn method_names(&self, object: Object) -> impl Iterator<Item = &'static str> + use<> {
        let lists: &[&[&str]] = match object {
            Object::Engine => &[ENGINE_METHODS, stubs::ENGINE_METHODS],
            Object::Input => &[],
            Object::Storage => &[STORAGE_METHODS],
            Object::Stub => &[
                PLAYBACK_METHODS,
                FRAME_METHODS,
                VIDEO_METHODS,
                END_METHODS,
                LAYER_METHODS,
                BONE_METHODS,
                ANIMATION_LAYER_METHODS,
            ],
            Object::Animation { .. } => &[PLAYBACK_METHODS, FRAME_METHODS],
            Object::TextureAnimation { .. } => &[PLAYBACK_METHODS, FRAME_METHODS, &["join"]],
            Object::Video { .. } => &[PLAYBACK_METHODS, VIDEO_METHODS, END_METHODS],
            Object::AnimationLayer { .. } => &[PLAYBACK_METHODS, FRAME_METHODS, END_METHODS],
            Object::Node(node) => match self.state.scene.nodes[node].kind {
                NodeKind::Scene => &[NODE_METHODS, SCENE_METHODS, stubs::SCENE_METHODS],
                NodeKind::Layer => {
                    &[NODE_METHODS, LAYER_METHODS, PLAYBACK_METHODS, BONE_METHODS, ANIMATION_LAYER_METHODS]
                }
                NodeKind::Effect => &[NODE_METHODS, EFFECT_METHODS],
                NodeKind::AnimationLayer => &[NODE_METHODS, PLAYBACK_METHODS, FRAME_METHODS, END_METHODS],
                NodeKind::Material | NodeKind::ParticleOverrides => &[NODE_METHODS],
            },
        };
        lists.iter().flat_map(|list| list.iter().copied())
    }

    pub fn find_method(&self, object: Object, name: &str) -> Option<&'static str> {
        self.method_names(object).find(|method| *method == name)
    }

    /// Returns whether a method takes lists and records.
    /// The arguments of all other methods are primitives, vectors, matrices or objects.
    pub fn takes_data(method: &str) -> bool {
        matches!(method, "createLayer" | "setCameraTransforms" | "set" | "createAnimationLayer" | "playSingleAnimation")
    }

    /// Calls `method`, which is one of the object's [`method_names`](Self::method_names).
    pub fn call_method(&mut self, object: Object, method: &str, arguments: &Arguments) -> HostResult<Value> {
        let [first, ..] = arguments;
        match object {
            Object::Engine | Object::Input => self.call_engine_method(method, first),
            Object::Storage => self.storage.call_method(method, arguments),
            Object::Stub => Ok(stubs::return_value(method)),
            Object::Node(node) => self.call_node_method(node, method, arguments),
            Object::Animation { track } => self.call_animation_method(track, method, first),
            Object::TextureAnimation { layer } => self.call_texture_animation_method(layer, method, first),
            Object::Video { texture } => self.call_video_method(texture, method, first),
            Object::AnimationLayer { .. } => self.call_animation_layer_method(object, method, first),
        }
    }

    fn call_node_method(&mut self, node: NodeId, method: &str, arguments: &Arguments) -> HostResult<Value> {
        let [first, second, _] = arguments;
        if method == "setMaterialProperty" {
            return self.set_material_property(node, first, second).map(|()| Value::Nil);
        }
        if self.state.scene.nodes[node].kind == NodeKind::AnimationLayer && !NODE_METHODS.contains(&method) {
            return self.call_animation_layer_method(Object::Node(node), method, first);
        }
        let or_harmless = |result: Option<Value>| Some(result.unwrap_or_else(|| stubs::return_value(method)));
        let result = match self.state.scene.nodes[node].layer {
            Some(layer) if method == "executeMaterialFunction" => {
                or_harmless(self.execute_material_function(layer, node, first))
            }
            Some(layer) if BONE_METHODS.contains(&method) => {
                or_harmless(self.call_bone_method(layer, method, arguments))
            }
            Some(layer) if ANIMATION_LAYER_METHODS.contains(&method) => {
                or_harmless(self.call_rig_method(layer, method, arguments))
            }
            Some(layer) => self.call_layer_method(layer, method, arguments),
            None => self.call_scene_method(method, arguments),
        };
        Ok(result.or_else(|| self.call_node_getter(node, method, first)).unwrap_or_else(|| self.call_stub(method)))
    }
}
