//! The result of translating an effect's shader, which is also what the cache stores.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use walld_format::json::Value;

use super::vertices::VertexSource;

pub const TEXTURE_SLOTS: usize = 10;

/// The value of each combo, which is a macro that selects a variant of a shader.
pub type Combos = BTreeMap<String, i32>;

/// Everything but its sources that decides how a shader is translated.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub combos: Combos,
    pub vertices: VertexSource,
    /// Whether fragments that are less than half opaque are discarded.
    pub cuts_out: bool,
}

/// The discriminant is the stage's index in arrays such as [`Program::wgsl`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Vertex,
    Fragment,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    /// The vertex stage, then the fragment stage.
    pub wgsl: [String; 2],
    pub vertices: VertexSource,
    /// The uniforms that the shader reads. One that both stages read is listed twice.
    pub uniforms: Vec<Uniform>,
    /// The number of `vec4` rows in the uniform buffer.
    pub row_count: usize,
    /// The texture slots that the shader samples, in ascending order.
    pub slots: Vec<usize>,
    /// Whether the shader reads `gl_FragCoord`.
    pub reads_pixel_position: bool,
    /// Whether the shader may draw outside its quad.
    pub moves_vertices: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Uniform {
    pub name: String,
    /// The uniform's rows in the buffer. A matrix takes one row for each of its columns.
    pub rows: Range<usize>,
    /// The key of the material constant that sets the uniform.
    pub constant: Option<String>,
    pub default: Value,
    /// Whether the value is in radians, which the editor and scripts show in degrees.
    pub is_angle: bool,
}

/// Parses a name such as `g_AudioSpectrum16Left` into the number of bands, and whether they are the left channel's.
pub fn parse_spectrum_name(name: &str) -> Option<(usize, bool)> {
    let (count, side) = name.strip_prefix("g_AudioSpectrum")?.split_at_checked(2)?;
    let count = count.parse().ok().filter(|count| [16, 32, 64].contains(count))?;
    ["Left", "Right"].contains(&side).then_some((count, side == "Left"))
}
