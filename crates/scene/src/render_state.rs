//! The blending and sampling options that textures, materials and draw items share.

/// The fixed-function state that an item is drawn with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RenderState {
    pub blend: Blend,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Blend {
    /// Overwrites the destination, whatever the source's alpha is.
    Opaque,
    #[default]
    Translucent,
    Additive,
}

/// The default is linear filtering with repeating coordinates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sampling {
    pub nearest: bool,
    pub clamp: bool,
}

impl Sampling {
    pub const LINEAR_CLAMP: Self = Self { nearest: false, clamp: true };
}
