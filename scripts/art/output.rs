//! Samples a colour function at the centre of each pixel, and writes the result to a file.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use glam::{UVec2, Vec2, Vec4};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgba, RgbaImage};

const FORMAT_RGBA: u32 = 0;
const FORMAT_R8: u32 = 9;
const CLAMPED_AND_ANIMATED: u32 = 0x6;

pub fn write_png(path: &Path, [width, height]: [u32; 2], color: impl Fn(Vec2) -> Vec4) -> Result<()> {
    let pixel = |x, y| Rgba((color(UVec2::new(x, y).as_vec2() + 0.5) * 255.0).round().as_u8vec4().into());
    let encoder = PngEncoder::new_with_quality(File::create(path)?, CompressionType::Best, FilterType::Adaptive);
    Ok(RgbaImage::from_fn(width, height, pixel).write_with_encoder(encoder)?)
}

/// Writes a sprite sheet with its model and its material, which a scene uses as `"image": "models/NAME.json"`.
///
/// `color` also gets the phase of the loop, from 0 to 1. It returns RGBA, or one channel that is the alpha of white.
pub fn write_sprite_sheet<const CHANNELS: usize>(
    scene: &Path,
    name: &str,
    [width, height]: [u32; 2],
    frame_count: u32,
    frame_seconds: f32,
    color: impl Fn(Vec2, f32) -> [f32; CHANNELS],
) -> Result<()> {
    let mut pixels = Vec::new();
    for frame in 0..frame_count {
        let phase = frame as f32 / frame_count as f32;
        for y in 0..height {
            for x in 0..width {
                let channels = color(UVec2::new(x, y).as_vec2() + 0.5, phase);
                pixels.extend(channels.map(|level| (level * 255.0).round() as u8));
            }
        }
    }
    let format = if CHANNELS == 1 { FORMAT_R8 } else { FORMAT_RGBA };
    let tex = encode_tex(&pixels, format, [width, height], frame_count, frame_seconds);

    let pass = format!(r#"{{"shader": "genericimage2", "blending": "translucent", "textures": ["{name}"]}}"#);
    for (file, bytes) in [
        (format!("materials/{name}.tex"), tex),
        (format!("materials/{name}.json"), format!("{{\"passes\": [{pass}]}}\n").into()),
        (format!("models/{name}.json"), format!("{{\"material\": \"materials/{name}.json\"}}\n").into()),
    ] {
        let path = scene.join(file);
        std::fs::create_dir_all(path.parent().unwrap_or(scene))?;
        std::fs::write(path, bytes)?;
    }
    Ok(())
}

/// Encodes frames that lie below each other as a Wallpaper Engine texture.
fn encode_tex(pixels: &[u8], format: u32, [width, height]: [u32; 2], frame_count: u32, frame_seconds: f32) -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let sheet_height = height * frame_count;
    let compressed = lz4_flex::block::compress(pixels);

    // The header gives the size of the texture, and then that of the image in it.
    let mut tex = b"TEXV0005\0TEXI0001\0".to_vec();
    tex.extend(words(&[format, CLAMPED_AND_ANIMATED, width, sheet_height, width, sheet_height, 0]));

    // The body has one image with one mip level, which is compressed with LZ4.
    tex.extend(b"TEXB0002\0");
    tex.extend(words(&[1, 1, width, sheet_height, 1, pixels.len() as u32, compressed.len() as u32]));
    tex.extend(compressed);

    // Each frame has the index of its image, its duration, its corner, and the vectors along its two sides.
    tex.extend(b"TEXS0003\0");
    tex.extend(words(&[frame_count, width, height]));
    for frame in 0..frame_count {
        let fields = [0.0, frame_seconds, 0.0, (frame * height) as f32, width as f32, 0.0, 0.0, height as f32];
        tex.extend(words(&fields.map(f32::to_bits)));
    }
    tex
}
