//! The settings that every scene has, from `general` in the scene file.

use super::slots::{BuiltInField, SlotId};

/// The settings that playback reads. They are the first slots of a scene, in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SceneSetting {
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

impl SceneSetting {
    #[inline]
    pub fn slot(self) -> SlotId {
        self as SlotId
    }
}

/// The first entries are in the order of [`Setting`].
pub(crate) const SCENE_FIELDS: [BuiltInField; 24] = [
    BuiltInField::vec3("clearcolor", 0.0),
    BuiltInField::number("zoom", 1.0),
    BuiltInField::number("perspectiveoverridefov", 95.0),
    BuiltInField::flag("bloom", true),
    BuiltInField::flag("cameraparallax", false),
    BuiltInField::number("cameraparallaxamount", 0.5),
    BuiltInField::number("cameraparallaxdelay", 0.1),
    BuiltInField::number("cameraparallaxmouseinfluence", 0.5),
    BuiltInField::flag("camerashake", false),
    BuiltInField::number("camerashakespeed", 3.0),
    BuiltInField::number("camerashakeamplitude", 0.5),
    BuiltInField::number("camerashakeroughness", 1.0),
    BuiltInField::vec3("ambientcolor", 0.0),
    BuiltInField::vec3("skylightcolor", 0.0),
    // The bloom effect and the importer find these by their keys.
    BuiltInField::number("bloomstrength", 2.0),
    BuiltInField::number("bloomthreshold", 0.65),
    BuiltInField::vec3("bloomtint", 1.0),
    BuiltInField::flag("customsortorder", false),
    BuiltInField::flag("transparentsorting", false),
    // Only scripts read the rest.
    BuiltInField::flag("clearenabled", true),
    BuiltInField::flag("camerafade", true),
    BuiltInField::number("fov", 50.0),
    BuiltInField::number("nearz", 0.1),
    BuiltInField::number("farz", 10_000.0),
];
