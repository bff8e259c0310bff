//! Computes the uniforms of an effect pass, except for those that depend on the output.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use walld_shader::effect::QUAD_ROW;

use super::DrawListBuilder;
use super::effects::PassContext;
use crate::model::Rig;
use crate::scene::{CameraVector, MatrixKind, PassInput, PassShape, SlotId, SlotKind, UniformSource};
use crate::transform::unit_axes;

impl DrawListBuilder<'_> {
    /// Returns the uniform buffer of a pass, as rows of four numbers.
    pub(super) fn uniforms(&self, context: PassContext) -> Vec<Vec4> {
        let pass = context.pass;
        let program = &self.scene.programs[pass.program];
        let mut rows = vec![Vec4::ZERO; program.row_count];
        rows[QUAD_ROW] = self.quad_row(context);
        for (uniform, &source) in program.uniforms.iter().zip(&pass.uniform_sources) {
            self.write_uniform(source, context, &mut rows[uniform.rows.clone()]);
        }
        rows
    }

    /// Returns the first row of every uniform buffer, with the extent of the quad's texture coordinates in z and w. The
    /// renderer puts half the quad's size in x and y.
    fn quad_row(&self, context: PassContext) -> Vec4 {
        match context.pass.inputs[0] {
            // A material's quad leaves out the padding of its texture.
            PassInput::Texture(texture)
                if context.effect.is_material && !self.scene.textures[texture].is_animated() =>
            {
                (Vec2::ZERO, self.sampled_region(texture, context).uv.matrix2.diagonal()).into()
            }
            _ => Vec4::new(0.0, 0.0, 1.0, 1.0),
        }
    }

    fn write_uniform(&self, source: UniformSource, context: PassContext, rows: &mut [Vec4]) {
        let state = self.state;
        let input = context.input;
        let point = |point: Vec2| Vec4::from((point, Vec2::ZERO));
        rows[0] = match source {
            UniformSource::Constant(value) => value,
            UniformSource::Slot(slot) => self.slot_uniform(slot),
            UniformSource::Time => Vec4::splat(state.clock.time() as f32),
            UniformSource::FrameTime => Vec4::splat(state.frame_time),
            UniformSource::TimeOfDay => Vec4::splat(self.state.wall_clock.time_of_day() as f32),
            UniformSource::Pointer { is_previous: false } => point(state.cursor()),
            UniformSource::Pointer { is_previous: true } => point(state.pointer_history.previous()),
            UniformSource::PointerButtons => Vec4::Z * f32::from(state.pointer.is_down),
            UniformSource::ParallaxPosition => point(state.camera.parallax_position(self.values)),
            UniformSource::Tint => input.tint,
            UniformSource::Alpha => Vec4::splat(input.tint.w),
            UniformSource::FrameAxes(texture) => {
                self.sampled_region(texture, context).uv.matrix2.to_cols_array().into()
            }
            UniformSource::FrameCorner(texture) => point(self.sampled_region(texture, context).uv.translation),
            UniformSource::AlbumArtResolution(texture) => self.album_art_resolution(texture),
            UniformSource::Spectrum(side, band_count) => {
                for (first_band, row) in (0..band_count).step_by(4).zip(rows) {
                    *row = [0, 1, 2, 3].map(|lane| state.spectrum().band(side, band_count, first_band + lane)).into();
                }
                return;
            }
            UniformSource::Camera(vector) => self.camera_vector(vector).extend(1.0),
            UniformSource::Lights(array) => return self.write_lights(array, rows),
            UniformSource::Fog(first_slot) => {
                let [start, end, first_density, last_density] =
                    [0, 1, 2, 3].map(|offset| self.values.number(first_slot + offset));
                Vec4::new(start, end - start, first_density, last_density - first_density)
            }
            UniformSource::PosedBounds => {
                let Some(bounds) = input.rig.map(Rig::bounds) else { return };
                (bounds.min.xy(), (bounds.max - bounds.min).xy()).into()
            }
            UniformSource::LightVolume => {
                let Some((light, quad)) = input.light_volume else { return };
                return fill(rows, self.light_volume_rows(light, quad));
            }
            UniformSource::NormalMatrix => return fill(rows, columns_of(Mat4::from_mat3(unit_axes(input.to_scene)))),
            UniformSource::Matrix { kind, .. } => return fill(rows, columns_of(self.matrix(kind, context))),
            // The renderer fills these in.
            UniformSource::Screen
            | UniformSource::TexelSize(_)
            | UniformSource::Resolution(_)
            | UniformSource::Texel(_)
            | UniformSource::MipLevels(_) => return,
        };
    }

    /// Returns the part of a built-in matrix that does not depend on the output. [`MatrixKind`] says what that is.
    fn matrix(&self, kind: MatrixKind, PassContext { pass, input, .. }: PassContext) -> Mat4 {
        let projection = || {
            self.view.projection(match pass.shape {
                PassShape::Sprites { definition } => self.scene.particle_definitions[definition].is_perspective(),
                _ => input.is_perspective,
            })
        };
        match kind {
            MatrixKind::ModelViewProjection | MatrixKind::EffectViewProjection | MatrixKind::TextureProjection => {
                Mat4::ZERO
            }
            MatrixKind::Model | MatrixKind::ViewProjection | MatrixKind::Layer | MatrixKind::Effect => {
                input.quad_to_scene
            }
            MatrixKind::GeometryToScene => input.to_scene.into(),
            MatrixKind::GeometryToClip => projection() * input.to_scene,
            MatrixKind::SceneToClip => projection(),
        }
    }

    fn camera_vector(&self, vector: CameraVector) -> Vec3 {
        match vector {
            CameraVector::Eye => self.view.eye(),
            CameraVector::Right => self.view.direction(Vec3::X),
            CameraVector::Up => self.view.direction(Vec3::Y),
            CameraVector::Forward => self.view.direction(Vec3::NEG_Z),
        }
    }

    /// A single number fills every component, since the shader may have declared the uniform as a vector.
    fn slot_uniform(&self, slot: SlotId) -> Vec4 {
        match self.scene.slot_infos[slot].kind {
            SlotKind::Numbers(2..) => self.values.vector(slot),
            _ => Vec4::splat(self.values.number(slot)),
        }
    }

    fn album_art_resolution(&self, texture_index: usize) -> Vec4 {
        let texture = &self.scene.textures[texture_index];
        match texture.album_art_age.and_then(|age| self.state.media.album_art()[age].as_ref()) {
            Some(album_art) => {
                let size = UVec2::from(album_art.image.dimensions()).as_vec2();
                (size, size).into()
            }
            None => texture.resolution(),
        }
    }
}

fn columns_of(matrix: Mat4) -> [Vec4; 4] {
    [0, 1, 2, 3].map(|column| matrix.col(column))
}

/// A shader may have declared fewer rows than there are values.
fn fill(rows: &mut [Vec4], values: impl IntoIterator<Item = Vec4>) {
    for (row, value) in rows.iter_mut().zip(values) {
        *row = value;
    }
}
