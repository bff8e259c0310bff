//! The blending, depth and sampling options that textures, materials and draw items share.

/// The fixed-function state that an item is drawn with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RenderState {
    pub blend: Blend,
    pub depth: Depth,
    pub cull: Cull,
    /// Whether the target keeps the alpha that it had.
    pub keeps_alpha: bool,
}

impl From<Blend> for RenderState {
    fn from(blend: Blend) -> Self {
        Self { blend, ..Self::default() }
    }
}

/// What a draw does with the depth buffer, in which 1 is near and 0 is far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Depth {
    #[default]
    Off,
    Test,
    TestAndWrite,
}

/// The triangles that are left out, by the way that they wind on the screen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Cull {
    #[default]
    None,
    Clockwise,
    CounterClockwise,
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
