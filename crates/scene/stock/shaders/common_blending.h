// Wallpaper Engine's blend modes and colour adjustments. Packages rely on these names, including `Substract`.

#include "walld/hue.h"

vec3 RGBToHSL(vec3 rgb) {
    vec2 extremes = walld_extremes(rgb);
    float sum = extremes.x + extremes.y;
    return vec3(walld_hue(rgb), (extremes.y - extremes.x) / max(1.0 - abs(sum - 1.0), 1e-10), sum / 2.0);
}

vec3 HSLToRGB(vec3 hsl) {
    return hsl.z + (walld_of_hue(hsl.x) - 0.5) * hsl.y * (1.0 - abs(2.0 * hsl.z - 1.0));
}

vec4 Desaturate(vec3 rgb, float amount) {
    return vec4(mix(rgb, vec3(dot(rgb, vec3(0.3, 0.59, 0.11))), amount), 1.0);
}

vec3 ContrastSaturationBrightness(vec3 rgb, float brightness, float saturation, float contrast) {
    return 0.5 + (Desaturate(rgb * brightness, 1.0 - saturation).rgb - 0.5) * contrast;
}

// Defines a blend mode, in which `a` is the backdrop and `b` lies in front of it. Each mode also gets a version for a
// single channel, whose name ends in `f`.
#define WALLD_MODE(name, formula) \
    vec3 Blend##name(vec3 a, vec3 b) { return formula; } \
    float Blend##name##f(float a, float b) { return Blend##name(vec3(a), vec3(b)).x; }
// Selects one of two formulas for each channel, by whether `level` is below one half.
#define WALLD_BY_HALF(level, below, above) mix(above, below, lessThan(level, vec3(0.5)))
// Takes hue, saturation and lightness from `b` where the argument is 1, and from `a` where it is 0.
#define WALLD_TAKING(h, s, l) HSLToRGB(mix(RGBToHSL(a), RGBToHSL(b), vec3(h, s, l)))

WALLD_MODE(Normal, b)
WALLD_MODE(Darken, min(a, b))
WALLD_MODE(Multiply, a * b)
WALLD_MODE(ColorBurn, mix(max(1.0 - (1.0 - a) / b, 0.0), b, equal(b, vec3(0.0))))
WALLD_MODE(LinearBurn, max(a + b - 1.0, 0.0))
WALLD_MODE(Substract, BlendLinearBurn(a, b))
WALLD_MODE(Lighten, max(a, b))
WALLD_MODE(Screen, a + b - a * b)
WALLD_MODE(ColorDodge, mix(min(a / (1.0 - b), 1.0), b, equal(b, vec3(1.0))))
WALLD_MODE(Add, min(a + b, 1.0))
WALLD_MODE(LinearDodge, BlendAdd(a, b))
WALLD_MODE(Overlay, WALLD_BY_HALF(a, 2.0 * a * b, 1.0 - 2.0 * (1.0 - a) * (1.0 - b)))
WALLD_MODE(SoftLight,
    WALLD_BY_HALF(b, 2.0 * a * b + a * a * (1.0 - 2.0 * b), sqrt(a) * (2.0 * b - 1.0) + 2.0 * a * (1.0 - b)))
WALLD_MODE(HardLight, BlendOverlay(b, a))
WALLD_MODE(VividLight, WALLD_BY_HALF(b, BlendColorBurn(a, 2.0 * b), BlendColorDodge(a, 2.0 * b - 1.0)))
WALLD_MODE(LinearLight, max(a + 2.0 * b - 1.0, 0.0))
WALLD_MODE(PinLight, WALLD_BY_HALF(b, min(a, 2.0 * b), max(a, 2.0 * b - 1.0)))
WALLD_MODE(HardMix, step(0.5, BlendVividLight(a, b)))
WALLD_MODE(Difference, abs(a - b))
WALLD_MODE(Exclusion, a + b - 2.0 * a * b)
WALLD_MODE(Reflect, BlendColorDodge(a * a, b))
WALLD_MODE(Glow, BlendReflect(b, a))
WALLD_MODE(Phoenix, 1.0 - abs(a - b))
WALLD_MODE(Average, (a + b) / 2.0)
WALLD_MODE(Negation, 1.0 - abs(1.0 - a - b))
WALLD_MODE(Hue, WALLD_TAKING(1.0, 0.0, 0.0))
WALLD_MODE(Saturation, WALLD_TAKING(0.0, 1.0, 0.0))
WALLD_MODE(Color, WALLD_TAKING(1.0, 1.0, 0.0))
WALLD_MODE(Luminosity, WALLD_TAKING(0.0, 0.0, 1.0))
WALLD_MODE(Tint, b * walld_extremes(a).y)

