// Copies texture slot 0. It is the composite pass of a layer without a blend mode, and an effect's copy step.

uniform sampler2D g_Texture0;

varying vec2 v_TexCoord;

void main() {
    gl_FragColor = texSample2D(g_Texture0, v_TexCoord);
}
