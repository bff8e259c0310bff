// The Blinn-Phong model of a surface, under one legacy light.

#ifndef WALLD_BLINN_PHONG
#define WALLD_BLINN_PHONG

float walld_specular_power(float roughness, float metallic) {
    return (1.01 - roughness) * mix(400.0, 250.0, metallic);
}

float walld_specular_strength(float roughness, float metallic) {
    return (0.5 + 0.5 * metallic) * (1.0 - 0.9 * roughness);
}

// Returns the diffuse light, and adds to `specular`. With a `wrapping` of 1, light reaches all around an object.
vec3 walld_blinn_phong(
    vec3 normal, vec3 offset, vec3 color, float radius, vec3 to_eye, float power, float strength, float wrapping,
    float metallic, inout vec3 specular
) {
    float span = max(length(offset), 1e-6);
    float nearness = saturate(1.0 - span / max(radius, 1e-6));
    float facing = dot(normal, offset / span);
    float wrapped = max(0.5 + 0.5 * facing, 1e-6);
    float edge = max((1.0 - saturate(dot(normal, to_eye))) * pow(wrapped, 0.25), 1e-6);
    float rim = 2.0 * metallic * pow(edge, 6.0 - 2.0 * metallic);
    specular += color * nearness * strength * pow(max(dot(normal, normalize(to_eye + offset / span)), 1e-6), power);
    return color * nearness * nearness * (saturate(mix(facing, wrapped, wrapping)) + rim);
}

#endif
