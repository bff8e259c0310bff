// Draws the sprites of particles. `color.wgsl` is put in front of this file.

struct Batch {
    // The scale and the offset that lead from the draw list to clip space.
    to_clip: vec4f,
    // The first frame's corner and size in the texture.
    frame: vec4f,
    columns: f32,
    overbright: f32,
    blend: f32,
    channels: f32,
    // The alphas at which the cutout starts and ends, its opacity, and whether it is on.
    cutout: vec4f,
    // Which channels of the normal map hold x and y.
    normal_channels: vec2f,
    refraction: f32,
}

struct Sprite {
    @location(0) top: vec4f,
    @location(1) bottom: vec4f,
    @location(2) top_color: vec4f,
    @location(3) bottom_color: vec4f,
    @location(4) span_and_frame: vec3f,
}

struct Fragment {
    @builtin(position) position: vec4f,
    // The texture coordinates in the sheet's current frame, and then in its next.
    @location(0) uvs: vec4f,
    @location(1) color: vec4f,
    // Where the sprite's right and down point on screen.
    @location(2) @interpolate(flat, either) axes: vec4f,
    @location(3) @interpolate(flat, either) next_frame_weight: f32,
    @location(4) @interpolate(flat, either) cutout: vec4f,
    @location(5) @interpolate(flat, either) blend_and_channels: vec2u,
}

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var image_sampler: sampler;
@group(0) @binding(3) var normals: texture_2d<f32>;
@group(0) @binding(4) var normals_sampler: sampler;
@group(0) @binding(5) var scene: texture_2d<f32>;
@group(0) @binding(6) var scene_sampler: sampler;

fn in_sheet(uv: vec2f, frame: f32) -> vec2f {
    let row = floor((frame + 0.5) / batch.columns);
    return batch.frame.xy + (vec2f(frame - row * batch.columns, row) + uv) * batch.frame.zw;
}

fn direction(edge: vec2f) -> vec2f {
    return edge / max(length(edge), 1e-6);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, sprite: Sprite) -> Fragment {
    let is_right = (index & 1u) == 1u;
    let is_bottom = index > 1u;
    let edge = select(sprite.top, sprite.bottom, is_bottom);
    let uv = vec2f(f32(is_right), select(sprite.span_and_frame.x, sprite.span_and_frame.y, is_bottom));
    let frame = floor(sprite.span_and_frame.z);
    return Fragment(
        vec4f(select(edge.xy, edge.zw, is_right) * batch.to_clip.xy + batch.to_clip.zw, 0.0, 1.0),
        vec4f(in_sheet(uv, frame), in_sheet(uv, frame + 1.0)),
        select(sprite.top_color, sprite.bottom_color, is_bottom) * vec4f(vec3f(batch.overbright), 1.0),
        vec4f(direction(sprite.top.zw - sprite.top.xy), direction(sprite.bottom.xy - sprite.top.xy)),
        fract(sprite.span_and_frame.z),
        batch.cutout,
        vec2u(u32(batch.blend), u32(batch.channels)),
    );
}

fn tinted(texel: vec4f, in: Fragment) -> vec4f {
    var color = to_straight(texel, in.blend_and_channels.y) * in.color;
    let cut = saturate((color.a - in.cutout.x) / max(in.cutout.y - in.cutout.x, 1e-6));
    color.a = mix(color.a, cut * cut * (3.0 - 2.0 * cut) * in.cutout.z, in.cutout.w);
    return color;
}

fn cross_faded(in: Fragment) -> vec4f {
    return mix(textureSample(image, image_sampler, in.uvs.xy), textureSample(image, image_sampler, in.uvs.zw), in.next_frame_weight);
}

@fragment
fn still(in: Fragment) -> @location(0) vec4f {
    return to_blend_source(tinted(textureSample(image, image_sampler, in.uvs.xy), in), in.blend_and_channels.x);
}

@fragment
fn animated(in: Fragment) -> @location(0) vec4f {
    return to_blend_source(tinted(cross_faded(in), in), in.blend_and_channels.x);
}

@fragment
fn refracting(in: Fragment) -> @location(0) vec4f {
    let color = tinted(cross_faded(in), in);
    let stored = textureSample(normals, normals_sampler, in.uvs.xy);
    let normal = 2.0 * vec2f(stored[u32(batch.normal_channels.x)], stored[u32(batch.normal_channels.y)]) - 1.0;
    let shift = (normal.x * in.axes.xy + normal.y * in.axes.zw) * batch.refraction * color.a;
    let behind = textureSampleLevel(scene, scene_sampler, in.position.xy / vec2f(textureDimensions(scene)) + shift, 0.0);
    return to_blend_source(vec4f(color.rgb * behind.rgb, color.a), in.blend_and_channels.x);
}
