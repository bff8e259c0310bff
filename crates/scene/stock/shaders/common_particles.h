// What the vertex stages of packages call to draw a particle. walld has put each corner in its place already, and gives
// it a size of 0, so the axes here matter only for light and refraction.

#include "walld/sprite_sheet.h"

uniform mat4 g_ModelViewProjectionMatrix;
uniform mat4 g_ModelMatrixInverse;
uniform vec3 g_EyePosition;
uniform vec3 g_OrientationRight;
uniform vec3 g_OrientationUp;
uniform vec3 g_ViewRight;
uniform vec3 g_ViewUp;
uniform vec4 g_RenderVar0;
uniform vec4 g_Texture0Resolution;
uniform float g_RefractAmount; // {"material": "ui_editor_properties_refract_amount", "default": 0.05}

void ComputeParticleTangents(vec3 rotation, out vec3 right, out vec3 up) {
    right = g_OrientationRight;
    up = g_OrientationUp;
}

void ComputeParticleTrailTangents(vec3 position, vec3 velocity, out vec3 right, out vec3 up) {
    ComputeParticleTangents(vec3(0.0), right, up);
}

vec3 ComputeParticlePosition(vec2 corner, float aspect, vec4 position_and_size, vec3 right, vec3 up) {
    return position_and_size.xyz + position_and_size.w * (right * (corner.x - 0.5) - up * (corner.y - 0.5) * aspect);
}

void ComputeScreenRefractionTangents(vec3 clip, vec3 right, vec3 up, out vec3 on_screen, out vec4 axes) {
    on_screen = vec3(clip.x, -clip.y, clip.z);
    axes = vec4(dot(right, g_ViewRight), dot(right, g_ViewUp), dot(up, g_ViewRight), dot(up, g_ViewUp)) * g_RefractAmount;
}
