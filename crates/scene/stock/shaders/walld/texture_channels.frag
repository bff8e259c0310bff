// Paints another picture over a puppet's image. The opacity is the weight of the picture's channel.

uniform sampler2D g_Texture0;

varying vec2 v_TexCoord;
varying float v_Opacity;

void main() {
    gl_FragColor = texSample2D(g_Texture0, v_TexCoord) * vec4(1.0, 1.0, 1.0, v_Opacity);
}
