// Draws a quad or a mesh with the current frame of texture slot 0. It serves every stock shader without a vertex stage.
// A uniform that a pass reads can make it run again, so each is read only under the combos that need it.

uniform mat4 g_ModelViewProjectionMatrix;
uniform mat4 g_EffectModelViewProjectionMatrix;
uniform mat4 g_AltModelMatrix;
uniform mat3 g_AltNormalModelMatrix;
uniform vec4 g_Texture0Rotation;
uniform vec2 g_Texture0Translation;
uniform vec4 g_WalldPosedBounds;

attribute vec3 a_Position;
attribute vec3 a_Normal;
attribute vec4 a_Tangent4;
attribute vec4 a_TexCoordVec4;
attribute vec2 a_WalldUnitCoord;
attribute float a_WalldOpacity;

varying vec2 v_TexCoord;
varying vec2 v_SecondTexCoord;
varying vec2 v_UnitCoord;
varying float v_Opacity;
varying vec3 v_OnScreen;
varying vec2 v_InMask;
varying vec3 v_InScene;
varying vec3 v_Normal;
varying vec4 v_Tangent;

void main() {
#if WALLD_MESH && PRELIGHTING
    // A puppet is lit where it stands, but its effects work on the flat image.
    gl_Position = vec4(a_WalldUnitCoord * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
    v_Opacity = 1.0;
#else
    gl_Position = mul(vec4(a_Position, 1.0), g_ModelViewProjectionMatrix);
    v_Opacity = a_WalldOpacity;
#endif
    v_TexCoord = g_Texture0Translation + a_TexCoordVec4.x * g_Texture0Rotation.xy + a_TexCoordVec4.y * g_Texture0Rotation.zw;
    v_SecondTexCoord = a_TexCoordVec4.zw;
    v_UnitCoord = a_WalldUnitCoord;
#if WALLD_ON_SCREEN || REFLECTION
    vec4 clip = mul(vec4(a_Position, 1.0), g_EffectModelViewProjectionMatrix);
    v_OnScreen = vec3((clip.xy * vec2(1.0, -1.0) + clip.w) / 2.0, clip.w);
#endif
#if WALLD_CLIPPED
    v_InMask = (a_Position.xy - g_WalldPosedBounds.xy) / g_WalldPosedBounds.zw;
#endif
#if WALLD_SURFACE || FOG_DIST || FOG_HEIGHT
    v_InScene = mul(vec4(a_Position, 1.0), g_AltModelMatrix).xyz;
#endif
#if WALLD_SURFACE
    v_Normal = mul(a_Normal, g_AltNormalModelMatrix);
    v_Tangent = vec4(mul(a_Tangent4.xyz, g_AltNormalModelMatrix), a_Tangent4.w);
#endif
}
