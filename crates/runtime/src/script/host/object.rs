//! The things that have members, and the numbers by which a script holds them.

use walld_scene::NodeId;

use super::Host;

/// Only the host makes these, so every index in one is valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Engine,
    Input,
    Storage,
    /// A layer whose place another has taken, or something that walld lacks. Its methods do nothing.
    Inert,
    /// The scene, a layer, an effect, a material or a particle system's overrides.
    Node(NodeId),
    /// By track.
    Animation(usize),
    /// By layer.
    TextureAnimation(usize),
    /// By texture.
    Video(usize),
}

const KINDS: u64 = 8;
/// A handle's lower part names the object. The rest tells a layer from those that had its place before.
const PLACES: u64 = 1 << 28;
/// So that a handle is exact as a JavaScript number.
const REUSES: u64 = 1 << 24;

impl Object {
    /// The same for all the layers that take over one place.
    pub fn place(self) -> u64 {
        let (kind, index) = match self {
            Self::Engine => (0, 0),
            Self::Input => (1, 0),
            Self::Storage => (2, 0),
            Self::Inert => (3, 0),
            Self::Node(index) => (4, index),
            Self::Animation(index) => (5, index),
            Self::TextureAnimation(index) => (6, index),
            Self::Video(index) => (7, index),
        };
        kind + KINDS * index as u64
    }
}

impl Host {
    pub fn handle(&self, object: Object) -> u64 {
        let scene = &self.state.scene;
        let layer = match object {
            Object::Node(owner) => scene.owners[owner].layer,
            Object::Animation(track) => scene.owner_of(scene.tracks[track].slot).layer,
            Object::TextureAnimation(layer) => Some(layer),
            _ => None,
        };
        object.place() + PLACES * layer.map_or(0, |layer| u64::from(scene.layers[layer].reuses) % REUSES)
    }

    /// Any number is safe here.
    pub fn object(&self, handle: u64) -> Object {
        let (scene, index) = (&self.state.scene, (handle % PLACES / KINDS) as usize);
        let is_video = || scene.textures.get(index).is_some_and(|texture| texture.video().is_some());
        let object = match handle % KINDS {
            0 => Object::Engine,
            1 => Object::Input,
            2 => Object::Storage,
            4 if index < scene.owners.len() => Object::Node(index),
            5 if index < scene.tracks.len() => Object::Animation(index),
            6 if index < scene.layers.len() => Object::TextureAnimation(index),
            7 if is_video() => Object::Video(index),
            _ => Object::Inert,
        };
        if self.handle(object) == handle { object } else { Object::Inert }
    }
}
