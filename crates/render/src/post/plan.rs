//! Works out which picture of a scene an output needs, and where each of its pixels goes.

use glam::{Affine2, UVec2, Vec2};
use walld_base::options::{BarFill, Filter, Fit, Look};
use walld_base::rect::Rect;

use crate::viewport::Viewport;

/// The blur behind the bars, as a fraction of the picture's longer side.
const FILL_BLUR: f32 = 0.03;

/// Turns the *source*, which is a plain picture of the scene, into the frame of an output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PostProcess {
    pub(super) size: UVec2,
    pub source: Viewport,
    /// Maps the frame's pixels to the source's. It only scales and shifts.
    pub(super) to_source: Affine2,
    /// Does the same for the blurred copy behind the bars.
    pub(super) to_fill: Affine2,
    pub(super) repeats: bool,
    /// The blur in this counts pixels of the source.
    pub(super) look: Look,
    /// The colour that the frame is faded to, and how much of the frame still shows.
    pub(super) fade: ([u8; 3], f32),
}

impl PostProcess {
    /// Returns `None` if the scene can be drawn straight into the frame.
    pub fn of(viewport: &Viewport) -> Option<Self> {
        let corner = viewport.offset.round();
        let shown = viewport.shown_size();
        let repeats = viewport.fit == Fit::Tile && viewport.scene_size.is_some();
        let has_bars = !repeats && (corner.cmpgt(Vec2::ZERO) | (corner + shown).cmplt(viewport.size.as_vec2())).any();
        let is_enlarged = viewport.scene_size.is_some() && viewport.scale.max_element() > 1.0;
        let mut look = viewport.look;
        look.fill = if has_bars { look.fill } else { BarFill::default() };
        look.filter = if is_enlarged { look.filter } else { Filter::default() };
        if !repeats && look == Look::default() {
            return None;
        }

        // A scene is drawn at its own size, and then enlarged, to keep its pixels square.
        let scale = if look.filter == Filter::Nearest { viewport.scale.min(Vec2::ONE) } else { viewport.scale };
        let whole = (viewport.scene_size.unwrap_or(Vec2::ONE) * scale).round().max(Vec2::ONE);
        let ratio = whole / shown;
        let flips = look.flip.axes();
        let start = Vec2::select(flips, corner + shown, corner);
        let factor = Vec2::select(flips, -ratio, ratio);
        let to_whole = Affine2::from_scale_angle_translation(factor, 0.0, -start * factor);
        let in_whole = |corners: [Vec2; 2]| {
            let [a, b] = corners.map(|corner| to_whole.transform_point2(corner));
            [a.min(b).floor(), a.max(b).ceil()]
        };

        // Tiles and blurred bars show parts of the scene that lie on the other outputs of a span.
        let frame_area = [Vec2::ZERO, viewport.size.as_vec2()];
        let [min, max] = in_whole(if repeats || look.fill == BarFill::Blur { viewport.fit_area } else { frame_area });
        let min = min.clamp(Vec2::ZERO, whole - 1.0);
        let size = max.clamp(min + 1.0, whole) - min;
        let source = Viewport {
            size: size.as_uvec2(),
            scale,
            offset: -min,
            fit_area: in_whole(viewport.fit_area).map(|corner| corner - min),
            fit: Fit::default(),
            look: Look { filter: viewport.look.filter, ..Look::default() },
            fade: 1.0,
            ..*viewport
        };

        let [area_min, area_max] = [viewport.fit_area[0].min(frame_area[0]), viewport.fit_area[1].max(frame_area[1])];
        let fill_factor = factor * (size / ratio / (area_max - area_min)).min_element();
        Some(Self {
            size: viewport.size,
            source,
            to_source: Affine2::from_translation(-min) * to_whole,
            to_fill: Affine2::from_scale_angle_translation(
                fill_factor,
                0.0,
                size / 2.0 - (area_min + area_max) / 2.0 * fill_factor,
            ),
            repeats,
            look: Look { blur: look.blur * ratio.max_element(), ..look },
            fade: (viewport.theme.backdrop_rgb8(), viewport.fade),
        })
    }

    /// Returns the process that copies the scene as it is, for a transition to lie over.
    pub fn identity(viewport: &Viewport) -> Self {
        Self {
            size: viewport.size,
            source: *viewport,
            to_source: Affine2::IDENTITY,
            to_fill: Affine2::IDENTITY,
            repeats: false,
            look: Look::default(),
            fade: ([0; 3], 1.0),
        }
    }

    /// Returns the blur of the copy behind the bars, if there is one.
    pub(super) fn fill_blur(&self) -> Option<f32> {
        (self.look.fill == BarFill::Blur).then(|| FILL_BLUR * self.source.size.max_element() as f32)
    }

    /// Returns the pixels of the frame that change with an area of the source, unless those may lie anywhere.
    pub(super) fn reach_of(&self, area: Rect) -> Option<Rect> {
        let [a, b] = [area.min, area.max].map(|corner| self.to_source.inverse().transform_point2(corner.as_vec2()));
        let is_local = !self.repeats && self.look.blur == 0.0 && self.fill_blur().is_none();
        is_local.then(|| Rect { min: a.min(b).floor().as_uvec2(), max: a.max(b).ceil().as_uvec2() })
    }
}
