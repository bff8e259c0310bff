//! Writes the part of the vertex stage's entry point that makes a shader's attributes.
//!
//! The entry point also skins a mesh, so that any shader can draw a puppet without knowing of its bones.

use serde::{Deserialize, Serialize};

/// The row of the uniforms that holds half the size of the quad, and then its largest texture coordinates.
pub const QUAD_ROW: usize = 0;
/// The first number of this row says whether depth counts. If it is 0, nothing is clipped by its distance.
pub const DEPTH_ROW: usize = 1;
pub const FIRST_BONE_ROW: usize = 2;
/// A bone is four columns of three numbers. The fourth number of its last row is its opacity.
pub const ROWS_PER_BONE: usize = 4;

/// What a pass draws.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum VertexSource {
    /// A strip of four vertices, made from their index.
    #[default]
    Quad,
    /// A buffer of `mdl::Vertex`. The uniforms have room for this many bones.
    Mesh { bone_count: usize },
    /// A strip of four vertices for each sprite in a buffer.
    Sprites,
}

impl VertexSource {
    /// Returns the first row that is free for the shader's own uniforms.
    pub(super) fn first_free_row(self) -> usize {
        FIRST_BONE_ROW + if let Self::Mesh { bone_count } = self { ROWS_PER_BONE * bone_count } else { 0 }
    }

    /// Returns the parameters of the entry point, and statements that fill `vertex` from them.
    pub(super) fn wgsl(self) -> (&'static str, String) {
        match self {
            Self::Quad => ("@builtin(vertex_index) index: u32", format!("{CORNER}{QUAD}")),
            Self::Mesh { bone_count: 0 } => (MESH_PARAMETERS, MESH.into()),
            Self::Mesh { .. } => (MESH_PARAMETERS, format!("{MESH}{}", skinning())),
            Self::Sprites => (SPRITE_PARAMETERS, format!("{CORNER}{SPRITE}")),
        }
    }

    /// Returns the member of `vertex` that an attribute is read from. Any other attribute is zero.
    pub(super) fn member_for(self, attribute: &str) -> Option<&'static str> {
        let name = attribute.strip_prefix("a_")?.replace("Vec3", "").replace("Vec4", "");
        Some(match name.as_str() {
            "Position" => "position",
            "Normal" => "normal",
            "Tangent4" => "tangent",
            "TexCoord" => "uv",
            "TexCoordC1" => "second_uv",
            "Color" => "color",
            "BlendWeights" if matches!(self, Self::Mesh { .. }) => "weights",
            "WalldUnitCoord" => "unit",
            "WalldOpacity" => "opacity",
            _ => return None,
        })
    }
}

/// `unit` is the texture coordinate before the padding of the texture is allowed for.
pub(super) const VERTEX_STRUCT: &str = "struct walld_Vertex {
    position: vec4f, normal: vec4f, tangent: vec4f, uv: vec4f, second_uv: vec4f, color: vec4f, weights: vec4f,
    unit: vec4f, opacity: vec4f
}";

const CORNER: &str = "let corner = vec2f(f32(index & 1u), f32(index >> 1u));
    vertex.normal = vec4f(0, 0, 1, 1);
    vertex.tangent = vec4f(1, 0, 0, 1);
    vertex.opacity = vec4f(1);";

const QUAD: &str = "vertex.position = vec4f((corner * vec2f(2, -2) + vec2f(-1, 1)) * walld_rows[0].xy, 0, 1);
    vertex.unit = vec4f(corner, 0, 0);
    vertex.uv = vec4f(corner * walld_rows[0].zw, 0, 0);";

const MESH_PARAMETERS: &str = "@location(0) position: vec4f, @location(1) normal: vec3f, @location(2) bones: vec4u,
    @location(3) tangent: vec4f, @location(4) weights: vec4f, @location(5) uv: vec4f, @location(6) second_uv: vec4f,
    @location(7) color: vec4f";

/// The shader sees all the weight on its first bone, which like all its bones is the identity.
const MESH: &str = "vertex = walld_Vertex(
    vec4f(position.xyz, 1), vec4f(normal, 1), tangent, vec4f(uv.xy * walld_rows[0].zw, uv.zw), second_uv, color,
    vec4f(1, 0, 0, 0), uv, vec4f(position.w));";

/// Whatever the weights leave of 1 keeps the vertex where it is.
fn skinning() -> String {
    let bone = |lane: usize| {
        let column =
            |column: usize| format!("walld_rows[{ROWS_PER_BONE}u * bones[{lane}] + {}u]", FIRST_BONE_ROW + column);
        format!(" + weights[{lane}] * mat4x4f({})", [0, 1, 2, 3].map(column).join(", "))
    };
    format!(
        "let unmoved = mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
        let skin = (1 - dot(weights, vec4f(1))) * unmoved{};
        vertex.position = vec4f((skin * vertex.position).xyz, 1);
        vertex.normal = vec4f((skin * vec4f(normal, 0)).xyz, 1);
        vertex.tangent = vec4f((skin * vec4f(tangent.xyz, 0)).xyz, tangent.w);
        vertex.opacity *= saturate(skin[3].w);",
        [0, 1, 2, 3].map(bone).concat()
    )
}

const SPRITE_PARAMETERS: &str = "@builtin(vertex_index) index: u32, @location(0) top_left: vec3f,
    @location(1) top_right: vec3f, @location(2) bottom_left: vec3f, @location(3) bottom_right: vec3f,
    @location(4) top_color: vec4f, @location(5) bottom_color: vec4f, @location(6) span_and_frame: vec3f";

/// A particle shader spreads a corner from the position by the size in `uv.w`. The corner is in its place already, so
/// the size is 0. `second_uv.w` says how far through its sheet the sprite is.
const SPRITE: &str = "let top = mix(top_left, top_right, corner.x);
    vertex.position = vec4f(mix(top, mix(bottom_left, bottom_right, corner.x), corner.y), 1);
    vertex.tangent = vec4f(top_right - top_left, 1);
    vertex.uv = vec4f(corner.x, mix(span_and_frame.x, span_and_frame.y, corner.y), 0, 0);
    vertex.unit = vertex.uv;
    vertex.second_uv = vec4f(0, 0, 0, span_and_frame.z);
    vertex.color = mix(top_color, bottom_color, corner.y);";
