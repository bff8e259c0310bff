uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;
varying vec4 v_Color;

void main() {
    gl_FragColor = vec4(v_TexCoord, 0.5, texSample2D(g_Texture0, v_TexCoord).a) * v_Color;
}
