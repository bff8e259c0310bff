// The entry points of a shader that draws a layer.

@vertex
fn walld_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let axes = mat2x2f(u.walld_place_axes.xy, u.walld_place_axes.zw);
    return vec4f(u.walld_origins.xy + axes * vec2f(f32(index & 1u), f32(index >> 1u)), 0.0, 1.0);
}

// Premultiplied, as `quad.wgsl` leaves every other layer.
@fragment
fn walld_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    const ADDITIVE = 2u;
    walld_start();
    let pos = u.walld_origins.zw + mat2x2f(u.walld_local_axes.xy, u.walld_local_axes.zw) * pixel.xy;
    let color = clamp(background(pos) * u.walld_tint, vec4f(0.0), vec4f(1.0));
    return vec4f(color.rgb * color.a, select(color.a, 0.0, u.walld_blend == ADDITIVE));
}
