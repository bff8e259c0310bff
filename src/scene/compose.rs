//! Where layers lie: the draw list, what can still change it, and what the pointer is over.

use glam::{Affine2, Affine3A, Mat3, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::{Blend, DrawList, Field, Model, OwnerKind, Paint, Quad, SlotId, TextureData, World};
use crate::limits;

impl World {
    /// Fills `list` with the picture as it stands.
    pub fn compose(&mut self, list: &mut DrawList) {
        self.place_layers();
        list.size = self.model.size;
        list.clear = self.drawn(Model::CLEAR_COLOR).xyz().clamp(Vec3::ZERO, Vec3::ONE);
        list.quads.clear();
        let quads = self.model.draw_order.iter().enumerate().filter_map(|(id, &layer)| self.quad(id, layer));
        list.quads.extend(quads.filter(|quad| is_inked(quad) && self.is_on_screen(quad)));
        let readable = if self.model.shaders.is_empty() { 0 } else { limits::SHADER_PROPERTIES };
        list.properties.clear();
        list.properties.extend((0..self.properties().len().min(readable)).map(|index| self.property_numbers(index)));
    }

    /// False when time alone can never again change the picture or fire an event.
    pub fn can_change(&mut self) -> bool {
        self.place_layers();
        let model = &*self.model;
        let runs = |track: usize| self.tracks[track].playhead.is_running(&model.tracks[track].timing);
        let mut moves = vec![false; model.layers.len()];
        let (mut fades, mut recolours) = (moves.clone(), moves.clone());
        for (index, track) in model.tracks.iter().enumerate() {
            if track.leads && runs(index) && !track.timing.events.is_empty() {
                return true;
            }
            if !track.varies || !runs(track.clock) {
                continue;
            }
            let owner = model.owner_of(track.slot);
            let Some(index) = owner.layer.filter(|_| owner.kind != OwnerKind::Scene) else {
                if matches!(track.slot, Model::CLEAR_COLOR | Model::ZOOM) {
                    return true;
                }
                continue;
            };
            let layer = &model.layers[index];
            let is = |fields: &[Field]| fields.iter().any(|&field| layer.slot(field) == track.slot);
            let constants = layer.surface.as_ref().map_or([None; 2], |surface| [surface.alpha, surface.brightness]);
            moves[index] |= is(&[Field::Origin, Field::Angles, Field::Scale, Field::Size]);
            fades[index] |= is(&[Field::Alpha]) || constants[0] == Some(track.slot);
            recolours[index] |= is(&[Field::Color, Field::Brightness]) || constants[1] == Some(track.slot);
        }
        model.parents_first.iter().any(|&index| {
            let layer = &model.layers[index];
            moves[index] |= layer.parent.is_some_and(|parent| moves[parent]);
            let flips = layer.texture().is_some_and(|texture| model.textures[texture].durations.len() > 1)
                && self.layers[index].sprite.is_moving();
            let flips = flips || layer.shader().is_some_and(|shader| model.shaders[shader].reads.time);
            self.quad(0, index).is_some_and(|quad| {
                (moves[index] || fades[index] || recolours[index] || flips)
                    && (fades[index] || is_inked(&quad))
                    && (moves[index] || self.is_on_screen(&quad))
            })
        })
    }

    /// Turns a point of the draw list into one of the scene, whose y runs up.
    pub fn unproject(&self, point: Vec2) -> Vec2 {
        self.camera().inverse().transform_point2(point)
    }

    /// Where a point of the scene lies on a layer, from its top left, and whether that is inside it.
    /// Holds as of the last [`place_layers`](Self::place_layers).
    pub fn locate(&self, layer: usize, point: Vec2) -> (Vec2, bool) {
        let unit = self.outline(layer).inverse().transform_point2(point);
        let size = self.drawn(self.model.layers[layer].slot(Field::Size)).xy();
        (unit * size, unit.cmpge(Vec2::ZERO).all() && unit.cmple(Vec2::ONE).all())
    }

    pub fn is_visible(&self, layer: usize) -> bool {
        self.layers[layer].visible
    }

    /// A value that is not finite draws as it was authored.
    fn drawn(&self, slot: SlotId) -> Vec4 {
        let value = Vec4::from(self.slots.numbers(slot));
        if value.is_finite() { value } else { self.model.authored.numbers(slot).into() }
    }

    /// Works out where each layer lies now.
    pub fn place_layers(&mut self) {
        self.refresh_visibility();
        for position in 0..self.layers.len() {
            let index = self.model.parents_first[position];
            let layer = &self.model.layers[index];
            let field = |field| self.drawn(layer.slot(field)).xyz();
            let angles = field(Field::Angles);
            let mut matrix = Mat3::from_diagonal(field(Field::Scale));
            if angles != Vec3::ZERO {
                let [x, y, z] = angles.to_array();
                matrix = Mat3::from_rotation_z(z) * Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x) * matrix;
            }
            let local = Affine3A::from_mat3_translation(matrix, field(Field::Origin));
            self.layers[index].to_scene = layer.parent.map_or(local, |parent| self.layers[parent].to_scene * local);
        }
    }

    fn extent(&self) -> Vec2 {
        self.model.size.unwrap_or(Vec2::ONE)
    }

    /// From the scene, with y up, to the draw list.
    fn camera(&self) -> Affine2 {
        let (centre, zoom) = (self.extent() / 2.0, self.drawn(Model::ZOOM).x);
        let scale = Vec2::new(1.0, -1.0) * if zoom > 0.0 { zoom } else { 1.0 };
        Affine2::from_scale_angle_translation(scale, 0.0, centre - centre * scale)
    }

    /// From the unit square to the scene.
    fn outline(&self, index: usize) -> Affine2 {
        let layer = &self.model.layers[index];
        let size = self.drawn(layer.slot(Field::Size)).xy();
        let top_left = size * top_left_of(self.slots.text(layer.slot(Field::Alignment)));
        let Affine3A { matrix3, translation } = self.layers[index].to_scene;
        Affine2::from_cols(matrix3.x_axis.xy(), matrix3.y_axis.xy(), translation.xy())
            * Affine2::from_cols(Vec2::X * size.x, Vec2::NEG_Y * size.y, top_left)
    }

    fn quad(&self, id: usize, index: usize) -> Option<Quad> {
        let layer = &self.model.layers[index];
        let surface = layer.surface.as_ref().filter(|_| self.layers[index].visible)?;
        let factor = |field, constant: Option<SlotId>| {
            self.drawn(layer.slot(field)).x * constant.map_or(1.0, |slot| self.drawn(slot).x)
        };
        let color = self.drawn(layer.slot(Field::Color)).xyz() * factor(Field::Brightness, surface.brightness);
        let alpha = if surface.blend == Blend::Opaque { 1.0 } else { factor(Field::Alpha, surface.alpha) };
        let shaded = surface.shader.map(|shader| Paint::Shader(self.shader_inputs(shader, surface.fullscreen)));
        let paint = surface.texture.map_or(shaded.unwrap_or(Paint::Solid), |texture_index| {
            let texture = &self.model.textures[texture_index];
            let frame = self.frame(index).and_then(|frame| usize::try_from(frame).ok());
            let frame = frame.filter(|&frame| frame < texture.durations.len()).unwrap_or(0);
            let (page, uv) = match texture.data {
                TextureData::Movie(_) => (frame, Affine2::IDENTITY),
                _ if surface.uncropped && !texture.is_animated() => (0, Affine2::IDENTITY),
                _ => texture.region(frame),
            };
            Paint::Texture { texture: texture_index, page, uv, sampling: surface.sampling }
        });
        let transform = match surface.fullscreen {
            true => Affine2::from_scale(self.extent()),
            false => self.camera() * self.outline(index),
        };
        Some(Quad { id, transform, tint: color.extend(alpha).max(Vec4::ZERO), blend: surface.blend, paint })
    }

    fn is_on_screen(&self, quad: &Quad) -> bool {
        let (least, greatest) = quad.bounds();
        let has_area = quad.transform.is_finite() && quad.transform.matrix2.determinant() != 0.0;
        has_area && greatest.cmpgt(Vec2::ZERO).all() && least.cmplt(self.extent()).all()
    }
}

fn is_inked(quad: &Quad) -> bool {
    quad.tint.w > 0.0
}

/// Where the top left corner of a quad of size 1 lies from the layer's origin.
fn top_left_of(alignment: &str) -> Vec2 {
    let has =
        |word: &str| alignment.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()));
    let side = |low, high| f32::from(has(low)) - f32::from(has(high));
    Vec2::new(side("left", "right") - 1.0, side("bottom", "top") + 1.0) / 2.0
}
