// The Cook-Torrance model of a surface, with the GGX distribution. It works on gamma-encoded colours.

#ifndef WALLD_PBR
#define WALLD_PBR

// The distribution is 0 / 0 at its peak on a surface that is perfectly smooth.
#define WALLD_MIN_ROUGHNESS 0.03

vec3 walld_fresnel(float cosine, vec3 f0) {
    float grazing = max(1.0 - max(cosine, 0.0), 0.001);
    return f0 + (1.0 - f0) * (grazing * grazing * grazing * grazing * grazing);
}

float walld_distribution(vec3 normal, vec3 halfway, float roughness) {
    float squared = max(roughness, WALLD_MIN_ROUGHNESS) * max(roughness, WALLD_MIN_ROUGHNESS);
    float cosine = saturate(dot(normal, halfway));
    float divisor = cosine * cosine * (squared * squared - 1.0) + 1.0;
    return squared * squared / max(3.14159265359 * divisor * divisor, 1e-12);
}

float walld_masking(float cosine, float roughness) {
    float k = (roughness + 1.0) * (roughness + 1.0) / 8.0;
    return cosine / (cosine * (1.0 - k) + k);
}

float walld_geometry(vec3 normal, vec3 to_eye, vec3 to_light, float roughness) {
    return walld_masking(max(dot(normal, to_eye), 0.001), roughness)
        * walld_masking(max(dot(normal, to_light), 0.001), roughness);
}

// Unlike `normalize`, this is finite for an unused light, which may lie at the point itself.
vec3 walld_direction(vec3 offset) {
    return offset * inversesqrt(max(dot(offset, offset), 1e-12));
}

float walld_falloff(vec3 offset, float radius, float exponent) {
    float nearness = saturate(1.0 - length(offset) / max(radius, 1e-6));
    return nearness > 0.0 ? pow(nearness, exponent) : 0.0;
}

float walld_inverse_square(vec3 offset) {
    return 1.0 / max(dot(offset, offset), 1e-6);
}

// Returns the offset from a point to the nearest point of a line segment.
vec3 walld_to_segment(vec3 point, vec3 start, vec3 end) {
    vec3 along = end - start;
    return start + along * saturate(dot(point - start, along) * walld_inverse_square(along)) - point;
}

// Returns what a surface sends to the eye of the light that is `arriving`. `unshadowed` is 1 in full light.
vec3 walld_shade(
    vec3 normal, vec3 to_light, vec3 to_eye, vec3 albedo, vec3 arriving, vec3 tint, vec3 f0, float roughness,
    float metallic, float unshadowed
) {
    vec3 halfway = walld_direction(to_eye + to_light);
    vec3 fresnel = walld_fresnel(dot(halfway, to_eye), f0);
    float facing = dot(normal, to_light);
#if DOUBLESIDEDLIGHTING
    facing = abs(facing);
#endif
    float seen = max(dot(normal, to_eye), 0.0);
    vec3 lit = vec3(max(unshadowed * facing, 0.0));
#if SHADINGGRADIENT
    lit = texSample2DLod(g_Texture4, vec2(0.5 + 0.5 * min(unshadowed, facing), 0.0), 0.0).rgb;
    // A ramp with one or two channels is grey.
#if TEX4FORMAT == 8 || TEX4FORMAT == 9
    lit = lit.rrr;
#endif
#endif
#if RIMLIGHTING
    lit *= max(1.0, unshadowed * g_RimAmount * pow(max(1.0 - seen, 1e-6), g_RimExponent));
#endif
    float facets = walld_distribution(normal, halfway, roughness) * walld_geometry(normal, to_eye, to_light, roughness);
    vec3 specular = unshadowed * facets * fresnel / max(4.0 * seen * lit, 0.001);
    return ((1.0 - metallic) * (1.0 - fresnel) * albedo / 3.14159265359 + specular * tint) * arriving * lit;
}

// In HDR only a very strong light makes a surface brighter than white.
vec3 walld_combine(vec3 light, vec3 ambient) {
#if HDR
    float strength = length(light);
    return saturate(ambient + light) + light * 0.5 * saturate(strength - 2.0) / max(strength, 0.01);
#else
    return ambient + light;
#endif
}

#endif
