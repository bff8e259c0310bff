// Decodes texels according to the format of their `.tex` file. The importer passes each format's number as a combo.
// It also has the functions of the legacy lights.

#include "walld/blinn_phong.h"

#define FORMAT_RGBA8888 0
#define FORMAT_RGB888 1
#define FORMAT_RGB565 2
#define FORMAT_ETC1_RGB8 3
#define FORMAT_DXT5 4
#define FORMAT_ETC2_RGBA8 5
#define FORMAT_DXT3 6
#define FORMAT_DXT1 7
#define FORMAT_RG88 8
#define FORMAT_R8 9
#define FORMAT_RG1616F 10
#define FORMAT_R16F 11
#define FORMAT_BC7 12

#ifndef TEX0FORMAT
#define TEX0FORMAT FORMAT_RGBA8888
#endif
#ifndef TEX1FORMAT
#define TEX1FORMAT FORMAT_RGBA8888
#endif

// Wallpaper Engine offsets one axis of a block-compressed normal map by a different amount.
#if (TEX1FORMAT >= FORMAT_ETC1_RGB8 && TEX1FORMAT <= FORMAT_DXT1) || TEX1FORMAT == FORMAT_BC7
#define WALLD_NORMAL_BIAS 0.965
#else
#define WALLD_NORMAL_BIAS 1.0
#endif

// Computes the z that gives a normal with this x and y a length of 1.
vec3 walld_unit_normal(vec2 across) {
    return vec3(across, sqrt(saturate(1.0 - dot(across, across))));
}

vec3 DecompressNormal(vec4 texel) {
    return walld_unit_normal(2.0 * (TEX1FORMAT == FORMAT_RG88 ? texel.rg : texel.ag) - vec2(1.0, WALLD_NORMAL_BIAS));
}

vec4 DecompressNormalWithMask(vec4 texel) {
    vec2 stored = TEX1FORMAT == FORMAT_RG88 ? texel.gr : texel.ag;
    return vec4(walld_unit_normal(2.0 * stored - vec2(WALLD_NORMAL_BIAS, 1.0)), texel.r);
}

vec4 ConvertTextureFormat(int format, vec4 texel) {
    if (format == FORMAT_RG88 || format == FORMAT_RG1616F) return texel.rrrg;
    if (format == FORMAT_R8 || format == FORMAT_R16F) return vec4(1.0, 1.0, 1.0, texel.r);
    return texel;
}

vec4 ConvertTexture0Format(vec4 texel) {
    return ConvertTextureFormat(TEX0FORMAT, texel);
}

float ConvertSampleR8(vec4 texel) {
    return texel.r;
}

float ComputeMaterialSpecularPower(float roughness, float metallic) {
    return walld_specular_power(roughness, metallic);
}

float ComputeMaterialSpecularStrength(float roughness, float metallic) {
    return walld_specular_strength(roughness, metallic);
}

vec3 ComputeLightSpecular(
    vec3 normal, vec3 offset, vec3 color, float radius, vec3 to_eye, float power, float strength, float wrapping,
    float metallic, inout vec3 specular
) {
    return walld_blinn_phong(normal, offset, color, radius, to_eye, power, strength, wrapping, metallic, specular);
}

vec3 ComputeLight(vec3 normal, vec3 offset, vec3 color, float radius) {
    vec3 unused = vec3(0.0);
    return walld_blinn_phong(normal, offset, color, radius, normal, 1.0, 0.0, 0.0, 0.0, unused);
}
