// The functions that both of Wallpaper Engine's PBR headers have. Packages rely on these names.

#ifndef WALLD_PBR_NAMES
#define WALLD_PBR_NAMES

#include "common.h"
#include "walld/pbr.h"

vec3 FresnelSchlick(float cosine, vec3 f0) { return walld_fresnel(cosine, f0); }
float Distribution_GGX(vec3 normal, vec3 halfway, float roughness) { return walld_distribution(normal, halfway, roughness); }
float Schlick_GGX(float cosine, float roughness) { return walld_masking(cosine, roughness); }
vec3 PointSegmentDelta(vec3 point, vec3 start, vec3 end) { return walld_to_segment(point, start, end); }
vec3 CombineLighting(vec3 light, vec3 ambient) { return walld_combine(light, ambient); }

float GeoSmith(vec3 normal, vec3 to_eye, vec3 to_light, float roughness) {
    return walld_geometry(normal, to_eye, to_light, roughness);
}

#endif
