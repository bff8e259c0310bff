//! The formulas that paint the particle textures. Each returns the alpha or the colour of one pixel.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};
use walld_base::noise::{Random, fractal, simplex1, simplex3};

use super::{Pixel, falloff, gaussian};

/// A disc that is opaque out to `inner_radius`, and transparent from `outer_radius` on.
pub fn disc(pixel: Pixel, inner_radius: f32, outer_radius: f32) -> f32 {
    falloff(inner_radius, outer_radius, pixel.position.length())
}

/// Fades a round shape out before the edge of its frame.
fn vignette(pixel: Pixel) -> f32 {
    disc(pixel, 0.75, 0.99)
}

pub fn halo(pixel: Pixel) -> f32 {
    0.92 * (-4.6 * pixel.position.length_squared()).exp() * vignette(pixel)
}

/// A bright core inside a fainter glow that reaches to the edge of the frame.
pub fn glow(pixel: Pixel, core_radius: f32, outer_strength: f32) -> f32 {
    let radius = pixel.position.length();
    let outer = outer_strength * (1.0 - radius).max(0.0).powi(2);
    outer + (1.0 - outer) * gaussian(radius, core_radius)
}

pub fn ring(pixel: Pixel, radius: f32, width: f32) -> f32 {
    gaussian(pixel.position.length() - radius, width) * disc(pixel, 0.9, 0.99)
}

/// A dot on black whose red reaches further than its blue.
pub fn chromatic_dot(pixel: Pixel) -> Vec4 {
    let widths = Vec3::new(0.48, 0.45, 0.42);
    widths.map(|width| gaussian(pixel.position.length(), width) * vignette(pixel)).extend(1.0)
}

/// Noise from about 0 to 1 that is constant along each ray from the centre. A higher `density` gives thinner rays.
fn ray_noise(pixel: Pixel, density: f32) -> f32 {
    let direction = pixel.position.normalize_or_zero() * density;
    let seed = (pixel.variant + 5 * pixel.frame) as f32;
    0.5 + 0.7 * fractal(2, |frequency| simplex3((direction * frequency).extend(seed)))
}

pub fn ray_flare(pixel: Pixel) -> f32 {
    glow(pixel, 0.16, 0.3 + 0.3 * ray_noise(pixel, 4.0))
}

pub fn ring_flare(pixel: Pixel) -> f32 {
    glow(pixel, 0.08, 0.1) + 0.4 * ray_noise(pixel, 12.0) * ring(pixel, 0.7, 0.14)
}

pub fn cross_flare(pixel: Pixel) -> f32 {
    let Vec2 { x, y } = pixel.position;
    let spike = |along: f32, across: f32| gaussian(across, 0.025) * (1.0 - along.abs()).max(0.0).powi(2);
    glow(pixel, 0.1, 0.25) + 0.8 * (spike(x, y) + spike(y, x))
}

/// A solid core with ten thick rays, of which every other one is shorter.
pub fn star(pixel: Pixel) -> f32 {
    let radius = pixel.position.length();
    let turns = pixel.position.x.atan2(pixel.position.y) / TAU * 10.0;
    let reach = if turns.round() % 2.0 == 0.0 { 0.95 } else { 0.7 };
    let across = (turns - turns.round()) * TAU / 10.0 * radius;
    let ray = gaussian(across, 0.075 * (1.0 - radius).max(0.01)) * falloff(0.2, reach, radius);
    disc(pixel, 0.18, 0.32).max(ray).max(glow(pixel, 0.28, 0.2))
}

/// A star with four points, whose shape differs from frame to frame.
pub fn spark(pixel: Pixel) -> f32 {
    let reach = Vec2::new(0.95 - 0.15 * (pixel.frame % 2) as f32, 0.95 - 0.25 * (pixel.frame / 2) as f32);
    falloff(0.6, 1.0, (pixel.position.abs() / reach).map(f32::sqrt).element_sum()).max(glow(pixel, 0.12, 0.15))
}

pub fn five_pointed_star(pixel: Pixel) -> f32 {
    // The star is the part of the plane that lies behind at least four of its five edges.
    let mut outside = [0.0, 1.0, 2.0, 3.0, 4.0]
        .map(|edge| Vec2::from_angle(TAU * edge / 5.0).rotate(Vec2::NEG_Y).dot(pixel.position));
    outside.sort_by(f32::total_cmp);
    falloff(0.25, 0.3, outside[3])
}

