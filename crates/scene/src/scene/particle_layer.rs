//! The fields of a particle layer, and the overrides that their values amount to.

use glam::{Vec3, Vec4Swizzles};

use super::Scene;
use super::node::NodeId;
use super::slots::{BuiltInField, SlotId};
use super::values::SceneValues;
use crate::particles::{CONTROL_POINTS, Overrides};

/// The keys of `instanceoverride` that are factors.
const NUMBER_OVERRIDES: [&str; 7] = ["alpha", "lifetime", "brightness", "size", "count", "speed", "rate"];
const COLOR_OVERRIDE: &str = "colorn";
const POINT_OVERRIDES: [&str; CONTROL_POINTS] = [
    "controlpoint0",
    "controlpoint1",
    "controlpoint2",
    "controlpoint3",
    "controlpoint4",
    "controlpoint5",
    "controlpoint6",
    "controlpoint7",
];
const MIN_RATE: f32 = 0.01;

/// Returns the built-in fields of a layer's `instanceoverride`: the factors, the colour, then the control points.
pub(crate) fn override_fields() -> Vec<BuiltInField> {
    let mut fields = Vec::from(NUMBER_OVERRIDES.map(|key| BuiltInField::number(key, 1.0)));
    fields.push(BuiltInField::vec3(COLOR_OVERRIDE, 1.0));
    fields.extend(POINT_OVERRIDES.map(|key| BuiltInField::vec3(key, 0.0)));
    fields
}

#[derive(Debug, Clone)]
pub struct ParticleLayer {
    /// The index of the definition of the layer's root system.
    pub(crate) definition: usize,
    /// The layer whose texture a `layerimage` emitter emits from.
    pub(crate) image_layer: Option<usize>,
    /// The layers whose models a `collisionmodel` operator collides with.
    pub(crate) collision_layers: Vec<usize>,
    /// The slot of the first of [`override_fields`].
    first_override: SlotId,
    /// Whether the file sets `colorn`. If it does, even the default of white is an override.
    has_authored_color: bool,
    /// The slot of the older `color` key, whose channels run up to 255.
    legacy_color: Option<SlotId>,
    /// Whether the file sets each control point. If it does, even the default of zero is an override.
    has_authored_offset: [bool; CONTROL_POINTS],
    point_angles: [Option<SlotId>; CONTROL_POINTS],
}

impl ParticleLayer {
    /// `is_authored` tells whether the layer's `instanceoverride` in the file has a key.
    pub(crate) fn new(definition: usize, scene: &Scene, overrides: NodeId, is_authored: impl Fn(&str) -> bool) -> Self {
        Self {
            definition,
            image_layer: None,
            collision_layers: Vec::new(),
            first_override: scene.nodes[overrides].slots.start,
            has_authored_color: is_authored(COLOR_OVERRIDE),
            legacy_color: scene.find_slot(overrides, "color"),
            has_authored_offset: POINT_OVERRIDES.map(is_authored),
            point_angles: std::array::from_fn(|point| scene.find_slot(overrides, &format!("controlpointangle{point}"))),
        }
    }

    pub(crate) fn overrides(&self, values: SceneValues) -> Overrides {
        let vector = |slot| values.vector(slot).xyz();
        let color_slot = self.first_override + NUMBER_OVERRIDES.len();
        let first_point_slot = color_slot + 1;

        let [alpha, lifetime, brightness, size, count, speed, rate] =
            std::array::from_fn(|position| values.number(self.first_override + position));
        let color = if self.has_authored_color || vector(color_slot) != Vec3::ONE {
            Some(vector(color_slot))
        } else {
            self.legacy_color.map(|slot| vector(slot) / 255.0)
        };
        let point_offsets = std::array::from_fn(|point| {
            let offset = vector(first_point_slot + point);
            (self.has_authored_offset[point] || offset != Vec3::ZERO).then_some(offset)
        });
        let point_angles = self.point_angles.map(|slot| slot.map_or(Vec3::ZERO, vector));
        let rate = rate.max(MIN_RATE);
        Overrides { alpha, lifetime, brightness, size, count, speed, rate, color, point_offsets, point_angles }
    }
}
