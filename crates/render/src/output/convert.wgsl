// Copies a finished frame, pixel for pixel, into a target of another format.

@group(0) @binding(0) var frame: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u));
    return vec4f(corner * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn convert(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return textureLoad(frame, vec2u(position.xy), 0);
}
