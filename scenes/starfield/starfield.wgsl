// Stars stream out of a vanishing point.

// The stars lie on LAYERS sheets, which each fly from FAR to NEAR in CROSSING seconds.
// At depth 1 a sheet just covers the screen, so it starts as a patch around the centre.
const LAYERS = 16;
const FAR = 2.6;
const NEAR = 0.3;
const CROSSING = 8.0;
// These sizes apply at depth 1, as fractions of the geometric mean of the screen's sides.
const CELL = 0.13;
const STAR_RADIUS = 0.0013;
// This fraction of the cells holds a star.
const DENSITY = 0.7;
// A star's trail covers the last TRAIL seconds of its path.
const TRAIL = 0.05;
const BRIGHTNESS = 0.95;
// A sheet comes back with new stars this many times.
const VARIANTS = 30;

// Returns four pseudo-random numbers from 0 to 1.
fn hash(key: vec3i) -> vec4f {
    let seed = dot(vec3u(key + 4096), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu));
    let bits = (seed ^ (seed >> 15u)) * vec4u(0x2c1b3c6du, 0x297a2d39u, 0x9e3779b1u, 0x85ebca6bu);
    return vec4f(((bits ^ (bits >> vec4u(13u))) * 0xc2b2ae35u) >> vec4u(8u)) / 16777216.0;
}

fn background(pos: vec2f) -> vec4f {
    let side = sqrt(u.resolution.x * u.resolution.y);
    let point = (pos - u.resolution / 2.0) / side;
    let outward = point / max(length(point), 1e-5);
    let crossings = cycle(CROSSING * VARIANTS) * VARIANTS;

    var coverage = 0.0;
    for (var layer = 0; layer < LAYERS; layer++) {
        let flown = crossings + f32(layer) / LAYERS;
        let progress = fract(flown);
        let depth = mix(FAR, NEAR, progress);
        // Each sheet's grid is shifted, or the gaps between cells would line up as lanes.
        let shift = f32(layer) * vec2f(0.7549, 0.5698);
        let cell = floor(point * depth / CELL + shift);
        let star = hash(vec3i(vec2i(cell), i32(flown) % VARIANTS * LAYERS + layer));
        let on_sheet = (cell - shift + 0.15 + 0.7 * star.xy) * CELL;

        var away = (point - on_sheet / depth) * side;
        let trail = min(dot(on_sheet, outward) * TRAIL * (FAR - NEAR) / CROSSING / depth, 0.1 * CELL) / depth * side;
        let behind = clamp(-dot(away, outward), 0.0, max(trail, 0.0));
        away += outward * behind;

        // A star that is smaller than a pixel fades and does not shrink, or it would flicker.
        let radius = STAR_RADIUS * (0.6 + 1.2 * star.z * star.z) * side / depth;
        let blurred = radius + 1.0;
        let spot = saturate(1.0 - dot(away, away) / (blurred * blurred));
        let light = spot * spot * min(radius * 1.1, 1.0) * (1.0 - behind / (trail + 1.0));

        let to_edge = on_sheet * side / u.resolution * 2.0;
        let is_there = step(star.w, DENSITY * saturate(1.9 - 0.8 * dot(to_edge, to_edge)));
        coverage += light * is_there * saturate(progress * 5.0) * saturate((1.0 - progress) * 12.0);
    }
    return mix(u.backdrop, u.ink, min(coverage, 1.0) * BRIGHTNESS * u.opacity);
}
