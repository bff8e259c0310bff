// Combines an effect's output with the image that the effect started from, as the combo COMPOSITE says:
// 0 replaces the image, 1 blends onto it, 2 goes underneath it, and 3 cuts it out of the output.

#include "common.h"
#include "common_blending.h"

uniform float g_CompositeAlpha; // {"material": "compositealpha", "default": 1}
uniform vec2 g_CompositeOffset; // {"material": "compositeoffset", "default": "0 0"}
uniform vec3 g_CompositeColor; // {"material": "compositecolor", "default": "1 1 1"}

vec2 ApplyCompositeOffset(vec2 uv, vec2 size) {
#if COMPOSITE
    uv += g_CompositeOffset / size;
#endif
    return uv;
}

vec4 ApplyComposite(vec4 before, vec4 made) {
#if COMPOSITEMONO
    made.rgb = vec3(greyscale(made.rgb));
#endif
    made.rgb *= g_CompositeColor;
    float cover = made.a * saturate(g_CompositeAlpha);
#if COMPOSITE == 1
    return vec4(ApplyBlending(0, before.rgb, made.rgb, made.a * g_CompositeAlpha), max(cover, before.a));
#elif COMPOSITE == 2
    return mix(vec4(made.rgb, cover), before, before.a);
#elif COMPOSITE == 3
    return vec4(made.rgb, cover * (1.0 - before.a));
#else
    return made;
#endif
}
