//! The user properties that a shader can read.

/// A user property that a shader may read.
#[derive(Debug, Clone)]
pub struct ShaderProperty<'a> {
    pub key: &'a str,
    /// The index among all of the scene's properties, which is also the index in the uniform array.
    pub index: usize,
    pub kind: PropertyKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PropertyKind {
    Bool,
    Number,
    Color,
}

impl ShaderProperty<'_> {
    /// Returns the WGSL expression that reads the property.
    pub(crate) fn wgsl(&self) -> String {
        match self.kind {
            PropertyKind::Bool => format!("(walld_properties[{}].x != 0.0)", self.index),
            PropertyKind::Number => format!("walld_properties[{}].x", self.index),
            PropertyKind::Color => format!("walld_properties[{}].rgb", self.index),
        }
    }
}
