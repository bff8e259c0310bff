//! The sprites of particle systems.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};
use walld_base::noise::{Random, fractal, simplex1, simplex3};

use super::Painter::{Color, Normals, Shape};
use super::{FallbackTexture, Painter, Spot, bell, fade};

const fn single(painter: Painter) -> FallbackTexture {
    FallbackTexture::new([128; 2], [1; 2], painter)
}

const fn tall(width: u32, painter: Painter) -> FallbackTexture {
    FallbackTexture::new([width, 256], [1; 2], painter)
}

const fn sheet(columns: u32, rows: u32, painter: Painter) -> FallbackTexture {
    FallbackTexture::new([64; 2], [columns, rows], painter)
}

/// Names without their folder. One that ends in `#` stands for any number there.
const LOOKS: &[(&str, FallbackTexture)] = &[
    ("halo", single(Shape(halo))),
    ("halo_2", single(Shape(|spot| glow(spot, 0.2, 0.3)))),
    ("halo_3", single(Shape(|spot| glow(spot, 0.25, 0.1) + 0.12 * ring(spot, 0.7, 0.12)))),
    ("halo_4", single(Shape(|spot| glow(spot, 0.09, 0.16)))),
    ("halo_5", single(Shape(|spot| 0.8 * ring(spot, 0.55, 0.22)))),
    ("halo_6", single(Shape(|spot| fade(0.6, 1.0, spot.at.length())))),
    ("sharp_halo circle", single(Shape(|spot| fade(0.9, 0.96, spot.at.length())))),
    ("ring", single(Shape(|spot| ring(spot, 0.8, 0.05)))),
    (
        "chromaticdot",
        single(Color(|spot| {
            Vec3::new(0.48, 0.45, 0.42).map(|width| bell(spot.at.length(), width) * rim(spot)).extend(1.0)
        })),
    ),
    ("fog1", sheet(8, 8, Shape(|spot| 0.3 * puff(spot)))),
    ("fog2 fog3 smoke1 smoke3", sheet(8, 8, Shape(|spot| 0.6 * puff(spot)))),
    ("smoke2", sheet(8, 8, Shape(|spot| 1.3 * puff(spot)))),
    ("debris#", sheet(8, 1, Shape(chip))),
    ("drop", tall(64, Shape(raindrop))),
    ("light_shafts_0 light_shafts_1", tall(128, Shape(shafts))),
    ("light_shafts_3 light_shafts_6", tall(64, Shape(shafts))),
    ("light_shafts_4", tall(256, Shape(shafts))),
    (
        "light_shafts_2 light_shafts_5",
        tall(256, Shape(|spot| 0.5 * rays(spot, 3.0) * fade(-0.3, 1.0, spot.at.length()))),
    ),
    ("fire1", sheet(8, 8, Shape(flame))),
    ("fire2", sheet(8, 4, Shape(flame))),
    ("fire3", sheet(16, 8, Shape(flame))),
    ("flare_0", tall(256, Shape(|spot| glow(spot, 0.16, 0.3 + 0.3 * rays(spot, 4.0))))),
    ("flare_1", tall(256, Shape(glint))),
    ("flare_2", tall(256, Shape(|spot| glow(spot, 0.08, 0.1) + 0.4 * rays(spot, 12.0) * ring(spot, 0.7, 0.14)))),
    ("star", single(Shape(|spot| glint(spot).max(0.6 * glint(Spot { at: spot.at.rotate(Vec2::ONE), ..spot }))))),
    (
        "beam_1",
        tall(
            64,
            Shape(|spot| {
                0.9 * bell(spot.at.x, 0.45) * fade(0.2, 1.0, spot.at.y.abs()) * fade(0.7, 1.0, spot.at.x.abs())
            }),
        ),
    ),
    ("beam_2", tall(256, Shape(line))),
    ("beam_2_fade", tall(256, Shape(|spot| line(spot) * fade(0.3, 1.0, spot.at.y.abs())))),
    ("lightning1", sheet(8, 8, Shape(bolt))),
    ("lightning2", FallbackTexture::new([128, 64], [4, 8], Shape(bolt))),
    ("lightning3", FallbackTexture::new([128, 64], [5, 10], Shape(bolt))),
    ("leaves#", sheet(6, 5, Color(leaf))),
    ("rosepetals", sheet(5, 1, Color(|spot| Vec3::new(1.0, 0.68, 0.78).extend(blade(tumbled(spot), 0.6))))),
    ("rain#", FallbackTexture::new([256, 256], [2; 2], Shape(streaks))),
    ("snow", sheet(2, 2, Shape(|spot| fade(0.1, 0.55 + 0.25 * rays(spot, 1.2), spot.at.length())))),
    ("rain_drops_sheet", sheet(4, 4, Shape(droplet))),
    ("ripple_single", sheet(7, 2, Shape(ripple))),
    ("wave", sheet(6, 4, Shape(ripple))),
    ("bubble1", sheet(6, 5, Shape(bubble))),
    ("bubble2", sheet(5, 6, Shape(bubble))),
    ("bubble3", sheet(8, 8, Shape(bubble))),
    ("glyph_#", tall(256, Shape(glyph))),
    ("square", single(Shape(|spot| fade(0.86, 0.9, spot.at.abs().max_element())))),
    ("triangle", single(Shape(|spot| fade(0.44, 0.48, polygon(spot.at, 3.0))))),
    ("hexagon", single(Shape(|spot| fade(0.78, 0.82, polygon(spot.at, 6.0))))),
    (
        "heart",
        single(Shape(|spot| {
            fade(0.62, 0.67, Vec2::new(0.8 * spot.at.x, spot.at.y - 0.28 + 0.55 * spot.at.x.abs().sqrt()).length())
        })),
    ),
];

