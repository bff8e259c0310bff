// The newer of Wallpaper Engine's PBR headers, in which light ends at its radius.

#include "walld/pbr_names.h"

vec3 ComputePBRLightShadowInfinite(
    vec3 normal, vec3 to_light, vec3 to_eye, vec3 albedo, vec3 color, vec3 tint, vec3 f0, float roughness, float metallic,
    float unshadowed
) {
    return walld_shade(normal, to_light, to_eye, albedo, color, tint, f0, roughness, metallic, unshadowed);
}

vec3 ComputePBRLightShadow(
    vec3 normal, vec3 offset, vec3 to_eye, vec3 albedo, vec3 color, float radius, float exponent, vec3 tint, vec3 f0,
    float roughness, float metallic, float unshadowed
) {
    vec3 arriving = color * walld_falloff(offset, radius, exponent);
    return walld_shade(normal, walld_direction(offset), to_eye, albedo, arriving, tint, f0, roughness, metallic, unshadowed);
}

vec3 CombineLighting(vec3 light, vec3 least, vec3 ambient) {
    return max(least, walld_combine(light, ambient));
}
