#include "common_particles.h"

attribute vec3 a_Position;
attribute vec4 a_TexCoordVec4;
attribute vec2 a_TexCoordC2;
attribute vec4 a_Color;
varying vec2 v_TexCoord;
varying vec4 v_Color;

void main() {
    vec3 right, up;
    ComputeParticleTangents(vec3(a_TexCoordC2, a_TexCoordVec4.z), right, up);
    vec3 place = ComputeParticlePosition(a_TexCoordVec4.xy, 1.0, vec4(a_Position, a_TexCoordVec4.w), right, up);
    gl_Position = mul(vec4(place, 1.0), g_ModelViewProjectionMatrix);
    v_TexCoord = a_TexCoordVec4.xy;
    v_Color = a_Color;
}
