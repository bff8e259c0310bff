//! Where the uniforms of an effect's shader get their values.

use glam::{Vec2, Vec4};
use walld_base::anim::spectrum::Side;
use walld_shader::effect::{SLOTS, spectrum_named};

use super::chain::Subject;
use super::{Effect, Input, Kind, Pass, Scene, SceneState, Setting, SlotId};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UniformSource {
    Fixed(Vec4),
    Slot(SlotId),
    Time,
    FrameTime,
    DayTime,
    /// The world gives it as a point of the draw list, and the output turns that into its own terms.
    Pointer {
        is_last: bool,
    },
    Buttons,
    Parallax,
    Tint,
    Alpha,
    /// Of the frame on show of a texture.
    FrameAxes(usize),
    FrameCorner(usize),
    /// Of a texture that gives way to a cover.
    CoverResolution(usize),
    /// With its count of bands, four to a row.
    Spectrum(Side, usize),
    // From here on only the output knows them. A number is a texture slot.
    Screen,
    TexelSize(f32),
    Resolution(usize),
    Texel(usize),
    Levels(usize),
    Matrix {
        kind: Matrix,
        is_inverse: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Matrix {
    Identity,
    ModelViewProjection,
    EffectViewProjection,
    TextureProjection,
    /// For this and the rest, the world gives the map from the unit square to the scene.
    Model,
    ViewProjection,
    Layer,
    Effect,
}

impl UniformSource {
    /// `None` for a name that is not built in.
    pub fn built_in(name: &str, inputs: &[Input; SLOTS], scene: &Scene) -> Option<Self> {
        if let Some((count, is_left)) = spectrum_named(name) {
            return Some(Self::Spectrum(if is_left { Side::Left } else { Side::Right }, count));
        }
        let name = name.strip_prefix("g_")?;
        let fixed = |vector: glam::Vec3| Self::Fixed(vector.extend(0.0));
        Some(match name {
            "Time" => Self::Time,
            "Frametime" => Self::FrameTime,
            "Daytime" => Self::DayTime,
            "PointerPosition" | "PointerPositionLast" => Self::Pointer { is_last: name.ends_with("Last") },
            "PointerState" => Self::Buttons,
            "ParallaxPosition" => Self::Parallax,
            "Screen" => Self::Screen,
            "TexelSize" => Self::TexelSize(1.0),
            "TexelSizeHalf" => Self::TexelSize(0.5),
            "Color" | "Color4" => Self::Tint,
            "Alpha" => Self::Alpha,
            "TextureReductionScale" | "Brightness" | "UserAlpha" => Self::Fixed(Vec4::ONE),
            "EyePosition" => fixed((scene.size.unwrap_or(Vec2::ONE) / 2.0).extend(2000.0)),
            "ViewRight" => fixed(glam::Vec3::X),
            "ViewUp" => fixed(glam::Vec3::Y),
            "ViewForward" => fixed(glam::Vec3::NEG_Z),
            "LightAmbientColor" => Self::Slot(Setting::AmbientColor.slot()),
            "LightSkylightColor" => Self::Slot(Setting::SkylightColor.slot()),
            _ => return Self::of_matrix(name).or_else(|| Self::of_texture(name, inputs, scene)),
        })
    }

    fn of_matrix(name: &str) -> Option<Self> {
        let kind = match name.trim_end_matches("Inverse").strip_suffix("Matrix")? {
            "ModelViewProjection" => Matrix::ModelViewProjection,
            "EffectModelViewProjection" => Matrix::EffectViewProjection,
            "EffectTextureProjection" => Matrix::TextureProjection,
            "Model" => Matrix::Model,
            "ViewProjection" => Matrix::ViewProjection,
            "LayerModel" => Matrix::Layer,
            "EffectModel" => Matrix::Effect,
            "NormalModel" => Matrix::Identity,
            _ => return None,
        };
        Some(Self::Matrix { kind, is_inverse: name.ends_with("Inverse") })
    }

    fn of_texture(name: &str, inputs: &[Input; SLOTS], scene: &Scene) -> Option<Self> {
        let (slot, aspect) = name.strip_prefix("Texture")?.split_at_checked(1)?;
        let slot: usize = slot.parse().ok()?;
        let texture = if let Input::Texture(texture) = *inputs.get(slot)? { Some(texture) } else { None };
        let sheet = texture.filter(|&texture| scene.textures[texture].is_animated());
        Some(match aspect {
            "Resolution" => match texture {
                Some(texture) if scene.textures[texture].cover.is_some() => Self::CoverResolution(texture),
                Some(texture) => Self::Fixed(scene.textures[texture].resolution()),
                None => Self::Resolution(slot),
            },
            "Texel" => Self::Texel(slot),
            "MipMapInfo" => Self::Levels(slot),
            "Rotation" => sheet.map_or(Self::Fixed(Vec4::X + Vec4::W), Self::FrameAxes),
            "Translation" => sheet.map_or(Self::Fixed(Vec4::ZERO), Self::FrameCorner),
            _ => return None,
        })
    }

    pub fn follows_time(self) -> bool {
        matches!(self, Self::Time | Self::FrameTime | Self::DayTime)
    }

    pub fn is_spectrum(self) -> bool {
        matches!(self, Self::Spectrum(..))
    }

    pub fn follows_pointer(self) -> bool {
        matches!(self, Self::Pointer { .. } | Self::Buttons)
    }

    /// Whether, in a pass that draws off screen, it depends on the output or on where the layer lies there.
    pub fn follows_view(self) -> bool {
        use Matrix::{EffectViewProjection, TextureProjection};
        matches!(
            self,
            Self::Pointer { .. }
                | Self::Screen
                | Self::TexelSize(_)
                | Self::Matrix { kind: EffectViewProjection | TextureProjection, .. }
        )
    }
}

impl SceneState {
    pub(super) fn rows(&self, pass: &Pass, effect: &Effect, subject: &Subject) -> Vec<Vec4> {
        let program = &self.scene.programs[pass.program];
        let mut rows = vec![Vec4::ZERO; program.row_count];
        rows[0] = match pass.inputs[0] {
            // A material's quad leaves out the padding of its texture.
            Input::Texture(texture) if effect.is_material && !self.scene.textures[texture].is_animated() => {
                (Vec2::ZERO, self.shared_region(texture).1.matrix2.diagonal()).into()
            }
            _ => Vec4::Z + Vec4::W,
        };
        let point = |point: Vec2| (point, Vec2::ZERO).into();
        for (uniform, supply) in program.uniforms.iter().zip(&pass.supplies) {
            rows[uniform.rows.start] = match *supply {
                UniformSource::Fixed(value) => value,
                UniformSource::Slot(slot) if matches!(self.scene.sites[slot].kind, Kind::Numbers(2..)) => {
                    self.drawn(slot)
                }
                UniformSource::Slot(slot) => Vec4::splat(self.drawn(slot).x),
                UniformSource::Time => Vec4::splat(self.clock.time() as f32),
                UniformSource::FrameTime => Vec4::splat(self.last_step),
                UniformSource::DayTime => Vec4::splat(super::time_of_day() as f32),
                UniformSource::Pointer { is_last } => point(if is_last { self.last_cursors[1] } else { self.cursor() }),
                UniformSource::Buttons => Vec4::Z * f32::from(self.pointer.is_down),
                UniformSource::Parallax => point(self.parallax_share()),
                UniformSource::Tint => subject.tint,
                UniformSource::Alpha => Vec4::splat(subject.tint.w),
                UniformSource::FrameAxes(texture) => self.shared_region(texture).1.matrix2.to_cols_array().into(),
                UniformSource::FrameCorner(texture) => point(self.shared_region(texture).1.translation),
                UniformSource::CoverResolution(texture) => {
                    let texture = &self.scene.textures[texture];
                    let cover = texture.cover.and_then(|age| self.covers[age].as_ref());
                    let size = cover.map(|cover| glam::UVec2::from(cover.picture.dimensions()).as_vec2());
                    size.map_or(texture.resolution(), |size| (size, size).into())
                }
                UniformSource::Spectrum(side, count) => {
                    for (first, row) in (0..count).step_by(4).zip(&mut rows[uniform.rows.clone()]) {
                        *row = [0, 1, 2, 3].map(|lane| self.spectrum.band(side, count, first + lane)).into();
                    }
                    continue;
                }
                UniformSource::Matrix {
                    kind: Matrix::Model | Matrix::ViewProjection | Matrix::Layer | Matrix::Effect,
                    ..
                } => {
                    (0..)
                        .zip(&mut rows[uniform.rows.clone()])
                        .for_each(|(column, row)| *row = subject.outline.col(column));
                    continue;
                }
                _ => continue,
            };
        }
        rows
    }
}