pub fn nearest(path: &str) -> (FallbackTexture, bool) {
    let name = path.rsplit('/').next().unwrap_or(path);
    if name.contains("normal") {
        let (look, _) = nearest(name.replace("normal", "").trim_matches('_'));
        let height = if let Shape(height) = look.painter { height } else { halo };
        let is_smooth_ring = name.contains("ring");
        return (
            FallbackTexture {
                painter: Normals(if is_smooth_ring { |spot| ring(spot, 0.6, 0.2) } else { height }),
                ..look
            },
            true,
        );
    }
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let mut all = LOOKS.iter().flat_map(|(names, look)| names.split(' ').map(move |known| (known, *look)));
    let likeness = |known: &str| strsim::jaro_winkler(known, name);
    let similar =
        all.clone().filter(|(known, _)| likeness(known) > 0.8).max_by(|a, b| likeness(a.0).total_cmp(&likeness(b.0)));
    match all.find(|(known, _)| *known == name || known.strip_suffix('#') == Some(stem)) {
        Some((_, look)) => (look, true),
        None => (similar.map_or(LOOKS[0].1, |(_, look)| look), false),
    }
}

/// Takes a round shape to nothing before the edge of its frame.
fn rim(spot: Spot) -> f32 {
    fade(0.75, 0.99, spot.at.length())
}

fn halo(spot: Spot) -> f32 {
    0.92 * (-4.6 * spot.at.length_squared()).exp() * rim(spot)
}

fn glow(spot: Spot, core: f32, skirt: f32) -> f32 {
    let (radius, outer) = (spot.at.length(), skirt * (1.0 - spot.at.length()).max(0.0).powi(2));
    outer + (1.0 - outer) * bell(radius, core)
}

fn ring(spot: Spot, radius: f32, width: f32) -> f32 {
    bell(spot.at.length() - radius, width) * fade(0.9, 0.99, spot.at.length())
}

/// From 0 to 1, and the same all along each ray from the middle.
fn rays(spot: Spot, fineness: f32) -> f32 {
    let direction = spot.at.normalize_or_zero() * fineness;
    0.5 + 0.7 * fractal(2, |zoom| simplex3((direction * zoom).extend((spot.variant + 5 * spot.frame) as f32)))
}

fn glint(spot: Spot) -> f32 {
    let spike = |along: f32, across: f32| bell(across, 0.025) * (1.0 - along.abs()).max(0.0).powi(2);
    glow(spot, 0.1, 0.25) + 0.8 * (spike(spot.at.x, spot.at.y) + spike(spot.at.y, spot.at.x))
}

/// Noise that is back where it began at the end of the sheet.
fn churn(spot: Spot, scale: Vec2, speed: f32) -> f32 {
    let drift = Vec2::from_angle(TAU * spot.time) * speed;
    let at = (spot.at * scale).extend(7.0 * spot.variant as f32) + Vec3::new(0.0, drift.x, drift.y);
    fractal(3, |zoom| simplex3(at * zoom))
}

fn puff(spot: Spot) -> f32 {
    fade(0.0, 0.97, spot.at.length()) * (0.5 + 1.1 * churn(spot, Vec2::splat(1.2), 0.35)).max(0.0)
}

/// Thin licks, where the noise crosses zero, in a faint glow.
fn flame(spot: Spot) -> f32 {
    let rise = (1.0 - spot.at.y) / 2.0;
    let (noise, width) = (churn(spot, Vec2::new(1.5, 0.8), 0.9), 1.1 + 0.7 * rise);
    let body = fade(0.05, 0.85, Vec2::new(spot.at.x * width, spot.at.y - 0.1).length() + (0.2 + 0.5 * rise) * noise);
    body * (0.12 + 0.5 * bell(noise, 0.12)) * rim(spot)
}

fn chip(spot: Spot) -> f32 {
    let mut random = Random::new(spot.frame);
    let turn = TAU * random.unit();
    let edge = |side: u8| {
        spot.at.dot(Vec2::from_angle(turn + TAU * (f32::from(side) + 0.6 * random.unit()) / 5.0))
            - 0.15
            - 0.3 * random.unit()
    };
    fade(-0.05, 0.08, (0..5).map(edge).fold(f32::MIN, f32::max)) * rim(spot)
}

