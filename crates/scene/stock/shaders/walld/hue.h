// The least and the greatest channel.
vec2 walld_extremes(vec3 rgb) {
    return vec2(min(rgb.r, min(rgb.g, rgb.b)), max(rgb.r, max(rgb.g, rgb.b)));
}

float walld_hue(vec3 rgb) {
    vec2 extremes = walld_extremes(rgb);
    vec3 sixths = (rgb.gbr - rgb.brg) / max(extremes.y - extremes.x, 1e-10) + vec3(0.0, 2.0, 4.0);
    return fract((rgb.r == extremes.y ? sixths.r : rgb.g == extremes.y ? sixths.g : sixths.b) / 6.0);
}

// Each channel falls off with the distance round the wheel from its own hue.
vec3 walld_of_hue(float hue) {
    vec3 turns = hue - vec3(0.0, 1.0, 2.0) / 3.0;
    return saturate(2.0 - 6.0 * abs(turns - round(turns)));
}
