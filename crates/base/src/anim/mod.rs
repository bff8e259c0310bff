//! Time: the scene clock, timelines, texture clocks and tweens.
//!
//! Everything here is pure, and time is always an argument. The `f32` arithmetic is written in the
//! order that Wallpaper Engine uses, so rearranging an expression changes results.

mod animated_image;
mod clock;
mod curve;
mod easing;
mod lerp;
mod playhead;
mod ramp;
pub mod spectrum;
mod sprite;
mod timeline;
mod tween;
mod video;

pub use animated_image::AnimatedImageClock;
pub use clock::{MAX_STEP, SceneClock, WRAP_SECONDS};
pub use curve::{Curve, CurveKey};
pub use easing::Easing;
pub use lerp::Lerp;
pub use playhead::{PlaybackMode, Playhead, TimelineEvent, Timing};
pub use ramp::Ramp;
pub use spectrum::Spectrum;
pub use sprite::{SpriteClock, SpriteOverride};
pub use timeline::{Timeline, TimelineSample};
pub use tween::{Tween, TweenGroup, TweenStep};
pub use video::VideoClock;
