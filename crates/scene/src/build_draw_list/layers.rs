//! Where layers lie: the draw list, and what the pointer is over.

use glam::{Affine2, Affine3A, Mat3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use walld_base::anim::spectrum::BANDS;
use walld_base::limits;
use walld_format::effect::whole_pixels;

use super::chain::Subject;
use super::text::Area;
use super::{
    Blend, DrawItem, DrawList, Drawable, DrawableKind, Field, Fill, Geometry, RenderState, SceneState, SceneVersion,
    ScreenAnchor, Setting, SlotId, bounds_of, lifted,
};

impl SceneState {
    /// Fills `list` with the picture as it stands.
    pub fn compose(&mut self, list: &mut DrawList) {
        self.place_layers();
        (list.size, list.edition) = (self.scene.size, SceneVersion(Some(self.scene.clone())));
        list.covers.clone_from(&self.covers);
        list.spectrum.clear();
        if self.draws_spectrum && self.scene.shaders.iter().any(|shader| shader.reads.spectrum) {
            list.spectrum.extend((0..BANDS).map(|band| self.stereo_band(band)));
        }
        list.clear = self.drawn(Setting::ClearColor.slot()).xyz().clamp(Vec3::ZERO, Vec3::ONE);
        list.items.clear();
        let item = |(id, &index): (usize, &usize)| {
            self.item(id, index).filter(|item| item.is_inked() && self.counts(index, item))
        };
        list.items.extend(self.scene.draw_order.iter().enumerate().filter_map(item).chain(self.bloom()));
        let readable = if self.scene.shaders.is_empty() { 0 } else { limits::SHADER_PROPERTIES };
        list.properties.clear();
        list.properties.extend((0..self.properties().len().min(readable)).map(|index| self.property_numbers(index)));
    }

    /// Where a point of the scene lies on a layer, from its top left, and whether that is inside it.
    /// Holds as of the last [`place_layers`](Self::place_layers).
    pub fn locate(&self, layer: usize, point: Vec2) -> (Vec2, bool) {
        let area = self.layers[layer].lettering.as_ref().map_or_else(|| self.area(layer), |lettering| lettering.bounds);
        let unit = (flattened(self.layers[layer].to_scene) * from_unit_square(area)).inverse().transform_point2(point);
        (unit * area.size, unit.cmpge(Vec2::ZERO).all() && unit.cmple(Vec2::ONE).all())
    }

    pub fn is_visible(&self, layer: usize) -> bool {
        self.layers[layer].visible
    }

    /// A value that is not finite draws as it was authored.
    pub(super) fn drawn(&self, slot: SlotId) -> Vec4 {
        let value = Vec4::from(self.slots.numbers(slot));
        if value.is_finite() { value } else { self.scene.authored.numbers(slot).into() }
    }

    /// Works out where each layer lies now.
    pub fn place_layers(&mut self) {
        self.refresh_visibility();
        for position in 0..self.layers.len() {
            let index = self.scene.parents_first[position];
            let layer = &self.scene.layers[index];
            let field = |field| self.drawn(layer.slot(field)).xyz();
            let mut local = local_transform(field(Field::Origin), field(Field::Angles), field(Field::Scale));
            match layer.parent {
                Some(parent) => local = self.layers[parent].to_scene * local,
                None => {
                    local.translation += self
                        .parallax_offset(local.translation.xy(), self.drawn(layer.slot(Field::ParallaxDepth)))
                        .extend(0.0)
                        .to_vec3a()
                }
            }
            self.layers[index].to_scene = local;
            if self.scene.fonts.is_some() && self.layers[index].is_drawn() {
                self.set_text(index);
            }
        }
    }

    /// What a layer's quad covers in its own space.
    fn area(&self, index: usize) -> Area {
        let layer = &self.scene.layers[index];
        self.layers[index].lettering.as_ref().map_or_else(
            || {
                let (size, side) =
                    (self.drawn(layer.slot(Field::Size)).xy(), side_of(self.slots.text(layer.slot(Field::Alignment))));
                Area { top_left: size * (Vec2::new(-1.0, 1.0) - side) / 2.0, size }
            },
            |lettering| lettering.area,
        )
    }

    /// From the unit square to the scene.
    pub(super) fn outline(&self, index: usize) -> Mat4 {
        Mat4::from(self.layers[index].to_scene) * lifted(from_unit_square(self.area(index)))
    }

    pub(super) fn item(&self, id: usize, index: usize) -> Option<DrawItem> {
        let (layer, state) = (&self.scene.layers[index], &self.layers[index]);
        let surface = layer.surface.as_ref().filter(|_| state.is_drawn())?;
        let (area, mut anchor) = (self.area(index), ScreenAnchor::Scene);
        let (mut color, mut pixels) = (self.drawn(layer.slot(Field::Color)).xyz(), area.size);
        let fill = match &surface.face {
            DrawableKind::Particles(_) => return self.particle_quad(id, index).filter(|_| state.visible),
            DrawableKind::Flat => Fill::Solid,
            DrawableKind::Behind => Fill::Behind,
            &DrawableKind::Shader(shader) => Fill::Shader(self.shader_inputs(shader, surface.fullscreen)),
            &DrawableKind::Texture(texture) => {
                pixels = self.scene.textures[texture].size;
                self.texture_paint(index, texture, surface)
            }
            DrawableKind::Text(text) => {
                let lettering = state.lettering.clone()?;
                (pixels, anchor) = (
                    glam::UVec2::from(lettering.picture.dimensions()).as_vec2(),
                    ScreenAnchor::Edge(self.anchor(text)),
                );
                color = if lettering.color.is_some() { Vec3::ONE } else { color };
                Fill::Text(lettering)
            }
        };
        let factor = |field, constant: Option<SlotId>| {
            self.drawn(layer.slot(field)).x * constant.map_or(1.0, |slot| self.drawn(slot).x)
        };
        let alpha = if surface.blend == Blend::Opaque && layer.chain.is_none() {
            1.0
        } else {
            factor(Field::Alpha, surface.alpha)
        };
        let tint = (color * factor(Field::Brightness, surface.brightness))
            .extend(if surface.starts_clear { 0.0 } else { alpha })
            .max(Vec4::ZERO);
        let outline = layer.chain.map(|_| self.outline(index));
        let geometry = self.geometry(index, surface, area, anchor, outline);
        let effects = layer.chain.zip(outline).and_then(|(chain, outline)| {
            let subject = Subject {
                size: whole_pixels(pixels),
                extent: area.size,
                is_shown: state.visible,
                is_projected: geometry.projection().is_some(),
                tint,
                outline,
            };
            self.chain_draw(chain, &subject)
        });
        // Without effects the layer would only copy what is in the frame already.
        if matches!(fill, Fill::Behind) && effects.is_none() {
            return None;
        }
        Some(DrawItem { id, geometry, fill, tint, state: RenderState { blend: surface.blend }, effects })
    }

    /// `outline` is given for a layer with an effect chain, since only that can be drawn in perspective.
    fn geometry(
        &self,
        index: usize,
        surface: &Drawable,
        area: Area,
        anchor: ScreenAnchor,
        outline: Option<Mat4>,
    ) -> Geometry {
        if surface.fullscreen {
            let reads_frame = matches!(surface.face, DrawableKind::Behind);
            let anchor = if reads_frame { ScreenAnchor::Screen } else { ScreenAnchor::Scene };
            return Geometry::Quad { transform: Affine2::from_scale(self.extent()), anchor };
        }
        let flat = self.camera() * flattened(self.layers[index].to_scene) * from_unit_square(area);
        match outline {
            Some(outline) if surface.is_perspective && outline.row(2).with_z(0.0) != Vec4::ZERO => {
                Geometry::Projected { transform: Box::new(self.projection(true) * outline), flat }
            }
            _ => Geometry::Quad { transform: flat, anchor },
        }
    }

    fn texture_paint(&self, layer: usize, index: usize, surface: &Drawable) -> Fill {
        let texture = &self.scene.textures[index];
        let frame = self.frame(layer).and_then(|frame| usize::try_from(frame).ok());
        let (page, uv) = match self.live_page(index) {
            Some(page) => (page, Affine2::IDENTITY),
            None if surface.uncropped && !texture.is_animated() => (0, Affine2::IDENTITY),
            None => texture.region(frame.filter(|&frame| frame < texture.durations.len()).unwrap_or(0)),
        };
        Fill::Texture { texture: index, page, uv, sampling: surface.sampling }
    }

    fn bloom(&self) -> Option<DrawItem> {
        let chain = self.scene.bloom.filter(|_| self.is_on(Setting::Bloom))?;
        let (extent, tint) = (self.extent(), Vec4::ONE);
        let subject = Subject {
            size: whole_pixels(extent),
            extent,
            is_shown: true,
            is_projected: false,
            tint,
            outline: Mat4::IDENTITY,
        };
        Some(DrawItem {
            id: self.layers.len(),
            geometry: Geometry::Quad { transform: Affine2::from_scale(extent), anchor: ScreenAnchor::Screen },
            fill: Fill::Behind,
            tint,
            state: RenderState { blend: Blend::Opaque },
            effects: self.chain_draw(chain, &subject),
        })
    }

    /// Whether it can reach the screen, by itself or through a layer that reads it.
    pub(super) fn counts(&self, index: usize, item: &DrawItem) -> bool {
        let footprint = item.geometry.footprint();
        let (least, greatest) = bounds_of(footprint);
        let has_area = footprint.is_finite() && footprint.matrix2.determinant() != 0.0;
        let is_in_view = item.roams() || (greatest.cmpgt(Vec2::ZERO).all() && least.cmplt(self.extent()).all());
        (has_area && is_in_view) || (self.layers[index].is_read && footprint.is_finite())
    }
}

pub(super) fn local_transform(origin: Vec3, angles: Vec3, scale: Vec3) -> Affine3A {
    let mut matrix = Mat3::from_diagonal(scale);
    if angles != Vec3::ZERO {
        matrix = Mat3::from_rotation_z(angles.z)
            * Mat3::from_rotation_y(angles.y)
            * Mat3::from_rotation_x(angles.x)
            * matrix;
    }
    Affine3A::from_mat3_translation(matrix, origin)
}

fn flattened(Affine3A { matrix3, translation }: Affine3A) -> Affine2 {
    Affine2::from_cols(matrix3.x_axis.xy(), matrix3.y_axis.xy(), translation.xy())
}

fn from_unit_square(Area { top_left, size }: Area) -> Affine2 {
    Affine2::from_cols(Vec2::X * size.x, Vec2::NEG_Y * size.y, top_left)
}

/// What a word such as `topleft` names, from -1, left or bottom, to 1.
pub(super) fn side_of(words: &str) -> Vec2 {
    let has = |word: &str| words.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()));
    let side = |low, high| f32::from(has(high)) - f32::from(has(low));
    Vec2::new(side("left", "right"), side("bottom", "top"))
}
