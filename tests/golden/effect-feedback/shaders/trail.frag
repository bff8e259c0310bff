uniform sampler2D g_Texture0;
varying vec2 v_TexCoord;
uniform sampler2D g_Texture1;

void main() {
    vec3 last = texSample2D(g_Texture1, v_TexCoord).rgb * vec3(0.9, 0.8, 0.6);
    gl_FragColor = vec4(max(texSample2D(g_Texture0, v_TexCoord).rgb, last), 1.0);
}
