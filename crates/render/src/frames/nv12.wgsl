// Converts the planes of an NV12 frame to RGB. `nv12.rs` appends two constants:
// - TO_RGB, whose columns give red, green and blue from luma, blue chroma, red chroma and 1;
// - ROTATION, which turns the upright image into the planes, about their centres.

@group(0) @binding(0) var luma: texture_2d<f32>;
@group(1) @binding(0) var chroma: texture_2d<f32>;
@group(2) @binding(0) var smooth_sampler: sampler;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) - 0.5;
    return Fragment(vec4f(corner * vec2f(2.0, -2.0), 0.0, 1.0), corner + 0.5);
}

@fragment
fn convert(@location(0) upright: vec2f) -> @location(0) vec4f {
    let uv = 0.5 + ROTATION * (upright - 0.5);
    let stored = vec4f(
        textureSampleLevel(luma, smooth_sampler, uv, 0.0).r,
        textureSampleLevel(chroma, smooth_sampler, uv, 0.0).rg,
        1.0,
    );
    return vec4f(stored * TO_RGB, 1.0);
}
