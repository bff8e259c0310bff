// Thin streaks of rain fall at a slight slant.

// Lengths are fractions of the geometric mean of the screen's sides, and times are in seconds.
const COLUMN_WIDTH = 0.006;
const SLANT = 0.13;
// A column has a slot for a drop every DROP_SPACING, and DENSITY is the fraction of the slots that hold one.
const DROP_SPACING = 0.5;
const DENSITY = 0.55;
const LENGTH = 0.2;
const THICKNESS = 0.0007;
const BRIGHTNESS = 0.9;
// A column repeats after DROPS slots. In one PERIOD it falls through them from 3 to 8 times.
const DROPS = 32;
const PERIOD = 300.0;

// Returns four pseudo-random numbers from 0 to 1.
fn hash(key: vec3i) -> vec4f {
    let seed = dot(vec3u(key + 4096), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu));
    let bits = (seed ^ (seed >> 15u)) * vec4u(0x2c1b3c6du, 0x297a2d39u, 0x9e3779b1u, 0x85ebca6bu);
    return vec4f(((bits ^ (bits >> vec4u(13u))) * 0xc2b2ae35u) >> vec4u(8u)) / 16777216.0;
}

fn background(pos: vec2f) -> vec4f {
    let side = sqrt(u.resolution.x * u.resolution.y);
    let point = vec2f(pos.x + SLANT * pos.y, pos.y) / side;
    let fallen = cycle(PERIOD) * DROPS;

    var coverage = 0.0;
    for (var offset = -1; offset <= 1; offset++) {
        let column = i32(floor(point.x / COLUMN_WIDTH)) + offset;
        let traits = hash(vec3i(column, -1, 0));
        // Most columns are far away: slow, short and faint.
        let nearness = traits.x * traits.x * traits.x;
        let along = point.y / DROP_SPACING + traits.y - fallen * floor(3.0 + 5.9 * nearness);
        let drop = hash(vec3i(column, i32(floor(along)) & (DROPS - 1), 1));

        let span = LENGTH / DROP_SPACING * (0.3 + 0.7 * nearness) * (0.7 + 0.6 * drop.x);
        let toward_head = (fract(along) - drop.y * (1.0 - span)) / span;
        let streak = saturate(toward_head) * saturate(toward_head) * saturate((1.0 - toward_head) * 14.0);

        let aside = abs(point.x - (f32(column) + drop.z) * COLUMN_WIDTH) * side;
        let half_width = THICKNESS * (0.6 + nearness) * side;
        let line = saturate(max(half_width, 0.5) + 0.5 - aside) * min(2.0 * half_width, 1.0);
        coverage += streak * line * (0.5 + 0.5 * nearness) * step(drop.w, DENSITY);
    }
    return mix(u.backdrop, u.ink, min(coverage, 1.0) * BRIGHTNESS * u.opacity);
}
