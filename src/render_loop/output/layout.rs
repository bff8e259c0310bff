use glam::{UVec2, Vec2};
use walld_base::options::Fit;
use walld_render::{Span, Viewport};
use walld_runtime::script::PointerEvent;

use super::OutputPlan;

/// How a scene is laid on one output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Layout {
    logical: UVec2,
    pixels: UVec2,
    fit: Fit,
    span: Option<Span>,
    resolution_scale: f32,
}

impl Layout {
    pub fn new((logical, pixels): (UVec2, UVec2), plan: &OutputPlan) -> Self {
        Self { logical, pixels, fit: plan.fit, span: plan.span, resolution_scale: plan.resolution_scale }
    }

    pub fn view(&self, scene_size: Option<Vec2>) -> Viewport {
        match self.span {
            Some(span) => Viewport::of_part(scene_size, self.pixels, self.fit, span),
            None => Viewport::new(scene_size, self.pixels, self.fit),
        }
    }

    /// What scripts take for the screen.
    pub fn screen_size(&self) -> UVec2 {
        self.span.map_or(self.pixels, |span| span.whole)
    }

    pub fn in_scene(&self, event: walld_display::PointerEvent, scene_size: Option<Vec2>) -> PointerEvent {
        match event {
            walld_display::PointerEvent::Moved(logical) => {
                let (view, pixel) = (self.view(scene_size), logical * self.pixels.as_vec2() / self.logical.as_vec2());
                let point = view.to_pixels().inverse().transform_point2(pixel);
                PointerEvent::Moved { point, pixel: (pixel - view.frame[0]) / view.density }
            }
            walld_display::PointerEvent::Pressed => PointerEvent::Pressed,
            walld_display::PointerEvent::Released => PointerEvent::Released,
            walld_display::PointerEvent::Left => PointerEvent::Left,
        }
    }
}
