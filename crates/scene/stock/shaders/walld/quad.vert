// Draws a quad with the current frame of texture slot 0. It serves every stock shader without a vertex stage.

uniform mat4 g_ModelViewProjectionMatrix;
uniform mat4 g_EffectModelViewProjectionMatrix;
uniform vec4 g_Texture0Rotation;
uniform vec2 g_Texture0Translation;

attribute vec3 a_Position;
attribute vec2 a_TexCoord;

varying vec2 v_TexCoord;
varying vec3 v_OnScreen;

void main() {
    gl_Position = mul(vec4(a_Position, 1.0), g_ModelViewProjectionMatrix);
    v_TexCoord = g_Texture0Translation + a_TexCoord.x * g_Texture0Rotation.xy + a_TexCoord.y * g_Texture0Rotation.zw;
#if WALLD_ON_SCREEN
    vec4 clip = mul(vec4(a_Position, 1.0), g_EffectModelViewProjectionMatrix);
    v_OnScreen = vec3((clip.xy * vec2(1.0, -1.0) + clip.w) / 2.0, clip.w);
#endif
}
