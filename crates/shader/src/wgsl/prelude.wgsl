// The declarations that walld adds to every shader. They follow the shader's own text, so that its line numbers stay.
// Names that start with `walld_` are not part of the public API.

// The renderer's uniform struct for shader layers must have the same layout.
struct walld_Uniforms {
    resolution: vec2f,
    pointer: vec2f,
    ink: vec4f,
    backdrop: vec4f,
    time: f32,
    opacity: f32,
    // The scene time in whole seconds and a fraction, which is more precise than `time`.
    walld_seconds: u32,
    walld_second_fraction: f32,
    // Two affine transforms: from the unit square to clip space, and from a pixel of the target to `pos`.
    // Each has a 2×2 matrix, and `walld_origins` holds both translations.
    walld_place_axes: vec4f,
    walld_local_axes: vec4f,
    walld_origins: vec4f,
    walld_tint: vec4f,
    walld_mouse: vec4f,
    walld_date: vec4f,
    walld_channel_sizes: array<vec3f, 4>,
    // Each element holds the left and right levels of two bands.
    walld_bands: array<vec4f, 32>,
    walld_step: f32,
    walld_frame: i32,
    walld_blend: u32,
}

@group(0) @binding(0) var<uniform> u: walld_Uniforms;
@group(0) @binding(1) var<uniform> walld_properties: array<vec4f, walld_property_count>;

// Returns the fraction of `time / period` without losing precision as time grows. The period is a whole
// number of units of its last mantissa bit, so the whole periods can be subtracted from the whole seconds
// in integers. Both terms overflow, but their difference is small and exact.
fn cycle(period: f32) -> f32 {
    let span = abs(period);
    let bits = bitcast<u32>(span);
    let units = (bits & 0x7fffffu) | 0x800000u;
    let units_per_second_log2 = 150u - min(bits >> 23u, 150u);
    let seconds = select(0u, u.walld_seconds << (units_per_second_log2 & 31u), units_per_second_log2 < 32u);
    let rest = bitcast<i32>(seconds - u32(f32(u.walld_seconds) / span) * units);
    return fract(sign(period) * (f32(rest) / f32(units) + u.walld_second_fraction / span));
}

// Returns the left and right level of one of 64 bands.
fn audio_band(band: i32) -> vec2f {
    let index = clamp(band, 0, 63);
    let pair = u.walld_bands[index / 2];
    return select(pair.xy, pair.zw, index % 2 == 1);
}
