//! Where the uniforms of an effect's shader get their values.

use glam::{Vec3, Vec4};
use walld_base::anim::spectrum::StereoChannel;
use walld_shader::effect::{TEXTURE_SLOTS, parse_spectrum_name};

use super::Scene;
use super::effects::PassInput;
use super::settings::SceneSetting;
use super::slots::SlotId;

/// The z of `g_EyePosition`, in scene units.
const EYE_DISTANCE: f32 = 2000.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UniformSource {
    Constant(Vec4),
    Slot(SlotId),
    Time,
    FrameTime,
    TimeOfDay,
    /// The draw list holds the position in its own coordinates, and the renderer converts it for each output.
    Pointer {
        /// Selects the position of the previous tick.
        is_previous: bool,
    },
    PointerButtons,
    ParallaxPosition,
    Tint,
    Alpha,
    /// The axes of this texture's current frame within its sprite sheet.
    FrameAxes(usize),
    /// The corner of this texture's current frame within its sprite sheet.
    FrameCorner(usize),
    /// The resolution of this texture, or of the album art that replaces it.
    AlbumArtResolution(usize),
    /// A spectrum with this many bands, packed four to a `vec4`.
    Spectrum(StereoChannel, usize),

    // The renderer computes the rest, because they depend on the output.
    Screen,
    /// The size of one pixel of the output, times this factor.
    TexelSize(f32),
    /// The resolution of what is bound to this texture slot.
    Resolution(usize),
    /// The texel size of what is bound to this texture slot.
    Texel(usize),
    /// The number of mip levels of what is bound to this texture slot.
    MipLevels(usize),
    Matrix {
        kind: MatrixKind,
        is_inverse: bool,
    },
}

/// The built-in matrices. For the last four, the draw list holds the transform from the layer's unit square to the
/// scene, from which the renderer derives the matrix.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MatrixKind {
    Identity,
    ModelViewProjection,
    EffectViewProjection,
    TextureProjection,
    Model,
    ViewProjection,
    Layer,
    Effect,
}

impl UniformSource {
    /// Returns the source of one of Wallpaper Engine's built-in uniforms, or `None` for any other name.
    pub(crate) fn built_in(name: &str, inputs: &[PassInput; TEXTURE_SLOTS], scene: &Scene) -> Option<Self> {
        if let Some((band_count, is_left)) = parse_spectrum_name(name) {
            return Some(Self::Spectrum(if is_left { StereoChannel::Left } else { StereoChannel::Right }, band_count));
        }
        let name = name.strip_prefix("g_")?;
        let constant = |vector: Vec3| Self::Constant(vector.extend(0.0));
        Some(match name {
            "Time" => Self::Time,
            "Frametime" => Self::FrameTime,
            "Daytime" => Self::TimeOfDay,
            "PointerPosition" => Self::Pointer { is_previous: false },
            "PointerPositionLast" => Self::Pointer { is_previous: true },
            "PointerState" => Self::PointerButtons,
            "ParallaxPosition" => Self::ParallaxPosition,
            "Screen" => Self::Screen,
            "TexelSize" => Self::TexelSize(1.0),
            "TexelSizeHalf" => Self::TexelSize(0.5),
            "Color" | "Color4" => Self::Tint,
            "Alpha" => Self::Alpha,
            "TextureReductionScale" | "Brightness" | "UserAlpha" => Self::Constant(Vec4::ONE),
            "EyePosition" => constant((scene.extent() / 2.0).extend(EYE_DISTANCE)),
            "ViewRight" => constant(Vec3::X),
            "ViewUp" => constant(Vec3::Y),
            "ViewForward" => constant(Vec3::NEG_Z),
            "LightAmbientColor" => Self::Slot(SceneSetting::AmbientColor.slot()),
            "LightSkylightColor" => Self::Slot(SceneSetting::SkylightColor.slot()),
            _ => return Self::parse_matrix(name).or_else(|| Self::parse_texture_info(name, inputs, scene)),
        })
    }

    /// Parses a name such as `ModelMatrixInverse`.
    fn parse_matrix(name: &str) -> Option<Self> {
        let kind = match name.trim_end_matches("Inverse").strip_suffix("Matrix")? {
            "ModelViewProjection" => MatrixKind::ModelViewProjection,
            "EffectModelViewProjection" => MatrixKind::EffectViewProjection,
            "EffectTextureProjection" => MatrixKind::TextureProjection,
            "Model" => MatrixKind::Model,
            "ViewProjection" => MatrixKind::ViewProjection,
            "LayerModel" => MatrixKind::Layer,
            "EffectModel" => MatrixKind::Effect,
            "NormalModel" => MatrixKind::Identity,
            _ => return None,
        };
        Some(Self::Matrix { kind, is_inverse: name.ends_with("Inverse") })
    }

    /// Parses a name such as `Texture0Resolution`.
    fn parse_texture_info(name: &str, inputs: &[PassInput; TEXTURE_SLOTS], scene: &Scene) -> Option<Self> {
        let (digit, suffix) = name.strip_prefix("Texture")?.split_at_checked(1)?;
        let texture_slot: usize = digit.parse().ok()?;
        let texture = if let PassInput::Texture(texture) = *inputs.get(texture_slot)? { Some(texture) } else { None };
        let animated_texture = texture.filter(|&texture| scene.textures[texture].is_animated());
        Some(match suffix {
            "Resolution" => match texture {
                Some(texture) if scene.textures[texture].album_art_age.is_some() => Self::AlbumArtResolution(texture),
                Some(texture) => Self::Constant(scene.textures[texture].resolution()),
                None => Self::Resolution(texture_slot),
            },
            "Texel" => Self::Texel(texture_slot),
            "MipMapInfo" => Self::MipLevels(texture_slot),
            "Rotation" => animated_texture.map_or(Self::Constant(Vec4::X + Vec4::W), Self::FrameAxes),
            "Translation" => animated_texture.map_or(Self::Constant(Vec4::ZERO), Self::FrameCorner),
            _ => return None,
        })
    }

    pub(crate) fn uses_time(self) -> bool {
        matches!(self, Self::Time | Self::FrameTime | Self::TimeOfDay)
    }

    pub(crate) fn uses_spectrum(self) -> bool {
        matches!(self, Self::Spectrum(..))
    }

    pub(crate) fn uses_pointer(self) -> bool {
        matches!(self, Self::Pointer { .. } | Self::PointerButtons)
    }

    /// Returns whether, in an offscreen pass, the value depends on the output or on the layer's place on it.
    #[inline]
    pub fn uses_viewport(self) -> bool {
        matches!(
            self,
            Self::Pointer { .. }
                | Self::Screen
                | Self::TexelSize(_)
                | Self::Matrix { kind: MatrixKind::EffectViewProjection | MatrixKind::TextureProjection, .. }
        )
    }
}
