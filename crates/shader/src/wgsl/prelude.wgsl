// What walld adds to every shader. It follows the shader's own text, so that line numbers hold.
// Names that start with `walld_` are not part of the contract.

// `render::shaders::Uniforms` has the same layout.
struct walld_Uniforms {
    resolution: vec2f,
    pointer: vec2f,
    ink: vec4f,
    backdrop: vec4f,
    time: f32,
    opacity: f32,
    // The scene time again, in two parts that lose nothing.
    walld_seconds: u32,
    walld_second_fraction: f32,
    // From the unit square to clip space, and from a pixel of the target to `pos`.
    walld_place_axes: vec4f,
    walld_local_axes: vec4f,
    walld_origins: vec4f,
    walld_tint: vec4f,
    walld_mouse: vec4f,
    walld_date: vec4f,
    walld_channel_sizes: array<vec3f, 4>,
    // Two bands in each.
    walld_bands: array<vec4f, 32>,
    walld_step: f32,
    walld_frame: i32,
    walld_blend: u32,
}

@group(0) @binding(0) var<uniform> u: walld_Uniforms;
@group(0) @binding(1) var<uniform> walld_properties: array<vec4f, walld_property_count>;

// The fraction of `time / period`. A float is a whole number of units, so the whole periods can be
// taken from the whole seconds in integers. Both overflow, but their difference is small and exact.
fn cycle(period: f32) -> f32 {
    let span = abs(period);
    let bits = bitcast<u32>(span);
    let units = (bits & 0x7fffffu) | 0x800000u;
    let units_per_second_log2 = 150u - min(bits >> 23u, 150u);
    let seconds = select(0u, u.walld_seconds << (units_per_second_log2 & 31u), units_per_second_log2 < 32u);
    let rest = bitcast<i32>(seconds - u32(f32(u.walld_seconds) / span) * units);
    return fract(sign(period) * (f32(rest) / f32(units) + u.walld_second_fraction / span));
}

// The left and right level of one of 64 bands.
fn audio_band(band: i32) -> vec2f {
    let index = clamp(band, 0, 63);
    let pair = u.walld_bands[index / 2];
    return select(pair.xy, pair.zw, index % 2 == 1);
}
