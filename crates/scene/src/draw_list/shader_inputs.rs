//! The values that a shader layer runs with in one frame.

use glam::Vec2;

/// The state of the pointer, in the coordinates of the draw list.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Pointer {
    /// `None` until the pointer has been over the scene.
    pub position: Option<Vec2>,
    /// Where the button was last pressed, and the number of the frame in which that happened.
    pub click: Option<(Vec2, u32)>,
    pub is_down: bool,
}

/// Everything that a shader's output depends on.
///
/// An input that the shader does not read keeps its default, so that it never makes two draw lists differ.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ShaderInputs {
    pub shader: usize,
    /// Whether the layer covers the visible part of the scene.
    pub is_fullscreen: bool,
    pub time: f64,
    pub frame: u32,
    pub pointer: Pointer,
    /// A hash of what the shader reads from the draw list's properties and spectrum, and of refreshes of the date.
    pub(crate) values_hash: u64,
}
