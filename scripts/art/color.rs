//! Colours with straight alpha, and ways to blend them.

use glam::{Vec3, Vec4, Vec4Swizzles};

pub fn rgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Vec3::from([red, green, blue].map(f32::from)) / 255.0
}

pub fn white(alpha: f32) -> Vec4 {
    Vec3::ONE.extend(alpha)
}

/// Samples a Bézier curve whose control points are the colours, at a position from 0 to 1.
pub fn gradient(colors: &[u32], at: f32) -> Vec3 {
    let mut points: Vec<_> = colors.iter().copied().map(rgb).collect();
    while points.len() > 1 {
        points = points.windows(2).map(|pair| pair[0].lerp(pair[1], at.clamp(0.0, 1.0))).collect();
    }
    points[0]
}

/// Composites `color` over `under`, with `coverage` as its alpha.
pub fn over(under: Vec4, color: Vec3, coverage: f32) -> Vec4 {
    let alpha = coverage + under.w * (1.0 - coverage);
    if alpha > 0.0 { under.xyz().lerp(color, coverage / alpha).extend(alpha) } else { under }
}

/// Works like GLSL's `smoothstep`, but `from` may be greater than `to`.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
