// Draws the masking parts of a puppet into a buffer that spans the box around its pose.

uniform vec4 g_WalldPosedBounds;

attribute vec3 a_Position;
attribute vec2 a_TexCoord;
attribute float a_WalldOpacity;

varying vec2 v_TexCoord;
varying vec2 v_InMask;
varying float v_Opacity;

void main() {
    v_InMask = (a_Position.xy - g_WalldPosedBounds.xy) / g_WalldPosedBounds.zw;
    gl_Position = vec4(v_InMask * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
    v_TexCoord = a_TexCoord;
    v_Opacity = a_WalldOpacity;
}
