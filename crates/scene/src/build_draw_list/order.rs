//! Decides the order in which the layers are drawn.

use std::borrow::Cow;

use glam::{Vec3, Vec4Swizzles};

use super::DrawListBuilder;
use crate::render_state::Blend;
use crate::scene::{DrawableKind, LayerField, SceneSetting};

/// The groups of a scene that sorts by distance, in the order that they are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Opaque,
    Translucent,
    Fullscreen,
}

impl DrawListBuilder<'_> {
    /// Returns the layers from back to front.
    pub(super) fn draw_order(&self) -> Cow<'_, [usize]> {
        if !self.scene.is_3d || !self.values.is_enabled(SceneSetting::SortsByDistance) {
            return Cow::Borrowed(&self.scene.draw_order);
        }
        let keyed = |&layer: &usize| {
            let group = self.group_of(layer);
            (group, if group == Group::Translucent { self.distance_of(layer) } else { 0.0 }, layer)
        };
        let mut layers: Vec<_> = self.scene.draw_order.iter().map(keyed).collect();
        layers.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        layers.into_iter().map(|(.., layer)| layer).collect()
    }

    /// Returns how far along the line of sight a layer lies. Like Wallpaper Engine, this leaves out its parents.
    pub(super) fn distance_of(&self, layer: usize) -> f32 {
        let origin = self.values.vector(self.scene.layers[layer].slot(LayerField::Origin)).xyz();
        origin.dot(self.view.direction(Vec3::NEG_Z))
    }

    fn group_of(&self, layer: usize) -> Group {
        let Some(drawable) = &self.scene.layers[layer].drawable else { return Group::Opaque };
        match drawable.kind {
            DrawableKind::Particles(_) | DrawableKind::Text(_) | DrawableKind::LightVolume(_) => Group::Translucent,
            _ if drawable.state.blend == Blend::Opaque => Group::Opaque,
            _ if drawable.fullscreen => Group::Fullscreen,
            _ => Group::Translucent,
        }
    }
}
