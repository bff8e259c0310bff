// The textures, constants and light that generic and generic2 share.

#include "common_fragment.h"
#include "walld/blinn_phong.h"
#include "walld/surface.h"

uniform sampler2D g_Texture0; // {"default": "util/white"}
uniform sampler2D g_Texture1; // {"combo": "NORMALMAP"}
uniform vec3 g_LightsPosition[4];
uniform vec4 g_LightsColorRadius[4];
uniform float g_Roughness; // {"material": "Rough", "default": 0}
uniform float g_Metallic; // {"material": "Metal", "default": 0}
uniform float g_Wrapping; // {"material": "Light", "default": 0}
uniform vec3 g_TintColor; // {"material": "Color", "default": "1 1 1"}

vec4 walld_albedo() {
    vec4 color = texSample2D(g_Texture0, v_TexCoord);
#if DETAILINALPHA
    color.rgb *= 2.0 * texSample2D(g_Texture0, 3.0 * v_TexCoord).a;
#endif
    return color;
}

// `lightmap` multiplies the first light.
vec3 walld_lit(vec3 albedo, vec3 normal, vec3 lightmap) {
    vec3 to_eye = normalize(g_EyePosition - v_InScene);
    float power = walld_specular_power(g_Roughness, g_Metallic);
    float strength = walld_specular_strength(g_Roughness, g_Metallic);
    vec3 diffuse = walld_model_ambient();
    vec3 specular = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec4 light = g_LightsColorRadius[i];
        vec3 color = i == 0 ? light.rgb * lightmap : light.rgb;
        vec3 offset = g_LightsPosition[i] - v_InScene;
        diffuse += walld_blinn_phong(normal, offset, color, light.w, to_eye, power, strength, g_Wrapping, g_Metallic, specular);
    }
    return albedo * diffuse + specular;
}

// The planar reflection is stored upside down.
vec3 walld_mirrored(sampler2D reflection, vec3 normal) {
    vec2 on_screen = v_OnScreen.xy / v_OnScreen.z;
    return 0.35 * texSample2D(reflection, vec2(on_screen.x, 1.0 - on_screen.y) + 0.01 * normal.xy).rgb;
}
