//! Computes the uniforms of an effect pass, except for those that depend on the output.

use glam::{UVec2, Vec2, Vec4};

use super::DrawListBuilder;
use super::effects::EffectInput;
use crate::scene::{Effect, EffectPass, MatrixKind, PassInput, SlotId, SlotKind, UniformSource};
use crate::wall_clock::time_of_day;

impl DrawListBuilder<'_> {
    /// Returns the uniform buffer of a pass, as rows of four numbers.
    pub(super) fn uniforms(&self, pass: &EffectPass, effect: &Effect, input: &EffectInput) -> Vec<Vec4> {
        let program = &self.scene.programs[pass.program];
        let mut rows = vec![Vec4::ZERO; program.row_count];
        rows[0] = self.quad_row(pass, effect);
        for (uniform, &source) in program.uniforms.iter().zip(&pass.uniform_sources) {
            self.write_uniform(source, input, &mut rows[uniform.rows.clone()]);
        }
        rows
    }

    /// Returns the first row of every uniform buffer, with the extent of the quad's texture coordinates in z and w. The
    /// renderer puts half the quad's size in x and y.
    fn quad_row(&self, pass: &EffectPass, effect: &Effect) -> Vec4 {
        match pass.inputs[0] {
            // A material's quad leaves out the padding of its texture.
            PassInput::Texture(texture) if effect.is_material && !self.scene.textures[texture].is_animated() => {
                (Vec2::ZERO, self.shared_region(texture).uv.matrix2.diagonal()).into()
            }
            _ => Vec4::new(0.0, 0.0, 1.0, 1.0),
        }
    }

    fn write_uniform(&self, source: UniformSource, input: &EffectInput, rows: &mut [Vec4]) {
        let state = self.state;
        let point = |point: Vec2| Vec4::from((point, Vec2::ZERO));
        rows[0] = match source {
            UniformSource::Constant(value) => value,
            UniformSource::Slot(slot) => self.slot_uniform(slot),
            UniformSource::Time => Vec4::splat(state.clock.time() as f32),
            UniformSource::FrameTime => Vec4::splat(state.frame_time),
            UniformSource::TimeOfDay => Vec4::splat(time_of_day() as f32),
            UniformSource::Pointer { is_previous: false } => point(state.cursor()),
            UniformSource::Pointer { is_previous: true } => point(state.pointer_history.previous()),
            UniformSource::PointerButtons => Vec4::Z * f32::from(state.pointer.is_down),
            UniformSource::ParallaxPosition => point(state.camera.parallax_position(self.values)),
            UniformSource::Tint => input.tint,
            UniformSource::Alpha => Vec4::splat(input.tint.w),
            UniformSource::FrameAxes(texture) => self.shared_region(texture).uv.matrix2.to_cols_array().into(),
            UniformSource::FrameCorner(texture) => point(self.shared_region(texture).uv.translation),
            UniformSource::AlbumArtResolution(texture) => self.album_art_resolution(texture),
            UniformSource::Spectrum(side, band_count) => {
                for (first_band, row) in (0..band_count).step_by(4).zip(rows) {
                    *row = [0, 1, 2, 3].map(|lane| state.spectrum().band(side, band_count, first_band + lane)).into();
                }
                return;
            }
            UniformSource::Matrix {
                kind: MatrixKind::Model | MatrixKind::ViewProjection | MatrixKind::Layer | MatrixKind::Effect,
                ..
            } => {
                for (column, row) in rows.iter_mut().enumerate() {
                    *row = input.quad_to_scene.col(column);
                }
                return;
            }
            // The renderer fills these in.
            UniformSource::Screen
            | UniformSource::TexelSize(_)
            | UniformSource::Resolution(_)
            | UniformSource::Texel(_)
            | UniformSource::MipLevels(_)
            | UniformSource::Matrix { .. } => return,
        };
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
