// [COMBO] {"combo": "LIGHTING", "default": 1}
// [COMBO] {"combo": "FOG", "default": 1}
#include "common_fog.h"
#include "common_fragment.h"
#if HEADER == 1
#include "common_pbr.h"
#else
#include "common_pbr_2.h"
#endif
#require LightingV1

uniform vec3 g_EyePosition;
varying vec3 v_Place;
varying vec3 v_Normal;

void main() {
    vec3 normal = normalize(v_Normal);
    vec3 toEye = normalize(g_EyePosition - v_Place);
    vec3 offset = vec3(0.0, 3.0, 3.0) - v_Place;
    vec3 albedo = vec3(0.9, 0.5, 0.3);
    vec3 f0 = CAST3(0.04);
#if HEADER == 0
    vec3 light = PerformLighting_V1(v_Place, albedo, normal, toEye, CAST3(1.0), f0, 0.5, 0.0);
#elif HEADER == 1
    vec3 light = ComputePBRLight(normal, offset, toEye, albedo, CAST3(30.0), f0, 0.5, 0.0);
#elif HEADER == 2
    vec3 light = ComputePBRLightShadow(normal, offset, toEye, albedo, CAST3(8.0), 9.0, 2.0, CAST3(1.0), f0, 0.5, 0.0, 1.0);
#else
    vec3 light = CAST3(0.0);
    float power = ComputeMaterialSpecularPower(0.9, 0.0);
    vec3 diffuse = ComputeLightSpecular(normal, offset, CAST3(3.0), 9.0, toEye, power, 0.3, 0.0, 0.0, light);
    light += albedo * diffuse;
#endif
    vec2 fog = CalculateFogPixelState(length(g_EyePosition - v_Place), v_Place.y);
    gl_FragColor = vec4(ApplyFog(CombineLighting(light, 0.1 * albedo), fog), 1.0);
}
