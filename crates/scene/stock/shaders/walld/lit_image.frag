// Draws an image that takes light or reflects. WALLD_VERSION says which of genericimage2, 3 and 4 it stands for.

#include "common_fragment.h"
#include "walld/pbr_material.h"

uniform sampler2D g_Texture0;
uniform vec4 g_Color4;
uniform float g_Brightness; // {"material": "Brightness", "default": 1}
uniform float g_Opacity; // {"material": "Alpha", "default": 1}
uniform vec3 g_SpecularTint; // {"material": "speculartint", "default": "1 1 1"}
uniform float g_ReflectivityDistance; // {"material": "reflectivitydistance", "default": 4}

varying float v_Opacity;

void main() {
    vec4 color = ConvertTexture0Format(texSample2D(g_Texture0, v_TexCoord)) * g_Color4;
    color *= vec4(vec3(g_Brightness), g_Opacity * v_Opacity);
    vec4 properties = walld_properties();

    vec3 mapped = vec3(0.0, 0.0, 1.0);
#if NORMALMAP
    mapped.xy = 2.0 * texSample2D(g_Texture1, v_TexCoord).rg - 1.0;
    mapped.z = sqrt(saturate(1.0 - dot(mapped.xy, mapped.xy)));
#endif
    vec3 normal = walld_from_map(mapped);
#if SCENE_ORTHO || WALLD_VERSION == 2
    vec3 to_eye = vec3(0.0, 0.0, 1.0);
#else
    vec3 to_eye = normalize(g_EyePosition - v_InScene);
#endif
#if WALLD_VERSION == 4
    vec3 tint = g_SpecularTint;
    float reach = g_ReflectivityDistance;
#else
    vec3 tint = vec3(1.0);
    float reach = 4.0;
#endif
    color.rgb = walld_lit(color.rgb, normal, to_eye, g_LightAmbientColor, tint, properties);

#if REFLECTION && NORMALMAP
    vec2 on_screen = v_OnScreen.xy / v_OnScreen.z;
#if WALLD_VERSION == 2
    float facing = max(mapped.z, 0.001);
    on_screen += facing * walld_step_on_screen(walld_from_map(vec3(mapped.xy, 1e-6)));
    color.rgb += walld_reflected(on_screen, 1.0 - facing, properties);
#else
    float facing = max(dot(normal, to_eye), 0.001);
    on_screen += walld_step_on_screen(normal) * pow(facing, 4.0) * reach;
    color.rgb += walld_reflected(on_screen, 1.0 - facing, properties) * facing;
#endif
#endif
    gl_FragColor = walld_fogged(vec4(walld_with_emission(color.rgb, properties), color.a));
}
