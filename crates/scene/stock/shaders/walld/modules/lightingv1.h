// What `#require LightingV1` gives a shader: the sum over the scene's point, spot, tube and directional lights.

#include "walld/cookie.h"
#include "walld/pbr.h"

#if LIGHTS_POINT
uniform vec4 g_LPoint_Color[LIGHTS_POINT];
uniform vec4 g_LPoint_Origin[LIGHTS_POINT];
#endif
#if LIGHTS_SPOT
uniform vec4 g_LSpot_Color[LIGHTS_SPOT];
uniform vec4 g_LSpot_Origin[LIGHTS_SPOT];
uniform vec4 g_LSpot_Direction[LIGHTS_SPOT];
uniform vec4 g_LSpot_Exponent[LIGHTS_SPOT];
// The w of these is 1 if the light projects the cookie.
uniform vec4 g_WalldCookieRight[LIGHTS_SPOT];
uniform vec4 g_WalldCookieUp[LIGHTS_SPOT];
#endif
#if LIGHTS_TUBE
uniform vec4 g_LTube_Color[LIGHTS_TUBE];
uniform vec4 g_LTube_OriginA[LIGHTS_TUBE];
uniform vec4 g_LTube_OriginB[LIGHTS_TUBE];
#endif
#if LIGHTS_DIRECTIONAL
uniform vec4 g_LDirectional_Color[LIGHTS_DIRECTIONAL];
uniform vec4 g_LDirectional_Direction[LIGHTS_DIRECTIONAL];
#endif

// The w of `color` is the light's radius.
vec3 walld_arriving(vec3 offset, vec4 color, float exponent) {
#if WALLD_VERSION == 3
    return color.rgb * color.w * color.w * walld_inverse_square(offset);
#else
    return color.rgb * walld_falloff(offset, color.w, exponent);
#endif
}

#define WALLD_SHADE(offset, arriving) \
    walld_shade(normal, walld_direction(offset), to_eye, albedo, arriving, tint, f0, roughness, metallic, 1.0)

vec3 PerformLighting_V1(vec3 point, vec3 albedo, vec3 normal, vec3 to_eye, vec3 tint, vec3 f0, float roughness, float metallic) {
    vec3 light = vec3(0.0);
#if LIGHTS_POINT
    for (int i = 0; i < LIGHTS_POINT; i++) {
        vec3 offset = g_LPoint_Origin[i].xyz - point;
        light += WALLD_SHADE(offset, walld_arriving(offset, g_LPoint_Color[i], g_LPoint_Origin[i].w));
    }
#endif
#if LIGHTS_SPOT
    for (int i = 0; i < LIGHTS_SPOT; i++) {
        vec3 offset = g_LSpot_Origin[i].xyz - point;
        vec4 axis = g_LSpot_Direction[i];
        float inside = saturate((-dot(walld_direction(offset), axis.xyz) - axis.w) / max(g_LSpot_Origin[i].w - axis.w, 1e-6));
        vec3 cone = vec3(inside * inside * (3.0 - 2.0 * inside));
#if WALLD_COOKIE && WALLD_VERSION != 3
        vec3 cookie = walld_cookie(-offset, walld_direction(axis.xyz), g_WalldCookieRight[i].xyz, g_WalldCookieUp[i].xyz);
        cone = mix(cone, cookie, g_WalldCookieUp[i].w);
#endif
        light += WALLD_SHADE(offset, cone * walld_arriving(offset, g_LSpot_Color[i], g_LSpot_Exponent[i].x));
    }
#endif
#if LIGHTS_TUBE
    for (int i = 0; i < LIGHTS_TUBE; i++) {
        vec3 offset = walld_to_segment(point, g_LTube_OriginA[i].xyz, g_LTube_OriginB[i].xyz);
        light += WALLD_SHADE(offset, walld_arriving(offset, g_LTube_Color[i], g_LTube_OriginA[i].w));
    }
#endif
#if LIGHTS_DIRECTIONAL
    for (int i = 0; i < LIGHTS_DIRECTIONAL; i++) {
        light += WALLD_SHADE(g_LDirectional_Direction[i].xyz, g_LDirectional_Color[i].rgb);
    }
#endif
    return light;
}
