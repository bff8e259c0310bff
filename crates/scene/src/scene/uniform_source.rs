//! Where the uniforms of an effect's shader get their values.

use glam::Vec4;
use walld_base::anim::spectrum::StereoChannel;
use walld_shader::effect::{TEXTURE_SLOTS, parse_spectrum_name};

use super::Scene;
use super::effects::{EffectPass, PassInput, PassShape};
use super::light_layer::LightKind;
use super::settings::SceneSetting;
use super::slots::SlotId;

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
    Camera(CameraVector),
    /// The axes of the layer in the scene, each with a length of 1.
    NormalMatrix,
    Lights(LightArray),
    /// The start, the range, the first density and the range of densities of the fog that starts at this slot.
    Fog(SlotId),
    /// The corner and the size of the box around a puppet's pose.
    PosedBounds,
    /// The layer's light, and the rays that pass through its quad.
    LightVolume,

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

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CameraVector {
    Eye,
    Right,
    Up,
    Forward,
}

/// An array with a row for each light.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LightArray {
    Color(LightKind),
    Origin(LightKind),
    Direction(LightKind),
    TubeEnd,
    SpotExponent,
    CookieRight,
    CookieUp,
    /// The colours of the four legacy lights times their squared radius, packed into three rows.
    LegacyPremultiplied,
}

/// The built-in matrices.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MatrixKind {
    ModelViewProjection,
    EffectViewProjection,
    TextureProjection,
    // For these, the draw list holds the transform from the layer's unit square to the scene.
    Model,
    ViewProjection,
    Layer,
    Effect,
    /// The transform from a mesh or from sprites to the scene, which the draw list holds as it is.
    GeometryToScene,
    // For these, the draw list holds the transform to its own coordinates.
    GeometryToClip,
    SceneToClip,
}

impl UniformSource {
    /// Returns the source of one of Wallpaper Engine's built-in uniforms, or `None` for any other name.
    pub(crate) fn built_in(name: &str, pass: &EffectPass, scene: &Scene) -> Option<Self> {
        if let Some((band_count, is_left)) = parse_spectrum_name(name) {
            return Some(Self::Spectrum(if is_left { StereoChannel::Left } else { StereoChannel::Right }, band_count));
        }
        let name = name.strip_prefix("g_")?;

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
            "EyePosition" => Self::Camera(CameraVector::Eye),
            "ViewRight" | "OrientationRight" => Self::Camera(CameraVector::Right),
            "ViewUp" | "OrientationUp" => Self::Camera(CameraVector::Up),
            "ViewForward" => Self::Camera(CameraVector::Forward),
            "NormalModelMatrix" | "AltNormalModelMatrix" => Self::NormalMatrix,
            "FogDistanceColor" => Self::Slot(SceneSetting::DistanceFogColor.slot()),
            "FogHeightColor" => Self::Slot(SceneSetting::HeightFogColor.slot()),
            "FogDistanceParams" => Self::Fog(SceneSetting::DistanceFogStart.slot()),
            "FogHeightParams" => Self::Fog(SceneSetting::HeightFogStart.slot()),
            "WalldPosedBounds" => Self::PosedBounds,
            "WalldLightVolume" => Self::LightVolume,
            "RenderVar1" => Self::sprite_sheet(pass, scene)?,
            "LightAmbientColor" => Self::Slot(SceneSetting::AmbientColor.slot()),
            "LightSkylightColor" => Self::Slot(SceneSetting::SkylightColor.slot()),
            _ => {
                return Self::parse_matrix(name, pass.shape)
                    .or_else(|| LightArray::named(name).map(Self::Lights))
                    .or_else(|| Self::parse_texture_info(name, &pass.inputs, scene));
            }
        })
    }

    /// Parses a name such as `ModelMatrixInverse`.
    fn parse_matrix(name: &str, shape: PassShape) -> Option<Self> {
        let (of_quad, of_geometry) = match name.trim_end_matches("Inverse").strip_suffix("Matrix")? {
            "ModelViewProjection" => (MatrixKind::ModelViewProjection, MatrixKind::GeometryToClip),
            "EffectModelViewProjection" => (MatrixKind::EffectViewProjection, MatrixKind::GeometryToClip),
            "EffectTextureProjection" => (MatrixKind::TextureProjection, MatrixKind::TextureProjection),
            "Model" => (MatrixKind::Model, MatrixKind::GeometryToScene),
            "ViewProjection" => (MatrixKind::ViewProjection, MatrixKind::SceneToClip),
            "AltViewProjection" => (MatrixKind::SceneToClip, MatrixKind::SceneToClip),
            "LayerModel" => (MatrixKind::Layer, MatrixKind::GeometryToScene),
            "EffectModel" | "AltModel" => (MatrixKind::Effect, MatrixKind::GeometryToScene),
            _ => return None,
        };
        let kind = if shape == PassShape::Quad { of_quad } else { of_geometry };
        Some(Self::Matrix { kind, is_inverse: name.ends_with("Inverse") })
    }

    /// Returns the size of one frame in a particle's texture, the number of frames, and their height over their width.
    fn sprite_sheet(pass: &EffectPass, scene: &Scene) -> Option<Self> {
        let (PassShape::Sprites { .. }, PassInput::Texture(texture)) = (pass.shape, pass.inputs[0]) else {
            return None;
        };
        let texture = &scene.textures[texture];
        let frame_size = texture.frame_region(0).uv.matrix2.diagonal();
        Some(Self::Constant(
            (frame_size, texture.durations.len().max(1) as f32, texture.size.y / texture.size.x).into(),
        ))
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
                | Self::Matrix {
                    kind: MatrixKind::EffectViewProjection
                        | MatrixKind::TextureProjection
                        | MatrixKind::GeometryToClip
                        | MatrixKind::SceneToClip,
                    ..
                }
        )
    }
}

impl LightArray {
    /// `name` is that of a uniform, without its `g_`.
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "LightsPosition" => Self::Origin(LightKind::Legacy),
            "LightsColorRadius" => Self::Color(LightKind::Legacy),
            "LightsColorPremultiplied" => Self::LegacyPremultiplied,
            "LPoint_Color" => Self::Color(LightKind::Point),
            "LPoint_Origin" => Self::Origin(LightKind::Point),
            "LSpot_Color" => Self::Color(LightKind::Spot),
            "LSpot_Origin" => Self::Origin(LightKind::Spot),
            "LSpot_Direction" => Self::Direction(LightKind::Spot),
            "LSpot_Exponent" => Self::SpotExponent,
            "WalldCookieRight" => Self::CookieRight,
            "WalldCookieUp" => Self::CookieUp,
            "LTube_Color" => Self::Color(LightKind::Tube),
            "LTube_OriginA" => Self::Origin(LightKind::Tube),
            "LTube_OriginB" => Self::TubeEnd,
            "LDirectional_Color" => Self::Color(LightKind::Directional),
            "LDirectional_Direction" => Self::Direction(LightKind::Directional),
            _ => return None,
        })
    }

    pub(crate) fn kind(self) -> LightKind {
        match self {
            Self::Color(kind) | Self::Origin(kind) | Self::Direction(kind) => kind,
            Self::TubeEnd => LightKind::Tube,
            Self::SpotExponent | Self::CookieRight | Self::CookieUp => LightKind::Spot,
            Self::LegacyPremultiplied => LightKind::Legacy,
        }
    }
}
