//! The members of SceneScript that walld does not implement.
//!
//! Each does nothing, returns a harmless value, and is reported as a gap.

use glam::{DMat3, DMat4, DVec3};
use walld_format::json::is_listed;

use super::Host;
use super::object::Object;
use super::value::Value;

pub const ENGINE_METHODS: &[&str] = &["openUserShortcut"];
pub const SCENE_METHODS: &[&str] = &["createModelData", "destroyModelData"];

/// Returns whether walld reads this field of a layer only at load, or never, so that writing it has no effect.
pub fn is_layer_field(key: &str) -> bool {
    is_listed(key, "perspective rootmotion colorBlendMode")
}

/// Returns the harmless value that a stub gives. So does a method for puppets that finds nothing to work on.
pub fn return_value(method: &str) -> Value {
    let is_getter_of =
        |suffixes: &[&str]| method.starts_with("get") && suffixes.iter().any(|suffix| method.ends_with(suffix));
    match method {
        "transformAttachmentToTexture" => DMat3::IDENTITY.into(),
        "getAnimationLayer" | "createAnimationLayer" | "playSingleAnimation" | "createModelData" => {
            Value::Object(Object::Stub)
        }
        "openUserShortcut" | "destroyAnimationLayer" | "isPlaying" => Value::Bool(false),
        _ if is_getter_of(&["Matrix", "Transform"]) => DMat4::IDENTITY.into(),
        _ if is_getter_of(&["Origin", "Angles"]) => DVec3::ZERO.into(),
        _ if is_getter_of(&["Count", "Weight", "Frame"]) => Value::Integer(0),
        _ if is_getter_of(&["Index"]) => Value::NOT_FOUND,
        _ => Value::Nil,
    }
}

impl Host {
    pub(super) fn call_stub(&mut self, method: &str) -> Value {
        self.report_stub(method);
        return_value(method)
    }

    pub(super) fn report_stub(&mut self, member: &str) {
        self.importer.add_gap(&mut self.state, &format!("script member: {member}"));
    }
}
