uniform mat4 g_ModelViewProjectionMatrix;
uniform mat4 g_ModelMatrix;
attribute vec3 a_Position;
attribute vec3 a_Normal;
varying vec3 v_Place;
varying vec3 v_Normal;

void main() {
    gl_Position = mul(vec4(a_Position, 1.0), g_ModelViewProjectionMatrix);
    v_Place = mul(vec4(a_Position, 1.0), g_ModelMatrix).xyz;
    v_Normal = a_Normal;
}