/// A crescent whose back is at the top.
pub fn sickle(pixel: Pixel) -> f32 {
    let hollow = Pixel { position: pixel.position - 0.25 * Vec2::Y, ..pixel };
    disc(pixel, 0.78, 0.9) * (1.0 - disc(hollow, 0.72, 0.95))
}

/// Droplets that leap up from the bottom of the frame, spread and fall back in the course of the sheet.
pub fn splash(pixel: Pixel) -> f32 {
    let mut rng = Random::new(pixel.variant);
    let time = 0.08 + 0.92 * pixel.time;
    let droplet = |_| {
        let Vec3 { x: sideways, y: height, z: size } = rng.next_vec3();
        let rise = (0.4 + 1.2 * height) * time * (1.3 - time) / 0.65_f32.powi(2);
        let center = Vec2::new((1.6 * sideways - 0.8) * time, 0.75 - rise);
        falloff(0.5, 1.0, pixel.position.distance(center) / ((0.05 + 0.1 * size) * (1.0 - 0.6 * time)))
    };
    (0..24).map(droplet).fold(0.0, f32::max) * falloff(0.7, 1.0, pixel.time)
}

pub fn snowflake(pixel: Pixel) -> f32 {
    disc(pixel, 0.1, 0.55 + 0.25 * ray_noise(pixel, 1.2))
}

/// Noise that changes from frame to frame, and is back where it began at the end of the sheet.
fn looping_noise(pixel: Pixel, scale: Vec2, speed: f32) -> f32 {
    let drift = Vec2::from_angle(TAU * pixel.time) * speed;
    let point = (pixel.position * scale).extend(7.0 * pixel.variant as f32) + Vec3::new(0.0, drift.x, drift.y);
    fractal(3, |frequency| simplex3(point * frequency))
}

pub fn smoke(pixel: Pixel) -> f32 {
    disc(pixel, 0.0, 0.97) * (0.5 + 1.1 * looping_noise(pixel, Vec2::splat(1.2), 0.35)).max(0.0)
}

/// Unlike the other fogs, this one is grey and has fine strands.
pub fn grey_wisps(pixel: Pixel) -> Vec4 {
    let strands = gaussian(looping_noise(pixel, Vec2::splat(0.9), 0.3), 0.25);
    Vec3::splat(0.5).extend(smoke(pixel) * (0.25 + 0.55 * strands))
}

/// A faint glow, with thin tongues of flame where the noise crosses zero.
pub fn flame(pixel: Pixel) -> f32 {
    let Vec2 { x, y } = pixel.position;
    let height = (1.0 - y) / 2.0;
    let noise = looping_noise(pixel, Vec2::new(1.5, 0.8), 0.9);
    let narrowing = 1.1 + 0.7 * height;
    let body = falloff(0.05, 0.85, Vec2::new(x * narrowing, y - 0.1).length() + (0.2 + 0.5 * height) * noise);
    body * (0.12 + 0.5 * gaussian(noise, 0.12)) * vignette(pixel)
}

/// An irregular pentagon, which differs from frame to frame.
pub fn debris(pixel: Pixel) -> f32 {
    let mut rng = Random::new(pixel.frame);
    let rotation = TAU * rng.next_f32();
    let distance_outside = |side: u8| {
        let normal = Vec2::from_angle(rotation + TAU * (f32::from(side) + 0.6 * rng.next_f32()) / 5.0);
        pixel.position.dot(normal) - 0.15 - 0.3 * rng.next_f32()
    };
    falloff(-0.05, 0.08, (0..5).map(distance_outside).fold(f32::MIN, f32::max)) * vignette(pixel)
}

/// A streak that is widest and brightest near its top.
pub fn falling_drop(pixel: Pixel) -> f32 {
    let Vec2 { x, y } = pixel.position;
    let strength = falloff(-0.75, 1.0, y) * falloff(0.75, 0.98, -y);
    gaussian(x, 0.15 + 0.3 * strength) * strength * falloff(0.8, 1.0, x.abs())
}

/// Shafts that fan out downwards from the top of the frame.
pub fn light_shafts(pixel: Pixel) -> f32 {
    let down = (pixel.position.y + 1.0) / 2.0;
    let across = pixel.position.x / (0.6 + 0.4 * down);
    let noise_position = across * 2.5 + 11.3 * pixel.variant as f32;
    let strands = 0.6 + 0.6 * fractal(3, |frequency| simplex1(noise_position * frequency));
    0.7 * strands * falloff(0.1, 1.0, across.abs()) * falloff(0.15, 1.0, down) * (1.0 - falloff(0.0, 0.15, down))
}

