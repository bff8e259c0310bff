//! Shapes as signed distances in pixels, which are negative inside.

use glam::Vec2;

/// Turns a signed distance into the coverage of a pixel, with an antialiased edge.
pub fn fill(distance: f32) -> f32 {
    (0.5 - distance).clamp(0.0, 1.0)
}

pub fn segment(p: Vec2, from: Vec2, to: Vec2) -> f32 {
    p.distance(from.lerp(to, ((p - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
}

pub fn rectangle(p: Vec2, centre: [f32; 2], half_size: [f32; 2]) -> f32 {
    ((p - Vec2::from(centre)).abs() - Vec2::from(half_size)).max_element()
}

/// The polygon must be convex, and its corners must run clockwise on the screen.
pub fn polygon(p: Vec2, corners: &[[f32; 2]]) -> f32 {
    let edges =
        corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| (Vec2::from(from), Vec2::from(to)));
    edges.map(|(from, to)| (p - from).perp_dot((to - from).normalize())).fold(f32::MIN, f32::max)
}
