// Conversions between RGB and hue, which the HSV and HSL functions share. A hue runs from 0 to 1.

// Returns the minimum and the maximum of the three channels.
vec2 walld_extremes(vec3 rgb) {
    return vec2(min(rgb.r, min(rgb.g, rgb.b)), max(rgb.r, max(rgb.g, rgb.b)));
}

float walld_hue(vec3 rgb) {
    vec2 extremes = walld_extremes(rgb);
    vec3 sixths = (rgb.gbr - rgb.brg) / max(extremes.y - extremes.x, 1e-10) + vec3(0.0, 2.0, 4.0);
    return fract((rgb.r == extremes.y ? sixths.r : rgb.g == extremes.y ? sixths.g : sixths.b) / 6.0);
}

// Returns the fully saturated colour of a hue. Each channel falls off with the hue's distance from that primary.
vec3 walld_of_hue(float hue) {
    vec3 turns = hue - vec3(0.0, 1.0, 2.0) / 3.0;
    return saturate(2.0 - 6.0 * abs(turns - round(turns)));
}
