// Snow sinks through still air. The nearest flakes are out of focus.

// Lengths are fractions of the geometric mean of the screen's sides. A pair runs from the farthest layer to the nearest.
const LAYERS = 7;
const CELL = vec2f(0.04, 0.2);
const RADIUS = vec2f(0.001, 0.007);
// This fraction of the cells holds a flake.
const DENSITY = 0.6;
// FLUTTER is measured in cells, and WIND is the slope of the fall.
const FLUTTER = 0.2;
const WIND = 0.16;
const BRIGHTNESS = 0.95;
// A layer repeats after ROWS cells. The farthest layer sinks that far LAPS times in PERIOD seconds, and each nearer
// layer one time less.
const ROWS = 32;
const LAPS = 15.0;
const PERIOD = 900.0;
const FLUTTER_PERIOD = 36.0;

// Returns four pseudo-random numbers from 0 to 1.
fn hash(key: vec3i) -> vec4f {
    let seed = dot(vec3u(key + 4096), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu));
    let bits = (seed ^ (seed >> 15u)) * vec4u(0x2c1b3c6du, 0x297a2d39u, 0x9e3779b1u, 0x85ebca6bu);
    return vec4f(((bits ^ (bits >> vec4u(13u))) * 0xc2b2ae35u) >> vec4u(8u)) / 16777216.0;
}

// Approximates sin(2π · turns).
fn swing(turns: f32) -> f32 {
    let ramp = 4.0 * abs(fract(turns - 0.25) - 0.5) - 1.0;
    return ramp * (1.5 - 0.5 * ramp * ramp);
}

fn background(pos: vec2f) -> vec4f {
    let side = sqrt(u.resolution.x * u.resolution.y);
    let point = (pos - u.resolution / 2.0) / side;
    let sunk = cycle(PERIOD) * ROWS;
    let flutter = cycle(FLUTTER_PERIOD);

    var coverage = 0.0;
    for (var layer = 0; layer < LAYERS; layer++) {
        let rank = f32(layer) / (LAYERS - 1);
        let nearness = rank * rank;
        let size = mix(CELL.x, CELL.y, nearness);
        // The columns lean with the wind, and each is shifted so that no rows show.
        let across = (point.x - WIND * point.y) / size + 0.37 * f32(layer);
        let column = i32(floor(across));
        let down = point.y / size + 0.618 * f32(column) - sunk * (LAPS - f32(layer));
        let flake = hash(vec3i(column, i32(floor(down)) & (ROWS - 1), layer));

        let drift = FLUTTER * swing(flutter * floor(2.0 + 3.0 * flake.z) + 9.0 * flake.y);
        let centre = vec2f(0.33 + 0.34 * flake.x + drift, 0.12 + 0.76 * flake.y);
        let away = (fract(vec2f(across, down)) - centre) * size * side;
        let gap = length(vec2f(away.x + WIND * away.y, away.y));

        let radius = mix(RADIUS.x, RADIUS.y, nearness * (0.4 + 0.6 * nearness)) * (0.7 + 0.6 * flake.z) * side;
        let blur = 0.8 + radius * (0.2 + 0.7 * nearness);
        let spot = 1.0 - smoothstep(radius - blur, radius + blur, gap);
        // Haze dims the far flakes, and blur dims the near ones.
        let light = min(0.4 + 1.4 * rank, 1.0) * (1.0 - 0.72 * nearness) * min(radius, 1.0);
        coverage += spot * light * step(flake.w, DENSITY);
    }
    return mix(u.backdrop, u.ink, min(coverage, 1.0) * BRIGHTNESS * u.opacity);
}