fn raindrop(spot: Spot) -> f32 {
    let tail = fade(-0.75, 1.0, spot.at.y) * fade(0.75, 0.98, -spot.at.y);
    bell(spot.at.x, 0.15 + 0.3 * tail) * tail * fade(0.8, 1.0, spot.at.x.abs())
}

fn shafts(spot: Spot) -> f32 {
    let down = (spot.at.y + 1.0) / 2.0;
    let across = spot.at.x / (0.6 + 0.4 * down);
    let strands = 0.6 + 0.6 * fractal(3, |zoom| simplex1((across * 2.5 + 11.3 * spot.variant as f32) * zoom));
    0.7 * strands * fade(0.1, 1.0, across.abs()) * fade(0.15, 1.0, down) * (1.0 - fade(0.0, 0.15, down))
}

fn line(spot: Spot) -> f32 {
    0.75 * bell(spot.at.x, 0.08) + 0.25 * (1.0 - spot.at.x.abs()).powi(3)
}

fn bolt(spot: Spot) -> f32 {
    let path = fractal(4, |zoom| {
        simplex1((1.3 * spot.at.x + 17.1 * (spot.frame / 4) as f32) * zoom + 0.2 * spot.frame as f32)
    });
    let (gap, strength) = (spot.at.y - 0.7 * path, fade(0.6, 0.98, spot.at.abs().max_element()));
    (bell(gap, 0.05) + 0.25 * bell(gap, 0.25)) * strength
}

/// The place on a flat thing that turns over once in the sheet.
fn tumbled(spot: Spot) -> Vec2 {
    let at = Vec2::from_angle(0.6 * (TAU * spot.time).sin() + spot.variant as f32).rotate(spot.at);
    at / Vec2::new((TAU * spot.time).cos().abs().max(0.22), 1.0)
}

fn blade(at: Vec2, width: f32) -> f32 {
    let along = at.y / 0.8;
    fade(-0.04, 0.04, at.x.abs() - width * (1.0 - along * along) * (1.0 + 0.35 * along))
}

fn leaf(spot: Spot) -> Vec4 {
    const AUTUMN: [Vec3; 3] = [Vec3::new(0.78, 0.42, 0.14), Vec3::new(0.85, 0.62, 0.2), Vec3::new(0.72, 0.28, 0.12)];
    let color =
        if matches!(spot.variant, 7 | 8) { Vec3::new(0.36, 0.58, 0.2) } else { AUTUMN[spot.variant as usize % 3] };
    let at = tumbled(spot);
    (color * (1.0 - 0.3 * bell(at.x, 0.05) - 0.15 * at.x)).extend(blade(at, 0.45))
}

fn streaks(spot: Spot) -> f32 {
    let mut random = Random::new(spot.frame);
    let streak = |_| {
        let Vec3 { x, y, z: strength } = random.signed_units();
        (0.16 + 0.08 * strength) * bell(spot.at.x - 0.85 * x, 0.008) * fade(0.0, 0.4, (spot.at.y - 0.55 * y).abs())
    };
    (0..9).map(streak).sum()
}

fn droplet(spot: Spot) -> f32 {
    let radius = (spot.at * Vec2::new(1.15 - 0.2 * spot.at.y, 1.0)).length() / (0.55 + 0.2 * rays(spot, 0.5));
    (1.0 - radius * radius).max(0.0).sqrt()
}

fn ripple(spot: Spot) -> f32 {
    ring(spot, 0.1 + 0.75 * spot.time, 0.06) * (1.0 - spot.time)
}

fn bubble(spot: Spot) -> f32 {
    let wobble = 0.04 * (TAU * spot.time).sin();
    let radius = (spot.at * Vec2::new(1.0 + wobble, 1.0 - wobble)).length();
    (0.1 + 0.8 * (radius / 0.8).powi(6)) * fade(0.78, 0.85, radius) + 0.8 * bell((spot.at + 0.35).length(), 0.13)
}

fn glyph(spot: Spot) -> f32 {
    let figure = bell(
        polygon(spot.at, 3.0 + (spot.variant % 5) as f32) - 0.72 * (PI / (3.0 + (spot.variant % 5) as f32)).cos(),
        0.015,
    );
    let marks = fade(0.45, 0.55, rays(spot, 9.0)) * fade(0.03, 0.05, (spot.at.length() - 0.82).abs());
    ring(spot, 0.9, 0.015) + ring(spot, 0.73, 0.015) + figure + marks
}

/// The distance from the middle to the sides of the regular polygon that passes through `at`.
fn polygon(at: Vec2, sides: f32) -> f32 {
    let angle = at.x.atan2(at.y) / TAU * sides;
    at.length() * ((angle - angle.round()) * TAU / sides).cos()
}
