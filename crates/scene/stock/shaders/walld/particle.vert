// Places the corner of a sprite for particle.frag.

#include "walld/sprite_sheet.h"

uniform mat4 g_ModelViewProjectionMatrix;

attribute vec3 a_Position;
attribute vec4 a_Tangent4;
attribute vec2 a_TexCoord;
attribute vec4 a_TexCoordVec4C1;
attribute vec4 a_Color;

varying vec4 v_FrameCoords;
varying float v_NextFrameWeight;
varying vec4 v_Color;
varying vec3 v_InScene;
varying vec3 v_Right;
varying vec3 v_OnScreen;

void main() {
    gl_Position = mul(vec4(a_Position, 1.0), g_ModelViewProjectionMatrix);
    vec2 frame_size;
    ComputeSpriteFrame(a_TexCoordVec4C1.w, v_FrameCoords, frame_size, v_NextFrameWeight);
    v_FrameCoords += (a_TexCoord * frame_size).xyxy;
    v_Color = a_Color;
    v_InScene = a_Position;
    v_Right = a_Tangent4.xyz;
    v_OnScreen = vec3((gl_Position.xy * vec2(1.0, -1.0) + gl_Position.w) / 2.0, gl_Position.w);
}
