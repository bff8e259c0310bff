uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;
uniform float g_Time;

void main() {
    float shift = 0.06 * sin(v_TexCoord.y * 9.0 + g_Time * 3.0);
    gl_FragColor = texSample2D(g_Texture0, v_TexCoord + vec2(shift, 0.0));
}
