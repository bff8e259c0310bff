// Draws instanced quads. `color.wgsl` is put in front of this file.

struct Quad {
    // The columns of the transforms from the unit square to clip space and to the texture, and then their origins.
    @location(0) clip_axes: vec4f,
    @location(1) uv_axes: vec4f,
    @location(2) origins: vec4f,
    @location(3) tint: vec4f,
    @location(4) blend_and_channels: vec2u,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) tint: vec4f,
    @location(2) @interpolate(flat, either) blend_and_channels: vec2u,
}

@group(0) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(0) var image_sampler: sampler;

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Quad) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u));
    let clip = quad.origins.xy + quad.clip_axes.xy * corner.x + quad.clip_axes.zw * corner.y;
    let uv = quad.origins.zw + quad.uv_axes.xy * corner.x + quad.uv_axes.zw * corner.y;
    return Fragment(vec4f(clip, 0.0, 1.0), uv, quad.tint, quad.blend_and_channels);
}

@fragment
fn solid(in: Fragment) -> @location(0) vec4f {
    return to_blend_source(in.tint, in.blend_and_channels.x);
}

@fragment
fn textured(in: Fragment) -> @location(0) vec4f {
    let texel = to_straight(textureSample(image, image_sampler, in.uv), in.blend_and_channels.y);
    return to_blend_source(texel * in.tint, in.blend_and_channels.x);
}

// An effect's image at its authored size has no mip levels, and so looks sharper on screen than the texture would. The
// bias keeps an image that is drawn smaller just as sharp.
@fragment
fn effect_input(in: Fragment) -> @location(0) vec4f {
    let texel = to_straight(textureSampleBias(image, image_sampler, in.uv, -1.0), in.blend_and_channels.y);
    return to_blend_source(texel * in.tint, in.blend_and_channels.x);
}

@fragment
fn composite(in: Fragment) -> @location(0) vec4f {
    return textureSampleLevel(image, image_sampler, in.uv, 0.0);
}
