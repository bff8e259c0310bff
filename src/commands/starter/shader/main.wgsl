// Rings that spread from the centre. Save this file, and the wallpaper follows.

// Seconds. A period that divides 432,000 hides the clock's wrap after five days.
const PERIOD = 8.0;

// `pos` is in pixels from the top left.
fn background(pos: vec2f) -> vec4f {
    let reach = length(pos - u.resolution / 2.0) / u.resolution.y;
    let ring = fract(reach * props.rings - cycle(PERIOD));
    let coverage = 0.4 * (1.0 - smoothstep(0.0, 0.15, abs(ring - 0.5))) * saturate(1.0 - reach);
    return mix(u.backdrop, u.ink, coverage * u.opacity);
}
