//! The uniforms that depend on the output.

use glam::{Affine2, Mat4, UVec2, Vec2, Vec4, Vec4Swizzles};
use walld_scene::{DrawItem, EffectDraw, Matrix, Pass, ScreenAnchor, UniformSource, lifted};
use walld_shader::effect::Program;

use crate::Viewport;
use crate::pipeline::to_clip;

/// Where a layer lies on an output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    screen: UVec2,
    list_to_pixels: Affine2,
    unit_to_clip: Mat4,
    /// Of the quad that the last pass draws.
    half_size: Vec2,
}

impl Placement {
    pub fn new(view: &Viewport, quad: &DrawItem, chain: &EffectDraw) -> Self {
        let to_pixels =
            quad.geometry.projection().map_or(lifted(view.place(quad)), |tilt| lifted(view.to_pixels()) * tilt);
        Self {
            screen: view.size,
            list_to_pixels: view.to_pixels(),
            unit_to_clip: lifted(to_clip(view.size)) * to_pixels,
            half_size: if quad.geometry.anchor() == ScreenAnchor::Screen { Vec2::ONE } else { chain.extent / 2.0 },
        }
    }

    /// `slot` gives the authored size of the texture in a slot, and its count of mip levels.
    /// Every pass but the last draws a quad from -1 to 1 that fills its target.
    pub fn complete(
        &self,
        rows: &mut [Vec4],
        (program, pass): (&Program, &Pass),
        is_last: bool,
        slot: impl Fn(usize) -> (UVec2, u32),
    ) {
        let (half_size, screen) = (if is_last { self.half_size } else { Vec2::ONE }, self.screen.as_vec2());
        rows[0] = (half_size, rows[0].zw()).into();
        let size = |index| slot(index).0.as_vec2();
        for (uniform, supply) in program.uniforms.iter().zip(&pass.supplies) {
            let rows = &mut rows[uniform.rows.clone()];
            rows[0] = match *supply {
                UniformSource::Pointer { .. } => {
                    (self.list_to_pixels.transform_point2(rows[0].xy()) / screen, Vec2::ZERO).into()
                }
                UniformSource::Screen => (screen, screen.x / screen.y, 0.0).into(),
                UniformSource::TexelSize(share) => (share / screen, Vec2::ZERO).into(),
                UniformSource::Resolution(index) => (size(index), size(index)).into(),
                UniformSource::Texel(index) => (size(index).recip(), size(index)).into(),
                UniformSource::Levels(index) => Vec4::splat(slot(index).1 as f32),
                UniformSource::Matrix { kind, is_inverse } => {
                    let outline = Mat4::from_cols_array_2d(&std::array::from_fn(|column| {
                        rows.get(column).unwrap_or(&Vec4::W).to_array()
                    }));
                    let matrix = self.matrix(kind, outline, is_last);
                    let matrix = if is_inverse { matrix.inverse() } else { matrix };
                    (0..).zip(rows).for_each(|(column, row)| *row = matrix.col(column));
                    continue;
                }
                _ => continue,
            };
        }
    }

    fn matrix(&self, kind: Matrix, unit_to_scene: Mat4, is_last: bool) -> Mat4 {
        let to_unit = |half: Vec2| {
            lifted(Affine2::from_scale_angle_translation(Vec2::new(0.5, -0.5) / half, 0.0, Vec2::splat(0.5)))
        };
        let vertices_to_unit = to_unit(if is_last { self.half_size } else { Vec2::ONE });
        match kind {
            Matrix::Identity => Mat4::IDENTITY,
            Matrix::ModelViewProjection | Matrix::Model | Matrix::ViewProjection if !is_last => Mat4::IDENTITY,
            Matrix::ModelViewProjection | Matrix::EffectViewProjection => self.unit_to_clip * vertices_to_unit,
            Matrix::TextureProjection => self.unit_to_clip * to_unit(Vec2::ONE),
            Matrix::Model | Matrix::Effect => unit_to_scene * vertices_to_unit,
            Matrix::Layer => unit_to_scene * to_unit(self.half_size),
            Matrix::ViewProjection => self.unit_to_clip * unit_to_scene.inverse(),
        }
    }
}
