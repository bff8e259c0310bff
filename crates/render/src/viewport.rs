//! Maps a scene's coordinates to the pixels of a buffer.

use glam::{Affine2, UVec2, Vec2, Vec3};
use walld_base::options::{Fit, Framing, Look};
use walld_base::rect::Rect;
use walld_base::theme::Theme;
use walld_scene::{DrawItem, DrawList, Scene, ScreenAnchor};

/// One output's part of a wallpaper that spans several outputs. The unit is a pixel of the densest output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    /// The size of the rectangle around all the outputs.
    pub total_size: UVec2,
    pub corner: Vec2,
    pub size: Vec2,
}

impl Span {
    /// Returns the part of each output, given its logical corner, its logical size and its size in pixels.
    pub fn across(outputs: &[(Vec2, Vec2, UVec2)]) -> Vec<Self> {
        let density = outputs.iter().map(|(_, size, pixels)| pixels.x as f32 / size.x).fold(0.0, f32::max);
        let min = outputs.iter().map(|(corner, ..)| *corner).fold(Vec2::MAX, Vec2::min);
        let max = outputs.iter().map(|(corner, size, _)| corner + size).fold(Vec2::MIN, Vec2::max);
        let total_size = ((max - min) * density).round().as_uvec2().max(UVec2::ONE);
        outputs
            .iter()
            .map(|&(corner, size, _)| Self { total_size, corner: (corner - min) * density, size: size * density })
            .collect()
    }
}

/// How a scene appears in one buffer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    /// The size of the buffer, in pixels.
    pub size: UVec2,
    /// Pixels per scene unit.
    pub scale: Vec2,
    /// The pixel at the scene's top left corner.
    pub offset: Vec2,
    /// The corners of the area that the scene is fitted to: the buffer, or a span that reaches beyond it.
    pub fit_area: [Vec2; 2],
    /// Pixels of the buffer per pixel of the span.
    pub density: Vec2,
    pub theme: Theme,
    /// How much of the scene shows, from 0 (only the backdrop colour) to 1.
    pub fade: f32,
    /// `None` for a scene that takes whatever shape it is given.
    pub scene_size: Option<Vec2>,
    pub fit: Fit,
    /// The fields above place the scene as it is before this applies.
    pub look: Look,
}

impl Viewport {
    /// Fits a scene into a buffer of `size`. A scene that has no size is stretched, whatever its fit.
    pub fn new(scene_size: Option<Vec2>, size: UVec2, framing: impl Into<Framing>) -> Self {
        let Framing { fit, position, zoom, look } = framing.into();
        let fit = if scene_size.is_some() { fit } else { Fit::Stretch };
        let position = if fit == Fit::Tile { Vec2::ZERO } else { position };
        let extent = scene_size.unwrap_or(Vec2::ONE);
        let stretched = size.as_vec2() / extent;
        let scale = zoom
            * match fit {
                Fit::Cover => Vec2::splat(stretched.max_element()),
                Fit::Contain => Vec2::splat(stretched.min_element()),
                Fit::Stretch => stretched,
                Fit::Center | Fit::Tile => Vec2::ONE,
            };
        // An offset of whole pixels keeps an unscaled scene sharp.
        let offset = ((size.as_vec2() - extent * scale) * position).round();
        // A scene without a size lays itself out for its screen, so it is zoomed by enlarging that screen.
        let (fit_area, density) = match scene_size {
            Some(_) => ([Vec2::ZERO, size.as_vec2()], Vec2::ONE),
            None => ([offset, offset + scale.round()], Vec2::splat(zoom)),
        };
        Self { size, scale, offset, fit_area, density, theme: Theme::default(), fade: 1.0, scene_size, fit, look }
    }

    /// Fits a scene to a whole span, and shows one output's part of it in a buffer of `size`.
    pub fn for_span(scene_size: Option<Vec2>, size: UVec2, framing: impl Into<Framing>, span: Span) -> Self {
        let spanned = Self::new(scene_size, span.total_size, framing);
        let density = size.as_vec2() / span.size;
        let to_buffer = |pixel: Vec2| ((pixel - span.corner) * density).round();
        Self {
            size,
            scale: spanned.scale * density,
            offset: to_buffer(spanned.offset),
            fit_area: spanned.fit_area.map(to_buffer),
            density: spanned.density * density,
            look: Look { blur: spanned.look.blur * density.max_element(), ..spanned.look },
            ..spanned
        }
    }

