uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;
uniform sampler2D g_Texture1;

void main() {
    vec4 other = texSample2D(g_Texture1, v_TexCoord);
    gl_FragColor = v_TexCoord.x < 0.25 ? texSample2D(g_Texture0, v_TexCoord) : other;
}
