// The place and the orientation of the current fragment of a lit stock shader. The combo makes stock.vert output them.
// [COMBO] {"combo": "WALLD_SURFACE", "default": 1}

#include "walld/fog.h"

uniform vec3 g_LightAmbientColor;
uniform vec3 g_LightSkylightColor;

varying vec2 v_TexCoord;
varying vec2 v_UnitCoord;
varying vec3 v_OnScreen;
varying vec3 v_Normal;
varying vec4 v_Tangent;

// Converts a normal from the axes of a normal map to those of the scene.
vec3 walld_from_map(vec3 mapped) {
    vec3 bitangent = cross(v_Normal, v_Tangent.xyz) * v_Tangent.w;
    return normalize(mapped.x * v_Tangent.xyz + mapped.y * bitangent + mapped.z * v_Normal);
}

// Despite the names, the skylight falls on faces that look down.
vec3 walld_model_ambient() {
    return mix(g_LightSkylightColor, g_LightAmbientColor, 0.5 + 0.5 * normalize(v_Normal).y);
}
