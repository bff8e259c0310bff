//! The colour filters, by the formulas of the W3C's Filter Effects.

use glam::{Mat3, Vec3};
use walld_base::options::ColorFilters;

const LUMA: Vec3 = Vec3::new(0.213, 0.715, 0.072);

/// `filtered` in `post.wgsl` does the same on the GPU.
pub struct ColorTransform {
    pub brightness: f32,
    pub contrast: f32,
    pub saturation: Mat3,
    pub hue: Mat3,
}

impl ColorTransform {
    pub fn new(ColorFilters { brightness, contrast, saturation, hue }: ColorFilters) -> Self {
        let from_rows = |rows: [[f32; 3]; 3]| Mat3::from_cols_array_2d(&rows).transpose();
        let grey = from_rows([LUMA.into(); 3]);
        let quarter_turn = from_rows([[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]]);
        let (sine, cosine) = hue.to_radians().sin_cos();
        Self {
            brightness,
            contrast,
            saturation: grey + (Mat3::IDENTITY - grey) * saturation,
            hue: grey + (Mat3::IDENTITY - grey) * cosine + quarter_turn * sine,
        }
    }

    /// As in a browser, each filter clips its result.
    #[inline]
    pub fn apply(&self, [red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
        let clip = |color: Vec3| color.clamp(Vec3::ZERO, Vec3::ONE);
        let color = clip(Vec3::from([red, green, blue].map(f32::from)) * (self.brightness / 255.0));
        let color = clip((color - 0.5) * self.contrast + 0.5);
        let color = clip(self.hue * clip(self.saturation * color));
        (color * 255.0 + 0.5).as_u8vec3().extend(alpha).into()
    }
}
