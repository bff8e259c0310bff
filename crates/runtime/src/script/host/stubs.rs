//! The members of SceneScript that walld lacks. Each is a gap, does nothing, and gives a harmless answer.

use glam::{DMat3, DMat4, DVec3};

use super::{Host, Object, Value};

pub const OF_ENGINE: &str = "openUserShortcut";
pub const OF_SCENE: &str = "createModelData destroyModelData";
pub const OF_EFFECT: &str = "executeMaterialFunction";
pub const OF_LAYER: &str = "getAttachmentIndex getAttachmentMatrix getAttachmentOrigin getAttachmentAngles \
    transformAttachmentToTexture getBoneCount getBoneIndex getBoneParentIndex getBoneTransform setBoneTransform \
    getLocalBoneTransform setLocalBoneTransform getLocalBoneAngles setLocalBoneAngles getLocalBoneOrigin \
    setLocalBoneOrigin applyBonePhysicsImpulse resetBonePhysicsSimulation getBlendShapeIndex getBlendShapeWeight \
    setBlendShapeWeight getAnimationLayerCount getAnimationLayer createAnimationLayer playSingleAnimation \
    destroyAnimationLayer";
/// Fields of a layer that are read once at load, or never.
pub const LAYER_FIELDS: &str = "perspective rootmotion colorBlendMode";

impl Host {
    pub fn note_lack(&mut self, member: &str) {
        self.editor.add_gap(&mut self.state, &format!("script member: {member}"));
    }
}

pub fn answer(method: &str) -> Value {
    let ends = |endings: &[&str]| method.starts_with("get") && endings.iter().any(|ending| method.ends_with(ending));
    match method {
        "transformAttachmentToTexture" => Value::Matrix(DMat3::IDENTITY.to_cols_array().into()),
        "getAnimationLayer" | "createAnimationLayer" | "playSingleAnimation" | "createModelData" => {
            Value::Object(Object::Inert)
        }
        "openUserShortcut" | "destroyAnimationLayer" | "isPlaying" => Value::Bool(false),
        _ if ends(&["Matrix", "Transform"]) => Value::Matrix(DMat4::IDENTITY.to_cols_array().into()),
        _ if ends(&["Origin", "Angles"]) => DVec3::ZERO.into(),
        _ if ends(&["Count", "Weight", "Frame"]) => Value::Whole(0),
        _ if ends(&["Index"]) => Value::Whole(-1),
        _ => Value::Nil,
    }
}
