//! The draw list: one frame as plain data. Its coordinates are scene units from the top left, with y pointing down.

mod effect_draw;
mod geometry;
mod item;
mod shader_inputs;

use std::sync::Arc;

pub use effect_draw::{EffectDraw, StepDraw, StepGeometry};
#[cfg(test)]
pub(crate) use geometry::corners_of;
pub use geometry::{Geometry, Projection, ScreenAnchor, bounds_of};
use glam::{Vec2, Vec3, Vec4};
pub use item::{DrawItem, Fill, ItemId};
pub use shader_inputs::{Pointer, ShaderInputs};

use crate::media::AlbumArtHistory;
use crate::scene::Scene;

/// The smallest visible difference in a colour channel, which is half an 8-bit level.
const MIN_VISIBLE_LEVEL: f32 = 0.5 / 255.0;
/// The smallest visible movement, in pixels.
const MIN_VISIBLE_PIXELS: f32 = 0.1;
/// The fraction of those two that counts as rounding error. A timeline that holds a value varies it by about this much.
const ROUNDING: f32 = 0.02;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct DrawList {
    /// The size of the scene, or `None` if the unit square stands for the whole output.
    pub size: Option<Vec2>,
    pub clear_color: Vec3,
    /// The items from back to front. Layers that are hidden, transparent or off screen have no item.
    pub items: Vec<DrawItem>,
    /// The items of the scene as [`PassInput::PlanarReflection`](crate::PassInput) shows it, if any item reads that.
    pub reflected_items: Vec<DrawItem>,
    /// The items with this id or a higher one, such as the bloom, work on the finished frame.
    pub first_overlay: ItemId,
    /// The user properties as numbers. Empty unless the scene has shader layers.
    pub properties: Vec<Vec4>,
    /// The left and right level of each band. Empty unless a shader layer reads the spectrum.
    pub spectrum: Vec<Vec2>,
    pub album_art: AlbumArtHistory,
    pub scene_version: SceneVersion,
}

/// The scene that a draw list was built from. Scripts may have added to it since it was loaded.
///
/// The scene is not part of what is drawn, so all values of this type compare equal.
#[derive(Debug, Clone, Default)]
pub struct SceneVersion(pub Option<Arc<Scene>>);

impl PartialEq for SceneVersion {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl DrawList {
    /// Copies `other` into the existing allocations, which the derived `clone_from` would not reuse.
    pub fn copy_from(&mut self, other: &Self) {
        self.size = other.size;
        self.clear_color = other.clear_color;
        self.items.clone_from(&other.items);
        self.reflected_items.clone_from(&other.reflected_items);
        self.first_overlay = other.first_overlay;
        self.properties.clone_from(&other.properties);
        self.spectrum.clone_from(&other.spectrum);
        self.album_art.clone_from(&other.album_art);
        self.scene_version.clone_from(&other.scene_version);
    }

    /// Returns whether the two lists differ by less than anyone could see.
    pub fn looks_like(&self, other: &Self, pixels_per_unit: f32) -> bool {
        let max_distance = MIN_VISIBLE_PIXELS / pixels_per_unit;
        self.clear_color.abs_diff_eq(other.clear_color, MIN_VISIBLE_LEVEL)
            && self.items.len() == other.items.len()
            && self.reflected_items == other.reflected_items
            && self.items.iter().zip(&other.items).all(|(a, b)| a.is_near(b, MIN_VISIBLE_LEVEL, max_distance))
    }

    /// Copies from `other` whatever differs only by rounding error, so that those parts compare equal.
    pub fn absorb_rounding(&mut self, other: &Self, pixels_per_unit: f32) {
        let max_level = ROUNDING * MIN_VISIBLE_LEVEL;
        let max_distance = ROUNDING * MIN_VISIBLE_PIXELS / pixels_per_unit;
        if self.clear_color.abs_diff_eq(other.clear_color, max_level) {
            self.clear_color = other.clear_color;
        }
        let mut other_items = other.items.iter().peekable();
        for item in &mut self.items {
            while other_items.next_if(|other| other.id < item.id).is_some() {}
            if let Some(counterpart) = other_items.next_if(|other| other.is_near(item, max_level, max_distance)) {
                item.clone_from(counterpart);
            }
        }
    }

    /// Visits each item that one list lacks or that the two have in different forms, with this list's form first.
    pub fn for_each_difference(&self, other: &Self, mut visit: impl FnMut([Option<&DrawItem>; 2])) {
        let mut other_items = other.items.iter().peekable();
        for item in &self.items {
            while let Some(unmatched) = other_items.next_if(|other| other.id < item.id) {
                visit([None, Some(unmatched)]);
            }
            match other_items.next_if(|other| other.id == item.id) {
                Some(counterpart) if counterpart == item => {}
                counterpart => visit([Some(item), counterpart]),
            }
        }
        for unmatched in other_items {
            visit([None, Some(unmatched)]);
        }
    }
}
