// Waves roll across a surface of fine particles.

// The camera looks along z from HEIGHT above the surface. Times are in seconds.
const ROWS = 56;
const NEAR = 0.9;
const FAR = 4.6;
const HEIGHT = 0.62;
// The horizon lies this fraction of the way up the screen.
const HORIZON = 0.7;
const SWELL = 0.15;
const PARTICLE_SPACING = 0.026;
const PARTICLE_RADIUS = 0.003;
const BRIGHTNESS = 0.9;
const PERIODS = vec3f(24.0, 18.0, 40.0);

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

// Returns the height of the surface, from -1 to 1.
fn surface(x: f32, z: f32, phases: vec3f) -> f32 {
    return 0.5 * swing(0.33 * x + 0.37 * z + phases.x)
        + 0.2 * swing(0.71 * x - 0.59 * z - phases.y)
        + 0.3 * swing(-0.24 * x + 0.83 * z + phases.z);
}

fn background(pos: vec2f) -> vec4f {
    // On a tall screen the surface keeps its shape, and lies at the bottom.
    let side = min(u.resolution.y, 1.1 * u.resolution.x);
    let point = (pos - u.resolution * vec2f(0.5, 1.0)) / side + vec2f(0.0, HORIZON);
    let phases = vec3f(cycle(PERIODS.x), cycle(PERIODS.y), cycle(PERIODS.z));
    // Only the rows between these depths can swell or sink to this pixel.
    let reach = vec2f(HEIGHT - SWELL, HEIGHT + SWELL) / max(point.y + vec2f(0.006, -0.006), vec2f(0.001));
    let rows = vec2i(clamp((reach - NEAR) / (FAR - NEAR), vec2f(0.0), vec2f(1.0)) * ROWS);

    var coverage = 0.0;
    var crests = 0.0;
    for (var row = rows.x; row <= rows.y; row++) {
        let depth = f32(row) / ROWS;
        let z = mix(NEAR, FAR, depth);
        let cell = floor(point.x * z / PARTICLE_SPACING);
        let particle = hash(vec3i(i32(cell), row, 0));
        let x = (cell + 0.4 + 0.2 * particle.x) * PARTICLE_SPACING;
        let lift = surface(x, z, phases);
        let away = (point - vec2f(x, HEIGHT - SWELL * lift) / z) * side;

        // A particle that is smaller than a pixel fades and does not shrink, or it would flicker.
        let radius = PARTICLE_RADIUS * (0.7 + 0.6 * particle.y) * side / z;
        let blurred = radius + 0.9;
        let spot = saturate(1.0 - dot(away, away) / (blurred * blurred));
        let crest = 0.5 + 0.5 * lift;
        let light = spot * spot * min(radius * 1.5, 1.0) * (0.45 + 0.75 * crest) * saturate(3.0 - 3.0 * depth);
        coverage += light;
        crests += light * crest;
    }
    // Troughs get a darker and more saturated version of the theme's ink.
    let hue = u.ink.rgb / max(max(u.ink.r, u.ink.g), max(u.ink.b, 0.01));
    let deep = u.ink * vec4f(0.9 * hue * hue * hue, 1.0);
    let ink = mix(deep, u.ink, smoothstep(0.25, 0.85, crests / max(coverage, 1e-4)));
    return mix(u.backdrop, ink, min(coverage, 1.0) * BRIGHTNESS * u.opacity);
}
