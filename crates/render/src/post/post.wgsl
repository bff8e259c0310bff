// The passes of post-processing. Each covers its whole target.

// `Edge` in `transition.rs` explains these.
struct Edge {
    origin: vec2f,
    direction: vec2f,
    wave: vec2f,
    turn: vec2f,
    progress: f32,
    feather: f32,
    padding: vec2f,
}

// `Uniforms` in `gpu.rs` has the same layout, and explains it.
struct Uniforms {
    to_source: vec4f,
    to_fill: vec4f,
    bar_color: vec4f,
    fade: vec4f,
    saturation: mat3x3f,
    hue: mat3x3f,
    brightness: f32,
    contrast: f32,
    repeats: f32,
    blurs_bars: f32,
    edge: Edge,
    blur_step: vec2f,
    blur_deviation: f32,
}

@group(0) @binding(0) var<uniform> u: Uniforms;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;
@group(0) @binding(3) var fill: texture_2d<f32>;
@group(0) @binding(4) var fill_sampler: sampler;
@group(0) @binding(5) var old_frame: texture_2d<f32>;
@group(0) @binding(6) var old_sampler: sampler;

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u));
    return Fragment(vec4f(corner * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), corner);
}

// With a deviation of zero this takes one sample, and so only resamples.
@fragment
fn blur(in: Fragment) -> @location(0) vec4f {
    let reach = i32(ceil(3.0 * u.blur_deviation));
    var sum = vec4f();
    for (var tap = -reach; tap <= reach; tap++) {
        let weight = exp(-0.5 * f32(tap * tap) / max(u.blur_deviation * u.blur_deviation, 1e-6));
        let color = textureSampleLevel(picture, picture_sampler, in.uv + f32(tap) * u.blur_step, 0.0);
        sum += weight * vec4f(saturate(color.rgb), 1.0);
    }
    return sum / sum.a;
}

fn filtered(color: vec3f) -> vec3f {
    let contrasted = saturate((saturate(saturate(color) * u.brightness) - 0.5) * u.contrast + 0.5);
    return saturate(u.hue * saturate(u.saturation * contrasted));
}

fn old_opacity(pixel: vec2f) -> f32 {
    let edge = u.edge;
    if edge.feather == 0.0 {
        return 1.0 - edge.progress;
    }
    let offset = pixel - edge.origin;
    let along = edge.direction.x * offset.y - edge.direction.y * offset.x;
    let across = dot(offset, edge.direction) + edge.wave.y * sin(edge.wave.x * along);
    let turn = edge.turn.x + edge.turn.y * select(across, length(offset), all(edge.direction == vec2f()));
    return saturate((turn - edge.progress * (1.0 + edge.feather)) / edge.feather + 1.0);
}

@fragment
fn finish(in: Fragment) -> @location(0) vec4f {
    let placed = in.pixel.xy * u.to_source.xy + u.to_source.zw;
    let uv = select(placed, fract(placed), u.repeats > 0.0);
    var color = u.bar_color.rgb;
    if all(uv >= vec2f(0.0)) && all(uv < vec2f(1.0)) {
        color = filtered(textureSampleLevel(picture, picture_sampler, uv, 0.0).rgb);
    } else if u.blurs_bars > 0.0 {
        color = filtered(textureSampleLevel(fill, fill_sampler, in.pixel.xy * u.to_fill.xy + u.to_fill.zw, 0.0).rgb);
    }
    color = mix(u.fade.rgb, color, u.fade.a);
    if u.edge.progress < 1.0 {
        color = mix(color, textureSampleLevel(old_frame, old_sampler, in.uv, 0.0).rgb, old_opacity(in.pixel.xy));
    }
    return vec4f(color, 1.0);
}
