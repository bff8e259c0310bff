// The passes of post-processing. Each covers its whole target.
//
// No branch or loop here depends on uniforms alone. For such a shader Mesa's software driver compiles copies with the
// values built in, and does not free them all, not even with the device.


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
    // The number of samples that a blur takes on each side.
    @location(1) @interpolate(flat, either) blur_reach: i32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u));
        let position = vec4f(corner * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0);
    return Fragment(position, corner, i32(ceil(3.0 * u.blur_deviation)));
}

// With a deviation of zero this takes one sample, and so only resamples.
@fragment
fn blur(in: Fragment) -> @location(0) vec4f {
    
    var sum = vec4f();
    for (var tap = -in.blur_reach; tap <= in.blur_reach; tap++) {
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
    
    let offset = pixel - edge.origin;
    let along = edge.direction.x * offset.y - edge.direction.y * offset.x;
    let across = dot(offset, edge.direction) + edge.wave.y * sin(edge.wave.x * along);
    let turn = edge.turn.x + edge.turn.y * select(across, length(offset), all(edge.direction == vec2f()));
        let at_edge = saturate((turn - edge.progress * (1.0 + edge.feather)) / max(edge.feather, 1e-6) + 1.0);
    return select(at_edge, 1.0 - edge.progress, edge.feather == 0.0);
}

@fragment
fn finish(in: Fragment) -> @location(0) vec4f {
    let placed = in.pixel.xy * u.to_source.xy + u.to_source.zw;
    let uv = select(placed, fract(placed), u.repeats > 0.0);
    var color: vec3f;
    if all(uv >= vec2f(0.0)) && all(uv < vec2f(1.0)) {
        color = filtered(textureSampleLevel(picture, picture_sampler, uv, 0.0).rgb);
        } else {
        let blurred = textureSampleLevel(fill, fill_sampler, in.pixel.xy * u.to_fill.xy + u.to_fill.zw, 0.0).rgb;
        color = select(u.bar_color.rgb, filtered(blurred), u.blurs_bars > 0.0);
    }
    color = mix(u.fade.rgb, color, u.fade.a);
        let opacity = old_opacity(in.pixel.xy);
    if opacity > 0.0 {
        color = mix(color, textureSampleLevel(old_frame, old_sampler, in.uv, 0.0).rgb, opacity);
    }
    return vec4f(color, 1.0);
}
