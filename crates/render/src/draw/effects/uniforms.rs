//! Fills in the uniforms of an effect's pass that depend on the output, which the draw list leaves open.

use glam::{Affine2, Mat4, UVec2, Vec2, Vec4, Vec4Swizzles};
use walld_scene::{DrawItem, EffectDraw, EffectPass, MatrixKind, PassShape, ScreenAnchor, UniformSource, to_mat4};
use walld_shader::effect::{Program, QUAD_ROW};

use crate::viewport::{Viewport, pixels_to_clip};

/// Where a layer lies on an output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    output_size: UVec2,
    list_to_pixels: Affine2,
    unit_to_clip: Mat4,
    /// For a layer that covers the screen, the transform from the draw list to the clip space of its image.
    list_to_image: Affine2,
    /// Half the size of the quad that the last pass draws.
    half_size: Vec2,
}

/// What a shader is told about the texture in one of its slots.
pub struct SlotSize {
    pub size: UVec2,
    pub mip_levels: u32,
}

impl Placement {
    pub fn new(viewport: &Viewport, item: &DrawItem, draw: &EffectDraw) -> Self {
        let unit_to_pixels = match item.geometry.projection() {
            Some(projection) => to_mat4(viewport.to_pixels()) * projection,
            None => to_mat4(viewport.item_to_pixels(item)),
        };
        Self {
            output_size: viewport.size,
            list_to_pixels: viewport.to_pixels(),
            unit_to_clip: to_mat4(pixels_to_clip(viewport.size)) * unit_to_pixels,
            list_to_image: match item.geometry.anchor() {
                ScreenAnchor::Screen => {
                    pixels_to_clip(UVec2::ONE) * viewport.item_to_pixels(item).inverse() * viewport.to_pixels()
                }
                _ => Affine2::IDENTITY,
            },
            half_size: if item.geometry.anchor() == ScreenAnchor::Screen { Vec2::ONE } else { draw.quad_size / 2.0 },
        }
    }

    /// Completes `uniforms`, which are those of `pass` as the draw list has them. A pass that `is_last` draws into
    /// the frame.
    pub fn complete_uniforms(
        &self,
        uniforms: &mut [Vec4],
        program: &Program,
        pass: &EffectPass,
        is_last: bool,
        slot_size: impl Fn(usize) -> SlotSize,
    ) {
        let output_size = self.output_size.as_vec2();
        uniforms[QUAD_ROW] = (self.vertex_half_size(is_last), uniforms[QUAD_ROW].zw()).into();
        for (uniform, source) in program.uniforms.iter().zip(&pass.uniform_sources) {
            let value = &mut uniforms[uniform.rows.clone()];
            match *source {
                UniformSource::Pointer { .. } => {
                    value[0] = (self.list_to_pixels.transform_point2(value[0].xy()) / output_size, Vec2::ZERO).into();
                }
                UniformSource::Screen => value[0] = (output_size, output_size.x / output_size.y, 0.0).into(),
                UniformSource::TexelSize(fraction) => value[0] = (fraction / output_size, Vec2::ZERO).into(),
                UniformSource::Resolution(slot) => {
                    let size = slot_size(slot).size.as_vec2();
                    value[0] = (size, size).into();
                }
                UniformSource::Texel(slot) => {
                    let size = slot_size(slot).size.as_vec2();
                    value[0] = (size.recip(), size).into();
                }
                UniformSource::MipLevels(slot) => value[0] = Vec4::splat(slot_size(slot).mip_levels as f32),
                UniformSource::Matrix { kind, is_inverse } => {
                    // The draw list has put its part of the transform here. A 3×3 matrix lacks its last column.
                    let columns = std::array::from_fn(|index| value.get(index).unwrap_or(&Vec4::W).to_array());
                    let matrix = self.matrix(kind, Mat4::from_cols_array_2d(&columns), pass.shape, is_last);
                    let matrix = if is_inverse { matrix.inverse() } else { matrix };
                    for (index, column) in value.iter_mut().enumerate() {
                        *column = matrix.col(index);
                    }
                }
                _ => {}
            }
        }
    }

    /// Every pass but the last draws a quad from -1 to 1, which fills its target.
    fn vertex_half_size(&self, is_last: bool) -> Vec2 {
        if is_last { self.half_size } else { Vec2::ONE }
    }

    fn matrix(&self, kind: MatrixKind, from_list: Mat4, shape: PassShape, is_last: bool) -> Mat4 {
        let vertices_to_unit = centered_to_unit(self.vertex_half_size(is_last));
        match kind {
            MatrixKind::GeometryToScene => from_list,
            MatrixKind::GeometryToClip | MatrixKind::SceneToClip
                if !is_last && matches!(shape, PassShape::Sprites { .. }) =>
            {
                to_mat4(self.list_to_image) * from_list
            }
            MatrixKind::GeometryToClip | MatrixKind::SceneToClip => {
                to_mat4(pixels_to_clip(self.output_size) * self.list_to_pixels) * from_list
            }
            MatrixKind::ModelViewProjection | MatrixKind::Model | MatrixKind::ViewProjection if !is_last => {
                Mat4::IDENTITY
            }
            MatrixKind::ModelViewProjection | MatrixKind::EffectViewProjection => self.unit_to_clip * vertices_to_unit,
            MatrixKind::TextureProjection => self.unit_to_clip * centered_to_unit(Vec2::ONE),
            MatrixKind::Model | MatrixKind::Effect => from_list * vertices_to_unit,
            MatrixKind::Layer => from_list * centered_to_unit(self.half_size),
            MatrixKind::ViewProjection => self.unit_to_clip * from_list.inverse(),
        }
    }
}

/// Returns the transform from a quad around the origin, with y up, to the unit square, with y down.
fn centered_to_unit(half_size: Vec2) -> Mat4 {
    to_mat4(Affine2::from_scale_angle_translation(Vec2::new(0.5, -0.5) / half_size, 0.0, Vec2::splat(0.5)))
}
