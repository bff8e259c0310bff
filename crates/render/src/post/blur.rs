//! Plans a Gaussian blur. A wide one runs on a smaller copy of its image, so every blur costs about the same.

use glam::UVec2;

/// An image is halved for as long as the blur would be wider than this, in its pixels.
const MAX_DEVIATION: f32 = 4.0;
/// A narrower blur changes no pixel.
const MIN_DEVIATION: f32 = 0.25;

#[derive(Debug, Clone, PartialEq)]
pub struct BlurPlan {
    /// The size after each halving.
    pub halvings: Vec<UVec2>,
    /// The standard deviation at the last of those sizes.
    pub deviation: f32,
}

impl BlurPlan {
    /// Returns `None` for a blur that is too narrow to see.
    pub fn new(mut size: UVec2, deviation: f32) -> Option<Self> {
        let mut plan = Self { halvings: Vec::new(), deviation };
        while plan.deviation > MAX_DEVIATION {
            size = (size + 1) / 2;
            plan.halvings.push(size);
            plan.deviation /= 2.0;
        }
        if !plan.halvings.is_empty() {
            // Shrinking and enlarging blur too, with a variance of a quarter of a small pixel between them.
            plan.deviation = (plan.deviation.powi(2) - 0.25).sqrt();
        }
        (deviation >= MIN_DEVIATION).then_some(plan)
    }
}
