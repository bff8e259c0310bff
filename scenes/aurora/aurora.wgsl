// Curtains of light drift across a night sky.

// Heights are fractions of the screen's height, measured from the top. A hem is the lower edge of a curtain.
const CURTAINS = 3;
const HIGHEST_HEM = 0.45;
const LOWEST_HEM = 0.61;
const MEANDER = 0.26;
const TALLNESS = 0.31;
// RAYS fit across the geometric mean of the screen's sides, and STAR_CELL is a fraction of that length.
const RAYS = 46.0;
const STAR_CELL = 0.035;
const BRIGHTNESS = 0.8;
// The noise repeats after LAP cells. Each motion crosses whole laps in PERIOD seconds, so the loop has no seam.
const PERIOD = 2400.0;
const LAP = 64;

// Returns four pseudo-random numbers from 0 to 1.
fn hash(key: vec3i) -> vec4f {
    let seed = dot(vec3u(key + 4096), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu));
    let bits = (seed ^ (seed >> 15u)) * vec4u(0x2c1b3c6du, 0x297a2d39u, 0x9e3779b1u, 0x85ebca6bu);
    return vec4f(((bits ^ (bits >> vec4u(13u))) * 0xc2b2ae35u) >> vec4u(8u)) / 16777216.0;
}

// Returns four channels of smooth one-dimensional noise.
fn noise(x: f32, seed: i32) -> vec4f {
    let cell = i32(floor(x));
    let share = smoothstep(0.0, 1.0, fract(x));
    return mix(hash(vec3i(cell & (LAP - 1), seed, 0)), hash(vec3i((cell + 1) & (LAP - 1), seed, 0)), share);
}

fn background(pos: vec2f) -> vec4f {
    let side = sqrt(u.resolution.x * u.resolution.y);
    let x = (pos.x - u.resolution.x / 2.0) / side;
    let y = pos.y / u.resolution.y;
    let lap = cycle(PERIOD) * LAP;

    var coverage = 0.0;
    var high = 0.0;
    for (var index = 0; index < CURTAINS; index++) {
        let far = f32(index) / (CURTAINS - 1);
        let seed = 4 * index;
        let broad = noise(x * (1.3 + 0.5 * far) + lap, seed);
        let folds = noise(x * (3.7 + far) - 2.0 * lap, seed + 1);
        let hem = mix(HIGHEST_HEM, LOWEST_HEM, far) + MEANDER * (1.0 - 0.4 * far) * (broad.x + 0.25 * folds.x - 0.62);

        // The rays lean towards a point far overhead, and bunch up in the folds.
        let along = (x / (0.8 + 0.25 * y) + 0.05 * folds.y) * RAYS * (1.0 + 0.5 * far);
        let rays = 0.6 * noise(along * 0.37 + 9.0 * lap, seed + 2) + 0.4 * noise(along - 14.0 * lap, seed + 3);

        let up = (hem - y) / (TALLNESS * (1.0 - 0.45 * far) * (0.6 + 0.5 * rays.x + 0.3 * broad.z));
        let fall = saturate(1.0 - up);
        let sheet = smoothstep(-0.07, 0.08, up) * fall * fall * fall * (0.4 + 0.85 * rays.y);
        let glow = saturate(1.0 - abs(hem - y - 0.04) * 9.0);
        let light = (sheet + 0.13 * glow * glow * (3.0 - 2.0 * glow)) * smoothstep(0.1, 0.72, 0.75 * broad.y + 0.25 * folds.z);
        coverage += light * (1.0 - 0.35 * far);
        high += light * (1.0 - 0.35 * far) * saturate(abs(up) * 2.4);
    }
    // The colour becomes more saturated from the hem upwards.
    let hue = u.ink.rgb / max(max(u.ink.r, u.ink.g), max(u.ink.b, 0.01));
    let ink = mix(u.ink, u.ink * vec4f(hue * hue * hue * hue * hue, 1.0), high / max(coverage, 1e-4));

    let cell = floor(pos / (STAR_CELL * side));
    let star = hash(vec3i(vec2i(cell), 1));
    let away = distance(pos, (cell + 0.15 + 0.7 * star.xy) * STAR_CELL * side);
    let twinkle = 0.6 + 0.4 * noise(star.x * LAP + 12.0 * lap, -1).x;
    let starlight = saturate(1.5 - away * min(1400.0 / side, 1.0)) * star.z * twinkle * step(star.w, 0.3) * (0.8 - 0.6 * y);

    // Dithering by less than one level keeps the faint gradient from showing bands.
    let grain = (hash(vec3i(vec2i(pos), 2)).x - 0.5) * min(coverage, 0.012);
    let sky = mix(u.backdrop, u.ink, starlight * u.opacity);
    return mix(sky, ink, saturate(min(coverage, 1.0) * BRIGHTNESS + grain) * u.opacity);
}
