//! Chooses the lights that shine in the current frame, and lays them out as shaders read them.

use std::cmp::Reverse;

use glam::{Affine2, Affine3A, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::DrawListBuilder;
use super::effects::EffectInput;
use crate::draw_list::{DrawItem, Fill, Geometry, ItemId, ScreenAnchor};
use crate::scene::{Drawable, LayerField, LightArray, LightField, LightKind, LightLayer};
use crate::transform::{Aabb, unit_axes};

const LEGACY_SLOTS: usize = 4;
/// Shaders of packages read these from a legacy slot that has no light.
const EMPTY_LEGACY_ORIGIN: Vec4 = Vec4::new(0.0, 100.0, 0.0, 0.0);
const EMPTY_LEGACY_COLOR: Vec4 = Vec4::W;
/// The part of a light's radius that its glow fills.
const VOLUME_REACH: f32 = 0.99;
/// The glow of a ray through the whole radius, for each unit of density. A point light's is half of it.
const VOLUME_GAIN: f32 = 0.1;

/// The lights of each kind, indexed by [`LightKind`]. A legacy light keeps its slot, so that list may have holes.
pub struct PlacedLights([Vec<Option<LightLayer>>; 5]);

impl DrawListBuilder<'_> {
    pub(super) fn write_lights(&self, array: LightArray, rows: &mut [Vec4]) {
        let lights = &self.lights.get_or_init(|| self.place_lights()).0[array.kind() as usize];
        let light = |index: usize| lights.get(index).copied().flatten();
        if array == LightArray::LegacyPremultiplied {
            let premultiplied = |index| {
                light(index)
                    .map_or(Vec3::ZERO, |light| self.color_of(light) * self.number(light, LightField::Radius).powi(2))
            };
            for (index, row) in rows.iter_mut().enumerate().take(LEGACY_SLOTS - 1) {
                *row = premultiplied(index).extend(premultiplied(LEGACY_SLOTS - 1)[index]);
            }
            return;
        }
        for (index, row) in rows.iter_mut().enumerate() {
            *row = match (light(index), array) {
                (Some(light), _) => self.light_row(light, array),
                (None, LightArray::Origin(LightKind::Legacy)) => EMPTY_LEGACY_ORIGIN,
                (None, LightArray::Color(LightKind::Legacy)) => EMPTY_LEGACY_COLOR,
                (None, _) => Vec4::ZERO,
            };
        }
    }

    fn place_lights(&self) -> PlacedLights {
        let mut lists: [Vec<_>; 5] = Default::default();
        let mut legacy = vec![None; LEGACY_SLOTS];
        for (position, &light) in self.scene.lights.iter().enumerate() {
            let shining = Some(light).filter(|light| self.state.layers[light.layer].is_visible);
            // Lights of every kind use up the legacy slots, and those that come too late share the first.
            match light.kind {
                LightKind::Legacy => legacy[if position < LEGACY_SLOTS { position } else { 0 }] = shining,
                kind => lists[kind as usize].extend(shining),
            }
        }
        let rank =
            |light: LightLayer| Reverse((self.uses_cookie(light), self.number(light, LightField::CastsShadow) != 0.0));
        for (list, &budget) in lists.iter_mut().zip(&self.scene.lighting.budget) {
            list.sort_by(|&a, &b| {
                rank(a).cmp(&rank(b)).then(self.distance_of(a.layer).total_cmp(&self.distance_of(b.layer)))
            });
            list.truncate(budget);
        }
        let mut lists = lists.map(|list| list.into_iter().map(Some).collect());
        lists[LightKind::Legacy as usize] = legacy;
        PlacedLights(lists)
    }

    fn light_row(&self, light: LightLayer, array: LightArray) -> Vec4 {
        let to_scene = self.to_scene_of(light);
        let number = |field| self.number(light, field);
        let cosine = |field| number(field).to_radians().cos();
        // A cookie's axis is scaled so that the edge of its picture lies at 1.
        let cookie_axis = |axis: Vec3| {
            let reach = number(LightField::OuterCone).clamp(0.1, 89.0).to_radians().tan();
            (unit_axes(to_scene) * axis / reach).extend(self.uses_cookie(light).into())
        };
        match array {
            LightArray::Color(LightKind::Directional) => self.color_of(light).extend(1.0),
            LightArray::Color(_) | LightArray::LegacyPremultiplied => {
                self.color_of(light).extend(number(LightField::Radius))
            }
            LightArray::Origin(LightKind::Spot) => to_scene.translation.extend(cosine(LightField::InnerCone)),
            LightArray::Origin(_) => to_scene.translation.extend(number(LightField::Exponent)),
            LightArray::Direction(LightKind::Directional) => (-to_scene.matrix3.x_axis).extend(0.0),
            LightArray::Direction(_) => to_scene.matrix3.x_axis.extend(cosine(LightField::OuterCone)),
            LightArray::TubeEnd => {
                to_scene.transform_point3(self.values.vector(light.slot(LightField::TubeEnd)).xyz()).extend(0.0)
            }
            LightArray::SpotExponent => Vec4::X * number(LightField::Exponent),
            LightArray::CookieRight => cookie_axis(Vec3::Z),
            LightArray::CookieUp => cookie_axis(Vec3::Y),
        }
    }

    /// Returns the item of the glow around a light, which is a quad over all that the light can reach.
    pub(super) fn light_volume_item(&self, id: ItemId, light: LightLayer, drawable: &Drawable) -> Option<DrawItem> {
        let chain =
            self.scene.layers[light.layer].chain.filter(|_| self.number(light, LightField::IsVolumetric) != 0.0)?;
        let reach =
            Aabb::around([self.to_scene_of(light).translation.into()]).grown(self.number(light, LightField::Radius));
        let transform = self.bounds_in_list(self.view.projection(false), reach);
        let input = EffectInput { light_volume: Some((light, transform)), ..EffectInput::default() };
        Some(DrawItem {
            id,
            geometry: Geometry::Quad { transform, anchor: ScreenAnchor::Scene },
            fill: Fill::Materials,
            tint: input.tint,
            state: drawable.state,
            effects: self.effect_draw(chain, &input),
        })
    }

    /// Returns the rows that `light_volume.frag` reads. `quad` is where the glow lies in the draw list.
    pub(super) fn light_volume_rows(&self, light: LightLayer, quad: Affine2) -> [Vec4; 11] {
        let number = |field| self.number(light, field);
        let [corner, right, below] = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|at| self.view.ray(quad.transform_point2(at)));
        let to_scene = self.to_scene_of(light);
        let gain = VOLUME_GAIN * number(LightField::Density) * if light.kind == LightKind::Spot { 1.0 } else { 0.5 };
        let cosine = |field| number(field).to_radians().cos();
        [
            (corner.0 - Vec3::from(to_scene.translation)).extend(VOLUME_REACH * number(LightField::Radius)),
            (right.0 - corner.0).extend(0.0),
            (below.0 - corner.0).extend(0.0),
            corner.1.extend(0.0),
            (right.1 - corner.1).extend(0.0),
            (below.1 - corner.1).extend(0.0),
            (self.color_of(light) * gain).extend(number(LightField::VolumeExponent)),
            unit_axes(to_scene).x_axis.extend(0.0),
            Vec4::new(cosine(LightField::OuterCone), cosine(LightField::InnerCone), 0.0, 0.0),
            self.light_row(light, LightArray::CookieRight),
            self.light_row(light, LightArray::CookieUp),
        ]
    }

    fn uses_cookie(&self, light: LightLayer) -> bool {
        light.kind == LightKind::Spot && self.number(light, LightField::UsesCookie) != 0.0
    }

    fn color_of(&self, light: LightLayer) -> Vec3 {
        let color = self.values.vector(self.scene.layers[light.layer].slot(LayerField::Color)).xyz();
        color * self.number(light, LightField::Intensity)
    }

    fn to_scene_of(&self, light: LightLayer) -> Affine3A {
        self.state.layers[light.layer].to_scene
    }

    fn number(&self, light: LightLayer, field: LightField) -> f32 {
        self.values.number(light.slot(field))
    }
}
