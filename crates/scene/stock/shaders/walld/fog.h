// Lays the scene's fog over the current fragment of a stock shader.

#include "common_fog.h"

uniform vec3 g_EyePosition;

varying vec3 v_InScene;

vec4 walld_fogged(vec4 color) {
#if FOG_DIST || FOG_HEIGHT
    vec2 state = CalculateFogPixelState(distance(g_EyePosition, v_InScene), v_InScene.y);
    color.rgb = ApplyFog(color.rgb, state);
#if WALLD_FOG_FADES
    color.a = ApplyFogAlpha(color.a, state);
#endif
#endif
    return color;
}
