// The camera flies slowly down a wireframe corridor.

// These lengths are measured in squares of the grid.
const HALF_SIZE = vec2f(5.0, 3.0);
const FOG = 11.0;
const SWAY = vec2f(1.3, 0.7);
// Angles are in radians.
const YAW = 0.09;
const ROLL = 0.05;
const SECONDS_PER_SQUARE = 2.5;
// The width is a fraction of the geometric mean of the screen's sides.
const LINE_WIDTH = 0.0013;
const BRIGHTNESS = 0.6;
// The periods are about 27, 34, 43 and 53 seconds. The divisors are primes, so the sway repeats only when the clock
// wraps. These primes round so little in 32 bits that the wrap is off by a millisecond at most.
const PERIODS = 432000.0 / vec4f(15823.0, 12541.0, 9923.0, 8263.0);

// Returns the coverage of lines that lie at the whole values of `squares` and are `width` pixels wide.
fn lines(squares: vec2f, width: f32) -> f32 {
    let across = dpdx(squares);
    let down = dpdy(squares);
    let per_pixel = max(sqrt(across * across + down * down), vec2f(1e-6));
    let aside = abs(fract(squares + 0.5) - 0.5) / per_pixel;
    let line = saturate(max(width, 1.0) / 2.0 + 0.5 - aside) * min(width, 1.0);
    // Lines that pack tighter than pixels would only shimmer.
    let clear = line * (1.0 - smoothstep(vec2f(0.08), vec2f(0.4), per_pixel));
    return max(clear.x, clear.y);
}

fn background(pos: vec2f) -> vec4f {
    let side = sqrt(u.resolution.x * u.resolution.y);
    let sway = sin(radians(360.0) * vec4f(cycle(PERIODS.x), cycle(PERIODS.y), cycle(PERIODS.z), cycle(PERIODS.w)));
    let roll = vec2f(cos(ROLL * sway.w), sin(ROLL * sway.w));
    let ray = mat2x2f(roll, vec2f(-roll.y, roll.x)) * (pos - u.resolution / 2.0) / (0.7 * side) + vec2f(YAW * sway.z, 0.0);
    let eye = SWAY * sway.xy;
    let half_size = select(HALF_SIZE, HALF_SIZE.yx, u.resolution.y > u.resolution.x);

    // The ray meets a wall `ahead.x` squares ahead, and the floor or the ceiling `ahead.y` squares ahead.
    let ahead = (half_size - sign(ray) * eye) / max(abs(ray), vec2f(1e-4));
    let flown = cycle(SECONDS_PER_SQUARE);
    // Both grids are computed for every pixel, since a derivative inside a branch is undefined.
    let wall = lines(vec2f(eye.y + ray.y * ahead.x, ahead.x + flown), LINE_WIDTH * side);
    let ground = lines(vec2f(eye.x + ray.x * ahead.y, ahead.y + flown), LINE_WIDTH * side);

    let depth = min(ahead.x, ahead.y) / FOG;
    let clearness = 1.0 / (1.0 + depth * depth * depth);
    let coverage = select(ground, wall, ahead.x < ahead.y) * clearness * BRIGHTNESS;
    return mix(u.backdrop, u.ink, coverage * u.opacity);
}
