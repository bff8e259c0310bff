//! Where a scene lands in a buffer.

use glam::{Affine2, UVec2, Vec2, Vec3};
use walld_base::options::Fit;
use walld_base::rect::Rect;
use walld_base::theme::Theme;
use walld_scene::{DrawItem, DrawList, Scene, SceneKind, ScreenAnchor, bounds_of};

/// One output's part of a picture that lies across several. The unit is a pixel of the densest of them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub whole: UVec2,
    pub corner: Vec2,
    pub size: Vec2,
}

impl Span {
    /// From the logical corner and size of each output, and its pixels. The whole is the rectangle around them all.
    pub fn across(outputs: &[(Vec2, Vec2, UVec2)]) -> Vec<Self> {
        let density = outputs.iter().map(|(_, size, pixels)| pixels.x as f32 / size.x).fold(0.0, f32::max);
        let least = outputs.iter().map(|(corner, ..)| *corner).fold(Vec2::MAX, Vec2::min);
        let greatest = outputs.iter().map(|(corner, size, _)| corner + size).fold(Vec2::MIN, Vec2::max);
        let whole = ((greatest - least) * density).round().as_uvec2().max(UVec2::ONE);
        let part = |&(corner, size, _): &(Vec2, Vec2, _)| Self {
            whole,
            corner: (corner - least) * density,
            size: size * density,
        };
        outputs.iter().map(part).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    /// Of the buffer, in pixels.
    pub size: UVec2,
    /// Pixels to a unit of the scene.
    pub scale: Vec2,
    /// The pixel at the scene's top left corner.
    pub offset: Vec2,
    /// The corners of what the scene is fitted to: the buffer, or a span that reaches beyond it.
    pub frame: [Vec2; 2],
    /// Pixels to one of the span's.
    pub density: Vec2,
    pub theme: Theme,
    /// How much of the scene shows, from 0, the bare backdrop, to 1.
    pub fade: f32,
}

impl Viewport {
    pub fn new(scene_size: Option<Vec2>, size: UVec2, fit: Fit) -> Self {
        let (extent, fit) = scene_size.map_or((Vec2::ONE, Fit::Stretch), |extent| (extent, fit));
        let stretched = size.as_vec2() / extent;
        let scale = match fit {
            Fit::Cover => Vec2::splat(stretched.max_element()),
            Fit::Contain => Vec2::splat(stretched.min_element()),
            Fit::Stretch => stretched,
            Fit::Center => Vec2::ONE,
        };
        // A whole offset keeps a scene that is not scaled sharp.
        let offset = ((size.as_vec2() - extent * scale) / 2.0).round();
        let frame = [Vec2::ZERO, size.as_vec2()];
        Self { size, scale, offset, frame, density: Vec2::ONE, theme: Theme::default(), fade: 1.0 }
    }

    pub fn of_part(scene_size: Option<Vec2>, size: UVec2, fit: Fit, span: Span) -> Self {
        let (whole, density) = (Self::new(scene_size, span.whole, fit), size.as_vec2() / span.size);
        let in_part = |pixel: Vec2| ((pixel - span.corner) * density).round();
        let (offset, frame) = (in_part(whole.offset), whole.frame.map(in_part));
        Self { size, scale: whole.scale * density, offset, frame, density, ..whole }
    }

    /// The same picture in a buffer that is `share` as wide and as high.
    pub fn reduced(self, share: f32) -> Self {
        let size = (self.size.as_vec2() * share).round().as_uvec2().max(UVec2::ONE);
        let ratio = size.as_vec2() / self.size.as_vec2();
        let frame = self.frame.map(|corner| (corner * ratio).round());
        Self { size, scale: self.scale * ratio, offset: self.offset * ratio, frame, ..self }
    }

    /// The colour behind a scene's layers.
    pub fn background(&self, scene: &Scene, list: &DrawList) -> Vec3 {
        if scene.kind == SceneKind::Shader { self.theme.backdrop.truncate() } else { list.clear }
    }

    pub fn to_pixels(&self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.scale, 0.0, self.offset)
    }

    /// The pixels that the scene covers. The rest are black.
    pub fn scene_area(&self, list: &DrawList) -> Rect {
        let [min, max] = self.scene_in_frame(list).map(|corner| corner.as_uvec2().min(self.size));
        Rect { min, max }
    }

    /// The corners of what can be seen of the scene, here or on the other outputs of a span.
    pub fn scene_in_frame(&self, list: &DrawList) -> [Vec2; 2] {
        let far_corner = self.offset + list.size.unwrap_or(Vec2::ONE) * self.scale;
        [self.offset.floor(), far_corner.round()].map(|corner| corner.max(self.frame[0]).min(self.frame[1]))
    }

    /// From the unit square to the pixels that a quad covers.
    pub fn place(&self, quad: &DrawItem) -> Affine2 {
        let place = self.to_pixels() * quad.geometry.footprint();
        match quad.geometry.anchor() {
            ScreenAnchor::Scene => place,
            ScreenAnchor::Edge(side) => {
                let cut_off = (self.offset - self.frame[0]).min(Vec2::ZERO);
                Affine2::from_translation(side * Vec2::new(1.0, -1.0) * cut_off) * place
            }
            ScreenAnchor::Screen => {
                let corner = |unit| place.transform_point2(unit).round().clamp(Vec2::ZERO, self.size.as_vec2());
                Affine2::from_scale_angle_translation(corner(Vec2::ONE) - corner(Vec2::ZERO), 0.0, corner(Vec2::ZERO))
            }
        }
    }

    pub fn bounds(&self, quad: &DrawItem) -> Rect {
        if quad.roams() {
            return Rect::of_size(self.size);
        }
        let (least, greatest) = bounds_of(self.place(quad));
        Rect { min: least.floor().as_uvec2().min(self.size), max: greatest.ceil().as_uvec2().min(self.size) }
    }
}
