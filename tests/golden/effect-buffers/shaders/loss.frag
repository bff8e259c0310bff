uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;

void main() {
    gl_FragColor = vec4(texSample2D(g_Texture0, v_TexCoord).rg / 4.0, 0.5, 1.0);
}
