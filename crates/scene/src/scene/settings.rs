//! The settings that every scene has, from `general` in the scene file.

use super::slots::{BuiltInField, SlotId};

/// The settings that playback reads. They are the first slots of a scene, in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SceneSetting {
    ClearColor,
    Zoom,
    PerspectiveFov,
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
    Fov,
    Near,
    Far,
    CameraFade,
    SortsByDistance,
    DistanceFogColor,
    /// This and the three slots after it are the start, the end and the density at each.
    DistanceFogStart,
    HeightFogColor = Self::DistanceFogStart as isize + 4,
    HeightFogStart,
}

impl SceneSetting {
    #[inline]
    pub fn slot(self) -> SlotId {
        self as SlotId
    }
}

/// The first entries are in the order of [`SceneSetting`].
pub(crate) const SCENE_FIELDS: [BuiltInField; 42] = [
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
    BuiltInField::number("fov", 50.0),
    BuiltInField::number("nearz", 0.1),
    BuiltInField::number("farz", 10_000.0),
    BuiltInField::flag("camerafade", true),
    BuiltInField::flag("transparentsorting", false),
    BuiltInField::vec3("fogdistancecolor", 0.0),
    BuiltInField::number("fogdistancestart", 1.0),
    BuiltInField::number("fogdistanceend", 5.0),
    BuiltInField::number("fogdistancestartdensity", 0.0),
    BuiltInField::number("fogdistanceenddensity", 1.0),
    BuiltInField::vec3("fogheightcolor", 0.0),
    BuiltInField::number("fogheightstart", 1.0),
    BuiltInField::number("fogheightend", -3.0),
    BuiltInField::number("fogheightstartdensity", 0.0),
    BuiltInField::number("fogheightenddensity", 1.0),
    // The bloom effects and the importer find the rest by their keys.
    BuiltInField::number("bloomstrength", 2.0),
    BuiltInField::number("bloomthreshold", 0.65),
    BuiltInField::vec3("bloomtint", 1.0),
    BuiltInField::flag("hdr", false),
    BuiltInField::number("bloomhdrstrength", 2.0),
    BuiltInField::number("bloomhdrthreshold", 1.0),
    BuiltInField::number("bloomhdrfeather", 0.1),
    BuiltInField::number("bloomhdrscatter", 1.619),
    BuiltInField::number("bloomhdriterations", 8.0),
    BuiltInField::flag("fogdistance", false),
    BuiltInField::flag("fogheight", false),
    BuiltInField::flag("customsortorder", false),
    BuiltInField::flag("clearenabled", true),
];
