//! A change of scene that is under way on one output.

use glam::UVec2;
use image::RgbaImage;
use walld_base::anim::{Easing, Tween};
use walld_base::options::{Curve, Transition};
use walld_render::OutgoingFrame;

use super::layout::Layout;

pub struct ActiveTransition {
    pub outgoing: OutgoingFrame,
    /// The new scene's image, if that is drawn on the CPU. It is too slow to draw again for each frame.
    incoming: Option<(Layout, RgbaImage)>,
    seconds: f64,
    curve: Curve,
    /// The tween starts with the first frame, so that a slow start does not use it up.
    tween: Option<Tween<f32>>,
}

impl ActiveTransition {
    pub fn new(on_screen: RgbaImage, transition: Transition) -> Self {
        let outgoing = OutgoingFrame::new(on_screen, transition);
        Self { outgoing, incoming: None, seconds: transition.seconds, curve: transition.curve, tween: None }
    }

    /// Moves the transition in `slot` on to `now` and returns it, or empties the slot once it is complete.
    pub fn advance(slot: &mut Option<Self>, now: f64) -> Option<&mut Self> {
        let transition = slot.as_mut()?;
        if transition.tween.is_none() {
            transition.tween = Tween::new(0.0, 1.0, transition.seconds, Easing::Linear, now).ok();
        }
        match transition.tween.as_mut().and_then(|tween| tween.tick(now)) {
            Some(step) if !step.completed => transition.outgoing.progress = transition.curve.progress_at(step.value),
            _ => *slot = None,
        }
        slot.as_mut()
    }

    /// Returns the image that was last passed to [`Self::composite`], if it has this layout.
    pub fn take_incoming(&mut self, layout: Layout) -> Option<RgbaImage> {
        let (cached_layout, image) = self.incoming.take()?;
        (cached_layout == layout).then_some(image)
    }

    /// Lays the outgoing frame over `incoming` on the CPU, and keeps `incoming` for the next frame.
    pub fn composite(&mut self, incoming: RgbaImage, layout: Layout, size: UVec2) -> RgbaImage {
        let mixed = self.outgoing.composite_over(&incoming, size);
        self.incoming = Some((layout, incoming));
        mixed
    }
}
