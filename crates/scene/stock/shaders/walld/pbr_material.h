// The textures and constants that lit images and the newer models share, and the steps that use them.

#include "walld/modules/LightingV1.h"
#include "walld/surface.h"

uniform sampler2D g_Texture1; // {"combo": "NORMALMAP"}
uniform sampler2D g_Texture2; // {"combo": "PBRMASKS", "components": [{"combo": "METALLIC_MAP"}, {"combo": "ROUGHNESS_MAP"}, {"combo": "REFLECTION_MAP"}, {"combo": "EMISSIVE_MAP"}]}
uniform sampler2D g_Texture3; // {"default": "_rt_MipMappedFrameBuffer"}
uniform vec4 g_Texture2Resolution;
uniform float g_Texture3MipMapInfo;
uniform vec3 g_Screen;
uniform mat4 g_AltViewProjectionMatrix;
uniform vec3 g_LightsPosition[4];
uniform vec4 g_LightsColorRadius[4];

#if WALLD_VERSION == 2
uniform float g_Roughness; // {"material": "roughness", "default": 0.5}
uniform float g_Metallic; // {"material": "metallic", "default": 0.5}
#else
uniform float g_Roughness; // {"material": "roughness", "default": 0.7}
uniform float g_Metallic; // {"material": "metallic", "default": 0}
#endif
uniform float g_Reflectivity; // {"material": "reflectivity", "default": 1}
uniform vec3 g_EmissiveColor; // {"material": "emissivecolor", "default": "1 1 1"}
uniform float g_EmissiveBrightness; // {"material": "emissivebrightness", "default": 1}

// Returns how metallic, rough, reflective and emissive the fragment is.
vec4 walld_properties() {
    vec4 properties = vec4(g_Metallic, g_Roughness, g_Reflectivity, 0.0);
#if PBRMASKS
    vec4 mask = texSample2D(g_Texture2, v_UnitCoord * g_Texture2Resolution.zw / g_Texture2Resolution.xy);
#if METALLIC_MAP
    properties.x = mask.r;
#endif
#if ROUGHNESS_MAP
    properties.y = mask.g;
#endif
#if REFLECTION_MAP
    properties.z *= mask.b;
#endif
#if EMISSIVE_MAP
    properties.w = mask.a;
#endif
#endif
    return properties;
}

vec3 walld_lit(vec3 albedo, vec3 normal, vec3 to_eye, vec3 ambient, vec3 tint, vec4 properties) {
    float metallic = properties.x;
    float roughness = properties.y;
    vec3 f0 = mix(vec3(0.04), albedo, metallic);
    vec3 light = vec3(0.0);
#if !LIGHTING
    ambient = vec3(1.0);
#elif WALLD_VERSION == 2
    for (int i = 0; i < 4; i++) {
        vec3 offset = g_LightsPosition[i] - v_InScene;
        vec4 color = g_LightsColorRadius[i];
        light += WALLD_SHADE(offset, color.rgb * color.w * color.w * walld_inverse_square(offset));
    }
#else
    light = PerformLighting_V1(v_InScene, albedo, normal, to_eye, tint, f0, roughness, metallic);
#endif
#if EMISSIVE_MAP
    light = max(light, g_EmissiveColor * albedo * properties.w * g_EmissiveBrightness);
#endif
    return walld_combine(light, ambient * albedo);
}

// Returns the step across the screen that goes with a direction in the scene.
vec2 walld_step_on_screen(vec3 direction) {
    vec3 projected = walld_direction(mul(vec4(direction, 0.0), g_AltViewProjectionMatrix).xyz);
    return projected.xy * vec2(0.15, -0.15 * g_Screen.z);
}

// A rough surface reads a blurred level of the frame.
vec3 walld_reflected(vec2 on_screen, float strength, vec4 properties) {
    vec3 seen = texSample2DLod(g_Texture3, on_screen, properties.y * g_Texture3MipMapInfo).rgb;
    return saturate(pow(max(seen * strength * properties.z, 0.001), vec3(2.0 - properties.x)));
}

vec3 walld_with_emission(vec3 color, vec4 properties) {
#if HDR && EMISSIVE_MAP
    color *= 1.0 + g_EmissiveColor * max(0.0, properties.w * (g_EmissiveBrightness - 1.0));
#endif
    return color;
}