#define BlendOpacity(a, b, mode, opacity) mix(a, mode(a, b), opacity)

// The combo BLENDMODE selects the mode. The first argument is ignored, as it is in Wallpaper Engine.
vec3 ApplyBlending(int unused, vec3 a, vec3 b, float opacity) {
#if BLENDMODE == 5
    return BlendDarken(a, b);
#elif BLENDMODE == 10
    return BlendLighten(a, b);
#elif BLENDMODE == 31
    return a + b * opacity;
#elif BLENDMODE == 32
    return a + a * b * opacity;
#elif BLENDMODE == 1
    return BlendOpacity(a, b, BlendDarken, opacity);
#elif BLENDMODE == 2
    return BlendOpacity(a, b, BlendMultiply, opacity);
#elif BLENDMODE == 3
    return BlendOpacity(a, b, BlendColorBurn, opacity);
#elif BLENDMODE == 4
    return BlendOpacity(a, b, BlendLinearBurn, opacity);
#elif BLENDMODE == 6
    return BlendOpacity(a, b, BlendLighten, opacity);
#elif BLENDMODE == 7
    return BlendOpacity(a, b, BlendScreen, opacity);
#elif BLENDMODE == 8
    return BlendOpacity(a, b, BlendColorDodge, opacity);
#elif BLENDMODE == 9
    return BlendOpacity(a, b, BlendAdd, opacity);
#elif BLENDMODE == 11
    return BlendOpacity(a, b, BlendOverlay, opacity);
#elif BLENDMODE == 12
    return BlendOpacity(a, b, BlendSoftLight, opacity);
#elif BLENDMODE == 13
    return BlendOpacity(a, b, BlendHardLight, opacity);
#elif BLENDMODE == 14
    return BlendOpacity(a, b, BlendVividLight, opacity);
#elif BLENDMODE == 15
    return BlendOpacity(a, b, BlendLinearLight, opacity);
#elif BLENDMODE == 16
    return BlendOpacity(a, b, BlendPinLight, opacity);
#elif BLENDMODE == 17
    return BlendOpacity(a, b, BlendHardMix, opacity);
#elif BLENDMODE == 18
    return BlendOpacity(a, b, BlendDifference, opacity);
#elif BLENDMODE == 19
    return BlendOpacity(a, b, BlendExclusion, opacity);
#elif BLENDMODE == 20
    return BlendOpacity(a, b, BlendSubstract, opacity);
#elif BLENDMODE == 21
    return BlendOpacity(a, b, BlendReflect, opacity);
#elif BLENDMODE == 22
    return BlendOpacity(a, b, BlendGlow, opacity);
#elif BLENDMODE == 23
    return BlendOpacity(a, b, BlendPhoenix, opacity);
#elif BLENDMODE == 24
    return BlendOpacity(a, b, BlendAverage, opacity);
#elif BLENDMODE == 25
    return BlendOpacity(a, b, BlendNegation, opacity);
#elif BLENDMODE == 26
    return BlendOpacity(a, b, BlendHue, opacity);
#elif BLENDMODE == 27
    return BlendOpacity(a, b, BlendSaturation, opacity);
#elif BLENDMODE == 28
    return BlendOpacity(a, b, BlendColor, opacity);
#elif BLENDMODE == 29
    return BlendOpacity(a, b, BlendLuminosity, opacity);
#elif BLENDMODE == 30
    return BlendOpacity(a, b, BlendTint, opacity);
#else
    return mix(a, b, opacity);
#endif
}
