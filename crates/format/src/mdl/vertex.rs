//! Converts the vertices of a mesh, whose attributes vary from file to file, to one layout.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::reader::{integers, numbers};
use crate::ErrorKind;

/// The bit of the first form of each set of texture coordinates. The next two bits are its wider forms.
const UV_SET_BITS: [u32; 6] = [0x8, 0x40, 0x200, 0x1000, 0x2_0000, 0x10_0000];

#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    /// No file has this. It is 1 until a blend shape changes it.
    pub opacity: f32,
    pub normal: Vec3,
    pub bones: [u8; 4],
    /// The last number is the sign of the bitangent.
    pub tangent: [f32; 4],
    /// The weight of each of `bones`.
    pub weights: [f32; 4],
    /// The first two sets of texture coordinates.
    pub uvs: [[f32; 4]; 2],
    pub color: [f32; 4],
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Attribute {
    Position,
    SecondPosition,
    Normal,
    Tangent,
    Bones,
    Weights,
    Uv { set: usize },
    Color,
}

/// The attributes of a vertex in the order that they are stored, each with its number of components.
pub(super) struct VertexFormat(Vec<(Attribute, usize)>);

impl VertexFormat {
    pub fn new(bits: u32) -> Result<Self, ErrorKind> {
        let mut known = vec![
            (0x1, Attribute::Position, 3),
            (0x1_0000, Attribute::Position, 4),
            (0x200_0000, Attribute::SecondPosition, 3),
            (0x2, Attribute::Normal, 3),
            (0x4, Attribute::Tangent, 4),
            (0x80_0000, Attribute::Bones, 4),
            (0x100_0000, Attribute::Weights, 4),
        ];
        for (set, bit) in UV_SET_BITS.into_iter().enumerate() {
            known.extend((0..3).map(|form| (bit << form, Attribute::Uv { set }, 2 + form)));
        }
        known.push((0x8000, Attribute::Color, 4));
        known.retain(|(bit, ..)| bits & bit != 0);
        if bits == 0 || known.len() != bits.count_ones() as usize {
            return Err(ErrorKind::Unsupported(format!("the vertex format {bits:#x}")));
        }
        Ok(Self(known.into_iter().map(|(_, attribute, width)| (attribute, width)).collect()))
    }

    pub fn vertex_bytes(&self) -> usize {
        self.0.iter().map(|(_, width)| 4 * width).sum()
    }

    pub fn has_normals(&self) -> bool {
        self.0.contains(&(Attribute::Normal, 3))
    }

    /// Returns whether a vertex has attributes for which [`Vertex`] has no room.
    pub fn has_dropped_attributes(&self) -> bool {
        self.0.iter().any(|(attribute, _)| matches!(attribute, Attribute::SecondPosition | Attribute::Uv { set: 2.. }))
    }

    /// Returns a vertex, and the fourth component of its position if it has one.
    pub fn decode(&self, mut bytes: &[u8]) -> (Vertex, Option<f32>) {
        let mut vertex = Vertex { opacity: 1.0, ..Vertex::default() };
        let mut shape_number = None;
        for &(attribute, width) in &self.0 {
            let (stored, rest) = bytes.split_at(4 * width);
            bytes = rest;
            let value = std::array::from_fn(|component| match component {
                _ if component < width => numbers::<1>(&stored[4 * component..])[0],
                3 => 1.0,
                _ => 0.0,
            });
            match attribute {
                Attribute::Position => {
                    vertex.position = Vec3::from_slice(&value);
                    shape_number = (width == 4).then_some(value[3]);
                }
                Attribute::Normal => vertex.normal = Vec3::from_slice(&value),
                Attribute::Tangent => vertex.tangent = value,
                Attribute::Bones => vertex.bones = integers(stored).map(|bone| bone.try_into().unwrap_or(u8::MAX)),
                Attribute::Weights => vertex.weights = value,
                Attribute::Uv { set: set @ ..2 } => vertex.uvs[set] = value,
                Attribute::Color => vertex.color = value,
                Attribute::SecondPosition | Attribute::Uv { .. } => {}
            }
        }
        (vertex, shape_number)
    }
}
