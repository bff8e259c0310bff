//! Time: the scene clock, timelines, texture clocks and tweens.
//!
//! Everything here is pure, and time is always an argument. The `f32` arithmetic is written in the
//! order that Wallpaper Engine uses, so rearranging an expression changes results.

mod clock;
mod curve;
mod ramp;
pub mod spectrum;
mod sprite;
mod timeline;
mod tween;
mod video;

pub use clock::{MAX_STEP, SceneClock, WRAP_SECONDS};
pub use curve::{Curve, Key};
pub use ramp::Ramp;
pub use spectrum::Spectrum;
pub use sprite::{AnimatedImageClock, SpriteClock, SpriteOverride};
pub use timeline::{Event, Mode, Playhead, Sample, Timeline, Timing};
pub use tween::{Easing, Lerp, Step, Tween, TweenGroup};
pub use video::VideoClock;
