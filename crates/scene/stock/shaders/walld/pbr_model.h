// Draws a mesh with generic3 or generic4, as WALLD_VERSION says.
// [COMBO] {"combo": "LIGHTING", "default": 1}

#define WALLD_FOG_FADES ADDITIVE

#include "common_fragment.h"
#include "walld/pbr_material.h"

uniform sampler2D g_Texture0; // {"default": "util/white"}
uniform sampler2D g_Texture4; // {"default": "gradient/gradient_toon_smooth"}
uniform vec3 g_TintColor; // {"material": "color", "default": "1 1 1"}
uniform float g_TintAlpha; // {"material": "alpha", "default": 1}
uniform float g_Brightness; // {"material": "brightness", "default": 1}
uniform float g_RimAmount; // {"material": "rimamount", "default": 2}
uniform float g_RimExponent; // {"material": "rimexponent", "default": 4}

void main() {
    vec4 color = texSample2D(g_Texture0, v_TexCoord);
#if TINTMASKALPHA
    color = vec4(mix(color.rgb, g_TintColor * max(color.r, max(color.g, color.b)), color.a), g_TintAlpha);
#else
    color *= vec4(g_TintColor, g_TintAlpha);
#endif
    vec4 properties = walld_properties();
#if NORMALMAP
    vec3 normal = walld_from_map(DecompressNormal(texSample2D(g_Texture1, v_TexCoord)));
#else
    vec3 normal = normalize(v_Normal);
#endif
    vec3 to_eye = normalize(g_EyePosition - v_InScene);
    color.rgb = walld_lit(color.rgb, normal, to_eye, walld_model_ambient(), vec3(1.0), properties);

#if REFLECTION
    float facing = abs(dot(normal, to_eye));
    vec2 on_screen = v_OnScreen.xy / v_OnScreen.z + walld_step_on_screen(normal) * pow(facing, 4.0) * 10.0;
    vec2 within = 1.0 - smoothstep(0.5, 0.8, abs(on_screen - 0.5));
    color.rgb += walld_reflected(on_screen, (1.0 - facing) * within.x * within.y, properties);
#endif
#if HDR
    color.rgb *= g_Brightness;
#endif
    gl_FragColor = walld_fogged(vec4(walld_with_emission(color.rgb, properties), color.a));
}