pub fn radial_light_shafts(pixel: Pixel) -> f32 {
    0.5 * ray_noise(pixel, 3.0) * disc(pixel, -0.3, 1.0)
}

pub fn wide_beam(pixel: Pixel) -> f32 {
    let Vec2 { x, y } = pixel.position;
    0.9 * gaussian(x, 0.45) * falloff(0.2, 1.0, y.abs()) * falloff(0.7, 1.0, x.abs())
}

/// A bar with soft sides that is the same along its whole length.
pub fn even_beam(pixel: Pixel) -> f32 {
    falloff(0.2, 1.0, pixel.position.x.abs())
}

/// A wavy jet from the top to the bottom, which repeats without a seam.
pub fn narrow_stream(pixel: Pixel) -> f32 {
    let Vec2 { x, y } = pixel.position;
    let across = x - 0.12 * (TAU * y).sin() - 0.06 * (3.0 * PI * y + 1.0).sin();
    gaussian(across, 0.3) * (0.75 + 0.25 * simplex1(9.0 * across)) * falloff(0.7, 1.0, x.abs())
}

/// A broad band of strands from the top to the bottom, which repeats without a seam.
pub fn wide_stream(pixel: Pixel) -> f32 {
    let around = Vec2::from_angle(PI * pixel.position.y) * 0.25;
    let strands = fractal(3, |frequency| simplex3(around.extend(3.0 * pixel.position.x) * frequency));
    falloff(0.35, 0.95, pixel.position.x.abs()) * (0.7 + 0.6 * strands)
}

pub fn narrow_beam(pixel: Pixel) -> f32 {
    0.75 * gaussian(pixel.position.x, 0.08) + 0.25 * (1.0 - pixel.position.x.abs()).powi(3)
}

pub fn fading_narrow_beam(pixel: Pixel) -> f32 {
    narrow_beam(pixel) * falloff(0.3, 1.0, pixel.position.y.abs())
}

/// A horizontal bolt, which flickers in every frame and takes a new path in every fourth.
pub fn lightning(pixel: Pixel) -> f32 {
    let noise_position = 1.3 * pixel.position.x + 17.1 * (pixel.frame / 4) as f32;
    let path = fractal(4, |frequency| simplex1(noise_position * frequency + 0.2 * pixel.frame as f32));
    let distance = pixel.position.y - 0.7 * path;
    let edge_fade = falloff(0.6, 0.98, pixel.position.abs().max_element());
    (gaussian(distance, 0.05) + 0.25 * gaussian(distance, 0.25)) * edge_fade
}

/// Returns the pixel's position on a flat object that turns over once in the course of the sheet.
fn tumbling_position(pixel: Pixel) -> Vec2 {
    let rotated = Vec2::from_angle(0.6 * (TAU * pixel.time).sin() + pixel.variant as f32).rotate(pixel.position);
    rotated / Vec2::new((TAU * pixel.time).cos().abs().max(0.22), 1.0)
}

/// The silhouette of an upright leaf, which is pointed at both ends.
fn leaf_silhouette(position: Vec2, half_width: f32) -> f32 {
    let along = position.y / 0.8;
    falloff(-0.04, 0.04, position.x.abs() - half_width * (1.0 - along * along) * (1.0 + 0.35 * along))
}

pub fn leaf(pixel: Pixel) -> Vec4 {
    const GREEN: Vec3 = Vec3::new(0.36, 0.58, 0.2);
    const AUTUMN: [Vec3; 3] = [Vec3::new(0.78, 0.42, 0.14), Vec3::new(0.85, 0.62, 0.2), Vec3::new(0.72, 0.28, 0.12)];
    let color = if matches!(pixel.variant, 7 | 8) { GREEN } else { AUTUMN[pixel.variant as usize % AUTUMN.len()] };
    let position = tumbling_position(pixel);
    let shading = 1.0 - 0.3 * gaussian(position.x, 0.05) - 0.15 * position.x;
    (color * shading).extend(leaf_silhouette(position, 0.45))
}

pub fn petal(pixel: Pixel) -> Vec4 {
    Vec3::new(1.0, 0.68, 0.78).extend(leaf_silhouette(tumbling_position(pixel), 0.6))
}

