// The older of Wallpaper Engine's PBR headers, in which light falls off with the square of the distance.

#include "walld/pbr_names.h"

vec3 ComputePBRLight(vec3 normal, vec3 offset, vec3 to_eye, vec3 albedo, vec3 color, vec3 f0, float roughness, float metallic) {
    vec3 arriving = color * walld_inverse_square(offset);
    return walld_shade(normal, walld_direction(offset), to_eye, albedo, arriving, vec3(1.0), f0, roughness, metallic, 1.0);
}
