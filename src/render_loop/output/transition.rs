//! A change of scene under way on one output.

use image::RgbaImage;
use walld_base::anim::{Easing, Tween};
use walld_base::options::Transition;
use walld_render::OutgoingFrame;

use super::layout::Layout;

pub struct Handover {
    pub overlay: OutgoingFrame,
    /// A plain scene's picture, which is too slow to make again for each frame.
    pub target: Option<(Layout, RgbaImage)>,
    seconds: f64,
    /// Starts with the first frame, so that a slow start does not use it up.
    tween: Option<Tween<f32>>,
}

impl Handover {
    pub fn new(on_screen: RgbaImage, transition: Transition) -> Self {
        Self {
            overlay: OutgoingFrame::new(on_screen, transition.kind),
            target: None,
            seconds: transition.seconds,
            tween: None,
        }
    }

    /// Moves the transition on to this moment, and ends it once it is complete.
    pub fn advance(handover: &mut Option<Self>) -> Option<&mut Self> {
        let (this, now) = (handover.as_mut()?, super::now());
        if this.tween.is_none() {
            this.tween = Tween::new(0.0, 1.0, this.seconds, Easing::InOutQuad, now).ok();
        }
        match this.tween.as_mut().and_then(|tween| tween.tick(now)).filter(|step| !step.completed) {
            Some(step) => this.overlay.progress = step.value,
            None => *handover = None,
        }
        handover.as_mut()
    }
}