    /// Returns a viewport that shows the same in a buffer that is `fraction` as wide and as high.
    pub fn reduced(self, fraction: f32) -> Self {
        let size = (self.size.as_vec2() * fraction).round().as_uvec2().max(UVec2::ONE);
        let ratio = size.as_vec2() / self.size.as_vec2();
        let fit_area = self.fit_area.map(|corner| (corner * ratio).round());
        let look = Look { blur: self.look.blur * fraction, ..self.look };
        Self { size, scale: self.scale * ratio, offset: self.offset * ratio, fit_area, look, ..self }
    }

    /// Returns the pixel at which the scene draws what ends up at `pixel`, once it has been tiled and flipped.
    pub fn undo_look(&self, pixel: Vec2) -> Vec2 {
        let (inside, shown) = (pixel - self.offset, self.shown_size());
        let inside = if self.fit == Fit::Tile { inside.rem_euclid(shown) } else { inside };
        self.offset + Vec2::select(self.look.flip.axes(), shown - inside, inside)
    }

    /// Returns the size of the whole scene, in whole pixels.
    pub(crate) fn shown_size(&self) -> Vec2 {
        (self.scene_size.unwrap_or(Vec2::ONE) * self.scale).round().max(Vec2::ONE)
    }

    /// Returns the colour behind a scene's layers.
    pub fn background(&self, scene: &Scene, list: &DrawList) -> Vec3 {
        if scene.lies_over_backdrop() { self.theme.backdrop.truncate() } else { list.clear_color }
    }

    /// Returns the transform from the coordinates of the draw list to pixels.
    #[inline]
    pub fn to_pixels(&self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.scale, 0.0, self.offset)
    }

    /// Returns every pixel of the buffer.
    pub(crate) fn rect(&self) -> Rect {
        Rect::from_size(self.size)
    }

    /// Returns the pixels that the scene covers. The others are black.
    pub(crate) fn scene_area(&self, list: &DrawList) -> Rect {
        let [min, max] = self.visible_corners(list).map(|corner| corner.as_uvec2().min(self.size));
        Rect { min, max }
    }

    /// Returns the corners of the part of the scene that is visible here or on the other outputs of a span.
    pub(crate) fn visible_corners(&self, list: &DrawList) -> [Vec2; 2] {
        let [min, max] = self.fit_area;
        let far_corner = self.offset + list.size.unwrap_or(Vec2::ONE) * self.scale;
        [self.offset.floor(), far_corner.round()].map(|corner| corner.max(min).min(max))
    }

    /// Returns the transform from the unit square to the pixels of an item's footprint.
    pub(crate) fn item_to_pixels(&self, item: &DrawItem) -> Affine2 {
        let transform = self.to_pixels() * item.geometry.footprint();
        match item.geometry.anchor() {
            ScreenAnchor::Scene => transform,
            ScreenAnchor::Edge(side) => {
                let cropped = (self.offset - self.fit_area[0]).min(Vec2::ZERO);
                Affine2::from_translation(side * Vec2::new(1.0, -1.0) * cropped) * transform
            }
            ScreenAnchor::Screen => {
                let [min, max] = [Vec2::ZERO, Vec2::ONE]
                    .map(|corner| transform.transform_point2(corner).round().clamp(Vec2::ZERO, self.size.as_vec2()));
                Affine2::from_scale_angle_translation(max - min, 0.0, min)
            }
        }
    }
}

/// Returns the transform from the pixels of a buffer of `size` to clip space.
pub fn pixels_to_clip(size: UVec2) -> Affine2 {
    Affine2::from_scale_angle_translation(Vec2::new(2.0, -2.0) / size.as_vec2(), 0.0, Vec2::new(-1.0, 1.0))
}
