// The entry points of a shader that draws a layer.

// These values pass through the vertex stage, because some drivers fetch a uniform again for every few pixels.
struct walld_Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat, either) axes: vec4f,
    @location(1) @interpolate(flat, either) tint: vec4f,
    @location(2) @interpolate(flat, either) origin: vec2f,
    // This is 0 for an additive layer, which hides nothing below it, and 1 otherwise.
    @location(3) @interpolate(flat, either) covers: f32,
}

@vertex
fn walld_vertex(@builtin(vertex_index) index: u32) -> walld_Fragment {
    const ADDITIVE = 2u;
    let axes = mat2x2f(u.walld_place_axes.xy, u.walld_place_axes.zw);
    let corner = vec4f(u.walld_origins.xy + axes * vec2f(f32(index & 1u), f32(index >> 1u)), 0.0, 1.0);
    return walld_Fragment(corner, u.walld_local_axes, u.walld_tint, u.walld_origins.zw, f32(u.walld_blend != ADDITIVE));
}

// Returns a premultiplied colour, like the shader of every other layer.
@fragment
fn walld_fragment(in: walld_Fragment) -> @location(0) vec4f {
    walld_start();
    let pos = in.origin + mat2x2f(in.axes.xy, in.axes.zw) * in.pixel.xy;
    let color = clamp(background(pos) * in.tint, vec4f(0.0), vec4f(1.0));
    return vec4f(color.rgb * color.a, color.a * in.covers);
}
