uniform mat4 g_ModelViewProjectionMatrix;
uniform float g_Time;
attribute vec3 a_Position;
attribute vec2 a_TexCoord;
varying vec2 v_TexCoord;

void main() {
    gl_Position = mul(vec4(a_Position, 1.0), g_ModelViewProjectionMatrix);
    gl_Position.x += (0.11 + 0.2 * g_Time) * (1.0 - a_TexCoord.y);
    v_TexCoord = a_TexCoord;
}
