// Follows `color.wgsl`.

struct Quad {
    // Columns of the map from the unit square to clip space, then to the texture.
    @location(0) place_axes: vec4f,
    @location(1) uv_axes: vec4f,
    @location(2) origins: vec4f,
    @location(3) tint: vec4f,
    @location(4) blend_and_reading: vec2u,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) tint: vec4f,
    @location(2) @interpolate(flat, either) blend_and_reading: vec2u,
}

// `TransitionKind`
const WIPE = 2u;
const GROW = 3u;

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(0) var picture_sampler: sampler;

@vertex
fn place(@builtin(vertex_index) index: u32, quad: Quad) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u));
    let clip = quad.origins.xy + quad.place_axes.xy * corner.x + quad.place_axes.zw * corner.y;
    let uv = quad.origins.zw + quad.uv_axes.xy * corner.x + quad.uv_axes.zw * corner.y;
    return Fragment(vec4f(clip, 0.0, 1.0), uv, quad.tint, quad.blend_and_reading);
}

@fragment
fn solid(in: Fragment) -> @location(0) vec4f {
    return blended(in.tint, in.blend_and_reading.x);
}

@fragment
fn textured(in: Fragment) -> @location(0) vec4f {
    let texel = straight(textureSample(picture, picture_sampler, in.uv), in.blend_and_reading.y);
    return blended(texel * in.tint, in.blend_and_reading.x);
}

// An image at its authored size has no mip levels, and so is sharper on screen. The bias keeps a smaller one as sharp.
@fragment
fn image(in: Fragment) -> @location(0) vec4f {
    let texel = straight(textureSampleBias(picture, picture_sampler, in.uv, -1.0), in.blend_and_reading.y);
    return blended(texel * in.tint, in.blend_and_reading.x);
}

@fragment
fn as_stored(in: Fragment) -> @location(0) vec4f {
    return textureSampleLevel(picture, picture_sampler, in.uv, 0.0);
}

// The old picture of a transition. `tint` holds the progress, the feather and the buffer's size.
// `Overlay::old_share` is the same formula for the CPU.
@fragment
fn outgoing(in: Fragment) -> @location(0) vec4f {
    let kind = in.blend_and_reading.x;
    let reach = select(in.uv.x, length((in.uv * 2.0 - 1.0) * in.tint.zw) / length(in.tint.zw), kind == GROW);
    let edge = saturate((reach - in.tint.x * (1.0 + in.tint.y)) / in.tint.y + 1.0);
    let share = select(1.0 - in.tint.x, edge, kind == WIPE || kind == GROW);
    return vec4f(textureSample(picture, picture_sampler, in.uv).rgb, 1.0) * share;
}
