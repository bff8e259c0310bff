//! A picture is a function from a point, in pixels from the top left, to a colour with straight alpha.
//! Shapes are signed distances in pixels, negative inside.

use std::path::Path;

use anyhow::Result;
use glam::{FloatExt, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgba, RgbaImage};

pub fn picture(path: &Path, [width, height]: [u32; 2], color: impl Fn(Vec2) -> Vec4) -> Result<()> {
    let pixel = |x, y| Rgba((color(UVec2::new(x, y).as_vec2() + 0.5) * 255.0).round().as_u8vec4().into());
    let encoder =
        PngEncoder::new_with_quality(std::fs::File::create(path)?, CompressionType::Best, FilterType::Adaptive);
    Ok(RgbaImage::from_fn(width, height, pixel).write_with_encoder(encoder)?)
}

/// A sprite sheet with its model and material, for `"image": "models/NAME.json"`.
/// `color` also gets the phase of the loop, from 0 to 1. It gives RGBA, or only the alpha of white.
pub fn sheet<const CHANNELS: usize>(
    scene: &Path,
    name: &str,
    [width, height]: [u32; 2],
    frames: u32,
    seconds: f32,
    color: impl Fn(Vec2, f32) -> [f32; CHANNELS],
) -> Result<()> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let level = |index: u32| {
        let point = UVec2::new(index % width, index / width % height).as_vec2() + 0.5;
        color(point, (index / width / height) as f32 / frames as f32).map(|level| (level * 255.0).round() as u8)
    };
    let levels: Vec<u8> = (0..width * height * frames).flat_map(level).collect();
    let packed = lz4_flex::block::compress(&levels);

    const RGBA: u32 = 0;
    const R8: u32 = 9;
    const CLAMPED_AND_ANIMATED: u32 = 0x6;
    let mut tex = b"TEXV0005\0TEXI0001\0".to_vec();
    tex.extend(words(&[
        if CHANNELS == 1 { R8 } else { RGBA },
        CLAMPED_AND_ANIMATED,
        width,
        height * frames,
        width,
        height * frames,
        0,
    ]));
    tex.extend(b"TEXB0002\0");
    tex.extend(words(&[1, 1, width, height * frames, 1, levels.len() as u32, packed.len() as u32]));
    tex.extend(packed);
    tex.extend(b"TEXS0003\0");
    tex.extend(words(&[frames, width, height]));
    for frame in 0..frames {
        let numbers = [0.0, seconds, 0.0, (frame * height) as f32, width as f32, 0.0, 0.0, height as f32];
        tex.extend(words(&numbers.map(f32::to_bits)));
    }

    let pass = format!(r#"{{"shader": "genericimage2", "blending": "translucent", "textures": ["{name}"]}}"#);
    for (file, bytes) in [
        (format!("materials/{name}.tex"), tex),
        (format!("materials/{name}.json"), format!("{{\"passes\": [{pass}]}}\n").into()),
        (format!("models/{name}.json"), format!("{{\"material\": \"materials/{name}.json\"}}\n").into()),
    ] {
        std::fs::create_dir_all(scene.join(&file).parent().unwrap_or(scene))?;
        std::fs::write(scene.join(file), bytes)?;
    }
    Ok(())
}

/// A round white light, for layers to tint.
pub fn glow(path: &Path) -> Result<()> {
    picture(path, [256, 256], |p| {
        let radius = (p / 128.0 - 1.0).length();
        white((1.0 - radius).max(0.0).powi(2) * (0.45 + 0.55 * (-9.0 * radius * radius).exp()))
    })
}

/// A long, thin white cloud.
pub fn wisp(path: &Path, seed: f32) -> Result<()> {
    picture(path, [768, 160], |p| {
        let body = 1.0 - (p / Vec2::new(384.0, 80.0) - 1.0).length_squared();
        let warp = fbm(p / 160.0 + seed) * 1.2;
        white(
            smooth(0.0, 0.35, body)
                * smooth(0.45, 1.15, body * 0.45 + fbm(p / Vec2::new(230.0, 26.0) + warp + seed) * 0.85),
        )
    })
}

pub fn rgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Vec3::from([red, green, blue].map(f32::from)) / 255.0
}

pub fn white(alpha: f32) -> Vec4 {
    Vec3::ONE.extend(alpha)
}

/// Passes smoothly through colours that are evenly spaced from 0 to 1.
pub fn ramp(colors: &[u32], at: f32) -> Vec3 {
    let mut points: Vec<_> = colors.iter().copied().map(rgb).collect();
    while points.len() > 1 {
        points = points.windows(2).map(|pair| pair[0].lerp(pair[1], at.clamp(0.0, 1.0))).collect();
    }
    points[0]
}

/// Lays a colour over another, by `cover`.
pub fn over(under: Vec4, color: Vec3, cover: f32) -> Vec4 {
    let alpha = cover + under.w * (1.0 - cover);
    if alpha > 0.0 { under.xyz().lerp(color, cover / alpha).extend(alpha) } else { under }
}

pub fn fill(distance: f32) -> f32 {
    (0.5 - distance).clamp(0.0, 1.0)
}

pub fn smooth(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

pub fn segment(p: Vec2, from: Vec2, to: Vec2) -> f32 {
    p.distance(from.lerp(to, ((p - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
}

pub fn rectangle(p: Vec2, centre: [f32; 2], half: [f32; 2]) -> f32 {
    ((p - Vec2::from(centre)).abs() - Vec2::from(half)).max_element()
}

/// Of a convex polygon whose corners run clockwise on the screen.
pub fn polygon(p: Vec2, corners: &[[f32; 2]]) -> f32 {
    let edges =
        corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| (Vec2::from(from), Vec2::from(to)));
    edges.map(|(from, to)| (p - from).perp_dot((to - from).normalize())).fold(f32::MIN, f32::max)
}

/// From 0 to 1, and the same for the same whole cell.
pub fn random(cell: Vec2, salt: u32) -> f32 {
    let [x, y] = cell.floor().as_ivec2().as_uvec2().to_array();
    let mut bits = x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca77) ^ salt.wrapping_mul(0xc2b2_ae3d);
    for _ in 0..2 {
        bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

pub fn noise(p: Vec2) -> f32 {
    let t = (p - p.floor()).map(|t| smooth(0.0, 1.0, t));
    let row = |y| random(p + Vec2::new(0.0, y), 1).lerp(random(p + Vec2::new(1.0, y), 1), t.x);
    row(0.0).lerp(row(1.0), t.y)
}

/// Noise at six scales, from 0 to 1.
pub fn fbm(p: Vec2) -> f32 {
    (0..6).map(|octave| noise(p * 2.03_f32.powi(octave) + 17.3 * octave as f32) * 0.5_f32.powi(octave + 1)).sum()
}

/// Scattered points of light, one in some of the cells of `spacing` pixels.
pub fn stars(p: Vec2, spacing: f32) -> f32 {
    let cell = (p / spacing).floor();
    let place = (cell + 0.12 + 0.76 * Vec2::new(random(cell, 2), random(cell, 3))) * spacing;
    let strength = random(cell, 4).powi(3);
    let radius = 0.8 + 1.1 * strength;
    f32::from(random(cell, 5) < 0.55)
        * (0.25 + 0.75 * strength)
        * (-p.distance_squared(place) / (radius * radius)).exp()
}