pub fn rain_streaks(pixel: Pixel) -> f32 {
    let mut rng = Random::new(pixel.frame);
    let streak = |_| {
        let Vec3 { x, y, z: strength } = rng.next_signed_vec3();
        let offset = pixel.position - Vec2::new(0.85 * x, 0.55 * y);
        (0.16 + 0.08 * strength) * gaussian(offset.x, 0.008) * falloff(0.0, 0.4, offset.y.abs())
    };
    (0..9).map(streak).sum()
}

/// An irregular dome, which is wider at its bottom.
pub fn drop_on_glass(pixel: Pixel) -> f32 {
    let stretched = pixel.position * Vec2::new(1.15 - 0.2 * pixel.position.y, 1.0);
    let radius = stretched.length() / (0.55 + 0.2 * ray_noise(pixel, 0.5));
    (1.0 - radius * radius).max(0.0).sqrt()
}

/// A ring that grows and fades in the course of the sheet.
pub fn ripple(pixel: Pixel) -> f32 {
    ring(pixel, 0.1 + 0.75 * pixel.time, 0.06) * (1.0 - pixel.time)
}

/// A soap bubble that wobbles. It is round in a frame whose sides have these proportions.
pub fn bubble(pixel: Pixel, proportions: [f32; 2]) -> Vec4 {
    let wobble = 0.05 * (TAU * pixel.time).sin();
    let position = pixel.position * Vec2::from(proportions) * Vec2::new(1.0 + wobble, 1.0 - wobble);
    let radius = position.length();
    let film = (0.06 + 0.7 * (radius / 0.88).powi(7)) * falloff(0.86, 0.92, radius);
    let highlight = 0.85 * gaussian((position + 0.42).length(), 0.12) + 0.3 * gaussian((position - 0.5).length(), 0.15);
    let hue = position.to_angle() + 4.0 * radius + TAU * pixel.time;
    let tint = Vec3::new(0.0, 1.0, 2.0).map(|channel| 0.84 + 0.16 * (hue + channel * TAU / 3.0).cos());
    tint.lerp(Vec3::ONE, highlight.min(1.0)).extend(film + highlight)
}

/// A bubble that grows in the course of the sheet, and breaks into droplets at its end.
pub fn bursting_bubble(pixel: Pixel) -> Vec4 {
    let size = 1.0 - 0.75 * falloff(0.0, 0.6, pixel.time);
    let color = bubble(Pixel { position: pixel.position / size, ..pixel }, [1.0; 2]);
    let intact = falloff(0.82, 0.86, pixel.time);
    let droplets =
        falloff(0.3, 0.45, ray_noise(Pixel { frame: 0, ..pixel }, 5.0)) * ring(pixel, 0.9 * pixel.time, 0.04);
    color.with_w(color.w * intact + droplets * (1.0 - intact) * falloff(0.88, 1.0, pixel.time))
}

/// Two rings with marks between them, around the outline of a polygon.
pub fn magic_circle(pixel: Pixel) -> f32 {
    let sides = 3.0 + (pixel.variant % 5) as f32;
    let polygon = gaussian(polygon_apothem(pixel.position, sides) - 0.72 * (PI / sides).cos(), 0.015);
    let marks =
        falloff(0.45, 0.55, ray_noise(pixel, 9.0)) * falloff(0.03, 0.05, (pixel.position.length() - 0.82).abs());
    ring(pixel, 0.9, 0.015) + ring(pixel, 0.73, 0.015) + polygon + marks
}

pub fn square(pixel: Pixel) -> f32 {
    falloff(0.86, 0.9, pixel.position.abs().max_element())
}

pub fn triangle(pixel: Pixel) -> f32 {
    falloff(0.44, 0.48, polygon_apothem(pixel.position, 3.0))
}

pub fn hexagon(pixel: Pixel) -> f32 {
    falloff(0.78, 0.82, polygon_apothem(pixel.position, 6.0))
}

pub fn heart(pixel: Pixel) -> f32 {
    let Vec2 { x, y } = pixel.position;
    falloff(0.62, 0.67, Vec2::new(0.8 * x, y - 0.28 + 0.55 * x.abs().sqrt()).length())
}

/// Returns the distance from the centre to the sides of the regular polygon that passes through `position`.
fn polygon_apothem(position: Vec2, sides: f32) -> f32 {
    let sector = position.x.atan2(position.y) / TAU * sides;
    position.length() * ((sector - sector.round()) * TAU / sides).cos()
}
