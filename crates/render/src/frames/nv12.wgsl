// Converts the planes of an NV12 frame to premultiplied sRGB. `nv12.rs` appends these constants:
// - TO_RGB, whose columns give red, green and blue from luma, blue chroma, red chroma and 1;
// - TO_STORED, which turns the upright image into the planes, about their centres;
// - TAPS, the number of luma samples along each side of a pixel;
// - CHROMA_SHARE, the part of the chroma plane that lies in the frame, which is less than all if a side is odd;
// - HAS_ALPHA;
// - TRANSFER, which is one of the numbers below, with GAMMA and GAMUT. `color.rs` explains the formulas.

const UNCONVERTED = 0;
const SRGB = 1;
const POWER = 2;
const PQ = 3;
const HLG = 4;
const KNEE = 0.6;

@group(0) @binding(0) var luma: texture_2d<f32>;
@group(1) @binding(0) var chroma: texture_2d<f32>;
@group(2) @binding(0) var alpha: texture_2d<f32>;
@group(3) @binding(0) var smooth_sampler: sampler;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) - 0.5;
    return Fragment(vec4f(corner * vec2f(2.0, -2.0), 0.0, 1.0), corner + 0.5);
}

// Returns the mean of a grid of samples over the pixel, whose size in the plane is `footprint`.
fn sample_area(plane: texture_2d<f32>, uv: vec2f, footprint: vec2f, taps: i32) -> vec4f {
    if taps == 1 {
        return textureSampleLevel(plane, smooth_sampler, uv, 0.0);
    }
    var sum = vec4f();
    for (var tap = 0; tap < taps * taps; tap++) {
        let offset = (vec2f(f32(tap % taps), f32(tap / taps)) + 0.5) / f32(taps) - 0.5;
        sum += textureSampleLevel(plane, smooth_sampler, uv + offset * footprint, 0.0);
    }
    return sum / f32(taps * taps);
}

fn to_light(stored: vec3f) -> vec3f {
    if TRANSFER == PQ {
        let root = pow(stored, vec3f(1.0 / 78.84375));
        let fraction = max(root - 0.8359375, vec3f(1e-9)) / (18.8515625 - 18.6875 * root);
        return pow(fraction, vec3f(1.0 / 0.15930176)) * (10000.0 / 203.0);
    }
    if TRANSFER == HLG {
        let bright = (exp((stored - 0.5599107) / 0.17883277) + 0.28466892) / 12.0;
        let scene = select(bright, stored * stored / 3.0, stored <= vec3f(0.5));
        return scene * (1000.0 / 203.0) * pow(dot(scene, vec3f(0.2627, 0.678, 0.0593)), 0.2);
    }
    if TRANSFER == POWER {
        return pow(stored, vec3f(GAMMA));
    }
    return select(pow((stored + 0.055) / 1.055, vec3f(2.4)), stored / 12.92, stored <= vec3f(0.04045));
}

// The lower bounds keep zero out of `pow`, for which it is undefined.
fn to_srgb(stored: vec3f) -> vec3f {
    var light = max(GAMUT * to_light(max(stored, vec3f(1e-6))), vec3f(1e-9));
    let brightest = max(light.r, max(light.g, light.b));
    if TRANSFER >= PQ && brightest > KNEE {
        let excess = (brightest - KNEE) / (1.0 - KNEE);
        light *= (KNEE + (1.0 - KNEE) * excess / (1.0 + excess)) / brightest;
    }
    return saturate(select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308)));
}

@fragment
fn convert(@location(0) upright: vec2f) -> @location(0) vec4f {
    let uv = 0.5 + TO_STORED * (upright - 0.5);
    let footprint = fwidth(uv);
    let stored = vec4f(
        sample_area(luma, uv, footprint, TAPS).r,
        sample_area(chroma, uv * CHROMA_SHARE, footprint, (TAPS + 1) / 2).rg,
        1.0,
    );
    var color = saturate(stored * TO_RGB);
    if TRANSFER != UNCONVERTED {
        color = to_srgb(color);
    }
    if HAS_ALPHA {
        return vec4f(color, 1.0) * sample_area(alpha, uv, footprint, TAPS).r;
    }
    return vec4f(color, 1.0);
}
