// The entry points of a pass that fills a buffer. The buffer's first row is Shadertoy's lowest, so
// the buffer is written and read with the shader's own coordinates.

@vertex
fn walld_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn walld_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    walld_coordinate = vec4f(pixel.xy, 0.5, 1.0);
    glsl_start();
    return walld_shade();
}
