// Wallpaper Engine's general constants and colour helpers. Packages rely on these names.

#define M_PI 3.14159265359
#define M_PI_HALF 1.57079632679
// Unlike in C, this is two times pi.
#define M_PI_2 6.28318530718
#define SQRT_2 1.41421356237
#define SQRT_3 1.73205080757

#include "walld/hue.h"

vec3 hsv2rgb(vec3 hsv) {
    return hsv.z * mix(vec3(1.0), walld_of_hue(hsv.x), hsv.y);
}

vec3 rgb2hsv(vec3 rgb) {
    vec2 extremes = walld_extremes(rgb);
    return vec3(walld_hue(rgb), (extremes.y - extremes.x) / max(extremes.y, 1e-10), extremes.y);
}

vec2 rotateVec2(vec2 point, float angle) {
    return point * cos(angle) + vec2(-point.y, point.x) * sin(angle);
}

// As in Wallpaper Engine, the usual weights of red and blue are swapped.
float greyscale(vec3 rgb) {
    return dot(rgb, vec3(0.11, 0.59, 0.3));
}
