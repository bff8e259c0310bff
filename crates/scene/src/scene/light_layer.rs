//! The fields of a light, and what a scene decides about light when it is loaded.

use super::slots::{BuiltInField, SlotId};

/// The slots of these fields follow those that every layer has. The entries are in the order of [`LightField`].
pub(crate) const LIGHT_FIELDS: [BuiltInField; 11] = [
    BuiltInField::number("intensity", 0.0),
    BuiltInField::number("radius", 1.0),
    BuiltInField::number("exponent", 2.0),
    BuiltInField::number("innercone", 20.0),
    BuiltInField::number("outercone", 30.0),
    BuiltInField::vec3("controlpoint", 0.0),
    BuiltInField::flag("usecookie", false),
    BuiltInField::flag("castshadow", false),
    BuiltInField::flag("castvolumetrics", false),
    BuiltInField::number("density", 2.0),
    BuiltInField::number("volumetricsexponent", 1.0),
];

#[derive(Clone, Copy)]
pub(crate) enum LightField {
    Intensity,
    Radius,
    Exponent,
    InnerCone,
    OuterCone,
    TubeEnd,
    UsesCookie,
    CastsShadow,
    IsVolumetric,
    Density,
    VolumeExponent,
}

/// The first four are in the order of [`Lighting::budget`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LightKind {
    Point,
    Spot,
    Tube,
    Directional,
    /// The older kind of point light, which reaches only the older shaders.
    Legacy,
}

impl LightKind {
    /// Returns the kind that an object's `light` names.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "lpoint" => Self::Point,
            "lspot" => Self::Spot,
            "ltube" => Self::Tube,
            "ldirectional" => Self::Directional,
            "point" => Self::Legacy,
            _ => return None,
        })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct LightLayer {
    pub layer: usize,
    pub kind: LightKind,
    /// The slot of the first of the light's own fields.
    pub first_slot: SlotId,
}

impl LightLayer {
    pub(crate) fn slot(&self, field: LightField) -> SlotId {
        self.first_slot + field as usize
    }
}

/// What every shader of a scene is compiled for.
#[derive(Debug, Clone, Default)]
pub struct Lighting {
    /// Whether colours may be brighter than white until the bloom has been added.
    pub is_hdr: bool,
    /// How many lights of each kind shine at once.
    pub(crate) budget: [usize; 4],
    pub(crate) has_distance_fog: bool,
    pub(crate) has_height_fog: bool,
    /// The name of the one texture that spot lights project.
    pub(crate) cookie: Option<String>,
}

impl Lighting {
    pub(crate) fn has_fog(&self) -> bool {
        self.has_distance_fog || self.has_height_fog
    }
}
