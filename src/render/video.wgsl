// Turns a video's planes into a picture.

struct Conversion {
    // Each gives one channel, from luma, blue chroma, red chroma and 1.
    red: vec4f,
    green: vec4f,
    blue: vec4f,
    // From the picture to the planes, about their middles.
    turn: vec4f,
    // Which channels of the last plane hold red chroma.
    last_plane: vec4f,
}

@group(0) @binding(0) var<uniform> conversion: Conversion;
@group(0) @binding(1) var luma: texture_2d<f32>;
@group(0) @binding(2) var luma_sampler: sampler;
@group(0) @binding(3) var blue: texture_2d<f32>;
@group(0) @binding(4) var blue_sampler: sampler;
@group(0) @binding(5) var red: texture_2d<f32>;
@group(0) @binding(6) var red_sampler: sampler;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn place(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) - 0.5;
    return Fragment(vec4f(corner * vec2f(2.0, -2.0), 0.0, 1.0), corner + 0.5);
}

@fragment
fn convert(@location(0) upright: vec2f) -> @location(0) vec4f {
    let uv = 0.5 + mat2x2f(conversion.turn.xy, conversion.turn.zw) * (upright - 0.5);
    let stored = vec4f(
        textureSampleLevel(luma, luma_sampler, uv, 0.0).r,
        textureSampleLevel(blue, blue_sampler, uv, 0.0).r,
        dot(textureSampleLevel(red, red_sampler, uv, 0.0).rg, conversion.last_plane.xy),
        1.0,
    );
    return vec4f(dot(conversion.red, stored), dot(conversion.green, stored), dot(conversion.blue, stored), 1.0);
}
