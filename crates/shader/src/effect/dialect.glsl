// The macros and functions that Wallpaper Engine's shaders take for granted. Wallpaper Engine
// compiles them as HLSL, whose screen-space y axis points down, as WGSL's does.
#define HLSL 1
#define HLSL_SM40 1

#define CAST2(x) vec2(x)
#define CAST3(x) vec3(x)
#define CAST4(x) vec4(x)
#define CAST2X2(x) mat2(x)
#define CAST3X3(x) mat3(x)
#define CAST4X4(x) mat4(x)
#define CASTF(x) float(x)
#define CASTI(x) int(x)
#define CASTU(x) uint(x)

#define float2 vec2
#define float3 vec3
#define float4 vec4
#define float2x2 mat2
#define float3x3 mat3
#define float4x4 mat4
#define int2 ivec2
#define int3 ivec3
#define int4 ivec4
#define uint2 uvec2
#define uint3 uvec3
#define uint4 uvec4
#define bool2 bvec2
#define bool3 bvec3
#define bool4 bvec4

#define texSample2DLod textureLod
#if WALLD_VERTEX
#define texSample2D(source, uv) textureLod(source, uv, 0.0)
#else
#define texSample2D texture
#endif

void walld_clip(vec4 value) {
    if (any(lessThan(value, vec4(0.0)))) discard;
}

void walld_clip(vec3 value) { walld_clip(value.xyzz); }
void walld_clip(vec2 value) { walld_clip(value.xyyy); }
void walld_clip(float value) { walld_clip(vec4(value)); }

void walld_sincos(float angle, out float sine, out float cosine) {
    sine = sin(angle);
    cosine = cos(angle);
}
