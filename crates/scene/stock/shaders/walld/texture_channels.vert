// Places a mesh whose positions are pixels of the image in slot 1, counted from its bottom left.

uniform vec4 g_Texture1Resolution;

attribute vec3 a_Position;
attribute vec2 a_TexCoord;
attribute float a_WalldOpacity;

varying vec2 v_TexCoord;
varying float v_Opacity;

void main() {
    gl_Position = vec4(2.0 * a_Position.xy / g_Texture1Resolution.zw - 1.0, 0.0, 1.0);
    v_TexCoord = a_TexCoord;
    v_Opacity = a_WalldOpacity;
}
