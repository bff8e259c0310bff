//! Generates the noise texture that Shadertoy shaders expect.

use image::RgbaImage;

const SIDE: u32 = 256;

/// Green repeats red, and alpha repeats blue, 37 texels to the right and 17 up. Shadertoy's noise does the same, and
/// many shaders rely on that to get two slices of 3D noise from one sample.
pub fn shadertoy_noise() -> RgbaImage {
    RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let [red, blue, ..] = random_bytes(x, y);
        let [green, alpha, ..] = random_bytes(x + SIDE - 37, y + SIDE - 17);
        [red, green, blue, alpha].into()
    })
}

fn random_bytes(x: u32, y: u32) -> [u8; 4] {
    let scramble = |bits: u32| (bits ^ bits >> 15).wrapping_mul(0x9e37_79b1);
    scramble(scramble(scramble(1 + x % SIDE + y % SIDE * SIDE))).to_be_bytes()
}
