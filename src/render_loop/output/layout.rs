//! How a scene is placed on one output.

use glam::{UVec2, Vec2};
use walld_base::options::Framing;
use walld_display::SurfaceSize;
use walld_render::{Span, Viewport};
use walld_runtime::script::PointerEvent;

use crate::render_loop::plan::OutputPlan;

/// A change to any of these values calls for a whole new frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Layout {
    size: SurfaceSize,
    framing: Framing,
    span: Option<Span>,
    resolution_scale: f32,
}

impl Layout {
    pub fn new(size: SurfaceSize, plan: &OutputPlan) -> Self {
        Self { size, framing: plan.framing, span: plan.span, resolution_scale: plan.resolution_scale }
    }

    pub fn viewport(&self, scene_size: Option<Vec2>) -> Viewport {
        match self.span {
            Some(span) => Viewport::for_span(scene_size, self.size.pixels, self.framing, span),
            None => Viewport::new(scene_size, self.size.pixels, self.framing),
        }
    }

    /// Returns the size in pixels that scripts see as the screen's.
    pub fn screen_size(&self) -> UVec2 {
        self.span.map_or(self.size.pixels, |span| span.total_size)
    }

    /// Returns the logical size of the screen, and the pixels to draw for each of its units. `own_scale` is the output's.
    pub fn page_size(&self, own_scale: f32) -> (UVec2, f32) {
        let scale = self.span.map_or(own_scale, |span| span.size.x / self.size.logical.x as f32);
        ((self.screen_size().as_vec2() / scale).round().as_uvec2(), scale * self.resolution_scale)
    }

    /// Converts a pointer event from the surface's coordinates to the scene's.
    pub fn to_scene(self, event: walld_display::PointerEvent, scene_size: Option<Vec2>) -> PointerEvent {
        match event {
            walld_display::PointerEvent::Moved(logical) => {
                let viewport = self.viewport(scene_size);
                let pixel = viewport.undo_look(logical * self.size.pixels.as_vec2() / self.size.logical.as_vec2());
                let point = viewport.to_pixels().inverse().transform_point2(pixel);
                PointerEvent::Moved { point, pixel: (pixel - viewport.fit_area[0]) / viewport.density }
            }
            walld_display::PointerEvent::Pressed => PointerEvent::Pressed,
            walld_display::PointerEvent::Released => PointerEvent::Released,
            walld_display::PointerEvent::Left => PointerEvent::Left,
        }
    }
}
